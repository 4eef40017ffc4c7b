"""rank-bm25, which has no tokenizer of its own."""

from pathlib import Path

from rank_bm25 import BM25Okapi

from benchmarks.engines.adapters.texts import keywords, read_tools
from benchmarks.engines.contenders import TOP_K, Search
from lab.text import split_words


def build(path: Path) -> Search:
    tools = read_tools(path)
    names = [tool.name for tool in tools]
    index = BM25Okapi([split_words(keywords(tool)) for tool in tools])
    return lambda query: list(index.get_top_n(split_words(query), names, TOP_K))
