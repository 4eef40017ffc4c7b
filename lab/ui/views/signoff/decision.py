"""The form that signs, and the suite's history of decisions."""

import streamlit as st

from lab.errors import LabError
from lab.model.run import Run
from lab.model.signoff import Decision
from lab.reports.content import Report, history_table
from lab.store.database import Store
from lab.ui import markup, tables
from lab.workflows import signing
from lab.workflows.ledger import SuiteHistory


def form(store: Store, suite: SuiteHistory, run: Run, report: Report | None) -> None:
    is_signed, identity = run.run_id in suite.decisions, store.access.identity
    if report is None and not is_signed:
        return
    # A click on a form that showed other gates or another baseline must not sign these.
    basis = report and report.assessment.basis
    with st.form(f"decision-{run.run_id}-{basis and (basis.gates_hash, basis.baseline_id)}", enter_to_submit=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            note = "Verified by your login." if identity else "A typed name is recorded as unverified."
            name = st.text_input("Your name", identity or "", disabled=bool(identity), help=note, width=230)
            comment = st.text_input("Comment", placeholder="Why. A decision is recorded for good.")
            is_blocked = not (report and report.passed)
            why = "A run that fails a gate can be approved only with a waiver." if is_blocked else None
            pressed = {
                Decision.APPROVED: st.form_submit_button("Approve", type="primary", disabled=is_blocked, help=why),
                Decision.REJECTED: st.form_submit_button("Reject", disabled=report is None),
                Decision.WITHDRAWN: is_signed and st.form_submit_button("Withdraw"),
            }
        if decision := next((decision for decision in Decision if pressed[decision]), None):
            try:
                if report and decision is not Decision.WITHDRAWN:
                    signing.sign(store, report.assessment, decision, name, comment, adopt_gates=False)
                else:
                    signing.withdraw(store, run.run_id, name, comment)
            except LabError as error:
                markup.error(error)
            else:
                st.rerun()


def history(suite: SuiteHistory) -> None:
    if suite.records:
        table = history_table(suite.records[::-1], suite.runs)
        tables.prose_card(
            "History", "signoffs", table.header, table.rows, "The suite's decisions, the newest first", 15
        )
    else:
        st.card("History").write("No run of this suite has been signed.")
