"""Loads the demo by really running its suites."""

import tomllib
from dataclasses import dataclass

from lab.catalog.profiles import read_profile
from lab.catalog.reader import read_catalog
from lab.evaluation.suites import read_suite
from lab.files.source import SourceFile
from lab.model.profile import NO_PROFILE
from lab.retrieval.engine import DEFAULT_ENGINE
from lab.store.database import Store
from lab.workflows import history
from lab.workflows.baselines import pin_baseline
from lab.workflows.bundled import ROOT
from lab.workflows.running import Experiment, Progress, run_experiment

_PROFILE_NAME = "demo"


@dataclass(frozen=True, slots=True)
class _Step:
    suite: str
    label: str
    engine: str = DEFAULT_ENGINE
    profile: str | None = None
    top_k: int | None = None
    pin: bool = False


def load_demo(store: Store, on_progress: Progress | None = None) -> None:
    """Only the runs that the store lacks are made, so loading twice, or after an interruption, is harmless."""
    steps = [_Step(**step) for step in tomllib.loads(_file("data/demo.toml").text())["run"]]
    present = {(run.suite.name, run.label) for run in history.all_runs(store) if run.is_demo}
    missing = [step for step in steps if (step.suite, step.label) not in present]
    if not missing:
        return
    catalog = read_catalog([_file("data/commerce.yaml")])
    for done, step in enumerate(missing, start=1):
        profile = (
            read_profile(_file(f"data/profiles/{step.profile}.toml"), _PROFILE_NAME) if step.profile else NO_PROFILE
        )
        suite = read_suite(_file(f"suites/{step.suite}.jsonl"))
        experiment = Experiment(suite, catalog, profile, step.engine, step.top_k, step.label, is_demo=True)
        run = run_experiment(store, experiment)
        if step.pin:
            pin_baseline(store, run, unless_pinned=True)
        if on_progress:
            on_progress(done, len(missing))


def _file(name: str) -> SourceFile:
    return SourceFile(name, SourceFile.open(ROOT / name).data)
