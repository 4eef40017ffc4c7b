"""What the engine knows about a catalog before any query."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lab.model.tool import UNKNOWN, Action, DescribedTool, Field, Shape, Tool
from lab.retrieval.lexical.postings import Postings, bm25f, coverage, inverse_frequencies
from lab.text import terms

_NAME_WEIGHT = 2.5
_SUMMARY_WEIGHT = 1.0
_DETAIL_WEIGHT = 0.5
_PATH_WEIGHT = 0.5
_PARAMETER_WEIGHT = 0.35
_OUTPUT_WORTH = 0.5

_FIRST_SENTENCE = re.compile(r"(?s)(.*?(?:[.!?](?=\s)|[。\n]|$))(.*)")
_IDENTIFIER_TERMS = frozenset(terms("id uuid number code key index"))
_VALUE_KINDS = {"email": terms("email"), "url": terms("url uri link website"), "date": terms("date since deadline")}


class Index:
    def __init__(self, tools: Sequence[DescribedTool]) -> None:
        self.tools = tools
        self.positions = {tool.name: position for position, tool in enumerate(tools)}
        self.by_folded_name: defaultdict[str, list[int]] = defaultdict(list)
        for position, tool in enumerate(tools):
            for name in {tool.name, tool.name.removeprefix(f"{tool.tool.source}.")}:
                self.by_folded_name[name.casefold()].append(position)

        names = [list(dict.fromkeys(terms(tool.name))) for tool in tools]
        summaries, details = zip(*(_summary_and_detail(tool.tool) for tool in tools), strict=True)
        self.text, idf = bm25f(
            [
                (_NAME_WEIGHT, names),
                (_NAME_WEIGHT, [terms(" ".join(tool.aliases)) for tool in tools]),
                (_SUMMARY_WEIGHT, summaries),
                (_DETAIL_WEIGHT, details),
                (_PATH_WEIGHT, [terms(re.sub(r"{[^}]*}", "", tool.tool.path or "")) for tool in tools]),
                (_PARAMETER_WEIGHT, [[t for f in tool.tool.consumes for t in _field_terms(f)] for tool in tools]),
            ]
        )
        self.names = coverage(names, idf)
        resources = [_known_terms(tool.metadata.primary_resource) for tool in tools]
        self.resources = coverage(resources, idf)
        self.resource_heads = frozenset(resource[-1] for resource in resources if resource)
        self.domains = _by_rarity([dict.fromkeys(terms(" ".join(tool.domains)), 1.0) for tool in tools])
        self.contracts = _by_rarity([_contract_keys(tool) for tool in tools])
        self.actions = np.array([list(Action).index(tool.metadata.canonical_action) for tool in tools])
        self.shapes = np.array([list(Shape).index(tool.metadata.result_shape) for tool in tools])

    def knows(self, term: str) -> bool:
        return term in self.text or term in self.resources or term in self.domains or term in self.contracts


def identifier_key(entity: str) -> str:
    """Stands for "an id of this entity", in a contract and in a query. No term has a colon."""
    return f"id:{entity}"


def value_key(kind: str) -> str:
    return f"value:{kind}"


def _known_terms(value: str) -> list[str]:
    return [] if value == UNKNOWN else terms(value)


def _summary_and_detail(tool: Tool) -> tuple[list[str], list[str]]:
    """The first sentence says what a tool is for. Kept apart, it is not diluted by a long description."""
    parts = _FIRST_SENTENCE.match(tool.text)
    first, rest = parts.groups() if parts else ("", "")
    return terms(first), terms(rest)


@lru_cache(maxsize=20_000)
def _field_terms(field: Field) -> list[str]:
    return terms(" ".join([field.name, field.description, *field.choices]))


@lru_cache(maxsize=50_000)
def _name_terms(name: str) -> list[str]:
    return terms(name)


def _contract_keys(described: DescribedTool) -> dict[str, float]:
    tool = described.tool
    keys = {term: _OUTPUT_WORTH for field in tool.produces for term in _name_terms(field.name)}
    resource = _known_terms(described.metadata.primary_resource)
    for field in tool.consumes:
        own = _name_terms(field.name)
        is_identifier = len(own) > 1 and own[-1] in _IDENTIFIER_TERMS
        # "How many orders" gives no `orderId`: without a value, the word is only the resource said again.
        named = [term for term in own if not (is_identifier and term in resource)]
        keys |= dict.fromkeys([*named, *(term for choice in field.choices for term in _name_terms(choice))], 1.0)
        keys |= {value_key(kind): 1.0 for kind, signs in _VALUE_KINDS.items() if set(signs) & set(own)}
        if is_identifier:
            keys[identifier_key(own[-2])] = 1.0
    # In /orders/{id} it is the path that says whose id it is.
    for collection in re.findall(r"([^/{}]+)/{", tool.path or ""):
        keys |= {identifier_key(term): 1.0 for term in _name_terms(collection)[-1:]}
    return keys


def _by_rarity(rows: list[dict[str, float]]) -> Postings:
    """A key that one tool has keeps its worth, and one that all have keeps next to none."""
    idf = inverse_frequencies(rows)
    rarest = math.log(1 + (len(rows) - 0.5) / 1.5)
    return Postings([{key: worth * idf[key] / rarest for key, worth in row.items()} for row in rows])
