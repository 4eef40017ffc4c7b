"""Imports traces, and shows them as they were stored."""

from collections.abc import Sequence

import streamlit as st

from lab import palette
from lab.errors import LabError
from lab.files.source import SourceFile
from lab.model.trace import Trace
from lab.ui import address, markup, tables
from lab.ui.views.tune.desk import Desk
from lab.workflows import learning, library

_EXAMPLE = """\
{"query": "where is my parcel", "tool": "getShipment", "success": true, "time": "2026-01-31T09:30:00Z"}
{"query": "resend the last invoice", "plan": ["searchInvoices", "sendInvoice"], "success": false}"""
_MOST_ROWS = 2_000


def show(desk: Desk, traces: Sequence[Trace]) -> None:
    store = desk.bench.store
    note = "JSON Lines. Credentials, e-mail addresses and other identifiers are taken out before anything is stored."
    with st.card("Import traces", caption=note), st.form("traces", border=False, clear_on_submit=True):
        st.code(_EXAMPLE, "json", wrap_lines=True)
        files = st.file_uploader("Traces", accept_multiple_files=True, label_visibility="collapsed")
        if st.form_submit_button("Import", type="primary", disabled=not desk.can_save) and files:
            sources = [SourceFile(file.name, file.getvalue()) for file in files]
            try:
                imported = learning.import_traces(store, sources, library.load_catalog(store, desk.catalog))
            except LabError as error:
                st.session_state["imported"] = error
            else:
                st.session_state["imported"] = imported
                address.write(tab="traces")
                st.rerun()
        _outcome()
    if traces:
        _stored(desk, traces)


def _outcome() -> None:
    outcome = st.session_state.pop("imported", None)
    if isinstance(outcome, LabError):
        markup.note("Nothing was stored.", str(outcome), colour=palette.RED, role="alert")
    elif outcome:
        markup.success("Imported.", str(outcome))
        markup.warnings(outcome.warnings)


def _stored(desk: Desk, traces: Sequence[Trace]) -> None:
    card = st.card("Stored traces", caption=f"The latest {_MOST_ROWS:,}" if traces[_MOST_ROWS:] else "The latest first")
    with card.header_extras, st.popover("Delete all", type="tertiary"):
        st.write("What was promoted stays in the profile.")
        if st.button("Delete this catalog's traces", disabled=not desk.can_save):
            learning.forget_traces(desk.bench.store, desk.catalog.name)
            st.rerun()
    rows = [
        {"Query": trace.query, "Calls": " → ".join(trace.tools), "Succeeded": trace.success}
        | {"Time (UTC)": trace.time and f"{trace.time:%Y-%m-%d %H:%M}"}
        for trace in reversed(traces[-_MOST_ROWS:])
    ]
    tables.grid("traces", rows, card, columns=dict.fromkeys(rows[0]) | {"Query": tables.text_column(420)})
