"""What is given to the peers that read no catalog themselves."""

from pathlib import Path

from lab.catalog.reader import read_catalog
from lab.files.source import SourceFile
from lab.model.tool import Tool
from lab.text import split_words


def read_tools(path: Path) -> tuple[Tool, ...]:
    return read_catalog([SourceFile.open(path)]).tools


def prose(tool: Tool) -> str:
    return f"{' '.join(split_words(tool.name))}. {tool.text}"


def keywords(tool: Tool) -> str:
    return " ".join([prose(tool), *(word for field in tool.consumes for word in split_words(field.name))])
