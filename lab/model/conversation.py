"""Conversations, and the rule by which their tools are trimmed."""

from dataclasses import dataclass
from enum import StrEnum

from lab.model.hashing import running_hashes

SEARCH_TOOL = "search_tools"


@dataclass(frozen=True, slots=True)
class Turn:
    """What a user said, and what the model did before the user spoke again."""

    user: str
    calls: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()  # tools that were named without a call, such as by a provider's tool search
    searches: tuple[str, ...] = ()  # what the model asked `search_tools` for

    @property
    def references(self) -> tuple[str, ...]:
        return (*self.loaded, *self.calls)


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    turns: tuple[Turn, ...]
    tags: tuple[str, ...] = ()

    def turn_id(self, position: int) -> str:
        return f"{self.id}/{position + 1}"

    def before_the_answer(self, position: int) -> tuple[Turn, ...]:
        """All that is known when that turn's first request is sent."""
        return (*self.turns[:position], Turn(self.turns[position].user))

    def turn_fingerprints(self) -> list[str]:
        """A turn's outcome depends on the turns before it."""
        return [digest[:16] for digest in running_hashes([t.user, t.calls, t.loaded, t.searches] for t in self.turns)]


@dataclass(frozen=True, slots=True)
class Recording:
    name: str
    conversations: tuple[Conversation, ...]
    warnings: tuple[str, ...] = ()


class TrimMode(StrEnum):
    FRESH = "fresh"
    GROW = "grow"


@dataclass(frozen=True, slots=True)
class TrimPolicy:
    core: tuple[str, ...]
    top_k: int
    mode: TrimMode = TrimMode.FRESH
