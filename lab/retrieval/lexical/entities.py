"""The values that a query gives, and the fields that could take them. The two meet at keys with a colon."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from lab.model.tool import Tool
from lab.retrieval.lexical.places import find_places
from lab.text import name_terms, terms

EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")

_OUTPUT_WORTH = 0.5
_URL = re.compile(r"\bhttps?://\S+")
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b|\b\d\d?/\d\d?/\d{2,4}\b")
_FILE_NAME = re.compile(r"(?<![\w@/.:-])[\w/.-]*\w\.(?!com|org|net|io)[a-z]{2,4}\b(?![./]\w)")
_ENDING = re.compile(r"\.[a-z]")
_DIGIT = re.compile(r"\d")
_NOUN_WITH_ID = re.compile(r"\b([^\W\d_]++)\s++(?:(?i:id|number|no\.?)\s+)?#?((?:[A-Za-z]++[-_]?)?\d[\w-]*)")
_COLLECTION = re.compile(r"(?<![^/{}])([^/{}]+)/{")
_IDENTIFIER_TERMS = frozenset(terms("id uuid number code key index"))
_FIELDS_BY_KIND = {
    "email": "email",
    "url": "url uri link website",
    "date": "date since deadline",
    "country": "country",
    "city": "city",
}
_KINDS = {term: kind for kind, fields in _FIELDS_BY_KIND.items() for term in terms(fields)}


def identifier_key(entity: str) -> str:
    """Stands for "an id of this entity"."""
    return f"id:{entity}"


def query_entities(query: str, meanings: Mapping[str, str]) -> dict[str, str]:
    """From key to the query's words: an address, a date, a country, the 77 of "invoice 77".

    `meanings` has the catalog's word for a noun that is an alias.
    """
    values = find_places(query)
    has_digit = _DIGIT.search(query)
    for kind, pattern, may_match in (
        ("email", EMAIL, "@" in query),
        ("url", _URL, "://" in query),
        ("date", _DATE, has_digit),
    ):
        if may_match and (match := pattern.search(query)):
            values[kind] = match[0]
    entities = {_value_key(kind): value for kind, value in values.items()}
    for match in _NOUN_WITH_ID.finditer(query) if has_digit else ():
        noun = match[1].casefold()
        entities |= {identifier_key(term): match[0] for term in name_terms(meanings.get(noun, noun))[-1:]}
    return entities


def file_name(query: str) -> str:
    """A query that gives `notes.txt` is about a file without saying so."""
    match = _ENDING.search(query) and _FILE_NAME.search(query)
    return match[0] if match else ""


def contract_keys(tool: Tool, resource: Sequence[str]) -> dict[str, float]:
    """The words of a tool's fields and the kinds of value that it takes, each with its worth."""
    keys = {term: _OUTPUT_WORTH for field in tool.produces for term in name_terms(field.name)}
    for field in tool.consumes:
        own, taken, is_identifier = _input_keys(field.name, field.choices)
        # "How many orders" gives no `orderId`: without a value, the word is only the resource said again.
        keys |= dict.fromkeys([term for term in own if term not in resource] if is_identifier else own, 1.0) | taken
    # In /orders/{id} it is the path that says whose id it is.
    for collection in _COLLECTION.findall(tool.path or ""):
        keys |= {identifier_key(term): 1.0 for term in name_terms(collection)[-1:]}
    return keys


@lru_cache(maxsize=20_000)
def _input_keys(name: str, choices: tuple[str, ...]) -> tuple[tuple[str, ...], dict[str, float], bool]:
    own = name_terms(name)
    is_identifier = len(own) > 1 and own[-1] in _IDENTIFIER_TERMS
    taken = [term for choice in choices for term in name_terms(choice)]
    taken += [_value_key(_KINDS[term]) for term in own if term in _KINDS]
    taken += [identifier_key(own[-2])] if is_identifier else []
    return own, dict.fromkeys(taken, 1.0), is_identifier


def _value_key(kind: str) -> str:
    return f"value:{kind}"
