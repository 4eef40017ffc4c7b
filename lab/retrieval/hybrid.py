"""The `hybrid` engine: the lexical signals, and `semantic` from embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from lab.model.profile import Profile
from lab.model.ranking import Candidate, QueryReading
from lab.model.signals import SEMANTIC
from lab.model.tool import DescribedTool
from lab.retrieval.embedding.embedder import Embedder
from lab.retrieval.engine import Ranking, StepProgress, unheard
from lab.retrieval.lexical.engine import LexicalEngine
from lab.retrieval.lexical.postings import Scores
from lab.text import split_words, terms

if TYPE_CHECKING:
    from lab.retrieval.embedding.model import Vectors

_FLOOR = 0.2  # about the similarity of unrelated texts


def tool_texts(described: DescribedTool) -> list[str]:
    """What is embedded for a tool: one text or more, of which the nearest to the query counts."""
    return [f"{' '.join(split_words(described.name))}. {described.tool.text}"]


def semantic_scores(similarity: Scores) -> Scores:
    """The signal before its weight, from each tool's cosine."""
    return np.maximum(similarity - _FLOOR, 0)


@dataclass(frozen=True, slots=True)
class HybridRanking:
    ranking: Ranking
    similarity: Scores
    positions: dict[str, int]

    @property
    def reading(self) -> QueryReading:
        return self.ranking.reading

    def top(self, count: int) -> list[Candidate]:
        return self.ranking.top(count)

    def standing(self, name: str) -> tuple[int | None, Candidate]:
        return self.ranking.standing(name)

    def matched(self, name: str) -> dict[str, tuple[str, ...]]:
        return self.ranking.matched(name) | {SEMANTIC.key: (f"similarity {self.similarity[self.positions[name]]:.2f}",)}


class HybridEngine(LexicalEngine):
    further_signals = (SEMANTIC.key,)

    def __init__(
        self,
        tools: Sequence[DescribedTool],
        profile: Profile,
        embedding_model: str | None = None,
        on_step: StepProgress = unheard,
    ) -> None:
        self._embedder = Embedder(embedding_model, on_step)  # first, since it is what may be missing
        self.embedding_model = self._embedder.identity
        texts = [tool_texts(tool) for tool in tools]
        flat = [text for own in texts for text in own]
        self._vectors = self._embedder.embed(flat, partial(on_step, "Embedding the catalog"))
        self._first_rows = np.cumsum([0, *map(len, texts)])[:-1]
        self._prepared: dict[str, Vectors] = {}
        # One ranking asks twice: for its scores, and for its explanation.
        self._similarity = lru_cache(maxsize=1)(self._measure)
        super().__init__(tools, profile)

    def prepare(self, queries: Sequence[str], on_step: StepProgress = unheard) -> None:
        vectors = self._embedder.embed(queries, partial(on_step, "Embedding the queries"))
        self._prepared = dict(zip(queries, vectors, strict=True))

    def rank(self, query: str) -> HybridRanking:  # type: ignore[override]
        return HybridRanking(super().rank(query), self._similarity(query), self.index.positions)

    def _further(self, query: str) -> dict[str, Scores]:
        return {SEMANTIC.key: semantic_scores(self._similarity(query))}

    def _measure(self, query: str) -> Scores:
        """Each tool's best cosine."""
        if not terms(query):  # stop words alone are no request, though they have a vector
            return np.zeros(len(self._first_rows))
        vector = self._prepared.get(query)
        cosines = self._vectors @ (self._embedder.embed_once(query) if vector is None else vector)
        return np.maximum.reduceat(cosines, self._first_rows).astype(np.float64)
