"""Reads a query once, into all that the signals need."""

import re
from dataclasses import dataclass
from itertools import pairwise

from lab.model.profile import Profile
from lab.model.ranking import QueryReading
from lab.model.tool import Action, Shape
from lab.retrieval.lexical.aliases import AliasMatch, AliasTable
from lab.retrieval.lexical.index import Index, identifier_key, value_key
from lab.retrieval.lexical.intent import Cue, asks_to_delete, idiom_positions, read_action, read_shape
from lab.retrieval.mentions import name_like_words, words_marked_as_names
from lab.text import STOP_WORDS, split_words, stem, terms

_VALUES = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "url": re.compile(r"\bhttps?://\S+"),
    "date": re.compile(r"\b\d{4}-\d\d-\d\d\b|\b\d\d?/\d\d?/\d{2,4}\b"),
}
_NOUN_WITH_ID = re.compile(r"\b([^\W\d_]+)\s+(?:(?i:id|number|no\.?)\s+)?#?((?:[A-Za-z]+[-_]?)?\d[\w-]*)")
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 30


@dataclass(frozen=True, slots=True)
class Query:
    """Each mapping goes from what is matched to the query's own words for it."""

    terms: dict[str, str]
    domain_terms: dict[str, str]
    entities: dict[str, str]
    named_tools: list[int]
    action: Cue[Action]
    shape: Cue[Shape]
    may_delete: bool
    reading: QueryReading


class QueryReader:
    def __init__(self, index: Index, profile: Profile) -> None:
        self._index = index
        self._resources = AliasTable(profile.resource_aliases)
        self._actions = AliasTable(profile.action_aliases)
        self._modules = AliasTable(profile.module_aliases)

    def read(self, query: str) -> Query:
        # The `com` of an address is no word of the request.
        words = split_words(_VALUES["email"].sub(" ", query))
        stems = tuple(map(stem, words))
        resources, modules = self._resources.find(stems), self._modules.find(stems)
        actions = self._actions.find(stems)
        idioms = idiom_positions(words)
        own = {stems[i]: word for i, word in enumerate(words) if word not in STOP_WORDS and i not in idioms}
        found = self._compounds(words) | _alias_terms(resources) | own
        action = Cue(actions[0].meaning, str(actions[0])) if actions else read_action(words)
        shape = read_shape(words, action, self._subject(words, stems, resources))
        aliases: list[AliasMatch[str] | AliasMatch[Action]] = [*resources, *actions, *modules]
        understood = {
            *action.words.split(),
            *shape.words.split(),
            *(w for a in aliases for w in words[a.start : a.end]),
        }
        unknown = (w for term, w in own.items() if w.isalpha() and w not in understood and not self._index.knows(term))
        return Query(
            terms=found,
            domain_terms=found | _alias_terms(modules),
            entities=found | _entities(query, words, resources),
            named_tools=self._named_tools(query),
            action=action,
            shape=shape,
            may_delete=asks_to_delete(words) or any(alias.meaning is Action.DELETE for alias in actions),
            reading=QueryReading(action.wanted, shape.wanted, tuple(dict.fromkeys(map(str, aliases))), tuple(unknown)),
        )

    def _compounds(self, words: list[str]) -> dict[str, str]:
        """One side writes `webhook` or `OAuth` where the other has two words."""
        text = self._index.text
        found = {}
        for first, second in pairwise(words):
            if first not in STOP_WORDS and (first + second).isalpha() and (joined := stem(first + second)) in text:
                found[joined] = f"{first} {second}"
        for word in words:
            if len(word) > _LONGEST_COMPOUND or word in STOP_WORDS or stem(word) in text:
                continue
            for cut in range(1, len(word) - _SHORTEST_PART + 1):
                if word[:cut] in self._index.names and (rest := stem(word[cut:])) in self._index.names:
                    found |= {word[:cut]: word, rest: word}
                    break
        return found

    def _subject(self, words: list[str], stems: tuple[str, ...], aliases: list[AliasMatch[str]]) -> str:
        """The last word of the first run of words for resources: the `notes` of "order notes"."""
        aliased = {position for alias in aliases for position in range(alias.start, alias.end)}
        subject = ""
        for position, word in enumerate(words):
            if position in aliased or (stems[position] in self._index.resource_heads and word not in STOP_WORDS):
                subject = word
            elif subject:
                break
        return subject

    def _named_tools(self, query: str) -> list[int]:
        """A tool called `search` is not named by every query that has the word."""
        index = self._index
        named = []
        for spelled in sorted(index.by_folded_name.keys() & name_like_words(query)):
            for position in index.by_folded_name[spelled]:
                is_identifier = len(split_words(index.tools[position].name)) > 1
                is_distinctive = spelled not in STOP_WORDS and index.text.tools_with(stem(spelled)) == 1
                if is_identifier or is_distinctive or spelled in words_marked_as_names(query):
                    named.append(position)
        return named


def _alias_terms(aliases: list[AliasMatch[str]]) -> dict[str, str]:
    return {term: str(alias) for alias in aliases for term in terms(alias.meaning)}


def _entities(query: str, words: list[str], aliases: list[AliasMatch[str]]) -> dict[str, str]:
    """Values that a tool could take: an address, a date, the 77 of "invoice 77"."""
    entities = {value_key(kind): match[0] for kind, pattern in _VALUES.items() if (match := pattern.search(query))}
    meanings = {words[alias.end - 1]: alias.meaning for alias in aliases}
    for match in _NOUN_WITH_ID.finditer(query):
        noun = match[1].casefold()
        entities |= {identifier_key(term): match[0] for term in terms(meanings.get(noun, noun))[-1:]}
    return entities
