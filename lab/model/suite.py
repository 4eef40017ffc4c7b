"""Cases and suites."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from lab.model.hashing import content_hash

DEFAULT_TOP_K = 8
MAX_TOP_K = 1_000_000


class Mode(StrEnum):
    SEARCH = "search"
    PLAN = "plan"
    EXECUTE = "execute"


@dataclass(frozen=True, slots=True)
class Assertion:
    type: str
    tool: str | None = None
    k: int | None = None
    details: dict[str, Any] = field(default_factory=dict)  # the user's JSON, for the plan and execute stages


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    query: str
    expected_target: str
    mode: Mode = Mode.SEARCH
    acceptable_targets: tuple[str, ...] = ()
    expected_producers: tuple[str, ...] = ()
    llm_target: str | None = None
    max_rank: int = 1
    top_k: int | None = None
    tags: tuple[str, ...] = ()
    critical: bool = False
    timeout_sec: float | None = None
    provided_entities: dict[str, Any] = field(default_factory=dict)
    mutation_safety: str = "read_only"
    assertions: tuple[Assertion, ...] = ()

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.expected_target, *self.acceptable_targets)

    def fingerprint(self) -> str:
        """Covers what can change an outcome, so not tags. Top-K is compared on its own, since a flag overrides it."""
        tools = [self.expected_target, sorted(self.acceptable_targets), sorted(self.expected_producers)]
        checks = sorted(content_hash([a.type, a.tool, a.k, a.details]) for a in self.assertions)
        settings = [self.llm_target, self.max_rank, self.timeout_sec, self.provided_entities, self.mutation_safety]
        return content_hash([self.query, self.mode, tools, checks, settings])[:16]


@dataclass(frozen=True, slots=True)
class Suite:
    name: str
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()
    origin: str = ""  # the file that it was read from, for messages

    @property
    def fingerprint(self) -> str:
        return content_hash({case.id: case.fingerprint() for case in self.cases})
