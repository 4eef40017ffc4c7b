"""Where drafts live: in the server's memory, under a key in the URL. So a reload keeps one, and Back undoes an edit."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from lab.errors import LabError
from lab.model.hashing import text_hash
from lab.ui import address, markup
from lab.ui.address import NONE
from lab.ui.views.tune.desk import Desk
from lab.workflows.library import number_of
from lab.workflows.workbench import Draft

_MOST_KEPT = 500
_kept: dict[str, Draft] = {}


def current(desk: Desk) -> Draft:
    """The top bar's links carry no parameters, so the browser tab also remembers its draft of each profile."""
    key = address.read("draft") or st.session_state.get(_slot(desk), "")
    if key not in ("", NONE, *_kept):
        markup.warnings(["The draft in this link is gone: drafts last until the server stops. This is a new one."])
    if key in _kept and _is_saved(desk, _kept[key]):
        key = ""
    draft = _kept.get(key) or blank(desk)
    _remember(desk, key if key in _kept else "")
    return draft


def _is_saved(desk: Desk, draft: Draft) -> bool:
    """As the version that the page has turned to."""
    opened, profile = desk.bench.profile, desk.workbench.base.profile
    return bool(opened and opened == desk.latest and opened.version > draft.follows and profile.text == draft.text)


def blank(desk: Desk) -> Draft:
    return Draft(desk.bench.profile, number_of(desk.latest), desk.workbench.base.profile.text)


def keep(desk: Desk, draft: Draft) -> None:
    if replace(draft, follows=0) == replace(blank(desk), follows=0):
        discard(desk)
        return
    key = text_hash(repr(draft))[:12]
    _kept[key] = draft
    for oldest in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(oldest, None)
    _remember(desk, key)


def discard(desk: Desk) -> None:
    _remember(desk, "")


def on_click(desk: Desk, change: Callable[[], Draft]) -> Callable[[], None]:
    def apply() -> None:
        try:
            keep(desk, change())
        except LabError as error:
            markup.defer_error(error)

    return apply


def _remember(desk: Desk, key: str) -> None:
    st.session_state[_slot(desk)] = key
    address.write(draft=key or NONE)  # or Back to the blank draft would bring the remembered one up again


def _slot(desk: Desk) -> str:
    return f"draft-of-{desk.bench.profile and desk.bench.profile.name}-for-{desk.catalog.name}"
