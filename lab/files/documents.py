"""JSON, JSON Lines and YAML."""

import json
import re
from dataclasses import dataclass
from typing import Any

from lab.errors import LabError
from lab.files.source import SourceFile

_BETWEEN_VALUES = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass(frozen=True, slots=True)
class Document:
    value: Any
    line: int


def read_documents(file: SourceFile, *, as_json: bool = False) -> list[Document]:
    """Every top-level value: one for plain JSON or YAML, several for JSON Lines or a YAML stream."""
    text = file.text()
    is_json = (
        as_json
        or file.suffix in (".json", ".jsonl", ".ndjson")
        or (file.suffix not in (".yaml", ".yml") and text.lstrip().startswith(("{", "[")))
    )
    documents = _parse_json(file, text) if is_json else _parse_yaml(file, text)
    if not documents:
        raise LabError("The file is empty.", "Check that it is the right one and was saved.", where=file.name)
    return documents


def placed(documents: list[Document], noun: str = "item") -> list[tuple[str, Any]]:
    """The entries of a file that is one list, or has one on each line. Each comes with its place, for errors."""
    if len(documents) == 1 and isinstance(documents[0].value, list):
        return [(f"{noun} {number}", value) for number, value in enumerate(documents[0].value, start=1)]
    return [(f"line {document.line}", document.value) for document in documents]


def _parse_yaml(file: SourceFile, text: str) -> list[Document]:
    from lab.files.yaml_reader import parse_yaml  # here, so that reading JSON needs only the standard library

    return [Document(*found) for found in parse_yaml(file, text)]


def _parse_json(file: SourceFile, text: str) -> list[Document]:
    decoder = json.JSONDecoder(strict=False)
    documents = []
    start = end = 0
    line = 1
    while (next_start := _skip_space(text, end)) < len(text):
        line += text.count("\n", start, next_start)
        start = next_start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In JSON Lines a line that is cut short is only noticed on the next one.
            by_line = file.suffix in (".jsonl", ".ndjson") and text[start : start + 2] not in ("{\n", "[\n")
            where = file.at_line(line if by_line else error.lineno)
            if not by_line or error.lineno == line:
                where += f", column {error.colno}"
            problem = f"This is not valid JSON ({error.msg.removesuffix(' at').lower()})."
            raise LabError(problem, "Check the quotes, commas and brackets there.", where=where) from None
        except (RecursionError, ValueError):
            problem = "The JSON is nested too deeply or holds an endless number."
            raise LabError(problem, "Simplify that value.", where=file.at_line(line)) from None
        if _SURROGATE_ESCAPE.search(text, start, end):
            # Half an emoji is valid JSON, but can be neither stored nor printed.
            value = decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace").decode())
        documents.append(Document(value, line))
    return documents


def _skip_space(text: str, position: int) -> int:
    space = _BETWEEN_VALUES.match(text, position)
    return space.end() if space else position
