"""Browses and edits a suite's cases."""

import pandas as pd
import streamlit as st

from lab.errors import LabError
from lab.evaluation.suites import write_suite, write_suite_as_csv
from lab.text import counted
from lab.ui import markup
from lab.ui.views.inputs.bench import Bench, announce
from lab.workflows import editing, library


def show(bench: Bench) -> None:
    if bench.suite is None:
        markup.note("No suite yet.", "Upload one, or try a query and keep it as a case.")
        return
    suite = library.load_suite(bench.store, bench.suite)
    with st.container():
        if bench.catalog:
            refusal, warnings = library.check_fit(bench.store, bench.suite, bench.catalog)
            if refusal:
                markup.error(refusal)
            markup.warnings(warnings)
    note = "Edit a cell, add a case in the last row, or tick rows to delete them. Saving makes a new version."
    card = st.card(counted(len(suite.cases), "case"), caption=note)
    with card.header_extras:
        for label, suffix, write in (("CSV", "csv", write_suite_as_csv), ("JSON Lines", "jsonl", write_suite)):
            st.download_button(
                label,
                write(suite),
                f"{suite.name}.{suffix}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )
    column = st.column_config
    with card.form("cases", border=False):
        edited = st.data_editor(
            pd.DataFrame(editing.editable_rows(suite)),
            column_order=(
                "query",
                "expected_target",
                "tags",
                "critical",
                "llm_target",
                "acceptable_targets",
                "max_rank",
                "id",
            ),
            column_config={
                "query": column.TextColumn("Query", width=380),
                "expected_target": column.TextColumn("Expected tool"),
                "tags": column.TextColumn("Tags", width=150),
                "critical": column.CheckboxColumn("Critical", default=False),
                "llm_target": column.TextColumn("Model's choice"),
                "acceptable_targets": column.TextColumn("Also acceptable", width=150),
                "max_rank": column.NumberColumn("Up to rank", min_value=1, step=1, default=1),
                "id": column.TextColumn(
                    "Id", help="Ties a case's results together across runs. Leave it empty to get one."
                ),
            },
            num_rows="dynamic",
            hide_index=True,
            height=460,
            placeholder="",
            key=f"cases-{bench.suite.content_hash}",
        )
        if st.form_submit_button("Save the suite", type="primary"):
            try:
                saved, result = editing.save_rows(bench.store, suite, edited.to_dict("records"))
            except LabError as error:
                markup.error(error)
            else:
                announce(saved, f"It has {counted(len(result.cases), 'case')}.", result.warnings)
