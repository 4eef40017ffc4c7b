"""What the tuning commands print for people."""

import shlex

from rich.console import Group, RenderableType

from lab.cli.output import plain, table, title
from lab.model.run import InputVersion
from lab.store.notes import NotedVersion
from lab.text import counted, some_of
from lab.workflows.file_tuning import Learned, Saved, Suggested

_MOST_ROWS = 25
_MOST_SPOTS = 8


def suggested(found: Suggested) -> Group:
    advice = found.advice
    if found.saved:
        return _saved(found.saved, is_split=advice.is_split)
    parts: list[RenderableType] = [title(advice.summary)]
    if shown := advice.suggestions[:_MOST_ROWS]:
        gains = [each.gain.parts(is_split=advice.is_split) for each in shown]
        rows = (
            (each.entry.id, each.entry.kind, each.entry, f"{each.seen.net:+}", *(part.brief for part in own.values()))
            for each, own in zip(shown, gains, strict=True)
        )
        parts += [table(("Id", "Kind", "Fix", ">Net", *gains[0]), rows), *_more(len(advice.suggestions))]
        parts.append(plain("Nothing was changed. To accept one, add: --profile FILE --apply ID"))
    if pairs := advice.confusions[:_MOST_SPOTS]:
        confused = ((pair.expected, pair.taken_for, len(pair.cases)) for pair in pairs)
        parts += [plain(""), title("Confused most"), table(("Expected", "Taken for", ">Cases"), confused)]
    if repairs := advice.repairs[:_MOST_SPOTS]:
        faults = ((repair.tool, repair.problem, len(repair.cases)) for repair in repairs)
        parts += [title("Sources to repair"), table(("Tool", "Problem", ">Misses"), faults)]
    return Group(*parts)


def learned(found: Learned) -> Group:
    if found.saved:
        return _saved(found.saved, is_split=False)
    shadows = found.learning.shadows
    rows = (
        (
            shadow.proposal.id,
            shadow.state,
            f"{shadow.title}\n  for {some_of(list(shadow.lesson.words)) or 'no word'}",
            shadow.proposal.support,
            "\n".join([shadow.gain.brief, *shadow.objections]),
        )
        for shadow in shadows[:_MOST_ROWS]
    )
    listed = [table(("Id", "State", "Suggestion", "Support", "On the suite"), rows, lines=True)] if shadows else []
    hint = [plain("To promote, add: --profile FILE --promote ID --by NAME")] * bool(found.learning.ready)
    return Group(title(found.learning.summary), *listed, *_more(len(shadows)), *hint)


def versions(listed: list[NotedVersion]) -> Group:
    rows = ((each.version.version, f"{each.saved_at:%Y-%m-%d %H:%M}", each.author, each.note) for each in listed)
    return Group(table((">Version", "UTC", "By", "Note"), rows))


def rolled_back(saved: InputVersion) -> Group:
    return sentence(f"The profile's latest version, {saved.title}, has that text.")


def forgotten(count: int) -> Group:
    return sentence(f"Deleted {counted(count, 'trace')}.")


def sentence(text: object) -> Group:
    return Group(plain(text))


def _saved(saved: Saved, *, is_split: bool) -> Group:
    version, parts = saved.version, saved.preview.gain.parts(is_split=is_split)
    return Group(
        title(f"Saved as {version.title}, and run as {saved.run.run_id}: {saved.preview.edits}."),
        *(plain(f"{name}: {gain.brief}.") for name, gain in parts.items()),
        plain(f"To undo it: toollab rollback {shlex.quote(saved.file)} {version.version - 1}"),
    )


def _more(count: int) -> list[RenderableType]:
    return [plain(f"And {count - _MOST_ROWS:,} more: --json lists them all.")] if count > _MOST_ROWS else []
