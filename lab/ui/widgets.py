"""Widgets whose value is a parameter of the URL."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from lab.ui import address
from lab.ui.terms import TERMS


def select(
    label: str, titles: Mapping[str, str], parameter: str, chosen: str | None, clears: Sequence[str] = (), **look: Any
) -> None:
    """`clears` are the parameters that another choice makes stale."""
    among = [*titles, None] if "index" in look else titles  # with an `index` of None it can be emptied
    binding = address.bound(parameter, chosen, clears=clears, among=among)
    look.setdefault("help", TERMS.get(label))
    st.selectbox(label, list(titles), format_func=titles.__getitem__, **look, **binding)


def filter_pills(labels: Mapping[str, str], counts: Mapping[str, int], parameter: str, chosen: str) -> None:
    st.container().pills(
        "Show",
        list(counts),
        format_func=lambda key: f"{labels[key]} · {counts[key]:,}",
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **address.bound(parameter, chosen),
    )


def tabs(titles: Mapping[str, str], parameter: str = "tab", label: str = "View", usual: str = "") -> str:
    """The one that the URL names, or else the `usual` one, or the first."""
    chosen = address.read_choice(parameter, titles, usual or next(iter(titles)))
    binding = address.bound(parameter, chosen, among=titles)
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        wrap=True,
        **binding,
    )
    return chosen


def search_box(placeholder: str) -> str:
    text = address.read("q")
    look: dict[str, Any] = {"icon": ":material/search:", "label_visibility": "collapsed", "width": 240}
    st.text_input("Search", placeholder=placeholder, **look, **address.bound("q", text))
    return text
