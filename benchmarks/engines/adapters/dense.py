"""Plain MiniLM: the cosine alone, from the lab's embedder."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.engines.adapters.texts import prose, read_tools
from benchmarks.engines.contenders import TOP_K, Search
from lab.model.tool import Tool
from lab.retrieval.embedding.embedder import Embedder
from lab.retrieval.engine import DEFAULT_EMBEDDING_MODEL


def ranker(tools: Sequence[Tool], depth: int) -> Callable[[str], list[int]]:
    embedder = Embedder(DEFAULT_EMBEDDING_MODEL)  # whichever model `hybrid` is set to
    vectors = embedder.embed([prose(tool) for tool in tools])

    def rank(query: str) -> list[int]:
        positions: list[int] = np.argsort(-(vectors @ embedder.embed_unkept([query])[0]))[:depth].tolist()
        return positions

    return rank


def build(path: Path) -> Search:
    tools = read_tools(path)
    rank = ranker(tools, TOP_K)
    return lambda query: [tools[position].name for position in rank(query)]
