"""Reads runs back. Each function is one visit to the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from lab.errors import LabError, did_you_mean
from lab.evaluation.comparability import changed_inputs
from lab.evaluation.decisions import approved_baseline, standing_decisions
from lab.model.outcome import CaseResult, CaseRow
from lab.model.run import Run, RunReport
from lab.model.signoff import SignOff
from lab.store import results, runs, signoffs
from lab.store.database import Connection, Store
from lab.store.results import CaseHistory
from lab.text import some_of

FLIP_RUNS = 15
FLIP_CASES = 30


@dataclass(frozen=True)
class SuiteHistory:
    suites: list[str]  # all that have runs
    runs: list[Run]  # of one suite, the oldest first
    pinned: Run | None
    records: list[SignOff]

    @property
    def latest(self) -> Run:
        return self.runs[-1]

    @property
    def baseline(self) -> Run | None:
        """The pinned run, else the last approved one, else the run before the latest."""
        return self.pinned or self.approved or (self.runs[-2] if len(self.runs) > 1 else None)

    @property
    def approved(self) -> Run | None:
        return self.approved_before(None)

    def approved_before(self, run: Run | None) -> Run | None:
        run_id = approved_baseline(self.records, run.run_id if run else "")
        return next((other for other in self.runs if other.run_id == run_id), None)

    @cached_property
    def decisions(self) -> dict[str, SignOff]:
        return standing_decisions(self.records)

    @cached_property
    def markers(self) -> dict[str, list[str]]:
        """For each run that is not comparable with the one before it, the inputs that changed."""
        return {new.run_id: changed for old, new in pairwise(self.runs) if (changed := changed_inputs(old, new))}


def suite_history(store: Store, suite: str | None = None, *, prefer: str = "") -> SuiteHistory | None:
    """By default of `prefer` if it has runs, else of the suite that ran last. None where the store has no run."""
    with store.reading() as db:
        suites = runs.suites_with_runs(db)
        return _history(db, suite or (prefer if prefer in suites else suites[0]), suites) if suites else None


def history_of(store: Store, run: Run) -> SuiteHistory:
    with store.reading() as db:
        return _history(db, run.suite.name, runs.suites_with_runs(db))


def _history(db: Connection, suite: str, suites: list[str]) -> SuiteHistory:
    _check_suite(suite, suites)
    found, pinned_id = runs.list_runs(db, suite), runs.pinned_run_id(db, suite)
    pinned = next((run for run in found if run.run_id == pinned_id), None)
    return SuiteHistory(sorted(suites), found, pinned, signoffs.of_suite(db, suite))


def default_comparison(store: Store, prefer: str) -> list[Run]:
    """The latest run after its baseline, or after the run before where it is the baseline itself."""
    history = suite_history(store, prefer=prefer)
    if history is None:
        return []
    baseline = history.baseline
    return [baseline, history.latest] if baseline and baseline is not history.latest else history.runs[-2:]


def all_runs(store: Store, suite: str | None = None) -> list[Run]:
    with store.reading() as db:
        if suite:
            _check_suite(suite, runs.suites_with_runs(db))
        return runs.list_runs(db, suite)


def runs_by_version(store: Store, suite: str, profile: str) -> dict[int, Run]:
    """A suite's last run under each version of a profile."""
    with store.reading() as db:
        found = runs.list_runs(db, suite)
    return {run.profile.version: run for run in found if run.profile and run.profile.name == profile}


def find_runs(store: Store, wanted: Sequence[str]) -> list[Run]:
    with store.reading() as db:
        return [runs.find_run(db, name) for name in wanted]


def run_report(store: Store, wanted: str, case_id: str | None = None) -> RunReport:
    with store.reading() as db:
        run = runs.find_run(db, wanted)
        return RunReport(run, tuple(_case_results(db, run, case_id)))


def case_rows(store: Store, run: Run) -> list[CaseRow]:
    with store.reading() as db:
        return results.case_rows(db, run.run_id)


def case_in_runs(store: Store, case_id: str, wanted: Sequence[Run]) -> list[CaseResult]:
    with store.reading() as db:
        return [_case_results(db, run, case_id)[0] for run in wanted]


def flipping_cases(store: Store, suite_runs: list[Run], run: Run) -> tuple[list[Run], list[CaseHistory]]:
    """Over the suite's latest runs, or those up to an older `run`."""
    end = max(suite_runs.index(run) + 1, FLIP_RUNS)
    window = suite_runs[:end][-FLIP_RUNS:]
    with store.reading() as db:
        return window, results.flipping_cases(db, [shown.run_id for shown in window], FLIP_CASES)


def _case_results(db: Connection, run: Run, case_id: str | None) -> list[CaseResult]:
    if found := results.case_results(db, run.run_id, None if case_id is None else [case_id]):
        return found
    near = did_you_mean(case_id or "", (row.id for row in results.case_rows(db, run.run_id)))
    raise LabError(f"The run {run.title} has no case {case_id!r}.", f"{near}Choose one of its cases.")


def _check_suite(suite: str, suites: list[str]) -> None:
    if suite not in suites:
        raise LabError(
            f"No suite called {suite!r} has a run in this store.",
            f"{did_you_mean(suite, suites)}Those with runs: {some_of(suites) or 'none'}.",
        )
