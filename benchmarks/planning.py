"""Measures plans, the data-flow signal and the graph's cost, for each set in a folder.

    python -m benchmarks.planning FOLDER [SET...]

A set is a folder with `catalog.json`, `suite.jsonl` and, optionally, `profile.toml`.
"""

import argparse
import gc
import statistics
import time
import tracemalloc
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lab.catalog.graph import DataFlow
from lab.catalog.profiles import read_profile
from lab.catalog.reader import read_catalog
from lab.evaluation.binding import bind_suite
from lab.evaluation.suites import read_suite
from lab.files.source import SourceFile
from lab.model.profile import NO_PROFILE
from lab.model.signals import GRAPH_EXPANSION
from lab.model.suite import Case
from lab.model.tool import DescribedTool
from lab.planning.planner import Planner
from lab.retrieval.retriever import Retriever

SCALE = 10
COLUMNS = (
    "Set | Graph ms | Time at 10× | Memory at 10× | Plan ms, median / worst | Exact plans | With 2+ producers"
    " | `complete_rate`, off → on | MAP@10, off → on"
)


def graph_cost(tools: Sequence[DescribedTool]) -> tuple[float, int]:
    """The best of three times in seconds, and the peak of bytes."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        DataFlow(tools)
        times.append(time.perf_counter() - started)
    tracemalloc.start()
    DataFlow(tools)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def enlarged(tools: Sequence[DescribedTool]) -> list[DescribedTool]:
    """Copies share their entities, which is the worst case: the pairs of producer and consumer grow a hundredfold."""
    return [replace(t, tool=replace(t.tool, name=f"{t.name}_{copy}")) for copy in range(SCALE) for t in tools]


def search_quality(retriever: Retriever, cases: Sequence[Case]) -> tuple[float, float]:
    """The share of cases with the target and all producers in Top-8, and their mean average precision at Top-10."""
    complete, precisions = [], []
    for case in cases:
        wanted = {case.expected_target, *case.expected_producers}
        names = [candidate.name for candidate in retriever.retrieve(case.query, 10).candidates]
        ranks = [rank for rank, name in enumerate(names, 1) if name in wanted]
        complete.append(wanted <= set(names[:8]))
        precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / min(len(wanted), 10))
    return statistics.mean(complete), statistics.mean(precisions)


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "n/a"


def measure(folder: Path) -> list[str]:
    catalog = read_catalog([SourceFile.open(folder / "catalog.json")])
    cases = bind_suite(read_suite(SourceFile.open(folder / "suite.jsonl")), catalog).cases
    has_profile = (folder / "profile.toml").exists()
    profile = read_profile(SourceFile.open(folder / "profile.toml")) if has_profile else NO_PROFILE
    retriever = Retriever(catalog, profile)
    tools = list(retriever.tools.values())
    (seconds, peak), (large_seconds, large_peak) = graph_cost(tools), graph_cost(enlarged(tools))
    row = [folder.name, f"{seconds * 1000:.0f}", f"{large_seconds / seconds:.1f}×", f"{large_peak / peak:.1f}×"]

    planner = Planner(retriever)
    gc.collect()  # or freeing the enlarged graphs would be charged to one plan
    times, exact = [], []
    for case in cases:
        started = time.perf_counter()
        plan = planner.plan(case.query, case.expected_target, {})
        times.append((time.perf_counter() - started) * 1000)
        exact.append(set(plan.tools) == {case.expected_target, *case.expected_producers})
    row.append(f"{statistics.median(times):.1f} / {max(times):.1f}")
    if not (chained := [case for case in cases if case.expected_producers]):
        return row + ["n/a"] * 4
    row += [share(exact), share([hit for hit, c in zip(exact, cases, strict=True) if len(c.expected_producers) > 1])]
    without = Retriever(catalog, replace(profile, weights=profile.weights | {GRAPH_EXPANSION.key: 0}))
    figures = zip(search_quality(without, chained), search_quality(retriever, chained), strict=True)
    return row + [f"{off:.3f} → {on:.3f}" for off, on in figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*")
    arguments = parser.parse_args()
    print(f"| {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    for name in arguments.sets or sorted(suite.parent.name for suite in arguments.folder.glob("*/suite.jsonl")):
        print(f"| {' | '.join(measure(arguments.folder / name))} |", flush=True)


if __name__ == "__main__":
    main()
