"""Markdown, for a pull request."""

import re
from html import escape

from lab.reports.content import MOST_CASES, Report, Table
from lab.text import counted

_SYNTAX = re.compile(r"[\\`*\[\]|~$!]|(?<!\w)_|_(?!\w)|__")
# A zero-width space keeps GitHub from making links, mentions and references of these.
_LINK_START = re.compile(r"@|://|\bwww(?=\.)|(?<!&)#(?=\d)", re.IGNORECASE)
_LONGEST_CELL = 400  # a comment on GitHub holds 65,536 characters
_FAILURES_IN_FULL = 4


def as_markdown(report: Report) -> str:
    assessment = report.assessment
    parts = [f"## {report.headline}: {_text(report.title)}", f"{assessment.summary} {_text(report.decision_text)}"]
    parts += [f"- {_text(str(use))}" for use in assessment.waivers]
    parts += [f"- Warning: {_text(warning)}" for warning in assessment.warnings]
    parts += [_table(report.gates()), "### Acceptance figures", _table(report.figures())]
    if (changes := report.changes()) and assessment.baseline and assessment.comparison:
        parts += [f"### Against {_text(assessment.baseline.title)}", assessment.comparison.summary, _table(changes)]
    for result, cases in report.failures()[:_FAILURES_IN_FULL]:
        first = f"; the first {MOST_CASES} are:" if len(result.cases) > MOST_CASES else ":"
        parts += [f"### Behind {_text(result.gate.name)}", counted(len(result.cases), "case") + first, _table(cases)]
    if report.records:
        parts += ["### Sign-offs", _table(report.history())]
    return "\n\n".join([*parts, "### Inputs", _table(report.inputs())]) + "\n"


def _table(table: Table) -> str:
    lines = [
        table.header,
        ["---"] * len(table.header),
        *([_text(cell, _LONGEST_CELL) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _text(text: str, longest: int | None = None) -> str:
    line = " ".join(text.split())
    line = line if longest is None or len(line) <= longest else f"{line[:longest]}…"
    line = _SYNTAX.sub(lambda found: "".join(f"\\{sign}" for sign in found[0]), escape(line, quote=False))
    return _LINK_START.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", line)
