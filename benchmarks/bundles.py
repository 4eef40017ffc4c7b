"""Times `toollab export` and `toollab import` on one large run.

    python -m benchmarks.bundles [CASES]

The suite repeats the demo's cases under new ids. Each import goes into a new store.
"""

import gzip
import json
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.measuring import toollab, typical
from benchmarks.tables import table

ROOT = Path(__file__).parent.parent
REPEATS = 3


def main() -> None:
    size = int(sys.argv[1]) if sys.argv[1:] else 10_000
    cases = [json.loads(line) for line in (ROOT / "suites/shop-floor.jsonl").read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        suite, bundle = Path(scratch, "large.jsonl"), Path(scratch, "large.toollab")
        store = ("--store", f"{scratch}/lab.duckdb")
        suite.write_text(
            "\n".join(json.dumps(case | {"id": f"case-{n}"}) for n, case in zip(range(size), cycle(cases)))
        )
        run = toollab("run", suite, "--catalog", ROOT / "data/commerce.yaml", *store).document
        out = typical([toollab("export", run["run_id"], "-o", bundle, *store) for _ in range(REPEATS)])
        back = typical([toollab("import", bundle, "--store", f"{scratch}/{n}.duckdb") for n in range(REPEATS)])
        if (back.document["content_hash"], back.document["metrics"]) != (run["content_hash"], run["metrics"]):
            sys.exit("The imported run is not the exported one.")
        packed = bundle.read_bytes()
    seconds = (f"{value:.2f}" for value in (out.seconds, back.seconds, out.seconds + back.seconds))
    sizes = (f"{len(data) / 1e6:.1f}" for data in (packed, gzip.decompress(packed)))
    columns = ("Cases", "Export, s", "Import, s", "Both, s", "Peak MB", "File MB", "Unpacked MB")
    table(columns, [(f"{size:,}", *seconds, f"{max(out.megabytes, back.megabytes):.0f}", *sizes)])


if __name__ == "__main__":
    main()
