"""What the pages Tune and Learning work with, and how both save a version and run it."""

from dataclasses import dataclass, replace

import streamlit as st

from lab.errors import LabError
from lab.model.run import InputVersion
from lab.model.suite import MAX_TOP_K
from lab.retrieval.engine import ENGINES
from lab.ui import address, markup
from lab.ui.address import Page
from lab.ui.session import current_store
from lab.ui.views import welcome
from lab.ui.views.inputs import run
from lab.ui.views.inputs.bench import Bench, choices, read_bench
from lab.workflows.workbench import Workbench, open_workbench


@dataclass(frozen=True, slots=True)
class Desk:
    bench: Bench
    suite: InputVersion
    catalog: InputVersion
    workbench: Workbench
    allow_unknown_targets: bool

    @property
    def latest(self) -> InputVersion | None:
        """Of the profile that is open."""
        return self.bench.latest(self.bench.profile)

    @property
    def can_save(self) -> bool:
        return not (self.bench.store.access.refusal or run.is_busy())

    def run_saved(self, saved: InputVersion, target: str | None, top_k: int | None = None) -> None:
        """Runs the suite under a version that was just saved, and names that version in the URL."""
        top_k = top_k or self.workbench.base.top_k
        bench = replace(self.bench, profile=saved)
        run.start_run(bench, saved.title, top_k, target, allow_unknown_targets=self.allow_unknown_targets)
        markup.defer_saved(saved)
        address.write(profile=saved.name, top_k=str(top_k or ""), draft=None, **{"from": None, "to": None})


def open_desk(page: Page) -> Desk | None:
    """Draws the page's head. None where there is nothing to work with."""
    bench = read_bench(current_store())
    if not (bench.suite or bench.catalog):
        welcome.show(page)
        return None
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.title(page.title, anchor=False, width="content")
        with st.container():
            choices(bench)
    if not (bench.suite and bench.catalog):
        markup.note(
            "This page needs a suite and a catalog.", "Every change is tried on the suite before you accept it."
        )
        Page.INPUTS.link("Upload them", tab="upload")
        return None
    if bench.engine not in ENGINES:
        markup.note(
            "An outside engine never sees the profile.", "So there is nothing to tune here. Choose lexical or hybrid."
        )
        return None
    with st.container():
        run.status(bench)
    last = bench.shelf.last_runs.get(bench.suite.name)
    allow_unknown = bool(last and last.setup.allow_unknown_targets)
    # The tab keeps its own, or among many visitors it could be dropped each time before its work is done.
    key, kept = (bench.suite, bench.catalog, bench.profile, bench.engine, _top_k(), allow_unknown), st.session_state
    if kept.get("workbench-of") != key:
        retriever = bench.retriever(bench.catalog)
        kept["workbench"] = open_workbench(
            bench.store, bench.suite, bench.catalog, retriever, _top_k(), allow_unknown_targets=allow_unknown
        )
        kept["workbench-of"] = key
    return Desk(bench, bench.suite, bench.catalog, kept["workbench"], allow_unknown)


def _top_k() -> int | None:
    written = address.read("top_k")
    if written and not (written.isdecimal() and len(written) <= len(str(MAX_TOP_K))):
        raise LabError(f"Top-K cannot be {written!r}.", "Give a whole number.")
    return int(written) if written else None
