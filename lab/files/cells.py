"""What the cells and keys of users' files mean, however they are typed."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lab.text import split_words

Rows = Iterator[tuple[int, list[str]]]  # each with its number

_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(?:\d{1,2}|\d{4,})")


class Fault(str):
    """Stands in a cell that has no usable value, and says why."""


def normal_key(heading: str) -> str:
    """`Expected Target`, `expectedTarget` and `expected_target` are one key."""
    return "_".join(split_words(heading))


_known_key = lru_cache(maxsize=1_000)(normal_key)  # each record of a file repeats them


def with_normal_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {_known_key(key): value for key, value in record.items()}


def folded(value: Any) -> Any:
    """For a word from a fixed list, in any letter case or spacing."""
    return (normal_key(value) or value) if isinstance(value, str) else value


def with_decimal_point(value: Any) -> Any:
    """1,234 could be either of two amounts, so it stays as it is."""
    return value.replace(",", ".") if isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value) else value


def with_whole_letters(value: Any) -> Any:
    """Half an emoji is valid JSON, but can be neither stored nor printed."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace").decode())


def json_in_cell(value: Any) -> Any:
    """A spreadsheet holds a list or a table as JSON text."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        try:
            return with_whole_letters(json.loads(value))
        except (ValueError, RecursionError):
            raise ValueError("Write valid JSON") from None
    return value


def list_in_cell(value: Any) -> Any:
    value = json_in_cell(value)
    return [part for part in re.split(r"[,;|\n]", value) if part.strip()] if isinstance(value, str) else value
