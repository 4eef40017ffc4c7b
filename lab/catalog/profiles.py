"""Reads and edits profiles."""

import re
import tomllib
from contextlib import suppress
from typing import Annotated, Any, Literal

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from tomlkit.items import InlineTable

from lab.errors import LabError, choose_from
from lab.files.source import SourceFile
from lab.files.toml_reader import locate, parse_toml
from lab.files.validation import explain_invalid
from lab.masking import mask_credentials
from lab.model.profile import Edge, FieldRepair, Limits, Profile, ToolOverride
from lab.model.signals import RESERVED_SIGNALS, SIGNALS
from lab.model.tool import Action, Shape

_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Amount = Annotated[float, Field(ge=0, le=1e6, strict=True)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Repair(_Table):
    name: _Word
    type: Literal["", "string", "integer", "number", "boolean", "array", "object"] = ""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, written: object) -> object:
        return {"name": written} if isinstance(written, str) else written


class _Input(_Repair):
    location: Literal["", "path", "query", "header", "cookie", "body", "form", "argument"] = ""
    required: bool = True
    default: str | int | float | bool | None = None


class _Output(_Repair):
    entity: str = ""


class _Override(_Table):
    canonical_action: Action | None = None
    primary_resource: _Word | None = None
    path_module: _Word | None = None
    result_shape: Shape | None = None
    aliases: tuple[_Word, ...] = ()
    consumes: tuple[_Input, ...] = ()
    produces: tuple[_Output, ...] = ()

    def record(self) -> ToolOverride:
        repairs: dict[str, Any] = {
            key: tuple(FieldRepair(**dict(repair)) for repair in getattr(self, key)) for key in _REPAIRS
        }
        return ToolOverride(**dict(self) | repairs)


class _Edge(_Table):
    producer: _Word
    consumer: _Word
    required: bool = False
    field: str = ""
    path: str = ""


class _Limits(_Table):
    min_score: _Amount | None = None
    max_tokens: Annotated[int, Field(ge=1, strict=True)] | None = None


class _Profile(_Table):
    resource_aliases: dict[_Word, _Word] = {}
    action_aliases: dict[_Word, Action] = {}
    module_aliases: dict[_Word, _Word] = {}
    tools: dict[_Word, _Override] = {}
    edges: tuple[_Edge, ...] = ()
    weights: dict[str, _Amount] = {}
    limits: _Limits = _Limits()


_TABLES: dict[object, type[_Table]] = {"tools": _Override, "edges": _Edge, "limits": _Limits}
_REPAIRS: dict[str, type[_Table]] = {"consumes": _Input, "produces": _Output}


def read_profile(file: SourceFile, name: str | None = None) -> Profile:
    text = mask_credentials(file.text())
    written = parse_toml(file, text)
    try:
        parsed = _Profile.model_validate(written)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is what to fix.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        keys = first["loc"]
        table = _TABLES.get(keys[0], _Profile) if len(keys) > 1 else _Profile
        if table is _Override and len(keys) > 3:
            table = _REPAIRS.get(str(keys[2]), table)
        problem, remedy = explain_invalid(first, table.model_fields)
        if first["type"] == "extra_forbidden" and table is _Override and isinstance(first["input"], dict):
            remedy = f'Put quotes around a name that has dots: [tools."{keys[1]}.{keys[2]}"].'
        raise LabError(problem, remedy, where=locate(file, text, keys)) from None
    for position, edge in enumerate(parsed.edges):
        if edge.path and not edge.field:
            where = locate(file, text, ("edges", position, "path"))
            raise LabError(
                "This edge has a path but no field.", 'Name the input that it fills: field = "…".', where=where
            )
    for signal in parsed.weights:
        if signal not in SIGNALS and signal not in RESERVED_SIGNALS:
            where = locate(file, text, ("weights", signal))
            raise LabError(f"There is no signal {signal!r}.", choose_from(signal, SIGNALS), where=where)
    return Profile(
        name=name or file.title,
        text=text,
        resource_aliases=parsed.resource_aliases,
        action_aliases=parsed.action_aliases,
        module_aliases=parsed.module_aliases,
        tools={tool: override.record() for tool, override in parsed.tools.items()},
        edges=tuple(Edge(**dict(edge)) for edge in parsed.edges),
        weights=parsed.weights,
        limits=Limits(**dict(parsed.limits)),
    )


def parse_profile(name: str, text: str) -> Profile:
    return read_profile(SourceFile(f"profile {name}", text.encode()), name)


def with_overrides(profile: Profile, tool: str, values: dict[str, Any]) -> Profile:
    """Sets one tool's overrides, and removes those whose value is empty. Comments and order are kept."""
    document = tomlkit.parse(profile.text)
    tools = document.get("tools", {})
    wanted = {key: value for key, value in values.items() if value}
    if tool not in tools and not isinstance(tools, InlineTable):
        table = tomlkit.dumps({"tools": {tool: wanted}}) if wanted else ""
        text = f"{profile.text.rstrip()}\n\n{table}".lstrip() if table else profile.text
        return parse_profile(profile.name, text)
    if tool not in tools:
        tools[tool] = tomlkit.inline_table()
    # tomlkit counts the comments above the next table as part of this one. It would add keys below them and delete
    # them with the table, so under a [header] both are done on the text.
    has_header = _header_of(tool, profile.text) is not None
    added = {key: value for key, value in wanted.items() if has_header and key not in tools[tool]}
    for key in values:
        if key not in wanted:
            tools[tool].pop(key, None)
        elif key not in added:
            tools[tool][key] = wanted[key]
    is_empty = not added and not tools.get(tool)
    if is_empty and not has_header:
        tools.pop(tool, None)
    text = tomlkit.dumps(document)
    if header := _header_of(tool, text):
        lines = "" if is_empty else f"{header[0].rstrip()}\n{tomlkit.dumps(added)}"
        text = text[: header.start()] + lines + text[header.end() :]
    return parse_profile(profile.name, text)


def _header_of(tool: str, text: str) -> re.Match[str] | None:
    """The line that opens a tool's table, however its name is quoted."""
    for line in re.finditer(r"^[ \t]*\[.*\n?", text, re.MULTILINE):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(line[0]) == {"tools": {tool: {}}}:
                return line
    return None
