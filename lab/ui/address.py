"""The URL says what a page shows, so that a colleague can open the same view. Widgets only read and write it."""

import math
from collections.abc import Callable, Container, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from lab.errors import LabError
from lab.model.run import Run
from lab.ui import markup

NONE = "-"  # a choice of nothing, where no parameter would mean the default


class Page(Enum):
    OVERVIEW = ("Overview", "monitoring")
    COMPARE = ("Compare", "compare_arrows")
    CASES = ("Cases", "troubleshoot")
    TUNE = ("Tune", "tune")
    LEARNING = ("Learning", "school")
    TRIMMING = ("Trimming", "content_cut")
    SIGNOFF = ("Sign-off", "verified")
    INPUTS = ("Suites and catalog", "folder_open")

    @property
    def title(self) -> str:
        return self.value[0]

    def entry(self) -> Any:
        title, icon = self.value
        file = Path(__file__).parent / "pages" / f"{self.name.lower()}.py"
        return st.Page(file, title=title, icon=f":material/{icon}:", default=self is Page.OVERVIEW)

    def open(self, **params: str) -> NoReturn:
        st.switch_page(self.entry(), query_params=params)

    def link(self, label: str, **params: str) -> None:
        given = {name: value for name, value in params.items() if value}
        st.page_link(self.entry(), label=label, icon=f":material/{self.value[1]}:", query_params=given)


def read(name: str) -> str:
    return st.query_params.get(name, "")


def read_choice(name: str, among: Container[str], usual: str) -> str:
    return read(name) if read(name) in among else usual


def read_list(name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, read(name).split(","))))


def read_number(name: str, usual: float, most: float, least: float = 0.0) -> float:
    try:
        number = float(read(name) or usual)
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise LabError(f"The link's {name!r} is not a number from {least:g} to {most:,}.", "Correct the link.")
    return number


def write(**params: str | None) -> None:
    """An empty value takes its parameter out."""
    merged = {name: value for name, value in (st.query_params.to_dict() | params).items() if value}
    if merged != st.query_params.to_dict():
        st.query_params.from_dict(merged)


def run_ids(runs: Sequence[Run]) -> str:
    return ",".join(run.run_id for run in runs)


def bound(
    name: str, value: object, *, clears: Sequence[str] = (), among: Container[object] | None = None
) -> dict[str, Any]:
    """The arguments that make a widget show `value` and write a change to the parameter `name`."""

    def on_change(chosen: Any) -> None:
        text = ",".join(chosen) if isinstance(chosen, list) else "yes" if chosen is True else chosen or None
        write(**dict.fromkeys(clears) | {name: text})

    return controlled(f"url-{name}", value, on_change, among)


def bound_number(name: str, value: float) -> dict[str, Any]:
    return controlled(f"url-{name}", value, lambda chosen: write(**{name: f"{chosen:.10g}"}))


def controlled(
    key: str, value: object, on_change: Callable[[Any], None], among: Container[object] | None = None
) -> dict[str, Any]:
    """The arguments for a widget whose value is kept elsewhere.

    Where the labels of its options change, `among` names the options: a browser that lags behind sends an old label.
    """

    def changed() -> None:
        try:
            if among is None or st.session_state[key] in among:
                on_change(st.session_state[key])
        except LabError as error:
            markup.defer_error(error)

    st.session_state[key] = value
    return {"key": key, "on_change": changed}


def remember_suite(name: str) -> None:
    st.session_state["suite-in-view"] = name


def remembered_suite() -> str:
    """The top bar's links carry no parameters, so this is how a page knows which suite the user was looking at."""
    return str(st.session_state.get("suite-in-view", ""))
