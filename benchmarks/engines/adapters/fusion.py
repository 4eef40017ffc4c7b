"""Reciprocal rank fusion of bm25s and MiniLM."""

from collections import defaultdict
from pathlib import Path

from benchmarks.engines.adapters import dense, sparse
from benchmarks.engines.adapters.texts import read_tools
from benchmarks.engines.contenders import TOP_K, Search

_DAMPING = 60  # the customary constant
_DEPTH = 100


def build(path: Path) -> Search:
    tools = read_tools(path)
    rankers = (dense.ranker(tools, _DEPTH), sparse.ranker(tools, _DEPTH))

    def search(query: str) -> list[str]:
        scores = defaultdict[str, float](float)
        for ranker in rankers:
            for rank, position in enumerate(ranker(query), 1):
                scores[tools[position].name] += 1 / (_DAMPING + rank)
        return sorted(scores, key=scores.__getitem__, reverse=True)[:TOP_K]

    return search
