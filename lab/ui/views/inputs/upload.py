"""Checks uploaded files and saves them."""

from collections.abc import Sequence

import streamlit as st

from lab.errors import LabError
from lab.files.source import SourceFile
from lab.masking import as_name
from lab.model.run import InputKind
from lab.ui import markup
from lab.ui.views.inputs.bench import Bench, announce
from lab.workflows import library

_FORMATS = {
    InputKind.CATALOG: "One or more OpenAPI or Swagger specs, or MCP, OpenAI or Anthropic tool lists.",
    InputKind.SUITE: "JSON Lines, JSON, YAML, CSV, TSV or Excel. Each case needs a `query` and an `expected_target`.",
    InputKind.PROFILE: "Optional: a TOML file of aliases, overrides, weights and limits.",
}


def show(bench: Bench) -> None:
    with st.grid(3, min_column_width=280):
        for kind, formats in _FORMATS.items():
            with st.card(kind.title(), key=f"upload-{kind}"):
                st.caption(formats)
                # A new key empties the uploader once its files are saved.
                key = f"files-{kind}-{st.session_state.get(f'uploads-{kind}', 0)}"
                several = kind is InputKind.CATALOG
                chosen = st.file_uploader(
                    f"{kind.title()} file", accept_multiple_files=several, key=key, label_visibility="collapsed"
                )
                if files := [
                    SourceFile(f.name, f.getvalue()) for f in (chosen if isinstance(chosen, list) else [chosen]) if f
                ]:
                    _check_and_save(bench, kind, files)


def _check_and_save(bench: Bench, kind: InputKind, files: Sequence[SourceFile]) -> None:
    try:
        upload = library.read_upload(kind, tuple(files))
    except LabError as error:
        markup.error(error)
        return
    markup.success("Valid.", upload.size)
    markup.warnings(upload.warnings)
    suggested = library.suggested_name(bench.store, upload, bench.catalog)
    name = st.text_input("Save as", suggested, key=f"name-{kind}-{suggested}").strip()
    if known := bench.shelf.latest(kind, as_name(name)):
        markup.caption(f"{known.title} has this name, so a changed file becomes its next version.")
    if st.button(f"Save the {kind}", type="primary", disabled=not name, key=f"save-{kind}-after-{known}"):
        st.session_state[f"uploads-{kind}"] = st.session_state.get(f"uploads-{kind}", 0) + 1
        announce(library.save_as(bench.store, upload.value, name, known), upload.size, upload.warnings)
