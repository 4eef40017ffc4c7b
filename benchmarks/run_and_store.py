"""Times `toollab run` from start-up to a stored run, for each set in a folder.

    python benchmarks/run_and_store.py FOLDER [SET...]

A set is a folder with `catalog.json` and `suite.jsonl`. Each figure comes from a new process and a new store.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ENGINES = ("lexical", "bm25")


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    metrics: dict[str, float]


def run_once(folder: Path, engine: str) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "lab", "run", str(folder / "suite.jsonl"), "--engine", engine, "--json"]
        command += ["--catalog", str(folder / "catalog.json"), "--store", f"{scratch}/lab.duckdb"]
        output = Path(scratch, "run.json")
        started = time.perf_counter()
        with output.open("w") as stream:
            process = subprocess.Popen(command, stdout=stream)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"The run of {folder} failed.")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Measured(seconds, peak / 1e6, json.loads(output.read_text())["metrics"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--repeat", type=int, default=3, help="the median time and the highest peak are reported")
    arguments = parser.parse_args()
    names = arguments.sets or sorted(suite.parent.name for suite in arguments.folder.glob("*/suite.jsonl"))
    print("| Set | Cases | `lexical` Top-1 / Top-8 | `bm25` Top-1 / Top-8 | Seconds | Against `bm25` | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    for name in names:
        ours, baseline = ([run_once(arguments.folder / name, e) for _ in range(arguments.repeat)] for e in ENGINES)
        seconds, baseline_seconds = (statistics.median(run.seconds for run in runs) for runs in (ours, baseline))
        rates = (f"{m['top1_hit_rate']:.3f} / {m['topk_hit_rate']:.3f}" for m in (ours[0].metrics, baseline[0].metrics))
        cost = (f"{seconds:.1f}", f"{seconds / baseline_seconds:.2f}×", f"{max(run.megabytes for run in ours):.0f}")
        print(f"| {name} | {ours[0].metrics['query_count']:,} | {' | '.join([*rates, *cost])} |", flush=True)


if __name__ == "__main__":
    main()
