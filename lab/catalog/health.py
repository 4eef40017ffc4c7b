"""Finds the tools whose source gives an engine too little to go on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lab.model.tool import Tool

_NAMED = 3


@dataclass(frozen=True, slots=True)
class DescriptionIssue:
    tool: str
    same_as: tuple[str, ...] = ()  # the first few; empty where the description is missing
    others: int = 0

    @property
    def problem(self) -> str:
        if self.same_as:
            return f"Same description as {', '.join(self.same_as)}" + (
                f" and {self.others:,} more" if self.others else ""
            )
        return "No summary or description"


def description_issues(tools: Sequence[Tool]) -> list[DescriptionIssue]:
    by_text = defaultdict(list)
    for tool in tools:
        by_text[" ".join(tool.text.casefold().split())].append(tool.name)
    missing = [DescriptionIssue(name) for name in by_text.pop("", [])]
    return missing + [
        DescriptionIssue(
            name,
            tuple(other for other in names[: _NAMED + 1] if other != name)[:_NAMED],
            max(len(names) - 1 - _NAMED, 0),
        )
        for names in by_text.values()
        if len(names) > 1
        for name in names
    ]
