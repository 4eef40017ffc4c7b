"""Runs one row's commands in turn, and gives the CPU seconds of each and the peak megabytes after it."""

import gc
import os
import resource
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from benchmarks.measuring import megabytes
from lab.cli.commands import app

Prepared = list[tuple[Path, list[str]]]


def measure(prepared: Prepared) -> list[tuple[float, float]]:
    gc.set_threshold(100_000, 20, 20)  # as the command does
    measured = []
    for folder, command in prepared:
        with chdir(folder), Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
            started = time.process_time()
            app([*command, "--json"], standalone_mode=False)
            measured.append((time.process_time() - started, megabytes(resource.getrusage(resource.RUSAGE_SELF))))
    return measured
