"""Checks a stored run against gates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from lab.errors import LabError
from lab.evaluation.comparability import Changes
from lab.evaluation.comparison import Comparison, RunComparison, compare_pair
from lab.evaluation.decisions import approvals, gates_baseline
from lab.evaluation.gates import cautions
from lab.evaluation.gates.assessment import Assessment, check_gates
from lab.evaluation.gates.drafts import draft_gates
from lab.model.gates import Gates
from lab.model.outcome import CaseRow
from lab.model.run import InputKind, Run
from lab.model.signoff import Decision, SignOff
from lab.store import inputs, results, runs, signoffs
from lab.store.database import Connection, Store
from lab.workflows import history
from lab.workflows.cautioning import cautions_about
from lab.workflows.comparing import changed_tools
from lab.workflows.exchanging import Visit, keep, named_bundle

_NO_BASELINE = (
    "Some gates need a baseline, and this suite has no approved or pinned run. "
    "Name one (--baseline); for a first release that may be the run itself."
)


@dataclass(frozen=True, slots=True)
class GateRequest:
    run: str
    gates: Gates
    baseline: str | None = None  # a run or a bundle; by default the suite's last approved run, else its pinned one
    allow_catalog_change: bool = False


def assess(store: Store, request: GateRequest) -> Assessment:
    return _assess(store, request, named_bundle(store, request.baseline))


def assess_to_sign(store: Store, request: GateRequest, decision: Decision) -> Assessment:
    """A decision keeps its evidence, so a bundle is imported, unless the decision will be refused."""
    visit = named_bundle(store, request.baseline)
    assessment = _assess(store, request, visit)
    if visit is None or (decision is Decision.APPROVED and not assessment.passed):
        return assessment
    # By ids, since the two may now share a label. The warnings name the baseline by its number in this store.
    return _assess(store, replace(request, run=assessment.run.run_id, baseline=keep(store, visit).run.run_id), None)


def draft(store: Store, run: Run) -> str:
    return draft_gates(run, history.case_rows(store, run))


def _assess(store: Store, request: GateRequest, visit: Visit | None) -> Assessment:
    gates = request.gates
    with store.reading() as db:
        run = runs.find_run(db, request.run)
        records = signoffs.of_suite(db, run.suite.name)
        baseline, old_rows = (visit.run, visit.rows) if visit else _stored_baseline(db, run, request.baseline, records)
        rows = results.case_rows(db, run.run_id)
        tools = changed_tools(db, baseline, run) if baseline else Changes()
        warnings = list(_against_last_approval(db, run, baseline, gates, records))
    warnings += [*cautions.idle_waivers(gates, rows), *cautions.toothless_gates(gates)]
    warnings += cautions.misplaced_gates(gates, run.kind)
    compared = None
    if baseline:
        compared = compare_pair(
            baseline, run, (old_rows, rows), tools, allow_catalog_change=request.allow_catalog_change
        )
    found = cautions_about(store, run, rows, baseline, compared.cases if compared else ())
    if baseline and compared and compared.differences:
        is_needed = gates.need_baseline or bool(request.baseline)
        warnings.append(_refuse_or_explain(baseline, compared, is_needed=is_needed))
        baseline = compared = None
    elif compared:
        warnings += cautions.escaped_cases(gates, compared.cases)
    elif gates.need_baseline:
        warnings.append(_NO_BASELINE)
    checked, waivers = check_gates(gates, rows, compared.cases if compared else None, datetime.now(UTC).date())
    return Assessment(run, baseline, compared, gates, checked, waivers, (*warnings, *map(str, found)), found)


def _stored_baseline(
    db: Connection, run: Run, named: str | None, records: Sequence[SignOff]
) -> tuple[Run | None, list[CaseRow]]:
    baseline = runs.find_run(db, named) if named else _default_baseline(db, run, records)
    return baseline, results.case_rows(db, baseline.run_id) if baseline else []


def _default_baseline(db: Connection, run: Run, records: Sequence[SignOff]) -> Run | None:
    run_id = gates_baseline(records, run.run_id, runs.pinned_run_id(db, run.suite.name))
    return runs.find_run(db, run_id) if run_id else None


def _against_last_approval(
    db: Connection, run: Run, baseline: Run | None, gates: Gates, records: Sequence[SignOff]
) -> Iterator[str]:
    approved = approvals(records)
    last = next(reversed(approved.values()), None)
    is_relative = gates.need_baseline
    if is_relative and baseline == run:
        yield "The run is its own baseline, so the gates on changes say nothing."
    elif is_relative and baseline and last and run.run_id not in approved and baseline.run_id != last.basis.run_id:
        expected = runs.find_run(db, last.basis.run_id)
        yield f"The baseline is {baseline.title}, not the last approved run, {expected.title}."
    if last and last.basis.gates_hash != gates.content_hash:
        versions = inputs.list_versions(db, InputKind.GATES, run.suite.name)
        signed = next(version for version in versions if version.content_hash == last.basis.gates_hash)
        yield from cautions.loosened_gates(inputs.load_gates(db, signed), gates)


def _refuse_or_explain(baseline: Run, compared: RunComparison, *, is_needed: bool) -> str:
    """Absolute gates need no baseline, so a default one that does not fit is only left out."""
    problem = f"The baseline {baseline.title} is not comparable. {' '.join(compared.differences.values())}"
    if is_needed:
        raise LabError(problem, Comparison(baseline, (compared,), ()).remedy)
    return f"{problem} No gate needs it, so it is left out."
