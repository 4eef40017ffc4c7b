"""Edits gates as TOML."""

import streamlit as st

from lab.errors import LabError
from lab.files.source import SourceFile
from lab.model.run import InputKind, InputVersion, Run
from lab.store.database import Store
from lab.ui import address, markup, tables
from lab.ui.views import meanwhile
from lab.workflows import editing, gating, library

_EDITOR = "toml-gates"


def show(store: Store, run: Run, chosen: InputVersion | None) -> None:
    latest = library.read_shelf(store).latest(InputKind.GATES, run.suite.name)
    version, known = meanwhile.held(_EDITOR, (run.run_id, address.read("gates")), (chosen, latest))
    with st.container():
        if latest and latest != (version or known):
            meanwhile.warn(latest, "Saving replaces it as the suite's gates.")
            st.button("Drop my edits and open it", on_click=_open_latest)
    start = library.load_gates(store, version).text if version else gating.draft(store, run)
    text_column, side = st.columns([2, 1])
    side.caption("Saving makes these the suite's gates on this page. Earlier versions can still be chosen.")
    actions = side.container()
    upload = side.file_uploader("Or start from a file", key=f"gates-file-{version}")
    try:
        start = SourceFile(upload.name, upload.getvalue()).text() if upload else start
        text = text_column.text_area(
            "Gates and waivers", start, height=400, key=meanwhile.text_key(_EDITOR, hash(start))
        )
        with actions.container(horizontal=True, vertical_alignment="center"):
            save = st.button("Save the gates", type="primary", key=f"save-after-{latest}")
            tables.download_file("Download", "gates.toml", lambda: text, "gates-toml")
        if save:
            editing.save_gates_text(store, run.suite.name, text, latest)
            _open_latest()
            st.rerun()
    except LabError as error:
        with actions:
            markup.error(error)


def _open_latest() -> None:
    meanwhile.release(_EDITOR)
    address.write(gates=None)
