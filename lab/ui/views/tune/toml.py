"""The draft as TOML."""

import streamlit as st

from lab.errors import LabError
from lab.ui import markup
from lab.ui.views.inputs.profile import TEMPLATE
from lab.ui.views.tune import drafts
from lab.ui.views.tune.desk import Desk
from lab.ui.views.tune.focus import Focus
from lab.workflows.workbench import Draft


def show(desk: Desk, draft: Draft, _focus: Focus) -> None:
    with st.card("The draft as TOML"), st.form("draft-text", border=False):
        key = f"toml-{hash(draft.text)}"
        text = st.text_area("Profile", draft.text or TEMPLATE, height=480, key=key, label_visibility="collapsed")
        if st.form_submit_button("Preview", type="primary"):
            try:
                drafts.keep(desk, draft.with_text(text))
            except LabError as error:
                markup.error(error)
            else:
                st.rerun()
