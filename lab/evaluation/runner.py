"""Runs one case."""

import math
import time
from dataclasses import replace

from lab.evaluation.misses import find_miss
from lab.masking import mask_credentials
from lab.model.outcome import CaseResult, CaseRow, Evidence, Override, Status
from lab.model.ranking import Selection
from lab.model.suite import DEFAULT_TOP_K, Case, Mode
from lab.retrieval.retriever import Retriever
from lab.selection.selector import select

_LONGEST_ERROR = 500


def top_k_for(case: Case, top_k: int | None) -> int:
    return top_k or case.top_k or DEFAULT_TOP_K


def run_case(case: Case, retriever: Retriever, top_k: int | None = None) -> CaseResult:
    """An exception or a time-out becomes the case's `error`."""
    k = top_k_for(case, top_k)
    row = CaseRow(case.id, case.fingerprint(), case.query, case.expected_target, case.tags, k, Status.PASSED)
    row = replace(row, critical=case.critical, complete=False if case.expected_producers else None)
    started = time.perf_counter()
    try:
        result = _search(case, row, retriever)
    except Exception as error:  # noqa: BLE001 - one case must not end the run
        cause = mask_credentials(f"{type(error).__name__} was raised: {error}")[:_LONGEST_ERROR]
        return _error(case, row, cause, "The engine, with this query.")
    if case.timeout_sec and (took := time.perf_counter() - started) > case.timeout_sec:
        cause = f"It timed out: it took {took:.3g} s and has a limit of {case.timeout_sec:g} s."
        # The answer came too late to count as a hit, but the context that it took still counts.
        row = replace(row, candidate_count=result.row.candidate_count, tokens=result.row.tokens)
        return _error(case, row, cause, "The case's timeout_sec, and the engine's speed.")
    return result


def _error(case: Case, row: CaseRow, cause: str, look_first: str) -> CaseResult:
    return CaseResult(replace(row, status=Status.ERROR, cause=cause), Evidence(case, look_first=look_first))


def _search(case: Case, row: CaseRow, retriever: Retriever) -> CaseResult:
    retrieval = retriever.retrieve(case.query, row.top_k)
    candidates = retrieval.candidates
    targets = [retrieval.explain(name) for name in case.targets if name in retriever.tools]
    expected = min(targets, key=lambda target: target.rank or math.inf, default=None)
    rival = next((c.name for c in candidates if expected is None or c.name != expected.name), None)
    selection = select(candidates, retriever.tools, case.llm_target, retrieval.runner_up)
    evidence = Evidence(
        case=case,
        selection=selection,
        expected=expected,
        rival=retrieval.explain(rival) if rival else None,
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
    elif case.mode is not Mode.SEARCH:
        cause = f"Its search and selection passed, and this version of the lab has no {case.mode} stage."
        row = replace(row, status=Status.SKIPPED, cause=cause)
    return CaseResult(row, evidence, candidates)


def _override(case: Case, selection: Selection) -> Override | None:
    if not selection.overrode_llm:
        return None
    was_right, is_right = (tool in case.targets for tool in (selection.llm_target, selection.selected_target))
    return Override.NEITHER if was_right == is_right else Override.RESCUED if is_right else Override.BROKEN
