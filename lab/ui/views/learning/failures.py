"""Turns an attempt that failed into a case of the suite."""

from collections.abc import Sequence

import streamlit as st

from lab.errors import LabError
from lab.model.trace import Trace
from lab.ui import address, markup, tables
from lab.ui.views.tune.desk import Desk
from lab.workflows import editing, learning

_TAG = "from-trace"


def show(desk: Desk, traces: Sequence[Trace]) -> None:
    failed, cases = learning.failures(traces), {case.query: case.id for case in desk.workbench.base.cases.values()}
    if not failed:
        markup.success("No attempt has failed.")
        return
    left, right = st.columns([3, 2])
    rows = [
        {"Query": trace.query, "Used": " → ".join(trace.tools), "Times": times, "In the suite": trace.query in cases}
        for trace, times in failed.items()
    ]
    card = left.container().card("Failed attempts", caption="Click one to make it a case.")
    columns = dict.fromkeys(rows[0]) | {"Query": tables.text_column(250)}
    trace = list(failed)[tables.clickable_grid("failed", rows, card, columns=columns, key=f"failed-{len(traces)}") or 0]
    with right.container().card("Keep it as a case"):
        markup.heading(trace.query)
        markup.caption(f"It failed with {' → '.join(trace.tools)}.")
        if trace.query in cases:
            markup.success("The suite has it,", f"as the case {cases[trace.query]}.")
        else:
            _keep(desk, trace)


def _keep(desk: Desk, trace: Trace) -> None:
    store, retriever = desk.bench.store, desk.workbench.base.retriever
    likely = [candidate.name for candidate in retriever.retrieve(trace.query, 20).candidates]
    with st.form(f"keep-{trace.id}", border=False):
        query = st.text_input("Query", trace.query)
        names = list(dict.fromkeys([*likely, *retriever.tools]))
        target = st.selectbox("The tool that it should have used", names, None, placeholder="Choose a tool")
        if st.form_submit_button("Keep as a case", type="primary", disabled=not desk.can_save):
            try:
                saved, _ = editing.keep_case(store, desk.suite.name, query, target or "", _TAG)
            except LabError as error:
                markup.error(error)
            else:
                markup.defer_saved(saved)
                address.write(suite=saved.name)
                st.rerun()
