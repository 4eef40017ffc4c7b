"""Times `toollab gate` on two large runs, beside the same on two runs of a tenth the size.

    python -m benchmarks.gates [CASES]

The suite repeats the demo's cases under new ids. The gates are the demo's, which have every kind.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import Measured, toollab, typical
from benchmarks.sets import DEMO_CATALOG, ROOT, write_demo_suite
from benchmarks.tables import table

REPEATS = 5


def gate_two_runs(size: int) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        suite, store = write_demo_suite(Path(scratch, "large.jsonl"), size), ("--store", f"{scratch}/lab.duckdb")
        for profile in ("3-floor", "4-module-weight"):
            inputs = ("--catalog", DEMO_CATALOG, "--profile", ROOT / f"data/profiles/{profile}.toml")
            toollab("run", suite, *inputs, "--label", profile, *store)
        gate = ("gate", "4-module-weight", "--baseline", "3-floor", "--gates", ROOT / "data/gates/shop-floor.toml")
        return typical([toollab(*gate, *store) for _ in range(REPEATS)])


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    small, large = gate_two_runs(size // 10), gate_two_runs(size)
    cost = (f"{large.seconds:.2f}", f"{large.seconds / small.seconds:.1f}×", f"{large.megabytes:.0f}")
    columns = ("Cases in each run", "Gates", "Seconds", "Against a tenth of the cases", "Peak MB")
    table(columns, [(f"{size:,}", str(len(large.document["gates"])), *cost)])


if __name__ == "__main__":
    main()
