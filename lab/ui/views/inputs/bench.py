"""The suite, catalog, profile and engine that the page works with, as its URL names them."""

from dataclasses import dataclass

import streamlit as st

from lab.errors import LabError, choose_from, did_you_mean
from lab.model.run import InputKind, InputVersion
from lab.retrieval.engine import DEFAULT_ENGINE, ENGINES
from lab.retrieval.retriever import Retriever
from lab.store.database import Store
from lab.ui import address, markup
from lab.ui.address import NONE
from lab.workflows import library
from lab.workflows.library import Shelf


@dataclass(frozen=True, slots=True)
class Bench:
    store: Store
    shelf: Shelf
    suite: InputVersion | None
    catalog: InputVersion | None
    profile: InputVersion | None
    engine: str

    def retriever(self, catalog: InputVersion) -> Retriever:
        return library.load_retriever(self.store, catalog, self.profile, self.engine)


def read_bench(store: Store) -> Bench:
    """What the URL leaves open is as it was in the suite's last run."""
    shelf = library.read_shelf(store)
    suite = _chosen(shelf, InputKind.SUITE, next(reversed(shelf.last_runs), None))
    last = shelf.last_runs.get(suite.name) if suite else None
    catalog = _chosen(shelf, InputKind.CATALOG, last.catalog.name if last else None)
    usual = last.profile.name if last and last.profile and catalog and catalog.name == last.catalog.name else NONE
    engine = address.read("engine") or DEFAULT_ENGINE
    if engine not in ENGINES:
        raise LabError(f"There is no engine {engine!r}.", choose_from(engine, ENGINES))
    return Bench(store, shelf, suite, catalog, _chosen(shelf, InputKind.PROFILE, usual), engine)


def _chosen(shelf: Shelf, kind: InputKind, usual: str | None) -> InputVersion | None:
    choices = shelf.choices(kind)
    wanted = address.read(kind) or usual or next(iter(choices), "")
    address.write(**{kind.value: wanted})  # or a colleague's run would turn the page to other inputs
    if wanted in ("", NONE):
        return None
    if found := shelf.find(kind, wanted):
        return found
    raise LabError(f"The store has no {kind} called {wanted!r}.", did_you_mean(wanted, choices) or "Upload it first.")


def announce(saved: InputVersion, detail: str = "", warnings: tuple[str, ...] = ()) -> None:
    """Switches to what was saved, and says so after the page has been drawn again."""
    st.session_state["saved"] = (saved, detail, warnings)
    address.write(**{saved.kind.value: saved.name})
    st.rerun()


def show_announcement(bench: Bench) -> None:
    if "saved" in st.session_state:
        saved, detail, warnings = st.session_state["saved"]
        # It stays while it is what the page works with, and until the user turns to another tab.
        if saved in (bench.suite, bench.catalog, bench.profile):
            markup.success(f"Saved the {saved.kind} {saved.title}.", detail)
            markup.warnings(warnings)
