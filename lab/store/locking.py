"""Everybody who opens a store, readers too, takes turns under a lock on a side file."""

import errno
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from lab.store.connection import beside

_LONGEST_WAIT = 120
_POLL = 0.01
_CANNOT_WRITE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)


def lock_of(store: Path) -> Path:
    return beside(store, ".lock")


@contextmanager
def turn(store: Path) -> Iterator[None]:
    # Whoever holds the first lock is next, so a busy process cannot take the second again and again.
    lock = FileLock(lock_of(store))
    with FileLock(beside(store, ".queue")).acquire(_LONGEST_WAIT, poll_interval=_POLL):
        lock.acquire(_LONGEST_WAIT, poll_interval=_POLL)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def turn_to_read(store: Path) -> Iterator[None]:
    """Also for somebody who cannot write the side files. Where there are none, no lab is writing."""
    with ExitStack() as held:
        try:
            held.enter_context(turn(store))
        except OSError as error:
            if error.errno not in _CANNOT_WRITE:
                raise
            if sys.platform != "win32" and lock_of(store).exists():
                import fcntl  # filelock takes the same lock, but only on a file that it may write

                fcntl.flock(held.enter_context(lock_of(store).open("rb")), fcntl.LOCK_EX)
        yield
