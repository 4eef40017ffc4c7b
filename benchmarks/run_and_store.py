"""Times `toollab run` from start-up to a stored run, for each set in a folder.

    python -m benchmarks.run_and_store FOLDER [SET...]

A set is a folder with `catalog.json` and `suite.jsonl`. Each figure comes from a new process and a new store.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import Measured, toollab, typical


def run_once(folder: Path, engine: str) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        inputs = (folder / "suite.jsonl", "--catalog", folder / "catalog.json")
        return toollab("run", *inputs, "--engine", engine, "--store", f"{scratch}/lab.duckdb")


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
        folder, repeats = arguments.folder / name, range(arguments.repeat)
        ours, baseline = (typical([run_once(folder, engine) for _ in repeats]) for engine in ("lexical", "bm25"))
        metrics = [run.document["metrics"] for run in (ours, baseline)]
        rates = (f"{values['top1_hit_rate']:.3f} / {values['topk_hit_rate']:.3f}" for values in metrics)
        cost = (f"{ours.seconds:.1f}", f"{ours.seconds / baseline.seconds:.2f}×", f"{ours.megabytes:.0f}")
        print(f"| {name} | {metrics[0]['query_count']:,} | {' | '.join([*rates, *cost])} |", flush=True)


if __name__ == "__main__":
    main()
