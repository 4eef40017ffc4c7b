"""What is given to the peers that read no catalog themselves."""

from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.engines.contenders import TOP_K, Search
from lab.catalog.reader import read_catalog
from lab.files.source import SourceFile
from lab.model.tool import Tool
from lab.text import split_words


def read_tools(path: Path) -> tuple[Tool, ...]:
    return read_catalog([SourceFile.open(path)]).tools


def search_with(ranker: Callable[[Sequence[Tool], int], Callable[[str], list[int]]], path: Path) -> Search:
    """For a peer that answers with the tools' positions."""
    tools = read_tools(path)
    rank = ranker(tools, TOP_K)
    return lambda query: [tools[position].name for position in rank(query)]


def prose(tool: Tool) -> str:
    return f"{' '.join(split_words(tool.name))}. {tool.text}"


def keywords(tool: Tool) -> str:
    return " ".join([prose(tool), *(word for field in tool.consumes for word in split_words(field.name))])
