"""TOML, and the lines that its keys stand on."""

import re
import tomllib
from typing import Any

from lab.errors import LabError
from lab.files.source import SourceFile


def parse_toml(file: SourceFile, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = 'Write each entry as key = "value" under its [table], with quotes around a key that has spaces.'
        raise LabError(f"This is not valid TOML: {error}.", remedy, where=file.name) from None


def locate(file: SourceFile, text: str, keys: tuple[int | str, ...]) -> str:
    """The line of the deepest of the keys that can be found. TOML parsers keep no positions."""
    position = 0
    for outer, key in zip(("", *keys), keys, strict=False):
        # An index stands for that many further [[headers]] of the array.
        for name in [outer] * key if isinstance(key, int) else [key]:
            pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(str(name))})["']?\s*[=.\]]""", re.MULTILINE)
            matches = pattern.finditer(text, text.rfind("\n", 0, position) + 1)
            position = next((match.end(1) for match in matches if match.start(1) >= position), position)
    return file.at_line(text.count("\n", 0, position) + 1)
