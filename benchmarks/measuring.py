"""Measures one `toollab` command in a process of its own, start-up included."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    document: Any
    cpu_seconds: float = 0.0


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def toollab(*arguments: object) -> Measured:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "lab", *map(str, arguments), "--json"], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"toollab {arguments[0]} failed.")
        output.seek(0)
        return Measured(seconds, megabytes(usage), json.load(output), usage.ru_utime + usage.ru_stime)


def typical(repeats: Sequence[Measured]) -> Measured:
    """The median time and the highest peak."""
    seconds = statistics.median(repeat.seconds for repeat in repeats)
    return Measured(seconds, max(repeat.megabytes for repeat in repeats), repeats[0].document)
