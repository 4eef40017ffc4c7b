"""How well a search brings the target's producers with it."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from benchmarks.engines.contenders import TOP_K
from benchmarks.engines.retrievers import retriever_for
from benchmarks.sets import BenchSet
from benchmarks.tables import heading, table
from lab.model.signals import GRAPH_EXPANSION
from lab.model.suite import Case
from lab.retrieval.retriever import Retriever

DEPTH = 10


def search_quality(retriever: Retriever, cases: Sequence[Case]) -> tuple[float, float, float]:
    """Mean average precision at Top-10, and the shares of cases with all their tools, and with a target, in Top-8."""
    precisions, complete, found = [], [], []
    for case in cases:
        wanted = {case.expected_target, *case.expected_producers}
        names = [candidate.name for candidate in retriever.retrieve(case.query, DEPTH).candidates]
        ranks = [rank for rank, name in enumerate(names, 1) if name in wanted]
        precisions.append(sum(count / rank for count, rank in enumerate(ranks, 1)) / min(len(wanted), DEPTH))
        found.append(any(name in case.targets for name in names[:TOP_K]))
        complete.append(found[-1] and set(case.expected_producers) <= set(names[:TOP_K]))
    return fmean(precisions), fmean(complete), fmean(found)


def report(sets: Sequence[BenchSet], engines: Sequence[str]) -> None:
    method = (
        "The cases with expected producers, with their set's profile, and `graph_expansion` off → on. MAP@10 is over"
        " the target and its producers. A case is complete when all of them are in Top-8."
    )
    heading("Producers", method)
    if rows := [row for bench in sets for row in _rows(bench, engines)]:
        table(["Set", "Cases", "Engine", "MAP@10", "Complete", "Target in Top-8"], rows)
    else:
        print("Skipped: no set has expected producers.\n")


def _rows(bench: BenchSet, engines: Sequence[str]) -> Iterator[list[str]]:
    if cases := [case for case in bench.cases if case.expected_producers]:
        for engine in engines:
            without = search_quality(retriever_for(bench, engine, bench.profile, [GRAPH_EXPANSION.key]), cases)
            figures = zip(without, search_quality(retriever_for(bench, engine, bench.profile), cases), strict=True)
            yield [bench.name, f"{len(cases):,}", f"`{engine}`", *(f"{off:.3f} → {on:.3f}" for off, on in figures)]
