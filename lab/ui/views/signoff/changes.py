"""What changed since the last approved run."""

import streamlit as st

from lab import palette
from lab.evaluation.decisions import approvals
from lab.evaluation.metrics import MAIN_RATE
from lab.model.run import Run
from lab.store.database import Store
from lab.ui import address, markup
from lab.ui.address import Page
from lab.ui.views import shared
from lab.workflows import comparing
from lab.workflows.ledger import SuiteHistory


def show(store: Store, suite: SuiteHistory, run: Run, *, allow_catalog_change: bool) -> None:
    approved = suite.approved_before(run)
    is_itself = run.run_id in approvals(suite.records)
    with st.card("Since its baseline" if is_itself else "Since the last approved run"):
        if approved is None or approved == run:
            st.write(
                "It was approved without an earlier run to hold it against."
                if approved
                else "No run of this suite has been approved yet."
            )
            return
        comparison = comparing.compare_found(store, (approved, run), allow_catalog_change=allow_catalog_change)
        compared = comparison.comparisons[0]
        markup.text(markup.tag("span", "Against ", markup.tag("strong", approved.title), f": {compared.summary}"))
        if comparison.comparable:
            rates = dict.fromkeys(("pass_rate", MAIN_RATE[run.kind], "topk_hit_rate"))
            markup.table(("Metric", "Verdict"), shared.verdict_rows([compared], list(rates)))
        else:
            markup.note("Not comparable.", *comparison.differences, colour=palette.ORANGE)
        if compared.changed_tools.names:
            markup.text(f"Changed tools: {compared.changed_tools}.")
        if comparison.settings:
            markup.table(
                ("Setting", "Then", "Now"), ((setting.name, *setting.values) for setting in comparison.settings)
            )
        allowed = "yes" * allow_catalog_change
        Page.COMPARE.link("Open the comparison", runs=address.run_ids([approved, run]), allow_catalog_change=allowed)
