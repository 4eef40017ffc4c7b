"""Each set as it is, run and stored by `toollab run`, beside the same with a baseline."""

import tempfile
from collections.abc import Sequence

from benchmarks.engines.contenders import LEXICAL
from benchmarks.measuring import Measured, toollab, typical
from benchmarks.sets import BenchSet
from benchmarks.tables import heading, table

BASELINE = "bm25"


def report(sets: Sequence[BenchSet], repeats: int) -> None:
    method = f"`toollab run` with `{LEXICAL}` into a new store, start-up included: the median and peak of {repeats}."
    heading("Run and stored", method)
    table(["Set", "Cases", "Seconds", f"Against `{BASELINE}`", "Peak MB"], (_row(bench, repeats) for bench in sets))


def _row(bench: BenchSet, repeats: int) -> list[str]:
    run, baseline = (typical([_run(bench, engine) for _ in range(repeats)]) for engine in (LEXICAL, BASELINE))
    cases, ratio = run.document["metrics"]["query_count"], run.seconds / baseline.seconds
    return [bench.name, f"{cases:,.0f}", f"{run.seconds:.1f}", f"{ratio:.2f}×", f"{run.megabytes:,.0f}"]


def _run(bench: BenchSet, engine: str) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        inputs = (bench.suite_file, "--catalog", bench.catalog_file)
        return toollab("run", *inputs, "--engine", engine, "--store", f"{scratch}/lab.duckdb")
