"""bm25s, with English stemming and stop words."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import bm25s
import Stemmer

from benchmarks.engines.adapters.texts import keywords, search_with
from benchmarks.engines.contenders import Search
from lab.model.tool import Tool


def ranker(tools: Sequence[Tool], depth: int) -> Callable[[str], list[int]]:
    tokenize = partial(bm25s.tokenize, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)
    index = bm25s.BM25()
    index.index(tokenize([keywords(tool) for tool in tools]), show_progress=False)

    def rank(query: str) -> list[int]:
        found = index.retrieve(tokenize(query, return_ids=False), k=min(depth, len(tools)), show_progress=False)
        positions: list[int] = found.documents[0].tolist()
        return positions

    return rank


def build(path: Path) -> Search:
    return search_with(ranker, path)
