"""Starts a replay, of uploaded conversations or of those in view."""

from pathlib import Path

import streamlit as st

from lab.errors import LabError
from lab.evaluation.replay.reader import read_recording
from lab.files.source import SourceFile
from lab.model.conversation import Recording, TrimMode, TrimPolicy
from lab.model.run import InputKind, InputVersion, Run
from lab.model.suite import DEFAULT_TOP_K, MAX_TOP_K
from lab.retrieval.engine import DEFAULT_ENGINE, ENGINES
from lab.store.database import Store
from lab.text import counted
from lab.ui import markup, terms
from lab.ui.address import Page
from lab.ui.views import shared
from lab.workflows import library, replay_review
from lab.workflows.library import Shelf
from lab.workflows.replaying import Replay, run_replay
from lab.workflows.running import git_commit


def show(store: Store, like: Run | None) -> None:
    """Its settings start as those of the run `like`."""
    shelf, key = library.read_shelf(store), like.run_id if like else "first"
    if not shelf.names(InputKind.CATALOG):
        Page.INPUTS.link("Upload the catalog of your tools first", tab="upload")
        return
    recording = _recording(store, like)
    usual = replay_review.Subject.of(store, like).policy if like else TrimPolicy((), DEFAULT_TOP_K)
    with st.grid(5, min_column_width=150):
        version = _version(shelf, InputKind.CATALOG, like.catalog if like else None, key)
        profile = _version(shelf, InputKind.PROFILE, like.profile if like else None, key)
        engines = list(ENGINES)
        used = like.setup.engine if like and like.setup.engine in ENGINES else DEFAULT_ENGINE
        engine = st.selectbox("Engine", engines, engines.index(used), help=terms.TERMS["Engine"], key=f"engine-{key}")
        why = "'fresh' chooses anew on each turn. 'grow' never takes a tool away within a conversation."
        mode = st.selectbox("Mode", list(TrimMode), list(TrimMode).index(usual.mode), help=why, key=f"mode-{key}")
        why = "How many tools join the core and the referenced ones."
        top_k = st.number_input("k", 0, MAX_TOP_K, usual.top_k, help=why, key=f"k-{key}")
    if version is None:
        return
    catalog = library.load_catalog(store, version)
    names = sorted(tool.name for tool in catalog.tools)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kept = [name for name in usual.core if name in names]
        core = st.multiselect(
            "Core",
            names,
            kept,
            select_all=False,
            placeholder="Tools that are always sent",
            key=f"core-{key}-{version.content_hash}",
        )
        label = st.text_input(
            "Label", placeholder="What this replay tries", max_chars=80, width=240, key=f"label-{key}"
        )
        start = st.button("Start the replay", type="primary", icon=":material/play_arrow:", disabled=recording is None)
    if start and recording:
        policy, tuned = TrimPolicy(tuple(core), top_k, mode or usual.mode), library.load_profile(store, profile)
        _run(store, Replay(recording, catalog, policy, tuned, engine, label=label, git_commit=git_commit(Path())))


def _recording(store: Store, like: Run | None) -> Recording | None:
    why = "Trajectories, or OpenAI or Anthropic message logs. Credentials and user identifiers are not stored."
    upload = st.file_uploader(
        "Other conversations" if like else "Conversations", help=why, key=f"conversations-{like and like.run_id}"
    )
    if upload is None:
        return replay_review.load_recording(store, like.suite) if like else None
    try:
        recording = read_recording(SourceFile(upload.name, upload.getvalue()))
    except LabError as error:
        markup.error(error)
        return None
    markup.success("Valid.", f"It has {counted(len(recording.conversations), 'conversation')}.")
    markup.warnings(recording.warnings)
    return recording


def _version(shelf: Shelf, kind: InputKind, usual: InputVersion | None, key: str) -> InputVersion | None:
    choices = shelf.choices(kind)
    titles = ({"": "None"} if kind is InputKind.PROFILE else {}) | shared.version_titles(choices)
    index = next((at for at, name in enumerate(titles) if choices.get(name) == usual), 0)
    return choices.get(
        st.selectbox(kind.title(), list(titles), index, titles.__getitem__, f"{kind}-{key}", terms.TERMS[kind.title()])
    )


def _run(store: Store, replay: Replay) -> None:
    bar = st.progress(0.0, "Replaying")

    def on_step(step: str, done: int, total: int) -> None:
        bar.progress(done / total if total else 0.0, step)

    try:
        run = run_replay(store, replay, lambda done, total: on_step("Replaying", done, total), on_step)
    except LabError as error:
        bar.empty()
        markup.error(error)
        return
    Page.TRIMMING.open(run=run.run_id)
