"""Has each contender answer each set in a new process. Quality and cost are both read from these passes."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.engines.contenders import Contender
from benchmarks.sets import BenchSet
from lab.catalog.naming import ToolNames

ROOT = Path(__file__).parent.parent.parent
SEED = 0


@dataclass(frozen=True, slots=True)
class Pass:
    """All contenders get a set's cases in one shuffled order, so a pass that is cut short is a sample that the
    longer ones begin with."""

    ranks: list[int | None]  # of each case's best target
    seconds: list[float]
    cases: int  # in the set
    imports: float
    ready: float
    first_answer: float
    megabytes: float

    @property
    def sample_note(self) -> str:
        return f" (sample of {len(self.ranks):,})" if len(self.ranks) < self.cases else ""

    def per_query(self, count: int | None = None) -> float:
        return statistics.median(self.seconds[:count])


Passes = dict[str, dict[str, Pass]]  # by contender's key, then by set; a pass that failed is left out


def obstacle(contender: Contender) -> str:
    """Why it cannot run here, if so. Trying it also fetches the model and warms the disk cache, before any timing."""
    with tempfile.TemporaryDirectory() as scratch:
        catalog = Path(scratch, "catalog.json")
        catalog.write_text(json.dumps([{"name": f"get_{noun}", "description": noun} for noun in ("order", "user")]))
        return str(_work(contender, catalog, ["get an order"], 0, may_download=True).get("obstacle", ""))


def run_all(contenders: Sequence[Contender], sets: Sequence[BenchSet], budget: float, starts: int) -> Passes:
    passes: Passes = {contender.key: {} for contender in contenders}
    for bench in sets:  # set by set, so that times which are compared are taken close together
        for contender in contenders:
            print(f"{bench.name}: {contender.key}", file=sys.stderr, flush=True)
            if done := _run(contender, bench, budget, starts):
                passes[contender.key][bench.name] = done
    return passes


def _run(contender: Contender, bench: BenchSet, budget: float, starts: int) -> Pass | None:
    cases = random.Random(SEED).sample(bench.cases, len(bench.cases))
    queries = [case.query for case in cases]
    result = _work(contender, bench.catalog_file, queries, budget)
    if "obstacle" in result:
        print(f"{contender.label} failed on {bench.name}. {result['obstacle']}\n")
        return None
    repeats = min(starts, int(budget / result["start"]["first_answer"])) - 1
    runs = [result, *(_work(contender, bench.catalog_file, queries[:1], budget) for _ in range(repeats))]
    start = {key: statistics.median(run["start"][key] for run in runs if "start" in run) for key in result["start"]}
    names = ToolNames(bench.catalog.tools)
    ranks = [
        next((rank for rank, written in enumerate(answer, 1) if names.find(written) in case.targets), None)
        for case, answer in zip(cases, result["answers"], strict=False)
    ]
    return Pass(ranks, result["seconds"], len(cases), megabytes=result["megabytes"], **start)


def _work(contender: Contender, catalog: Path, queries: list[str], budget: float, *, may_download: bool = False) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "result.json")
        job = {"contender": contender.key, "catalog": str(catalog.absolute()), "queries": queries, "budget": budget}
        process = subprocess.run(
            [sys.executable, "-m", "benchmarks.engines.worker"],
            input=json.dumps(job | {"result": str(result)}),
            text=True,
            stdout=sys.stderr,  # what a peer prints stays out of the tables
            cwd=ROOT,
            env=os.environ | {"TOOLLAB_CACHE": scratch} | ({} if may_download else {"HF_HUB_OFFLINE": "1"}),
            check=False,
        )
        if process.returncode:
            return {"obstacle": f"Its process ended with status {process.returncode}: see standard error."}
        return json.loads(result.read_text())
