"""Browses and edits a suite's cases."""

from typing import Any

import pandas as pd
import streamlit as st

from lab.errors import LabError
from lab.evaluation.comparability import Changes
from lab.evaluation.suites import write_suite, write_suite_as_csv
from lab.model.run import InputVersion
from lab.model.suite import Mode, Suite
from lab.text import counted, some_of
from lab.ui import address, markup, tables
from lab.ui.views import meanwhile
from lab.ui.views.inputs.bench import Bench, announce, unsaved_rows
from lab.workflows import editing, library

_EDITOR = "suite-table"
_column = st.column_config
_COLUMNS = {
    "query": _column.TextColumn("Query", width=380),
    "expected_target": _column.TextColumn("Expected tool"),
    "mode": _column.SelectboxColumn(
        "Mode",
        options=[mode.value for mode in Mode],
        default="search",
        width=80,
        help="The last stage to check: the search, a plan for the tool's inputs, or the calls themselves.",
    ),
    "tags": _column.TextColumn("Tags", width=150),
    "critical": _column.CheckboxColumn("Critical", default=False),
    "llm_target": _column.TextColumn("Model's choice"),
    "acceptable_targets": _column.TextColumn("Also acceptable", width=150),
    "max_rank": _column.NumberColumn("Up to rank", min_value=1, step=1, default=1),
    "id": _column.TextColumn("Id", help="Ties a case's results together across runs. Leave it empty to get one."),
}


def show(bench: Bench) -> None:
    if bench.suite is None:
        markup.note("No suite yet.", "Upload one, or try a query and keep it as a case.")
        return
    shown = meanwhile.held(_EDITOR, address.read("suite"), bench.suite)
    opened = bench.edited_suite or shown
    suite, latest = library.load_suite(bench.store, opened), bench.latest(opened) or opened
    with st.container():
        if bench.catalog:
            refusal, warnings = library.check_fit(bench.store, suite, bench.catalog)
            if refusal:
                markup.error(refusal)
            markup.warnings(warnings)
    note = "Edit a cell, add a case in the last row, or tick rows to delete them. Saving makes a new version."
    card = st.card(counted(len(suite.cases), "case"), caption=note)
    is_clean = opened not in unsaved_rows()
    with card.header_extras:
        save = st.button("Save the suite", type="primary", disabled=is_clean, key=f"save-after-{latest}")
        st.button("Discard", disabled=is_clean, on_click=_forget_edits, args=[opened])
        tables.download_file("CSV", f"{suite.name}.csv", lambda: write_suite_as_csv(suite))
        tables.download_file("JSON Lines", f"{suite.name}.jsonl", lambda: write_suite(suite))
    messages = card.container()
    with card:
        rows = _editor(opened, suite)
    if opened != latest:
        with messages:
            _show_changes(latest, *editing.suite_changes(bench.store, opened, rows, latest))
            if is_clean:
                st.button("Open it", on_click=_open, args=[latest])
    if save:
        try:
            saved, result = editing.save_rows(bench.store, opened, rows, latest)
        except LabError as error:
            with messages:
                markup.error(error)
        else:
            _forget_edits(opened)
            announce(saved, f"It has {counted(len(result.cases), 'case')}.", result.warnings)


def _open(latest: InputVersion) -> None:
    meanwhile.release(_EDITOR)
    address.write(suite=latest.name)


def _show_changes(latest: InputVersion, theirs: Changes, clashes: list[str]) -> None:
    both = f" You both changed {some_of(clashes)}, and there your version would replace theirs." if clashes else ""
    meanwhile.warn(latest, f"Its cases: {str(theirs) or 'the same'}.", f"Saving puts your edits on top of it.{both}")


def _editor(version: InputVersion, suite: Suite) -> list[dict[Any, Any]]:
    """Streamlit forgets a widget that is not shown, so edits are also kept beside it."""
    stored = editing.editable_rows(suite)
    key = meanwhile.text_key(_EDITOR, version.title)
    if key not in st.session_state:
        st.session_state["editor-start"] = unsaved_rows().get(version, stored)
    table = pd.DataFrame(st.session_state["editor-start"], columns=list(stored[0]))
    look: dict[str, Any] = {
        "column_order": list(_COLUMNS),
        "column_config": tables.with_help(_COLUMNS),
        "height": 460,
        "placeholder": "",
    }
    rows = st.data_editor(table, num_rows="dynamic", hide_index=True, key=key, **look).to_dict("records")
    was_edited = unsaved_rows().pop(version, None) is not None
    if rows != stored:
        unsaved_rows()[version] = rows
    if was_edited != (rows != stored):
        st.rerun()  # the buttons above were drawn before this edit was known
    return rows


def _forget_edits(version: InputVersion) -> None:
    unsaved_rows().pop(version, None)
    meanwhile.release(_EDITOR)
