"""A form for each kind of entry."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import streamlit as st

from lab.catalog.entries import ALIAS_TABLES, Entry, entries_of
from lab.catalog.profiles import FieldType, Location
from lab.errors import LabError
from lab.model.signals import LEARNING, SIGNALS
from lab.model.suite import MAX_TOP_K
from lab.model.tool import UNKNOWN, Action, DescribedTool, Shape
from lab.retrieval.engine import idle_signals
from lab.ui import address, markup, widgets
from lab.ui.charts.base import draw
from lab.ui.charts.curve import top_k_curve
from lab.ui.terms import TERMS, explained
from lab.ui.views import shared
from lab.ui.views.tune import drafts
from lab.ui.views.tune.desk import Desk
from lab.ui.views.tune.focus import Focus
from lab.workflows import draft_forms
from lab.workflows.workbench import Draft

_MOST_LISTED = 40
_HELP = (
    "In the order in which to try them. An alias maps a user's word to the catalog's. Metadata corrects what the lab "
    "derived of a tool, and Schema its inputs and outputs. An edge says that one tool feeds another. Weights and "
    "limits act on every query."
)
_TYPES, _LOCATIONS = get_args(FieldType)[1:], get_args(Location)[1:]


@dataclass(frozen=True, slots=True)
class _Form:
    desk: Desk
    draft: Draft
    tools: dict[str, DescribedTool]
    tool: DescribedTool  # the chosen one, or that of the case in focus
    is_meant: bool  # otherwise it is just the first

    def submit(self, label: str, change: Callable[[], Draft]) -> None:
        if st.form_submit_button(label, type="primary"):
            try:
                drafts.keep(self.desk, change())
            except LabError as error:
                markup.error(error)
            else:
                st.rerun()

    def choose_tool(self) -> None:
        st.selectbox("Tool", list(self.tools), **address.bound("tool", self.tool.name))


def show(desk: Desk, draft: Draft, focus: Focus) -> None:
    after = desk.workbench.preview(draft).after
    tools, expected = after.retriever.tools, focus.case and after.cases[focus.case].expected_target
    meant = tools.get(address.read("tool")) or tools.get(expected)
    with st.card("Edit the draft", help=_HELP):
        _, form, sections = _KINDS[widgets.tabs({key: title for key, (title, *_) in _KINDS.items()}, "edit", "Kind")]
        form(_Form(desk, draft, tools, meant or next(iter(tools.values())), meant is not None))
    _present(desk, draft, [entry for entry in entries_of(draft.profile) if entry.section in sections])


def _alias(form: _Form) -> None:
    stands_for = dict(zip(ALIAS_TABLES, ("a resource", "an action", "a module"), strict=True)) | {"aliases": "one tool"}
    why = explained("Resource", "Action", "Module")
    table = st.radio("It stands for", stands_for, format_func=stands_for.__getitem__, horizontal=True, help=why)
    known = draft_forms.meanings(table, form.tools.values())
    usual = next(iter(draft_forms.meanings(table, [form.tool])), None) if form.is_meant else None
    with st.form(f"alias-{table}", border=False, clear_on_submit=False):
        left, right = st.columns(2)
        phrase = left.text_input("The user's word or phrase", key=f"phrase-{hash(form.draft.text)}")
        meaning = right.selectbox(
            "Means",
            known,
            known.index(usual) if usual in known else None,
            accept_new_options=table in ("resource_aliases", "module_aliases"),
        )
        form.submit("Add the alias", lambda: draft_forms.with_alias(form.draft, form.tools, table, phrase, meaning))


def _metadata(form: _Form) -> None:
    form.choose_tool()
    now = form.tool.metadata
    with st.form(f"metadata-{form.tool.name}-{hash(now)}", border=False):
        left, right = st.columns(2)
        actions, shapes = [action.value for action in Action], [shape.value for shape in Shape]
        values = {
            "canonical_action": left.selectbox(
                "Action", actions, actions.index(now.canonical_action), help=TERMS["Action"]
            ),
            "result_shape": right.selectbox(
                "Result shape", shapes, shapes.index(now.result_shape), help=TERMS["Result shape"]
            ),
            "primary_resource": left.text_input(
                "Resource", shared.words(now.primary_resource), help=TERMS["Resource"]
            ).strip()
            or UNKNOWN,
            "path_module": right.text_input("Module", shared.words(now.path_module), help=TERMS["Module"]).strip()
            or UNKNOWN,
        }
        form.submit("Set the metadata", lambda: draft_forms.with_metadata(form.draft, form.tools, form.tool, values))


def _repair(form: _Form) -> None:
    form.choose_tool()
    markup.caption(f"Its inputs: {', '.join(field.name for field in form.tool.tool.consumes[:20]) or 'none'}")
    sides = {"consumes": "An input", "produces": "An output"}
    side = st.radio("Add or correct", sides, format_func=sides.__getitem__, horizontal=True)
    with st.form(f"repair-{side}", border=False):
        left, right = st.columns(2)
        values: dict[str, object] = {
            "name": left.text_input("Field", placeholder="data.id" if side == "produces" else "").strip(),
            "type": right.selectbox("Type", _TYPES, None, placeholder="As declared"),
        }
        if side == "consumes":
            values["location"] = left.selectbox("Sent in", _LOCATIONS, None, placeholder="As declared")
            values["default"] = right.text_input("Default", placeholder="None").strip()
            values["required"] = None if st.checkbox("Required", True) else False
        else:
            values["entity"] = left.text_input("The record around it is a", placeholder="order").strip()
        form.submit("Add the repair", lambda: draft_forms.with_repair(form.draft, form.tools, form.tool, side, values))


def _edge(form: _Form) -> None:
    names = list(form.tools)
    with st.form("edge", border=False):
        left, right = st.columns(2)
        values: dict[str, object] = {
            "producer": left.selectbox(
                "Producer", names, None, placeholder="The tool that comes first", help=TERMS["Producer"]
            ),
            "consumer": right.selectbox(
                "Consumer", names, names.index(form.tool.name) if form.is_meant else None, help=TERMS["Consumer"]
            ),
            "path": left.text_input("Its output", placeholder="Optional, such as data.id").strip(),
            "field": right.text_input("Fills the input", placeholder="Optional").strip(),
            "required": st.checkbox("The planner must add this step") or None,
        }
        form.submit("Add the edge", lambda: draft_forms.with_edge(form.draft, values))


def _weights(form: _Form) -> None:
    profile, idle = form.draft.profile, idle_signals(form.desk.bench.engine)
    markup.caption(
        "A weight acts on every query. Change it last, and only for a signal that is too weak in many cases."
    )
    with st.form(f"weights-{profile.weights}", border=False):
        with st.grid(4, min_column_width=110):
            weights = {
                key: st.number_input(
                    signal.label,
                    0.0,
                    LEARNING.default_weight if signal is LEARNING else None,
                    profile.weight(key),
                    0.05,
                    "%g",
                    help=signal.evidence,
                )
                for key, signal in SIGNALS.items()
                if key not in idle
            }
        form.submit("Set the weights", lambda: draft_forms.with_weights(form.draft, weights))


def _limits(form: _Form) -> None:
    draft, base = form.draft, form.desk.workbench.base
    limits = draft.profile.limits
    with st.form(f"limits-{limits}-{draft.top_k}", border=False):
        first, second, third = st.columns(3)
        top_k = first.number_input(
            "Top-K", 1, MAX_TOP_K, draft.top_k or base.top_k, placeholder="8", help=TERMS["Top-K"]
        )
        floor = second.number_input(
            "Score floor", 0.0, None, limits.min_score, 0.05, "%g", placeholder="None", help=TERMS["Score floor"]
        )
        budget = third.number_input(
            "Token budget", 1, None, limits.max_tokens, 100, placeholder="None", help=TERMS["Token budget"]
        )
        widened = replace(draft, top_k=None if top_k == base.top_k else top_k)
        form.submit("Set the limits", lambda: draft_forms.with_limits(widened, floor, budget))
    preview = form.desk.workbench.preview(draft)
    if not any(caution.curve for caution in preview.cautions):  # which would show it already
        draw(top_k_curve(preview.curve()), "curve", "Hit rate against tokens for each Top-K")


def _present(desk: Desk, draft: Draft, entries: list[Entry]) -> None:
    if not entries:
        return
    with st.card("Entries that the draft has"), st.container(gap=None):
        search = widgets.search_box("A word or a tool").casefold() if entries[_MOST_LISTED:] else ""
        shown = [entry for entry in dict.fromkeys(entries) if search in str(entry).casefold()]
        for entry in shown[:_MOST_LISTED]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                markup.text(entry)
                remove = drafts.on_click(desk, partial(draft.with_entries, remove=[entry]))
                st.button("Remove", key=f"remove-{entry.id}", type="tertiary", on_click=remove)
        markup.caption(shown[_MOST_LISTED:] and f"And {len(shown) - _MOST_LISTED:,} more. Search for one.")


_KINDS: dict[str, tuple[str, Callable[[_Form], None], tuple[str, ...]]] = {
    "alias": ("Alias", _alias, (*ALIAS_TABLES, "aliases")),
    "metadata": ("Metadata", _metadata, ("tools",)),
    "schema": ("Schema", _repair, ("consumes", "produces")),
    "edge": ("Edge", _edge, ("edges",)),
    "weights": ("Weights", _weights, ("weights", "learned")),
    "limits": ("Limits", _limits, ("limits",)),
}
