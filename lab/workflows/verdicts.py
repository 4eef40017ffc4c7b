"""What the page Sign-off asks about a run, kept until the store changes."""

from datetime import UTC, date, datetime

from lab.evaluation.decisions import gates_baseline
from lab.model.run import InputVersion, Run
from lab.reports.content import Report
from lab.store.database import Store
from lab.workflows import gating, ledger, library, signing
from lab.workflows.recent import until_written


def default_baseline(store: Store, run: Run) -> Run | None:
    suite = ledger.history_of(store, run.suite.name)
    run_id = gates_baseline(suite.records, run.run_id, suite.pinned.run_id if suite.pinned else None)
    return ledger.find_runs(store, [run_id])[0] if run_id else None


def report(store: Store, run: Run, gates: InputVersion, baseline: Run | None, *, allow_catalog_change: bool) -> Report:
    return _report(store, run, gates, baseline, allow_catalog_change, datetime.now(UTC).date())  # waivers expire


@until_written
def _report(
    store: Store, run: Run, gates: InputVersion, baseline: Run | None, allow_catalog_change: bool, _today: date
) -> Report:
    named = baseline.run_id if baseline else None
    request = gating.GateRequest(run.run_id, library.load_gates(store, gates), named, allow_catalog_change)
    return signing.report_on(store, gating.assess(store, request), ledger.history_of(store, run.suite.name).records)
