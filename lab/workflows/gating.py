"""Checks a stored run against gates."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from lab.errors import LabError
from lab.evaluation.comparison import Comparison, RunComparison, compare_pair
from lab.evaluation.decisions import approved_baseline
from lab.evaluation.gates.assessment import Assessment, check_gates, waiver_warnings
from lab.evaluation.gates.drafts import draft_gates
from lab.model.gates import Gates
from lab.model.run import InputKind, Run
from lab.store import results, runs, signoffs
from lab.store.database import Connection, Store
from lab.workflows.comparing import changed_tools
from lab.workflows.history import SuiteHistory
from lab.workflows.library import Shelf

_NO_BASELINE = (
    "Some gates need a baseline, and this suite has no approved or pinned run. "
    "Name one (--baseline); for a first release that may be the run itself."
)


@dataclass(frozen=True, slots=True)
class GateRequest:
    run: str
    gates: Gates
    baseline: str | None = None  # by default the suite's last approved run, else its pinned one
    allow_catalog_change: bool = False


def assess(store: Store, request: GateRequest, today: date | None = None) -> Assessment:
    gates = request.gates
    with store.reading() as db:
        run = runs.find_run(db, request.run)
        baseline = runs.find_run(db, request.baseline) if request.baseline else _default_baseline(db, run)
        rows = results.case_rows(db, run.run_id)
        before = (results.case_rows(db, baseline.run_id), changed_tools(db, baseline, run)) if baseline else None
    warnings = waiver_warnings(gates, rows)
    needs_baseline = any(gate.needs_baseline for gate in gates.gates)
    compared = None
    if baseline and before:
        compared = compare_pair(
            baseline, run, (before[0], rows), before[1], allow_catalog_change=request.allow_catalog_change
        )
        if compared.differences:
            warnings.append(_refuse_or_explain(baseline, compared, is_needed=needs_baseline or bool(request.baseline)))
            baseline = compared = None
    elif needs_baseline:
        warnings.append(_NO_BASELINE)
    checked, waivers = check_gates(gates, rows, compared.cases if compared else None, today or datetime.now(UTC).date())
    return Assessment(run, baseline, compared, gates, checked, waivers, tuple(warnings))


def default_baseline(store: Store, run: Run) -> Run | None:
    with store.reading() as db:
        return _default_baseline(db, run)


def usual_gates(history: SuiteHistory, shelf: Shelf) -> str | None:
    """The name of those under which the suite was last signed, or else of those that are named after it."""
    names = [*(record.basis.gates_name for record in reversed(history.records)), history.latest.suite.name]
    return next((name for name in names if shelf.latest(InputKind.GATES, name)), None)


def draft(store: Store, run: Run) -> str:
    with store.reading() as db:
        rows = results.case_rows(db, run.run_id)
    return draft_gates(run, rows)


def _default_baseline(db: Connection, run: Run) -> Run | None:
    suite = run.suite.name
    run_id = approved_baseline(signoffs.of_suite(db, suite), run.run_id) or runs.pinned_run_id(db, suite)
    return runs.find_run(db, run_id) if run_id else None


def _refuse_or_explain(baseline: Run, compared: RunComparison, *, is_needed: bool) -> str:
    """Absolute gates need no baseline, so a default one that does not fit is only left out."""
    problem = f"The baseline {baseline.title} is not comparable. {' '.join(compared.differences.values())}"
    if is_needed:
        raise LabError(problem, Comparison(baseline, (compared,), ()).remedy)
    return f"{problem} No gate needs it, so it is left out."
