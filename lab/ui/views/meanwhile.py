"""For editors: a version that somebody else saves must neither wipe out what is typed nor be overwritten unseen.

A button that saves has the latest version in its key, so a click on a page that is out of date does nothing.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from lab import palette
from lab.model.run import InputKind, InputVersion
from lab.ui import markup

Start = TypeVar("Start")


@dataclass(slots=True)
class _Held:
    start: Any
    typed: str | None = None  # where it differs from the start


def held(editor: str, asked: object, now: Start) -> Start:
    """What an editor opened with. That lasts while it is on the screen or has unsaved text, for what the URL asks."""
    is_open = any(str(key).startswith(f"{editor}-text-") for key in st.session_state)
    in_view = st.session_state.get(f"{editor}-asked") if is_open else None
    kept = {key: own for key, own in _all_held(editor).items() if own.typed is not None or key == asked == in_view}
    start: Start = kept.setdefault(asked, _Held(now)).start
    st.session_state.update({f"{editor}-held": kept, f"{editor}-asked": asked})
    return start


def text_key(editor: str, start: object) -> str:
    """For one of the editor's widgets, which tells whether it is on the screen."""
    return f"{editor}-text-{start}-{st.session_state.get(f'{editor}-round', 0)}"


def text_area(editor: str, label: str, start: str, height: int) -> str:
    """After `held`. Streamlit forgets a widget that is not shown, so the text is also kept beside it."""
    asked = st.session_state[f"{editor}-asked"]
    own, key = _all_held(editor)[asked], text_key(editor, hash((asked, start)))

    def keep() -> None:
        own.typed = None if st.session_state[key] == start else st.session_state[key]

    return st.text_area(label, start if own.typed is None else own.typed, height, key=key, on_change=keep)


def has_unsaved_text(editor: str, asked: object) -> bool:
    return asked in _all_held(editor) and _all_held(editor)[asked].typed is not None


def release(editor: str) -> None:
    """The editor in view starts afresh."""
    _all_held(editor).pop(st.session_state.get(f"{editor}-asked"), None)
    st.session_state[f"{editor}-round"] = st.session_state.get(f"{editor}-round", 0) + 1


def warn(latest: InputVersion, *paragraphs: object) -> None:
    name = f"Version {latest.version} of the gates" if latest.kind is InputKind.GATES else latest.title
    title = f"{name} was saved after the one that you see here."
    markup.note(title, *filter(None, paragraphs), colour=palette.ORANGE, role="status")


def _all_held(editor: str) -> dict[object, _Held]:
    found: dict[object, _Held] = st.session_state.get(f"{editor}-held", {})
    return found
