"""Does some work in a forked process, and sends it SIGKILL at a chosen point. The work itself is not changed."""

import os
import signal
import time
import traceback
from collections.abc import Callable
from enum import IntEnum
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest.mock import patch

from lab.store import copies, database, pruning
from lab.store.connection import Connection, connect

_LINGER = 0.01  # seconds that a finished process lives on


class Phase(IntEnum):
    BEFORE = 0
    COPY = 1  # the backup before a migration, or the new file of a pruning
    WRITE = 2
    COMMIT = 3  # for a pruning, the new file taking the store's place
    CHECKPOINT = 4
    AFTER = 5


Work = Callable[[], object]
_Tell = Callable[[Phase], object]


def time_phases(work: Work) -> dict[Phase, float]:
    """Lets the work finish."""
    pid, pipe = _start(work)
    entered = {}
    while told := os.read(pipe, 1):
        entered[Phase(told[0])] = time.perf_counter()
    _reap(pid, pipe)
    return {phase: entered[then] - entered[phase] for phase, then in pairwise(entered)} | {Phase.AFTER: _LINGER / 2}


def kill(work: Work, aim: Phase, delay: float) -> Phase | None:
    """Gives the phase that the process had really reached, or None if it ended first."""
    pid, pipe = _start(work)
    while os.read(pipe, 1) not in (bytes([aim]), b""):
        pass
    time.sleep(delay)
    os.kill(pid, signal.SIGKILL)
    reached = aim
    while told := os.read(pipe, 1):
        reached = Phase(told[0])
    return reached if _reap(pid, pipe) else None


def _reap(pid: int, pipe: int) -> bool:
    os.close(pipe)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    if status > 0:
        raise SystemExit("The work failed by itself.")
    return status == -signal.SIGKILL


def _start(work: Work) -> tuple[int, int]:
    heard, told = os.pipe()
    if pid := os.fork():
        os.close(told)
        return pid, heard
    try:
        os.nice(5)  # so that the parent gets to kill on time
        _watch(lambda phase: os.write(told, bytes([phase])), work)
        os._exit(0)
    except BaseException:  # noqa: BLE001 - it must never return into the parent's code
        traceback.print_exc()
        os._exit(1)


def _watch(tell: _Tell, work: Work) -> None:
    def announce(module: object, name: str, phase: Phase) -> None:
        real = getattr(module, name)
        setattr(module, name, lambda *arguments: (tell(phase), real(*arguments))[1])

    def watched(path: Path, *, read_only: bool = False) -> object:
        return connect(path, read_only=True) if read_only else _Watched(connect(path), tell)

    announce(copies, "keep_old_format", Phase.COPY)
    announce(pruning, "write_without", Phase.COPY)
    announce(copies, "copy_ownership", Phase.COMMIT)
    with patch.object(database, "connect", watched):
        tell(Phase.BEFORE)
        work()
    tell(Phase.AFTER)
    time.sleep(_LINGER)


class _Watched:
    """A connection that says how far its transaction is."""

    def __init__(self, db: Connection, tell: _Tell) -> None:
        self._db, self._tell = db, tell

    def __getattr__(self, name: str) -> Any:
        return getattr(self._db, name)

    def __enter__(self) -> "_Watched":
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()
        self._tell(Phase.AFTER)

    def begin(self) -> None:
        self._tell(Phase.WRITE)
        self._db.begin()

    def commit(self) -> None:
        self._tell(Phase.COMMIT)
        self._db.commit()
        self._tell(Phase.CHECKPOINT)
