"""Plain MiniLM: the cosine alone, from the lab's embedder."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.engines.adapters.texts import prose, search_with
from benchmarks.engines.contenders import Search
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
    return search_with(ranker, path)
