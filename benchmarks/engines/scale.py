"""A large suite on a large catalog, run and stored by `toollab run`, beside the same at a tenth of the size."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.engines.contenders import LEXICAL
from benchmarks.engines.copies import write_copies
from benchmarks.engines.tool_lists import listed_tools
from benchmarks.measuring import Measured, toollab
from benchmarks.sets import BenchSet
from benchmarks.tables import heading, table

STEP = 10


def report(sets: Sequence[BenchSet], tools: int, cases: int) -> None:
    sizes = {bench: len(listed_tools(json.loads(bench.catalog_file.read_bytes()))) for bench in sets}
    largest = max(sizes, key=sizes.__getitem__)
    if not sizes[largest]:
        heading("Scale", "Skipped: no set has a tool list to copy.")
        return
    method = f"`toollab run` with `{LEXICAL}`, from start-up to a stored run, on varied copies of {largest.name}."
    heading("Scale", method)
    small, large = _run(largest, tools // STEP, cases // STEP), _run(largest, tools, cases)
    ratios = f"{large.seconds / small.seconds:.1f}× / {large.megabytes / small.megabytes:.1f}×"
    rows = [[*_cells(small, tools // STEP), ""], [*_cells(large, tools), ratios]]
    table(["Cases", "Tools", "Top-8", "Seconds", "Peak MB", "Time / memory against a tenth"], rows)


def _run(bench: BenchSet, tools: int, cases: int) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        catalog, suite = Path(scratch, "catalog.json"), Path(scratch, "suite.jsonl")
        write_copies(bench, catalog, tools, suite, cases)
        return toollab("run", suite, "--catalog", catalog, "--engine", LEXICAL, "--store", f"{scratch}/lab.duckdb")


def _cells(run: Measured, tools: int) -> list[str]:
    """With the hit rate, since a miss costs more to explain than a hit."""
    metrics = run.document["metrics"]
    counts = (f"{metrics['query_count']:,.0f}", f"{tools:,}")
    return [*counts, f"{metrics['topk_hit_rate']:.3f}", f"{run.seconds:.1f}", f"{run.megabytes:,.0f}"]
