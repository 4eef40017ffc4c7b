"""Changes one value of a TOML text, and leaves its comments and order as they are.

tomlkit counts the comments above a table as part of the table before it, so it would add keys below them and delete
them with that table. Where a table has a [header], the lines are therefore edited here. Other layouts go to tomlkit.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

Keys = tuple[str, ...]


@dataclass(slots=True)
class _Table:
    keys: Keys
    start: int  # of its header, among the statements
    end: int  # after its last key
    places: dict[str, int]  # of its own keys


def changed(values: Mapping[str, Any], keys: Keys, value: Any) -> dict[str, Any]:
    """The same edit on parsed values. None removes the key, and any table that this empties."""
    inner = changed(values.get(keys[0], {}), keys[1:], value) or None if keys[1:] else value
    return {key: kept for key, kept in {**values, keys[0]: inner}.items() if kept is not None}


def with_value(text: str, keys: Keys, value: Any) -> str:
    """None removes the key. A list of tables at the top level is written as [[tables]]."""
    before = tomllib.loads(text)
    wanted = _without_empty(changed(before, keys, value))
    if wanted == _without_empty(before):
        return text
    lines = _statements(text)
    if len(keys) == 1:
        _edit_array(lines, keys[0], before.get(keys[0], []), value or [])
    else:
        _edit_key(lines, keys, value)
    edited = "".join(lines)
    return edited if _parsed(edited) == wanted else _by_tomlkit(text, keys, value)


def _edit_key(lines: list[str], keys: Keys, value: Any) -> None:
    table, key = next((table for table in _tables(lines) if table.keys == keys[:-1]), None), keys[-1]
    if table is None:
        if value is not None:
            _append(lines, f"[{tomlkit.key(list(keys[:-1])).as_string()}]\n{_line(key, value)}")
    elif value is None:
        for at in (table.places.get(key), table.start if len(table.places) == 1 and keys[2:] else None):
            if at is not None:
                lines[at] = ""
    elif key in table.places:
        statement = tomlkit.parse(lines[table.places[key]])
        _assign(statement, key, value)
        lines[table.places[key]] = statement.as_string()
    else:
        lines.insert(table.end, _line(key, value))


def _edit_array(lines: list[str], name: str, old: list[Any], new: list[Any]) -> None:
    tables = [table for table in _tables(lines) if table.keys == (name,)]
    added = list(new)
    for table, item in zip(tables, old, strict=False):
        if item in added:
            added.remove(item)
        else:
            lines[table.start : table.end] = [""] * (table.end - table.start)
            if lines[table.start - 1] == "\n":
                lines[table.start - 1] = ""
    for item in added:
        _append(lines, f"[[{name}]]\n" + "".join(_line(key, value) for key, value in item.items()))


def _append(lines: list[str], table: str) -> None:
    last = next(filter(None, reversed(lines)), "\n")
    lines.append(f"\n{table}" if last.strip() else table)


def _statements(text: str) -> list[str]:
    """Its lines, with those of one value joined."""
    statements, pending = [], ""
    for line in re.findall(r".*\n", text if text.endswith("\n") or not text else f"{text}\n"):
        pending += line
        if _parsed(pending) is not None:
            statements.append(pending)
            pending = ""
    return statements


def _tables(lines: list[str]) -> Iterator[_Table]:
    table = _Table((), 0, 0, {})
    for at, line in enumerate(lines):
        values: Any = tomllib.loads(line)
        if line.lstrip().startswith("["):
            yield table
            table = _Table((), at, at + 1, {})
            while isinstance(values, dict) and values:
                ((key, values),) = values.items()
                table.keys += (key,)
        elif values:
            table.places[next(iter(values))], table.end = at, at + 1
    yield table


def _line(key: str, value: Any) -> str:
    return f"{tomlkit.key(key).as_string()} = {_inline(value).as_string()}\n"


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return tomlkit.item(value)


def _assign(table: Any, key: str, value: Any) -> None:
    """A list is changed item by item, for the comments between its items."""
    old = table.get(key)
    if isinstance(old, list) and isinstance(value, list):
        for at in reversed(range(len(old))):
            if old[at] not in value:
                del old[at]
        old.extend([_inline(item) for item in value if item not in old])
    if table.get(key) != value:
        table[key] = _inline(value)


def _by_tomlkit(text: str, keys: Keys, value: Any) -> str:
    document = tomlkit.parse(text)
    tables: list[Any] = [document]
    for key in keys[:-1]:
        if key not in tables[-1]:
            tables[-1][key] = tomlkit.inline_table() if isinstance(tables[-1], InlineTable) or tables[1:] else {}
        tables.append(tables[-1][key])
    if value is not None:
        _assign(tables[-1], keys[-1], value)
        return document.as_string()
    tables[-1].pop(keys[-1], None)
    if keys[2:] and not tables[-3][keys[-3]].get(keys[-2]):
        tables[-3][keys[-3]].pop(keys[-2], None)
    return document.as_string()


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        return _without_empty(tomllib.loads(text))
    except tomllib.TOMLDecodeError:
        return None


def _without_empty(values: dict[str, Any]) -> dict[str, Any]:
    inner = {key: _without_empty(value) if isinstance(value, dict) else value for key, value in values.items()}
    return {key: value for key, value in inner.items() if value not in ({}, [])}
