"""Times `toollab gate` on two large runs, beside the same on two runs of a tenth the size.

    python -m benchmarks.gates [CASES]

The suite repeats the demo's cases under new ids. The gates are the demo's, which have every kind.
"""

import json
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.measuring import Measured, toollab, typical
from benchmarks.tables import table

ROOT = Path(__file__).parent.parent
REPEATS = 5


def gate_two_runs(size: int) -> Measured:
    cases = [json.loads(line) for line in (ROOT / "suites/shop-floor.jsonl").read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        suite, store = Path(scratch, "large.jsonl"), ("--store", f"{scratch}/lab.duckdb")
        suite.write_text(
            "\n".join(json.dumps(case | {"id": f"case-{n}"}) for n, case in zip(range(size), cycle(cases)))
        )
        for profile in ("3-floor", "4-module-weight"):
            inputs = ("--catalog", ROOT / "data/commerce.yaml", "--profile", ROOT / f"data/profiles/{profile}.toml")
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
