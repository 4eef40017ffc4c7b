"""For editors: a version that somebody else saves must neither wipe out what is typed nor be overwritten unseen.

A button that saves has the latest version in its key, so a click on a page that is out of date does nothing.
"""

from typing import TypeVar

import streamlit as st

from lab import palette
from lab.model.run import InputVersion
from lab.ui import markup

Start = TypeVar("Start")


def held(editor: str, asked: object, now: Start) -> Start:
    """What an editor opened with, for as long as it is on the screen and the URL asks for the same."""
    earlier = st.session_state.get(f"held-{editor}")
    is_open = any(str(key).startswith(text_key(editor, "")) for key in st.session_state)
    if not (earlier and is_open and earlier[0] == asked):
        st.session_state[f"held-{editor}"] = (asked, now)
    start: Start = st.session_state[f"held-{editor}"][1]
    return start


def text_key(editor: str, start: object) -> str:
    """For one of the editor's widgets, which tells whether it is on the screen."""
    return f"{editor}-text-{start}"


def release(editor: str) -> None:
    st.session_state.pop(f"held-{editor}", None)


def warn(latest: InputVersion, *paragraphs: object) -> None:
    title = f"{latest.title} was saved after the version that you are editing."
    markup.note(title, *filter(None, paragraphs), colour=palette.ORANGE, role="status")
