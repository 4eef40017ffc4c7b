"""Asks an outside engine for every case's ranking, a bounded number at a time, and times each call."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TypeVar

from lab.engines.answers import ForeignRanking
from lab.engines.recorded import RecordedEngine
from lab.model.suite import Case
from lab.retrieval.engine import ForeignEngine, Ranking

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Asked:
    answer: Ranking | Exception
    seconds: float | None = None  # none for a ranking that was made elsewhere
    is_missing: bool = False  # among those


def ask(engine: ForeignEngine, case: Case, top_k: int) -> Asked:
    started = time.perf_counter()
    try:
        if isinstance(engine, RecordedEngine):
            recorded = engine.recorded_for(case)
            return Asked(recorded or ForeignRanking(()), is_missing=recorded is None)
        return Asked(engine.rank(case.query, top_k), time.perf_counter() - started)
    except Exception as error:  # noqa: BLE001 - it becomes the case's error
        return Asked(error, None if isinstance(engine, RecordedEngine) else time.perf_counter() - started)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, on_done: Callable[[Result], object]
) -> list[Result]:
    """In the order of the items. An exception, or Ctrl-C, drops those that have not begun."""
    results = []
    if workers == 1:
        for item in items:
            results.append(work(item))
            on_done(results[-1])
        return results
    pool = ThreadPoolExecutor(workers)
    try:
        jobs = [pool.submit(work, item) for item in items]
        for job in as_completed(jobs):
            on_done(job.result())
        return [job.result() for job in jobs]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
