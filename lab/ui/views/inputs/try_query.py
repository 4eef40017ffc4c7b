"""Tries one query, and keeps it as a case."""

import streamlit as st

from lab.errors import LabError
from lab.masking import mask_credentials
from lab.model.run import InputKind
from lab.model.suite import DEFAULT_TOP_K
from lab.ui import address, markup
from lab.ui.charts.breakdown import Bar
from lab.ui.views import case_detail
from lab.ui.views.evidence import MOST_BARS, under_own_names
from lab.ui.views.inputs.bench import Bench, announce
from lab.workflows import editing
from lab.workflows.searching import try_query


def show(bench: Bench) -> None:
    if bench.catalog is None:
        markup.note("No catalog yet.", "Upload an API spec or a tool list.")
        return
    query = address.read("query")
    # A URL ends up in histories and logs, so a pasted credential must not reach it.
    binding = address.controlled("query", query, lambda typed: address.write(query=mask_credentials(typed)))
    st.text_input("Query", placeholder="Ask as a user would, and press Enter", icon=":material/search:", **binding)
    if not query.strip():
        return
    retriever = bench.retriever(bench.catalog)
    result = try_query(retriever, query, st.session_state.get("top-k") or DEFAULT_TOP_K)
    tools = under_own_names(result.candidates) if result.ranked_by else result.candidates
    bars = [Bar(tool.rank, tool.name, tool.score, tool.score_breakdown, brought_by=tool.brought_by) for tool in tools]
    with st.grid(2, min_column_width=420):
        with st.container():
            if bars:
                case_detail.candidates_card(bars[:MOST_BARS], bars, result.ranked_by)
            else:
                with st.card("Candidates"):
                    markup.text(result.no_candidates)
            with st.card("Keep it as a case"):
                _keep(bench, query, list(dict.fromkeys([*(bar.name for bar in bars), *retriever.tools])))
        with st.container():
            if bars:
                title = "Ranks 1 and 2" if result.ranked_by else "Why rank 1 leads"
                case_detail.signals_card(title, [(f"rank {t.rank}", t) for t in tools[:2]], result.ranked_by)
            if not result.ranked_by:
                case_detail.reading_card(result.reading)


def _keep(bench: Bench, query: str, tools: list[str]) -> None:
    suites = bench.shelf.names(InputKind.SUITE)
    with st.form("keep", border=False):
        target = st.selectbox("Expected tool", tools, key=f"target-{query}")
        left, right = st.columns(2)
        current = suites.index(bench.suite.name) if bench.suite else None
        name = (
            left.selectbox("Into the suite", suites, current, accept_new_options=True, placeholder="Type a new name")
            or ""
        )
        tags = right.text_input("Tags", placeholder="Separated by commas")
        if st.form_submit_button("Keep as a case", type="primary"):
            try:
                saved, grown = editing.keep_case(bench.store, name, query, target, tags)
            except LabError as error:
                markup.error(error)
            else:
                announce(saved, f"The new case is {grown.cases[-1].id}.", grown.warnings)
