"""A run in the background, so that the dashboard stays usable and can show its progress."""

import logging
import threading
from dataclasses import dataclass
from functools import partial

from lab.errors import LabError
from lab.model.run import Run
from lab.store.database import Store
from lab.workflows.running import Experiment, run_experiment


@dataclass(frozen=True, slots=True)
class Step:
    """How far a piece of work has come."""

    name: str  # empty for the cases themselves
    done: int
    total: int  # 0 where it is not known

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 0.0

    def __str__(self) -> str:
        count = f"{self.done:,} of {self.total:,}"
        return f"{count} cases" if not self.name else f"{self.name}: {count}" if self.total else f"{self.name}…"


class RunJob:
    def __init__(self, store: Store, experiment: Experiment) -> None:
        self.step = Step("", 0, len(experiment.suite.cases))
        self.run: Run | None = None
        self.error: LabError | None = None
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(store, experiment), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        self._thread.join()

    def _work(self, store: Store, experiment: Experiment) -> None:
        try:
            self.run = run_experiment(store, experiment, partial(self._on_step, ""), self._on_step)
        except LabError as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A run failed")
            self.error = LabError(f"The run failed ({type(error).__name__}).", "The server's log has the details.")

    def _on_step(self, name: str, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise LabError("The run was cancelled, and nothing of it was stored.")
        self.step = Step(name, done, total)
