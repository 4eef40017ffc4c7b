"""Edits made in the browser. Each passes the same checks as a file, and saves a new version."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lab.catalog.entries import key_of_tool, with_overrides
from lab.catalog.profiles import parse_profile
from lab.catalog.tokens import tokens_after_edit
from lab.errors import LabError
from lab.evaluation.case_format import write_case
from lab.evaluation.gates.reader import parse_gates
from lab.evaluation.suites import parse_suite
from lab.masking import as_name, mask_credentials
from lab.model.profile import Profile
from lab.model.run import InputKind, InputVersion
from lab.model.suite import Suite
from lab.model.tool import Catalog
from lab.store.database import Store
from lab.workflows.library import read_shelf, save
from lab.workflows.versions import save_version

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


def editable_rows(suite: Suite) -> list[dict[str, Any]]:
    rows = []
    for position, case in enumerate(suite.cases):
        row = {key: getattr(case, key) for key in EDITABLE_KEYS}
        rows.append(
            {POSITION: position} | {k: ", ".join(v) if isinstance(v, tuple) else v or "" for k, v in row.items()}
        )
        rows[-1].update(critical=case.critical, mode=case.mode.value)
    return rows


def save_rows(store: Store, suite: Suite, rows: Sequence[Mapping[Any, Any]]) -> tuple[InputVersion, Suite]:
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
    edited = parse_suite(suite.name, entries, f"suite {suite.name}")
    return save(store, edited), edited


def keep_case(
    store: Store, suite: Suite, query: str, expected_target: str, tags: str = ""
) -> tuple[InputVersion, Suite]:
    """`suite` may be a new one, with a name and no cases."""
    if not suite.name.strip():
        raise LabError("The suite has no name.", "Choose a suite, or type a name for a new one.")
    wanted = (mask_credentials(query.strip()), expected_target)
    if same := next((case for case in suite.cases if (case.query, case.expected_target) == wanted), None):
        raise LabError(f"The suite already has this case, as {same.id!r}.")
    values = [*map(write_case, suite.cases), {"query": query, "expected_target": expected_target, "tags": tags}]
    grown = parse_suite(suite.name, ((f"case {n}", case) for n, case in enumerate(values, 1)), f"suite {suite.name}")
    return save(store, grown), grown


def save_description(store: Store, catalog: Catalog, name: str, summary: str, description: str) -> InputVersion:
    tools = list(catalog.tools)
    position = [tool.name for tool in tools].index(name)
    old = tools[position]
    new = replace(old, summary=mask_credentials(summary.strip()), description=mask_credentials(description.strip()))
    tools[position] = replace(new, tokens=tokens_after_edit(old, new))
    return save(store, Catalog(catalog.name, tuple(tools)))


def save_overrides(store: Store, profile: Profile, catalog: Catalog, tool: str, values: dict[str, Any]) -> InputVersion:
    """Without a profile, this starts one that is named after the catalog."""
    named = replace(profile, name=profile.name or read_shelf(store).new_profile_name(catalog.name))
    return save_version(store, with_overrides(named, key_of_tool(profile, catalog.tools, tool), values))


def save_profile_text(store: Store, opened: Profile, name: str, text: str) -> InputVersion:
    """`opened` is what the editor started from. Another name makes a copy."""
    name = as_name(name)
    if not name:
        raise LabError("The profile has no name.", "Give it one.")
    if name != opened.name and name in read_shelf(store).names(InputKind.PROFILE):
        raise LabError(f"There is already a profile called {name!r}.", "Choose it to edit it, or use another name.")
    return save_version(store, parse_profile(name, text))


def save_gates_text(store: Store, suite: str, text: str) -> InputVersion:
    return save(store, parse_gates(suite, text))
