"""One suite across its runs."""

from typing import Any, Literal

import streamlit as st

from lab import palette
from lab.evaluation.comparability import changed_inputs
from lab.evaluation.metrics import HIT_RATES, METRICS, Better, change, hit_rate_interval
from lab.model.run import Run
from lab.text import counted
from lab.ui import address, markup, tables
from lab.ui.address import Page
from lab.ui.charts import trends
from lab.ui.charts.base import draw
from lab.ui.session import current_store
from lab.ui.views import shared, welcome
from lab.ui.views.compare import MOST_RUNS
from lab.workflows import baselines
from lab.workflows import history as workflows
from lab.workflows.history import SuiteHistory

_HEADLINE = (*HIT_RATES, "pass_rate", "avg_candidate_count", "selector_ambiguity_count")
_DELTA_COLOURS: dict[Better, Literal["normal", "inverse", "off"]] = {
    Better.HIGHER: "normal",
    Better.LOWER: "inverse",
    Better.NEITHER: "off",
}


def show() -> None:
    history = workflows.suite_history(current_store(), address.read("suite"), prefer=address.remembered_suite())
    if history is None:
        welcome.show()
        return
    address.write(suite=history.latest.suite.name)  # or a colleague's run would turn the page to its suite
    address.remember_suite(history.latest.suite.name)
    _toolbar(history)
    _headline(history)
    _trends(history)
    _runs(history)


def _toolbar(history: SuiteHistory) -> None:
    suite = history.latest.suite.name
    by_id = {run.run_id: run for run in reversed(history.runs)}

    def pin(run_id: str | None) -> None:
        if run_id:
            baselines.pin_baseline(current_store(), by_id[run_id])
        else:
            baselines.unpin_baseline(current_store(), suite)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Overview", width="stretch", anchor=False)
        st.selectbox("Suite", history.suites, width=250, **address.bound("suite", suite))
        st.selectbox(
            "Pinned baseline",
            list(by_id),
            index=None,
            format_func=lambda run_id: by_id[run_id].title,
            placeholder="None",
            help="Changes are shown against it. Without one, the last approved run or the run before stands in.",
            width=250,
            # A key for each suite, or a browser that lags behind a change of suite would re-pin the new one.
            **address.controlled(f"baseline-{suite}", history.pinned and history.pinned.run_id, pin),
        )


def _headline(history: SuiteHistory) -> None:
    latest, baseline = history.latest, history.baseline
    against = baseline if baseline is not latest else None
    changed = changed_inputs(against, latest) if against else []
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            role = (
                "the pinned baseline"
                if history.pinned
                else "the last approved,"
                if history.approved
                else "the run before,"
            )
            cases = counted(int(latest.metrics["query_count"] or 0), "case")
            versus = f", against {role} {against.title}" if against else ""
            markup.text(markup.tag("span", "Latest run ", markup.tag("strong", latest.title), f" on {cases}{versus}"))
            shared.describe_run(latest)
        if against:
            Page.COMPARE.link("Compare the two", runs=address.run_ids([against, latest]))
        Page.CASES.link("See its cases", run=latest.run_id)
    if changed:
        why = f"Since the baseline these changed: {', '.join(changed)}. The changes below are for information only."
        markup.note("Not comparable.", why, colour=palette.ORANGE)
    with st.grid(len(_HEADLINE), min_column_width=140):
        for key in _HEADLINE:
            metric, interval = METRICS[key], hit_rate_interval(latest.metrics, key)
            delta = change(against.metrics, latest.metrics, key) if against else None
            bounds = f" 95% interval: {' to '.join(map(metric.format, interval))}." if interval else ""
            st.metric(
                {"avg_candidate_count": "Candidates", "selector_ambiguity_count": "Ambiguous"}.get(key, metric.label),
                metric.format(latest.metrics.get(key)),
                None if delta is None else metric.format_change(delta),
                delta_color=_DELTA_COLOURS[metric.better] if metric.is_visible(delta) and not changed else "off",
                delta_arrow="auto" if metric.is_visible(delta) else "off",
                help=metric.definition + bounds,
                border=True,
                height="stretch",
            )


def _trends(history: SuiteHistory) -> None:
    charts = [
        ("Hit rates", "With their 95% intervals", trends.hit_rates(history)),
        ("Misses", "Cases that failed, by category", trends.misses(history)),
        ("Candidates", "How many tools the model sees for a query", trends.candidate_counts(history)),
        ("Selector", "Overrides of the model's choice, and selections on weak evidence", trends.selector(history)),
    ]
    if any(run.metrics.get("plan_hit_rate") is not None for run in history.runs):
        charts[2:2] = [
            ("Plan and execute", "Among the cases that have those stages", trends.stage_rates(history)),
            ("Unsatisfied fields", "Required inputs that nothing fills", trends.unsatisfied_fields(history)),
        ]
    with st.grid(2, min_column_width=420):
        for title, note, figure in charts:
            with st.card(title, caption=note):
                if figure:
                    draw(figure, f"trend-{title.lower().replace(' ', '-')}", f"{title} across runs")
                else:
                    markup.success("No run has had a miss.")


def _runs(history: SuiteHistory) -> None:
    runs = history.runs[::-1]
    card = st.card("Runs", caption=f"Tick 2 to {MOST_RUNS} runs to compare them, or one to see its cases.")
    actions = card.header_extras.container(horizontal=True, width="content")
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = {"#": number(width=40), "Label": None, "Engine": None, "Profile": None}
    columns |= {METRICS[key].heading: number(METRICS[key].label, format="%.1f%%") for key in (*HIT_RATES, "pass_rate")}
    columns |= {"MRR": number(format="%.3f"), "Average candidates": number("Candidates", format="%.1f"), "Note": None}
    columns |= {"Time (UTC)": None}
    rows = [_row(history, run) for run in runs]
    key = f"runs-{history.latest.run_id}"  # a new run shifts the rows, so it ends the selection
    event = tables.grid("runs", rows, card, columns=columns, key=key, on_select="rerun", selection_mode="multi-row")
    chosen = sorted((runs[position] for position in event.selection.rows), key=lambda run: run.number)
    if len(chosen) == 1:
        if actions.button("See its cases", type="primary"):
            Page.CASES.open(run=chosen[0].run_id)
    elif actions.button("Compare", type="primary", disabled=not 2 <= len(chosen) <= MOST_RUNS):
        Page.COMPARE.open(runs=address.run_ids(chosen))


def _row(history: SuiteHistory, run: Run) -> dict[str, Any]:
    notes = ["baseline"] * (run is history.pinned) + [f"{name} changed" for name in history.markers.get(run.run_id, ())]
    if record := history.decisions.get(run.run_id):
        notes.append(record.decision + " with waivers" * record.basis.rests_on_waivers)
    return {
        "#": run.number,
        "Run": run.run_id,
        "Label": run.label,
        "Engine": run.setup.engine,
        "Profile": run.profile and run.profile.title,
        "Note": ", ".join(notes),
        "Time (UTC)": f"{run.created_at:%Y-%m-%d %H:%M}",
    } | {metric.heading: metric.for_table(run.metrics.get(key)) for key, metric in METRICS.items()}
