"""Runs one case."""

import math
import time
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from lab.evaluation import stages
from lab.evaluation.misses import find_miss
from lab.masking import mask_credentials
from lab.model.outcome import CaseResult, CaseRow, Evidence, Override, Status
from lab.model.ranking import Selection
from lab.model.suite import DEFAULT_TOP_K, Case, Mode
from lab.retrieval.retriever import Retriever
from lab.selection.selector import select

if TYPE_CHECKING:
    from lab.planning.planner import Planner

_LONGEST_ERROR = 500


def top_k_for(case: Case, top_k: int | None) -> int:
    return top_k or case.top_k or DEFAULT_TOP_K


@lru_cache(maxsize=2)
def planner_of(retriever: Retriever) -> "Planner":
    from lab.planning.planner import Planner  # here, so that a suite of search cases does not pay for it

    return Planner(retriever)


def run_case(case: Case, retriever: Retriever, top_k: int | None = None, *, by_word: bool = True) -> CaseResult:
    """As far as its plan; an execute case that gets there is skipped. An exception or a time-out is its `error`.

    Explaining a miss `by_word` takes longer than ranking, and changes no outcome.
    """
    row = CaseRow(
        case.id,
        case.fingerprint(),
        case.query,
        case.expected_target,
        case.tags,
        top_k_for(case, top_k),
        Status.PASSED,
        critical=case.critical,
        # A case counts against each stage of its mode until it has passed it.
        complete=False if case.expected_producers else None,
        plan_hit=None if case.mode is Mode.SEARCH else False,
        executed=False if case.mode is Mode.EXECUTE else None,
    )
    planner = None if case.mode is Mode.SEARCH else planner_of(retriever)
    started = time.perf_counter()
    try:
        result = _search(case, row, retriever, by_word=by_word)
        if (
            planner
            and (selected := result.row.selected)
            and selected in case.targets
            and selected in retriever.tools
            and result.row.retrieved
        ):
            result = stages.with_plan(result, planner.plan(case.query, selected, case.provided_entities))
    except Exception as error:  # noqa: BLE001 - one case must not end the run
        cause = mask_credentials(f"{type(error).__name__} was raised: {error}")[:_LONGEST_ERROR]
        return _error(case, row, cause, "The engine, with this query.")
    if case.timeout_sec and (took := time.perf_counter() - started) > case.timeout_sec:
        cause = f"It timed out: it took {took:.3g} s and has a limit of {case.timeout_sec:g} s."
        # The answer came too late to count as a hit, but the context that it took still counts.
        row = replace(row, candidate_count=result.row.candidate_count, tokens=result.row.tokens)
        return _error(case, row, cause, "The case's timeout_sec, and the engine's speed.")
    return stages.skipped(result, stages.NO_TARGET) if case.mode is Mode.EXECUTE and not result.row.missed else result


def _error(case: Case, row: CaseRow, cause: str, look_first: str) -> CaseResult:
    return CaseResult(replace(row, status=Status.ERROR, cause=cause), Evidence(case, look_first=look_first))


def _search(case: Case, row: CaseRow, retriever: Retriever, *, by_word: bool) -> CaseResult:
    retrieval = retriever.retrieve(case.query, row.top_k)
    candidates = retrieval.candidates
    targets = [retrieval.explain(name) for name in case.targets if name in retriever.tools]
    expected = min(targets, key=lambda target: target.rank or math.inf, default=None)
    rival = next((retrieval.explain(c.name) for c in candidates if expected is None or c.name != expected.name), None)
    if by_word and expected and expected.rank != 1:
        expected, rival = retrieval.by_word(expected), rival and retrieval.by_word(rival)
    selection = select(candidates, retriever.tools, case.llm_target, retrieval.runner_up)
    evidence = Evidence(
        case=case,
        selection=selection,
        expected=expected,
        rival=rival,
        reading=retrieval.ranking.reading,
    )
    row = replace(
        row,
        expected_rank=expected.rank if expected else None,
        retrieved=expected is not None and expected.cut is None,
        winner=candidates[0].name if candidates else None,
        selected=selection.selected_target,
        candidate_count=len(candidates),
        tokens=retrieval.tokens,
        ambiguous=selection.ambiguous,
        override=_override(case, selection),
    )
    if case.expected_producers:
        row = replace(row, complete=row.retrieved and {c.name for c in candidates} >= set(case.expected_producers))
    if miss := find_miss(CaseResult(row, evidence, candidates), retriever):
        row = replace(row, status=Status.FAILED, miss_category=miss.category, cause=miss.cause)
        evidence = replace(evidence, look_first=miss.look_first)
    return CaseResult(row, evidence, candidates)


def _override(case: Case, selection: Selection) -> Override | None:
    if not selection.overrode_llm:
        return None
    was_right, is_right = (tool in case.targets for tool in (selection.llm_target, selection.selected_target))
    return Override.NEITHER if was_right == is_right else Override.RESCUED if is_right else Override.BROKEN
