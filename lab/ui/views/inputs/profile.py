"""Edits a profile as TOML."""

import streamlit as st

from lab.errors import LabError
from lab.evaluation.notices import profile_notices
from lab.model.run import InputVersion
from lab.model.signals import SIGNALS
from lab.retrieval.engine import ENGINES, idle_signals
from lab.ui import address, markup, tables
from lab.ui.views import meanwhile
from lab.ui.views.inputs.bench import PROFILE_EDITOR, Bench, announce
from lab.workflows import editing, library
from lab.workflows.starting import template


def show(bench: Bench) -> None:
    opened, known = meanwhile.held(
        PROFILE_EDITOR, address.read("profile"), (bench.profile, bench.latest(bench.profile))
    )
    profile, latest = library.load_profile(bench.store, opened), bench.latest(opened)
    with st.container():
        if bench.profile and bench.catalog and bench.engine in ENGINES:
            cases = library.load_suite(bench.store, bench.suite).cases if bench.suite else ()
            try:
                markup.warnings(profile_notices(bench.retriever(bench.catalog), [case.query for case in cases]))
            except LabError as error:  # the profile can be edited without the engine's model
                markup.error(error)
    with st.grid(2, min_column_width=420):
        card = st.card(
            "Profile" if bench.profile else "New profile",
            caption="Saving makes a new version. Tune previews an edit first.",
        )
        if bench.profile:
            with card.header_extras:
                tables.download_file("TOML", f"{profile.name}.toml", lambda: profile.text)
        with card.container():
            if latest and latest != known:
                changes = editing.profile_changes(bench.store, known, latest)
                meanwhile.warn(
                    latest, changes, "Saving puts your edits on top of it. Where you both changed an entry, yours wins."
                )
                st.button("Drop my edits and open it", on_click=_open, args=[latest])
            elif latest and latest != opened:
                changes = editing.profile_changes(bench.store, opened, latest)
                meanwhile.warn(latest, changes, "Saving goes back to the text below, as a new version.")
        with card:
            name = st.text_input("Name", profile.name, key=f"name-of-{profile.name}")
            start = profile.text or template("profile.toml")
            text = meanwhile.text_area(PROFILE_EDITOR, "Aliases, overrides, weights and limits", start, 400)
            with st.container(horizontal=True):
                save = st.button("Save the profile", type="primary", key=f"save-after-{latest}")
                st.button("Discard", disabled=text == start, on_click=meanwhile.release, args=[PROFILE_EDITOR])
            markup.caption(text != start and "Not saved yet. A run waits until you save or discard this.")
            if save:
                try:
                    saved = editing.save_profile_text(bench.store, known, name, text, latest)
                except LabError as error:
                    markup.error(error)
                else:
                    meanwhile.release(PROFILE_EDITOR)
                    announce(saved)
        idle = idle_signals(bench.engine)
        rows = [
            (
                markup.with_detail(markup.signal(key), key),
                markup.tag("span", "–" if key in idle else f"{profile.weight(key):g}", css="lab-label"),
                signal.evidence,
            )
            for key, signal in SIGNALS.items()
        ]
        header = ("Signal", markup.tag("span", markup.term("Weight"), css="lab-label"), "Evidence")
        tables.prose_card("Signals", "weights", header, rows, "Fix the evidence first, and the weights last.")


def _open(latest: InputVersion) -> None:
    meanwhile.release(PROFILE_EDITOR)
    address.write(profile=latest.name)
