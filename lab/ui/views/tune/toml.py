"""The draft as TOML."""

import streamlit as st

from lab.errors import LabError
from lab.ui import address, markup
from lab.ui.views import meanwhile
from lab.ui.views.tune import drafts
from lab.ui.views.tune.desk import Desk
from lab.ui.views.tune.focus import Focus
from lab.workflows.starting import template
from lab.workflows.workbench import Draft

_EDITOR = "toml-draft"


def show(desk: Desk, current: Draft, _focus: Focus) -> None:
    """Leaving the box previews it. A text with a fault is kept too, so that another tab does not lose it."""
    draft = meanwhile.held(_EDITOR, tuple(map(address.read, ("draft", "profile", "catalog"))), current)
    faulty = st.session_state.get("faulty-toml", {}).get(draft)

    def preview(typed: str) -> None:
        try:
            drafts.keep(desk, draft.with_text(typed))
        except LabError as error:
            st.session_state["faulty-toml"] = {draft: (typed, error)}
        else:
            st.session_state["faulty-toml"] = {}

    with st.card("The draft as TOML"):
        with st.container():
            if draft != current and desk.latest:
                meanwhile.warn(desk.latest, "Preview what you typed, and then move it onto that version.")
                st.button("Drop it and open that version", on_click=meanwhile.release, args=[_EDITOR])
            if faulty:
                markup.error(faulty[1])
        text = faulty[0] if faulty else draft.text or template("profile.toml")
        key = meanwhile.text_key(_EDITOR, hash(text))
        st.text_area(
            "Profile",
            text,
            480,
            key=key,
            on_change=lambda: preview(st.session_state[key]),
            label_visibility="collapsed",
        )
        st.button("Preview", type="primary")
