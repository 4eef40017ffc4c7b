"""Edits made in the browser. Each passes the same checks as a file, and saves a new version."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lab.catalog.entries import Edits, key_of_tool, with_overrides
from lab.catalog.profiles import parse_profile
from lab.catalog.tokens import tokens_after_edit
from lab.errors import LabError
from lab.evaluation.case_format import write_case
from lab.evaluation.comparability import Changes
from lab.evaluation.gates.reader import parse_gates
from lab.evaluation.suites import parse_suite
from lab.masking import as_name, mask_credentials
from lab.model.run import InputKind, InputVersion
from lab.model.suite import Suite
from lab.model.tool import Catalog
from lab.store.database import Store
from lab.tuning.merging import case_changes, merged_cases, merged_profile
from lab.workflows.library import load_catalog, load_gates, load_profile, load_suite, number_of, read_shelf, save
from lab.workflows.versions import line_changes, save_version

EDITABLE_KEYS = (
    "id",
    "query",
    "expected_target",
    "mode",
    "acceptable_targets",
    "llm_target",
    "max_rank",
    "tags",
    "critical",
)
POSITION = "position"  # ties an edited row to the case that it came from

Rows = Sequence[Mapping[Any, Any]]


def editable_rows(suite: Suite) -> list[dict[str, Any]]:
    rows = []
    for position, case in enumerate(suite.cases):
        row = {key: getattr(case, key) for key in EDITABLE_KEYS}
        rows.append(
            {POSITION: position} | {k: ", ".join(v) if isinstance(v, tuple) else v or "" for k, v in row.items()}
        )
        rows[-1].update(critical=case.critical, mode=case.mode.value)
    return rows


def save_rows(store: Store, opened: InputVersion, rows: Rows, latest: InputVersion) -> tuple[InputVersion, Suite]:
    """The cases that the rows change, add or remove are put on top of `latest`."""
    base = load_suite(store, opened)
    mine = _from_rows(base, rows)
    theirs = load_suite(store, latest).cases
    merged = mine if opened == latest else replace(mine, cases=merged_cases(base.cases, mine.cases, theirs))
    if not merged.cases:
        raise LabError("Together with the latest version, your edits leave no case.", "Keep or add one.")
    return save(store, merged, latest), merged


def suite_changes(store: Store, opened: InputVersion, rows: Rows, latest: InputVersion) -> tuple[Changes, list[str]]:
    """What was saved since `opened`, and those of its cases that the rows change too."""
    base = load_suite(store, opened)
    theirs = case_changes(base.cases, load_suite(store, latest).cases)
    try:
        mine = set(case_changes(base.cases, _from_rows(base, rows).cases).names)
    except LabError:  # saving will say what is wrong with them
        mine = set()
    return theirs, [case_id for case_id in theirs.names if case_id in mine]


def _from_rows(suite: Suite, rows: Rows) -> Suite:
    """What the table does not show of a case, or shows and was not touched, stays exactly as it was."""
    shown = editable_rows(suite)
    entries = []
    for number, row in enumerate(rows, start=1):
        cells = {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in row.items()}
        position = cells.pop(POSITION)
        if position is not None:
            changed = {key: value for key, value in cells.items() if value != shown[int(position)][key]}
            entries.append((f"row {number}", write_case(suite.cases[int(position)]) | changed))
        elif any(cells[key] for key in ("id", "query", "expected_target")):
            entries.append((f"row {number}", cells))
    return parse_suite(suite.name, entries, f"suite {suite.name}")


def keep_case(store: Store, name: str, query: str, expected_target: str, tags: str = "") -> tuple[InputVersion, Suite]:
    """In the suite's latest version, or in a new suite."""
    if not name.strip():
        raise LabError("The suite has no name.", "Choose a suite, or type a name for a new one.")
    latest = read_shelf(store).latest(InputKind.SUITE, as_name(name))
    suite = load_suite(store, latest) if latest else Suite(name, ())
    wanted = (mask_credentials(query.strip()), expected_target)
    if same := next((case for case in suite.cases if (case.query, case.expected_target) == wanted), None):
        raise LabError(f"The suite already has this case, as {same.id!r}.")
    values = [*map(write_case, suite.cases), {"query": query, "expected_target": expected_target, "tags": tags}]
    grown = parse_suite(suite.name, ((f"case {n}", case) for n, case in enumerate(values, 1)), f"suite {suite.name}")
    return save(store, grown, latest), grown


def save_description(store: Store, latest: InputVersion, name: str, summary: str, description: str) -> InputVersion:
    catalog = load_catalog(store, latest)
    tools = list(catalog.tools)
    position = [tool.name for tool in tools].index(name)
    old = tools[position]
    new = replace(old, summary=mask_credentials(summary.strip()), description=mask_credentials(description.strip()))
    tools[position] = replace(new, tokens=tokens_after_edit(old, new))
    return save(store, Catalog(catalog.name, tuple(tools)), latest)


def save_overrides(
    store: Store, latest: InputVersion | None, catalog: Catalog, tool: str, values: dict[str, Any]
) -> InputVersion:
    """Without a profile, this starts one that is named after the catalog."""
    profile = load_profile(store, latest)
    named = replace(profile, name=profile.name or read_shelf(store).new_profile_name(catalog.name))
    changed = with_overrides(named, key_of_tool(profile, catalog.tools, tool), values)
    return save_version(store, changed, follows=number_of(latest))


def save_profile_text(
    store: Store, known: InputVersion | None, name: str, text: str, latest: InputVersion | None
) -> InputVersion:
    """The entries that differ from `known`, the latest version when editing began, are put on top of `latest`.

    Another name makes a copy.
    """
    name = as_name(name)
    if not name:
        raise LabError("The profile has no name.", "Give it one.")
    mine = parse_profile(name, text)
    if known is None or name != known.name:
        if name in read_shelf(store).names(InputKind.PROFILE):
            raise LabError(f"There is already a profile called {name!r}.", "Choose it to edit it, or use another name.")
        return save_version(store, mine, follows=0)
    if latest != known:
        mine = parse_profile(name, merged_profile(load_profile(store, known), mine, load_profile(store, latest)))
    return save_version(store, mine, follows=number_of(latest))


def profile_changes(store: Store, opened: InputVersion | None, latest: InputVersion) -> str:
    edits = Edits.between(load_profile(store, opened), load_profile(store, latest))
    return f"Its changes: {edits}." if edits else "It has the same entries."


def gates_changes(store: Store, seen: InputVersion | None, latest: InputVersion) -> str:
    old, new = (load_gates(store, version).text if version else "" for version in (seen, latest))
    return line_changes(old, new, number_of(seen), latest.version)


def save_gates_text(store: Store, suite: str, text: str, latest: InputVersion | None) -> InputVersion:
    return save(store, parse_gates(suite, text), latest)
