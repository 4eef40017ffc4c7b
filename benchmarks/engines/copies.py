"""Grows a tool-list set to any size. No description or query comes twice, so no cache of texts can flatter a run."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.engines.tool_lists import listed_tools
from benchmarks.sets import BenchSet

SEED = 0
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


def write_copies(bench: BenchSet, catalog: Path, tools: int, suite: Path, cases: int) -> None:
    """Each copy of the catalog gets a made-up vendor, which starts its tools' names and which its queries mention."""
    chance = random.Random(SEED)
    words = _new_words(chance)
    targets = {case.expected_target for case in bench.cases}
    # Targets come first, so that part of a copy has cases too.
    originals = sorted(
        listed_tools(json.loads(bench.catalog_file.read_bytes())), key=lambda t: t["name"] not in targets
    )
    vendors = defaultdict[str, list[str]](list)
    with catalog.open("w", encoding="utf-8") as file:  # tool by tool, or this process's peak would pass to the run
        for number, tool in enumerate(islice(cycle(originals), tools)):
            if number % len(originals) == 0:
                vendor = next(words)
            vendors[tool["name"]].append(vendor)
            copy = _varied(tool, words) | {"name": f"{vendor}_{tool['name']}"}
            file.write(("," if number else '{"tools": [') + json.dumps(copy))
        file.write("]}")
    with suite.open("w", encoding="utf-8") as file:
        usable = [case for case in bench.cases if case.expected_target in vendors]
        for number, case in enumerate(islice(cycle(usable), cases)):
            vendor = chance.choice(vendors[case.expected_target])
            query, target = f"{case.query} On {vendor}, for {next(words)}.", f"{vendor}_{case.expected_target}"
            print(json.dumps({"id": f"case-{number}", "query": query, "expected_target": target}), file=file)


def _varied(value: Any, words: Iterator[str]) -> Any:
    if isinstance(value, list):
        return [_varied(item, words) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: f"{item} {next(words)}" if key == "description" and isinstance(item, str) else _varied(item, words)
        for key, item in value.items()
    }


def _new_words(chance: random.Random) -> Iterator[str]:
    seen = set()
    while True:
        if (word := "".join(chance.choices(_SYLLABLES, k=4))) not in seen:
            seen.add(word)
            yield word
