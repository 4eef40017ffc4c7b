"""The small interface that engines share, and the list of built-in ones."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol

from lab.errors import LabError, choose_from
from lab.model.profile import Profile
from lab.model.ranking import Candidate, QueryReading
from lab.model.tool import DescribedTool

DEFAULT_ENGINE = "lexical"

# By name, so that choosing one engine does not import what the others need.
ENGINES = {
    "lexical": "lab.retrieval.lexical.engine:LexicalEngine",
    "bm25": "lab.retrieval.bm25:Bm25Engine",
    "overlap": "lab.retrieval.overlap:OverlapEngine",
}


class Ranking(Protocol):
    """One query's order of the whole catalog: by score, then by name. A tool with no evidence has no rank."""

    @property
    def reading(self) -> QueryReading: ...

    def top(self, count: int) -> list[Candidate]: ...

    def standing(self, name: str) -> tuple[int | None, Candidate]:
        """Any one tool's rank and score."""

    def matched(self, name: str) -> dict[str, tuple[str, ...]]:
        """The words behind each of that tool's signals."""


class Engine(Protocol):
    @property
    def weights(self) -> dict[str, float]:
        """The weights in force. An engine with none takes only the limits from a profile."""

    def rank(self, query: str) -> Ranking: ...


def build_engine(name: str, tools: Sequence[DescribedTool], profile: Profile) -> Engine:
    """`tools` are sorted by name."""
    if name not in ENGINES:
        raise LabError(f"There is no engine {name!r}.", choose_from(name, ENGINES))
    module, _, class_name = ENGINES[name].partition(":")
    engine: Engine = getattr(import_module(module), class_name)(tools, profile)
    return engine
