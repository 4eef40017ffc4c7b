"""Suites, catalogs and profiles: choose, run, browse, edit and upload them."""

import streamlit as st

from lab.ui import address, markup
from lab.ui.session import current_store
from lab.ui.views.inputs import catalog, changes, profile, run, suite, try_query, upload
from lab.ui.views.inputs.bench import choices, read_bench, show_announcement
from lab.workflows.stack import default_engine

_TABS = {
    "suite": ("Suite", suite.show),
    "catalog": ("Catalog", catalog.show),
    "changes": ("Catalog changes", changes.show),
    "profile": ("Profile", profile.show),
    "try": ("Try a query", try_query.show),
    "upload": ("Upload", upload.show),
}


def show() -> None:
    bench = read_bench(current_store(), default_engine())
    st.title("Suites and catalog", anchor=False)
    with st.container():
        if bench.suite or bench.catalog:
            with st.container(border=True):
                choices(bench)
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
