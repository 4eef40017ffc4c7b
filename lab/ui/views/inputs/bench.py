"""The suite, catalog, profile and engine that the page works with, as its URL names them."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from lab.errors import LabError, did_you_mean
from lab.model.run import InputKind, InputVersion
from lab.retrieval.engine import DEFAULT_ENGINE, ENGINES
from lab.retrieval.retriever import Retriever
from lab.store.database import Store
from lab.ui import address, markup, widgets
from lab.ui.address import NONE
from lab.ui.views import meanwhile, shared
from lab.workflows import library, stack, versions
from lab.workflows.jobs import Step
from lab.workflows.library import Shelf
from lab.workflows.profile_file import ProfileFile

PROFILE_EDITOR = "toml-profile"
# What another choice of each makes stale in the URL.
_CLEARS = {
    InputKind.SUITE: ("catalog", "profile", "tool", "case", "cause", "top_k", "draft", "lesson"),
    InputKind.CATALOG: ("tool", "lesson"),
    InputKind.PROFILE: ("draft", "from", "to"),
}


@dataclass(frozen=True, slots=True)
class Bench:
    store: Store
    shelf: Shelf
    suite: InputVersion | None
    catalog: InputVersion | None
    profile: InputVersion | None
    engine: str

    def latest(self, version: InputVersion | None) -> InputVersion | None:
        return self.shelf.latest(version.kind, version.name) if version else None

    @property
    def edited_suite(self) -> InputVersion | None:
        """The version that this browser tab has unsaved edits of. A colleague may have saved a later one."""
        return next((version for version in unsaved_rows() if self.suite and version.name == self.suite.name), None)

    @property
    def unsaved(self) -> InputKind | None:
        """The input whose edits a run would not have."""
        if self.edited_suite:
            return InputKind.SUITE
        return InputKind.PROFILE if meanwhile.has_unsaved_text(PROFILE_EDITOR, address.read("profile")) else None

    def retriever(self, catalog: InputVersion) -> Retriever:
        bar = st.empty()

        def show_step(name: str, done: int, total: int) -> None:
            step = Step(name, done, total)
            bar.progress(step.share, str(step))

        try:
            return library.load_retriever(self.store, catalog, self.profile, self.engine, show_step)
        finally:
            bar.empty()

    def described(self, catalog: InputVersion) -> Retriever:
        """For its tools and their graph. Those are the same with any engine, so they never wait for a model."""
        return library.load_retriever(self.store, catalog, self.profile, DEFAULT_ENGINE)


def read_bench(store: Store, usual_engine: str = DEFAULT_ENGINE) -> Bench:
    """What the URL leaves open is as the user last chose it for this suite, or as in its last run."""
    if (file := ProfileFile.of_dashboard()) and not store.access.refusal:
        try:
            versions.take_in(store, file)
        except LabError as error:  # its stored versions can still be used
            markup.error(error)
    shelf = library.read_shelf(store)
    in_view = address.remembered_suite() if address.remembered_suite() in shelf.names(InputKind.SUITE) else None
    suite = _chosen(shelf, InputKind.SUITE, in_view or next(reversed(shelf.last_runs), None))
    last = shelf.last_runs.get(suite.name) if suite else None
    earlier = st.session_state.setdefault(f"inputs-of-{suite and suite.name}", {})
    catalog = _chosen(shelf, InputKind.CATALOG, earlier.get("catalog") or (last.catalog.name if last else None))
    usual = last.profile.name if last and last.profile and catalog and catalog.name == last.catalog.name else NONE
    usual = file.name if usual == NONE and file and shelf.latest(InputKind.PROFILE, file.name) else usual
    profile = _chosen(shelf, InputKind.PROFILE, earlier.get("profile") or usual)
    earlier.update(catalog=catalog and catalog.name, profile=profile and profile.name)
    address.remember_suite(suite.name if suite else "")
    engine = address.read("engine") or usual_engine
    stack.engine_by_name(engine)
    return Bench(store, shelf, suite, catalog, profile, engine)


def _chosen(shelf: Shelf, kind: InputKind, usual: str | None) -> InputVersion | None:
    choices = shelf.choices(kind)
    wanted = address.read(kind) or usual or next(iter(choices), "")
    address.write(**{kind.value: wanted})  # or a colleague's run would turn the page to other inputs
    if wanted in ("", NONE):
        return None
    if found := shelf.find(kind, wanted):
        return found
    raise LabError(f"The store has no {kind} called {wanted!r}.", did_you_mean(wanted, choices) or "Upload it first.")


def unsaved_rows() -> dict[InputVersion, list[dict[Any, Any]]]:
    """The suites that have edits in this browser tab."""
    edits: dict[InputVersion, list[dict[Any, Any]]] = st.session_state.setdefault("unsaved-rows", {})
    return edits


def announce(saved: InputVersion, detail: str = "", warnings: tuple[str, ...] = ()) -> None:
    """Switches to what was saved, and says so after the page has been drawn again."""
    st.session_state["saved"] = (saved, detail, warnings)
    markup.defer_saved(saved)
    address.write(**{saved.kind.value: saved.name})
    st.rerun()


def show_announcement(bench: Bench) -> None:
    if "saved" in st.session_state:
        saved, detail, warnings = st.session_state["saved"]
        # It stays while it is what the page works with, and until the user turns to another tab.
        if saved in (bench.suite, bench.catalog, bench.profile):
            markup.success(f"Saved the {saved.kind} {saved.title}.", detail)
            markup.warnings(warnings)


def choices(bench: Bench) -> None:
    *columns, engine = st.columns(4)
    in_use = {InputKind.SUITE: bench.suite, InputKind.CATALOG: bench.catalog, InputKind.PROFILE: bench.profile}
    for column, (kind, chosen) in zip(columns, in_use.items(), strict=True):
        known = bench.shelf.choices(kind)
        titles = shared.version_titles(known)
        if kind is InputKind.PROFILE or chosen is None:
            titles = {NONE: f"No {kind}"} | titles
        with column:
            key = next((key for key in known if known[key] == chosen), NONE)
            widgets.select(kind.title(), titles, kind, key, _CLEARS[kind])
    with engine:
        widgets.select("Engine", {name: name for name in (*ENGINES, *stack.declared_engines())}, "engine", bench.engine)
