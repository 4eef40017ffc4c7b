"""Reads the action and the result shape that an English query asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from lab.catalog.verbs import PHRASAL_VERBS, VERB_ACTIONS
from lab.model.tool import Action, Shape
from lab.text import is_plural

Wanted = TypeVar("Wanted", Action, Shape)

_QUESTION_WORDS = frozenset("what whats which who whose where when why how".split())
_QUESTION_OPENERS = frozenset("is are was were has have does did any".split())
_ASKING_HOW = frozenset("do can to could would should".split())
# After one of these, "block" or "list" is a noun.
_BEFORE_A_NOUN = frozenset("a an the my our your his her their its this that of for in on with from by each".split())
_NEGATIONS = frozenset("not t never without".split())
_COUNTING = frozenset({("how", "many"), ("number", "of")})
_LISTING = frozenset("list all every any search browse".split())
_DETAILING = frozenset("detail details".split())


@dataclass(frozen=True, slots=True)
class Cue(Generic[Wanted]):
    """What the query wants, and the words that show it."""

    wanted: Wanted
    words: str = ""


def read_action(words: Sequence[str]) -> Cue[Action]:
    """The first verb or question word decides."""
    for position, word in enumerate(words):
        before = words[position - 1] if position else ""
        after = words[position + 1] if position + 1 < len(words) else ""
        asks = word in _QUESTION_WORDS and not (word == "how" and after in _ASKING_HOW)
        if asks or (position == 0 and word in _QUESTION_OPENERS):
            return Cue(Action.READ, word)
        if (before, word) == ("a", "new"):
            return Cue(Action.CREATE, word)
        if before in _BEFORE_A_NOUN or before in _NEGATIONS:
            continue
        action = PHRASAL_VERBS.get((word, after)) or VERB_ACTIONS.get(word, Action.UNKNOWN)
        if action is not Action.UNKNOWN:
            return Cue(action, f"{word} {after}" if (word, after) in PHRASAL_VERBS else word)
    return Cue(Action.UNKNOWN)


def idiom_positions(words: Sequence[str]) -> set[int]:
    """Where a harmless verb asks to delete: the `get` of "get rid of" must not match `getOrder`."""
    return {
        position
        for position, pair in enumerate(pairwise(words))
        if PHRASAL_VERBS.get(pair) is Action.DELETE and pair[0] in VERB_ACTIONS
    }


def asks_to_delete(words: Sequence[str]) -> bool:
    return any(
        PHRASAL_VERBS.get((word, after), VERB_ACTIONS.get(word)) is Action.DELETE and before not in _NEGATIONS
        for before, (word, after) in zip(["", *words], pairwise([*words, ""]), strict=False)
    )


def read_shape(words: Sequence[str], action: Cue[Action], subject: str) -> Cue[Shape]:
    """`subject` is the query's first word for a resource: whether it is plural decides when nothing else does."""
    if action.wanted.writes:
        return Cue(Shape.MUTATION, action.words)
    for before, pair in zip(["", *words], pairwise(words), strict=False):
        if pair in _COUNTING and (pair[0] == "how" or before in ("", "the", "total")):  # not "phone number of"
            return Cue(Shape.COUNT, " ".join(pair))
    if "count" in words:
        return Cue(Shape.COUNT, "count")
    for word in words:
        if word in _DETAILING or word in _LISTING:
            return Cue(Shape.SINGLE if word in _DETAILING else Shape.LIST, word)
    if subject and subject.isascii():
        return Cue(Shape.LIST if is_plural(subject) else Shape.SINGLE, subject)
    return Cue(Shape.UNKNOWN)
