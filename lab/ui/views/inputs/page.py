"""Suites, catalogs and profiles: choose, run, browse, edit and upload them."""

import streamlit as st

from lab.model.run import InputKind
from lab.retrieval.engine import ENGINES
from lab.ui import address, markup
from lab.ui.address import NONE
from lab.ui.session import current_store
from lab.ui.views import shared
from lab.ui.views.inputs import catalog, profile, run, suite, trial, upload
from lab.ui.views.inputs.bench import Bench, read_bench, show_announcement

_TABS = {
    "suite": ("Suite", suite.show),
    "catalog": ("Catalog", catalog.show),
    "profile": ("Profile", profile.show),
    "try": ("Try a query", trial.show),
    "upload": ("Upload", upload.show),
}


def show() -> None:
    bench = read_bench(current_store())
    st.title("Suites and catalog", anchor=False)
    with st.container():
        if bench.suite or bench.catalog:
            with st.container(border=True):
                _choices(bench)
                run.show(bench)
        else:
            markup.note("Start with a catalog and a suite.", "Each file is checked before it is saved.")
    tab = (
        address.read("tab") if address.read("tab") in _TABS else "suite" if bench.suite and bench.catalog else "upload"
    )
    address.write(tab=tab)
    st.segmented_control(
        "View",
        _TABS,
        format_func=lambda key: _TABS[key][0],
        required=True,
        label_visibility="collapsed",
        **address.controlled("tab", tab, _turn_to),
    )
    with st.container():
        show_announcement(bench)
    _TABS[tab][1](bench)


def _turn_to(tab: str) -> None:
    st.session_state.pop("saved", None)
    address.write(tab=tab, tool=None)


def _choices(bench: Bench) -> None:
    *columns, engine = st.columns(4)
    in_use = {InputKind.SUITE: bench.suite, InputKind.CATALOG: bench.catalog, InputKind.PROFILE: bench.profile}
    for column, (kind, chosen) in zip(columns, in_use.items(), strict=True):
        choices = bench.shelf.choices(kind)
        titles = shared.version_titles(choices)
        if kind is InputKind.PROFILE or chosen is None:
            titles = {NONE: f"No {kind}"} | titles
        clears = ("catalog", "profile", "tool") if kind is InputKind.SUITE else ("tool",) * (kind is InputKind.CATALOG)
        binding = address.bound(kind, next((key for key in choices if choices[key] == chosen), NONE), clears=clears)
        column.selectbox(kind.title(), list(titles), format_func=titles.__getitem__, **binding)
    engine.selectbox("Engine", list(ENGINES), **address.bound("engine", bench.engine))
