"""Asks an outside engine for every case's ranking, a bounded number at a time, and times each call."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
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
        answer = engine.recorded_for(case) if isinstance(engine, RecordedEngine) else engine.rank(case.query, top_k)
    except Exception as error:  # noqa: BLE001 - it becomes the case's error
        return Asked(error, _since(started, engine))
    return Asked(answer or ForeignRanking(()), _since(started, engine), is_missing=answer is None)


def _since(started: float, engine: ForeignEngine) -> float | None:
    return None if isinstance(engine, RecordedEngine) else time.perf_counter() - started


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, on_done: Callable[[Result], object]
) -> list[Result]:
    """In the order of the items. An exception, or Ctrl-C, drops those that have not begun."""
    results: dict[int, Result] = {}

    def numbered(position: int) -> tuple[int, Result]:
        return position, work(items[position])

    # Unlike those of concurrent.futures, this pool's threads do not hold up the end of the process.
    with ThreadPool(workers) if workers > 1 else nullcontext() as pool:
        for position, result in (pool.imap_unordered if pool else map)(numbered, range(len(items))):
            results[position] = result
            on_done(result)
    return [results[position] for position in range(len(items))]
