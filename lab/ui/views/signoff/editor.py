"""Edits gates as TOML."""

import streamlit as st

from lab.errors import LabError
from lab.files.source import SourceFile
from lab.model.run import InputVersion, Run
from lab.store.database import Store
from lab.ui import address, markup, tables
from lab.workflows import editing, gating, library


def show(store: Store, run: Run, version: InputVersion | None) -> None:
    start = library.load_gates(store, version).text if version else gating.draft(store, run)
    text_column, side = st.columns([2, 1])
    side.caption("Saving makes these the suite's gates on this page. Earlier versions can still be chosen.")
    actions = side.container()
    upload = side.file_uploader("Or start from a file", key=f"gates-file-{version}")
    try:
        start = SourceFile(upload.name, upload.getvalue()).text() if upload else start
        text = text_column.text_area("Gates and waivers", start, height=400, key=f"toml-gates-{hash(start)}")
        with actions.container(horizontal=True, vertical_alignment="center"):
            save = st.button("Save the gates", type="primary")
            tables.download_file("Download", "gates.toml", lambda: text, "gates-toml")
        if save:
            address.write(gates=str(editing.save_gates_text(store, run.suite.name, text).version))
            st.rerun()
    except LabError as error:
        with actions:
            markup.error(error)
