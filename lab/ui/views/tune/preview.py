"""The draft: its edits, what they do to the suite, and saving it."""

from functools import partial

import streamlit as st

from lab import palette
from lab.catalog.entries import Entry
from lab.errors import LabError
from lab.evaluation.comparison import Move
from lab.model.suite import Mode
from lab.tuning.preview import Preview
from lab.ui import address, markup, tables
from lab.ui.views import cautions, gains
from lab.ui.views.inputs import run
from lab.ui.views.tune import drafts
from lab.ui.views.tune.desk import Desk
from lab.ui.views.tune.focus import Focus
from lab.workflows import editing, versions, workbench
from lab.workflows.workbench import Draft

_MOST_EDITS = 20
_MOST_CASES = 25


def show(desk: Desk, draft: Draft, focus: Focus) -> None:
    preview, is_blank = desk.workbench.preview(draft), draft == drafts.blank(desk)
    start = f"It began from {draft.base.title}." if draft.base else "It began from no profile."
    card = st.card("Draft", key="draft", help="Edits of the profile that are not saved yet. Each reruns the suite.")
    with card.header_extras:
        tables.download_file("TOML", f"{draft.profile.name}.toml", lambda: draft.text, "draft-toml")
        st.button("Discard", disabled=is_blank, type="tertiary", on_click=drafts.discard, args=[desk])
    with card:
        markup.caption(start + " No edits yet: add a suggestion, or make your own." * is_blank)
        is_stale = _staleness(desk, draft)
        if not is_stale:
            _edits(desk, draft, preview)
            gains.figures(preview.gain, is_split=focus.is_split)
            if any(case.mode is Mode.EXECUTE for case in preview.after.cases.values()):
                markup.caption("A preview calls nothing: an execute case passes once it is planned.")
        if not is_blank and not is_stale:
            cautions.show(preview.cautions, "draft")
            _save(desk, draft, preview)
    if not is_stale and (moved := gains.moved_first([p for p in preview.gain.cases if p.move is not Move.SAME])):
        rows = [[*gains.case_cells(p, is_split=focus.is_split), markup.toned(p.ranks, 0)] for p in moved]
        tables.prose_card("Cases that the draft moves", "moved", ("Change", "Case", "Rank"), rows, "", _MOST_CASES)


def _staleness(desk: Desk, draft: Draft) -> bool:
    latest, opened = desk.latest, desk.bench.profile
    if latest and draft.is_behind(opened, latest):
        markup.note(
            "This draft began from another version.",
            f"The profile's latest is {latest.title}. {editing.profile_changes(desk.bench.store, draft.base, latest)}",
            colour=palette.ORANGE,
        )
        if st.button("Move my edits onto the latest version", type="primary"):
            drafts.keep(desk, workbench.moved_onto(desk.bench.store, draft, latest))
            address.write(profile=latest.name)
            st.rerun()
        return True
    if latest and opened != latest:
        markup.note(
            "",
            f"This is not the latest version. Saving leaves out what was changed up to {latest.title}.",
            colour=palette.ORANGE,
        )
    return False


def _edits(desk: Desk, draft: Draft, preview: Preview) -> None:
    edits = preview.edits
    listed = [*edits.added, *edits.dropped]
    for entry in listed[-_MOST_EDITS:]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            markup.text(_edit(entry, preview))
            undo = drafts.on_click(desk, partial(draft.without, entry, preview.before.profile))
            st.button("Undo", key=f"undo-{entry.id}", type="tertiary", icon=":material/undo:", on_click=undo)
    if listed[_MOST_EDITS:]:
        markup.caption(f"And {len(listed) - _MOST_EDITS:,} more, of which the TOML has all.")
    if draft.top_k:
        markup.text(markup.tag("span", markup.tag("strong", f"Top-K {draft.top_k}"), ", for the run that saving makes"))


def _edit(entry: Entry, preview: Preview) -> markup.Html:
    old, is_added = preview.edits.replaced_by(entry), entry in preview.edits.added
    detail = entry.kind + (", removed" if not is_added else f", instead of: {old}" if old else "")
    parts = [markup.tag("strong" if is_added else "s", entry), " ", markup.tag("span", detail, css="lab-muted")]
    idle = [markup.tag("div", preview.remarks[entry], css="lab-bad")] if entry in preview.remarks else []
    return markup.tag("div", *parts, *idle)


def _save(desk: Desk, draft: Draft, preview: Preview) -> None:
    store, shelf = desk.bench.store, desk.bench.shelf
    with st.form("save-draft", border=False):
        name = "" if draft.base else st.text_input("Name of the new profile", shelf.new_profile_name(desk.catalog.name))
        target = run.target_choice(desk.bench)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            note = st.text_input("Note", placeholder="Why. Left empty, the edits are listed.", max_chars=500)
            is_pressed = st.form_submit_button("Save and run", type="primary", disabled=not desk.can_save)
        if file := versions.linked_file(draft.profile.name if draft.base else name):
            markup.caption(f"Saving also writes {file.file_name}, with its comments and order.")
    if is_pressed:
        try:
            saved = workbench.save_draft(store, draft, note.strip() or str(preview.edits), name)
        except LabError as error:
            markup.error(error)
        else:
            desk.run_saved(saved, target, draft.top_k)  # first, since a further click can end this script
            drafts.discard(desk)
            st.rerun()
