"""Which run a suite's later runs are held against."""

from lab.model.run import Run
from lab.store import runs
from lab.store.database import Store


def pin_baseline(store: Store, run: Run, *, unless_pinned: bool = False) -> None:
    with store.writing() as db:
        if not (unless_pinned and runs.pinned_run_id(db, run.suite.name)):
            runs.pin_baseline(db, run)


def unpin_baseline(store: Store, suite: str) -> None:
    with store.writing() as db:
        runs.unpin_baseline(db, suite)
