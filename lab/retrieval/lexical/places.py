"""Finds countries and the cities that name a time zone, in a query."""

import re
from functools import cache
from importlib.resources import files

from lab.text import split_words

_ALSO_COUNTRIES = ("USA", "UK", "UAE", "United Kingdom", "England", "South Korea", "North Korea")
_CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe")  # the other zones are islands and stations
# Only with capitals: a turkey is no country.
_CAPITALISED = re.compile(r"([A-Z](?<!\w.)\w++)(?=( [A-Z]\w++)?)")


def find_places(query: str) -> dict[str, str]:
    """From "country" or "city" to the first such name."""
    kinds, found = _kinds(), dict[str, str]()
    for first, second in _CAPITALISED.findall(query):
        for name in (first + second, first):
            if kind := kinds.get(name.lower() if name.isascii() else _plain(name)):
                found.setdefault(kind, name)
                break
    return found


@cache
def _kinds() -> dict[str, str]:
    cities = [zone[1] for row in _rows("zone.tab") if len(zone := row[2].split("/")) == 2 and zone[0] in _CONTINENTS]
    countries = [row[1].partition(" (")[0] for row in _rows("iso3166.tab")]
    return dict.fromkeys(map(_plain, cities), "city") | dict.fromkeys(
        map(_plain, [*countries, *_ALSO_COUNTRIES]), "country"
    )


def _rows(table: str) -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / table).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def _plain(name: str) -> str:
    return " ".join(split_words(name))
