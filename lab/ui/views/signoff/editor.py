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
    version, known = meanwhile.held(_EDITOR, _asked(run), (chosen, latest))
    with st.container():
        if latest and latest != (version or known):
            newer(store, version or known, latest, "Saving replaces it as the suite's gates.")
    start = library.load_gates(store, version).text if version else gating.draft(store, run)
    text_column, side = st.columns([2, 1])
    side.caption("Saving makes these the suite's gates on this page. Earlier versions can still be chosen.")
    actions = side.container()
    upload = side.file_uploader(
        "Or start from a file", key=f"gates-file-{version}", on_change=meanwhile.release, args=[_EDITOR]
    )
    try:
        start = SourceFile(upload.name, upload.getvalue()).text() if upload else start
        with text_column:
            text = meanwhile.text_area(_EDITOR, "Gates and waivers", start, 400)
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


def has_unsaved_text(run: Run) -> bool:
    return meanwhile.has_unsaved_text(_EDITOR, _asked(run))


def newer(store: Store, seen: InputVersion | None, latest: InputVersion, consequence: str) -> None:
    meanwhile.warn(latest, consequence)
    st.code(editing.gates_changes(store, seen, latest), "diff", wrap_lines=True)
    st.button("Open that version instead", on_click=_open_latest, key=f"open-latest-{hash(consequence)}")


def _asked(run: Run) -> tuple[str, str]:
    return run.run_id, address.read("gates")


def _open_latest() -> None:
    meanwhile.release(_EDITOR)
    address.write(gates=None)
