"""Changes that keep a file's syntax, so that they reach the code behind its parser."""

import json
import re
from copy import deepcopy
from random import Random
from typing import Any

_VALUES: list[Any] = [
    *(None, True, 0, -1, 1.5, 10**30, 10**400, float("inf"), float("nan"), [], {}, [[]], [None], [{}], {"": {}}),
    *(
        "",
        " ",
        "\0",
        "\ud83d",
        "é",
        "²",
        "/",
        "#",
        "#/",
        "{",
        "[",
        "a.b",
        "GET /",
        "../x",
        "%",
        "0001-01-01T00:00+23:00",
    ),
    *({"$ref": "#"}, {"$ref": "#/paths"}, {"$ref": "a\0"}, '["\\ud83d"]', '{"a": "\\ud83d"}', '{"a": NaN}'),
]
_PIECES = [
    *(b"[]", b"{}", b'""', b"nan", b"inf", b"-1", b"1e999", b"9" * 30, b"true", b"2030-01-31", b"10:00:00", b"[[1]]"),
    *(b"*a", b"&a x", b"!!set {a}", b"!!binary a", b"!!float .nan", b'"\\ud83d"', b'"\\u0000"', b"{a = 1}", b"<<: *a"),
]
_WORD = re.compile(rb'"[^"\n]*"|[\w.]+')


def reshaped(data: bytes, random: Random) -> bytes:
    """Nothing in a third of the calls, which are left to the fuzzer's own changes to bytes."""
    if random.random() < 1 / 3:
        return b""
    try:
        lines = [json.loads(line) for line in data.splitlines()]
    except (ValueError, RecursionError):
        return _with_other_word(data, random)
    places = _places(lines)
    if not places:
        return b""
    (holder, key), (other, other_key) = random.choice(places), random.choice(places)
    match random.randrange(4):
        case 0:
            del holder[key]
        case 1 if isinstance(holder, dict):
            holder[str(other_key)] = deepcopy(other[other_key])
        case 2:
            holder[key] = deepcopy(other[other_key])
        case _:
            holder[key] = random.choice(_VALUES)
    return "\n".join(map(json.dumps, lines)).encode()


def _places(root: Any) -> list[tuple[Any, Any]]:
    places, holders = list[tuple[Any, Any]](), [root]
    for holder in holders:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                holders.append(holder[key])
    return places


def _with_other_word(data: bytes, random: Random) -> bytes:
    if not (words := list(_WORD.finditer(data))):
        return b""
    word = random.choice(words)
    return data[: word.start()] + random.choice([random.choice(_PIECES), random.choice(words)[0]]) + data[word.end() :]
