"""Small pieces that several pages show."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from lab.model.run import Run
from lab.ui import address, markup


def run_names(runs: Sequence[Run]) -> dict[str, str]:
    """For a list to choose from: the newest first, with the suite's name where there are several."""
    several = len({run.suite.name for run in runs}) > 1
    return {run.run_id: f"{run.title} · {run.suite.name}" if several else run.title for run in reversed(runs)}


def describe_run(run: Run) -> None:
    setup = run.setup
    markup.caption(
        f"engine {setup.engine}",
        f"profile {run.profile.title}" if run.profile else "no profile",
        f"catalog {run.catalog.title}",
        f"suite {run.suite.title}",
        f"Top-K {setup.top_k}",
        f"{run.created_at:%Y-%m-%d %H:%M} UTC",
        run.run_id,
        run.is_demo and "demo data",
    )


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


def search_box(placeholder: str) -> str:
    text = address.read("q")
    look: dict[str, Any] = {"icon": ":material/search:", "label_visibility": "collapsed", "width": 240}
    st.text_input("Search", placeholder=placeholder, **look, **address.bound("q", text))
    return text


def words(value: str) -> str:
    """A derived value, such as `purchase_order`, as people write it."""
    return value.replace("_", " ")
