"""Leaves each set out in turn: chooses the weights on the others, and scores them on that one.

It is an approximation. Each query is ranked once, and only the contributions to its best tools are weighed again. So no
other tool can rise, `graph_expansion` is off, and a contribution that depends on other signals does not follow them.
It checks the weights alone: the search starts at the defaults, and they and the signals' rules may have seen every set.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from benchmarks.engines.rates import Rates
from benchmarks.engines.retrievers import retriever_for
from benchmarks.sets import BenchSet
from benchmarks.tables import heading, table
from lab.model.signals import GRAPH_EXPANSION

DEPTH = 50
MULTIPLES = (0, 0.5, 0.75, 1, 1.5, 2, 3)
ROUNDS = 3


class Pool:
    """The contributions to each case's best tools."""

    def __init__(self, bench: BenchSet, engine: str) -> None:
        ranker = retriever_for(bench, engine, off=[GRAPH_EXPANSION.key]).engine
        self.signals = [signal for signal in ranker.weights if signal != GRAPH_EXPANSION.key]
        self._parts = np.zeros((len(bench.cases), DEPTH, len(self.signals)))
        self._is_target = np.zeros((len(bench.cases), DEPTH), bool)
        for row, case in enumerate(bench.cases):
            # By name, which is how an engine breaks ties.
            for column, tool in enumerate(sorted(ranker.rank(case.query).top(DEPTH), key=lambda tool: tool.name)):
                self._parts[row, column] = [tool.score_breakdown[signal] for signal in self.signals]
                self._is_target[row, column] = tool.name in case.targets

    def rates(self, multiples: dict[str, float]) -> Rates:
        scores = self._parts @ np.array([multiples.get(signal, 1.0) for signal in self.signals])
        of_targets = np.where(self._is_target, scores, 0)
        best, column = of_targets.max(axis=1, keepdims=True), of_targets.argmax(axis=1, keepdims=True)
        ahead = (scores > best) | ((scores == best) & (np.arange(DEPTH) < column))
        return Rates.of(np.where(best[:, 0] > 0, ahead.sum(axis=1) + 1, DEPTH + 1).tolist())


def choose(pools: Sequence[Pool]) -> dict[str, float]:
    """Multiples of the default weights, one signal at a time, for the best mean of Top-1 plus Top-8."""

    def merit(multiples: dict[str, float]) -> float:
        return fmean(sum(pool.rates(multiples)) for pool in pools)

    chosen = dict.fromkeys(pools[0].signals, 1.0)
    for _ in range(ROUNDS):
        before = chosen
        for signal in before:
            # The present choice comes first, so it wins a tie.
            chosen = max([chosen, *(chosen | {signal: multiple} for multiple in MULTIPLES)], key=merit)
        if chosen == before:
            break
    return chosen


def report(sets: Sequence[BenchSet], engines: Sequence[str]) -> None:
    method = (
        "Top-1 / Top-8 on each set, with weights chosen on the other sets. It is an approximation: each query's best"
        f" {DEPTH} tools are weighed again, without `graph_expansion`. It checks the weights alone: the search"
        " starts at the defaults, and they and the signals' rules may have seen every set."
    )
    heading("Held-out weights", method)
    if len(sets) < 2:
        print("Skipped: it needs two sets or more.\n")
        return
    rows = (row for engine in engines for row in _rows(sets, engine))
    table(["Engine", "Set left out", "Default weights", "Chosen on the others", "Multiples of the defaults"], rows)


def _rows(sets: Sequence[BenchSet], engine: str) -> Iterator[list[str]]:
    pools = [Pool(bench, engine) for bench in sets]
    defaults, held_out = [], []
    for bench, pool in zip(sets, pools, strict=True):
        chosen = choose([other for other in pools if other is not pool])
        defaults.append(pool.rates({}))
        held_out.append(pool.rates(chosen))
        changes = ", ".join(f"`{signal}` {multiple:g}×" for signal, multiple in chosen.items() if multiple != 1)
        yield [f"`{engine}`", bench.name, str(defaults[-1]), str(held_out[-1]), changes or "unchanged"]
    yield [f"`{engine}`", "Mean", str(Rates.mean(defaults)), str(Rates.mean(held_out)), ""]
