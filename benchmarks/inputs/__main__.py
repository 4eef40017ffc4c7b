"""Measures each kind of input at its usual size and at ten times that.

    python -m benchmarks.inputs [WORD]

WORD chooses the rows that hold it. Each row has a process of its own, which first runs the command twice on a tiny
input. The CPU time and the peak memory of the second are taken off the others, as the cost of starting.
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stdout
from multiprocessing import get_context
from pathlib import Path

from benchmarks.inputs.kinds import KINDS
from benchmarks.inputs.worker import Prepared, measure
from benchmarks.tables import table

TINY = 4
FACTOR = 10


def prepare(name: str, scratch: str) -> Prepared:
    kind, prepared = KINDS[name], []
    for size in (TINY, TINY, kind.usual, FACTOR * kind.usual):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        with chdir(folder), Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
            prepared.append((folder, kind.write(size)))
    return prepared


def row(name: str, prepared: Prepared) -> list[str]:
    # From a fork server, since a process that is started from this one would inherit its peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        _, (fixed, floor), (usual, usual_peak), (large, large_peak) = pool.submit(measure, prepared).result()
    usual, large = usual - fixed, large - fixed
    times = (f"{usual:.2f}", f"{large:.2f}", f"{large / usual:.1f}")
    return [name, f"{KINDS[name].usual:,}", *times, f"{usual_peak - floor:.0f}", f"{large_peak - floor:.0f}"]


def main() -> None:
    os.environ["TOOLLAB_STORE"] = "lab.duckdb"  # in each size's own folder
    names = [name for name in KINDS if "".join(sys.argv[1:]).lower() in name.lower()]
    columns = ("Input", "Size", "Seconds", "At ten times", "Ratio", "MB", "At ten times")
    with tempfile.TemporaryDirectory() as scratch:
        table(columns, (row(name, prepare(name, scratch)) for name in names))


if __name__ == "__main__":
    main()
