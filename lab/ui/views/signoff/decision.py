"""The form that signs, and the suite's history of decisions."""

import streamlit as st

from lab.errors import LabError
from lab.model.run import Run
from lab.model.signoff import Decision, SignOff
from lab.reports.content import Report
from lab.store.database import Store
from lab.ui import markup, tables
from lab.workflows import signing
from lab.workflows.history import SuiteHistory

_MOST_RECORDS = 50
_GOODNESS = {Decision.APPROVED: 1, Decision.REJECTED: -1, Decision.WITHDRAWN: 0}


def show(store: Store, suite: SuiteHistory, run: Run, report: Report | None) -> None:
    if report or run.run_id in suite.decisions:
        with st.card(
            "Your decision", caption="It is recorded for good, with the hashes of the run, the baseline and the gates."
        ):
            _form(store, run, report, is_signed=run.run_id in suite.decisions)
    if not suite.records:
        st.card("History").write("No run of this suite has been signed.")
        return
    titles = {other.run_id: other.title for other in suite.runs}
    rows = [_row(record, titles) for record in reversed(suite.records)]
    header = ("Decision", "Run", "By", "Comment and waivers", "Hashes")
    card = st.card("History", caption="The suite's decisions, the newest first")
    with card.header_extras:
        tables.download("signoffs", header, rows)
    with card:
        markup.table(header, rows[:_MOST_RECORDS])


def _form(store: Store, run: Run, report: Report | None, *, is_signed: bool) -> None:
    identity = store.access.identity
    # A click on a form that showed other gates or another baseline must not sign these.
    basis = report and report.assessment.basis
    with st.form(
        f"decision-{run.run_id}-{basis and (basis.gates_hash, basis.baseline_id)}", border=False, enter_to_submit=False
    ):
        name_column, comment_column = st.columns([1, 2])
        note = "Verified by your login." if identity else "A typed name is recorded as unverified."
        name = name_column.text_input("Your name", identity or "", disabled=bool(identity), help=note)
        comment = comment_column.text_input("Comment", placeholder="Why, for whoever reads this later")
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = {
                Decision.APPROVED: st.form_submit_button(
                    "Approve", type="primary", disabled=not (report and report.passed)
                ),
                Decision.REJECTED: st.form_submit_button("Reject", disabled=report is None),
                Decision.WITHDRAWN: is_signed and st.form_submit_button("Withdraw the decision"),
            }
            if report and not report.passed:
                st.caption("A run that fails a gate can be approved only with a waiver.")
        if decision := next((decision for decision in Decision if pressed[decision]), None):
            try:
                if report and decision is not Decision.WITHDRAWN:
                    signing.sign(store, report.assessment, decision, name, comment)
                else:
                    signing.withdraw(store, run.run_id, name, comment)
            except LabError as error:
                markup.error(error)
            else:
                st.rerun()


def _row(record: SignOff, titles: dict[str, str]) -> list[object]:
    basis = record.basis
    against = f"against {titles.get(basis.baseline_id, basis.baseline_id)}" if basis.baseline_id else "no baseline"
    remarks = [
        *map(str, basis.waivers),
        *([f"Changed tools: {', '.join(basis.changed_tools)}"] * bool(basis.changed_tools)),
    ]
    hashes = {"run": basis.run_hash, "baseline": basis.baseline_hash, "gates": basis.gates_hash}
    return [
        markup.with_detail(
            markup.toned(record.decision.capitalize(), _GOODNESS[record.decision]), f"record {record.number}"
        ),
        markup.with_detail(
            titles[basis.run_id], against + (f", model {basis.provider} {basis.model}" if basis.model else "")
        ),
        markup.with_detail(record.signer, f"{record.created_at:%Y-%m-%d %H:%M} UTC"),
        markup.with_detail(record.comment, " ".join(remarks)),
        markup.muted(", ".join(f"{name}\u00a0{value[:8]}" for name, value in hashes.items() if value)),
    ]
