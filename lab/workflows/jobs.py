"""A run in the background, so that the dashboard stays usable and can show its progress."""

import logging
import threading

from lab.errors import LabError
from lab.model.run import Run
from lab.store.database import Store
from lab.workflows.running import Experiment, run_experiment


class RunJob:
    def __init__(self, store: Store, experiment: Experiment) -> None:
        self.done = 0
        self.total = len(experiment.suite.cases)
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
            self.run = run_experiment(store, experiment, self._on_progress)
        except LabError as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A run failed")
            self.error = LabError(f"The run failed ({type(error).__name__}).", "The server's log has the details.")

    def _on_progress(self, done: int, _total: int) -> None:
        if self._cancelled.is_set():
            raise LabError("The run was cancelled, and nothing of it was stored.")
        self.done = done
