"""Starts a run and shows its progress."""

from pathlib import Path

import streamlit as st

from lab.evaluation.metrics import HIT_RATES, METRICS
from lab.model.run import InputKind, Run
from lab.model.suite import MAX_TOP_K, Mode
from lab.ui import address, markup, waiting
from lab.ui.address import Page
from lab.ui.views.inputs.bench import Bench
from lab.workflows import jobs, ledger, library, stack
from lab.workflows.jobs import Job
from lab.workflows.running import Experiment, git_commit
from lab.workflows.targets import DEMO_TARGET, choose_target, configured_targets


def show(bench: Bench) -> None:
    target = target_choice(bench)
    models = list(stack.declared_models())
    why = "It chooses among each case's candidates. The operator lists models in toollab.toml."
    model = (
        st.selectbox("Model", models, None, placeholder="None: use the cases' own choices", help=why)
        if models
        else None
    )
    label_column, top_k_column, unknown_column, button_column = st.columns(4, vertical_alignment="bottom")
    label = label_column.text_input("Label", placeholder="What this run tries", max_chars=80)
    top_k = top_k_column.number_input(
        "Top-K",
        1,
        MAX_TOP_K,
        value=None,
        placeholder="8",
        help="The most candidates. Left empty, a case may set its own.",
        key="top-k",
    )
    why = "Count an expected tool that the catalog lacks as not retrieved, instead of refusing the run."
    allow_unknown = unknown_column.checkbox("Allow unknown targets", help=why)
    disabled = is_busy() or bool(bench.unsaved) or not (bench.suite and bench.catalog)
    start = button_column.button(
        "Run the suite", type="primary", icon=":material/play_arrow:", disabled=disabled, width="stretch"
    )
    if start:
        start_run(bench, label, top_k, target, allow_unknown_targets=allow_unknown, model=model)
        st.rerun()
    # The profile's editor says so itself: a note here would move its button away from under a click.
    if (kind := bench.unsaved) and not kind == address.read("tab") == InputKind.PROFILE:
        markup.warnings([f"The {kind} has unsaved edits. Save or discard them on the tab {kind.title()} before a run."])
    else:
        status(bench)


def is_busy() -> bool:
    return "job" in st.session_state and bool(st.session_state["job"].is_running)


def start_run(
    bench: Bench,
    label: str,
    top_k: int | None,
    target: str | None,
    *,
    allow_unknown_targets: bool,
    model: str | None = None,
) -> None:
    if bench.suite and bench.catalog:
        experiment = Experiment(
            suite=library.load_suite(bench.store, bench.suite),
            catalog=library.load_catalog(bench.store, bench.catalog),
            profile=library.load_profile(bench.store, bench.profile),
            engine=stack.engine_by_name(bench.engine),
            model=stack.model_by_name(model),
            top_k=top_k,
            label=label,
            allow_unknown_targets=allow_unknown_targets,
            target=choose_target(target),
            git_commit=git_commit(Path()),
        )
        st.session_state["job"] = jobs.start_run(bench.store, experiment)


def status(bench: Bench) -> None:
    """Of the last run that this browser tab started."""
    job: Job[Run] | None = st.session_state.get("job")
    if job and job.is_running:
        waiting.progress(job, can_cancel=True)
    elif job and job.error:
        markup.error(job.error)
    elif job and job.value:
        _result(bench, job.value)


def target_choice(bench: Bench) -> str | None:
    """Only by name: a browser can give neither an address nor consent to writes."""
    if not bench.suite or all(
        case.mode is not Mode.EXECUTE for case in library.load_suite(bench.store, bench.suite).cases
    ):
        return None
    targets, last = configured_targets(), bench.shelf.last_runs.get(bench.suite.name)
    names = list(targets)
    return st.selectbox(
        "Target of the execute cases",
        names,
        index=names.index(DEMO_TARGET) if last and last.setup.target == DEMO_TARGET else None,
        format_func=lambda name: f"{name} ({'writes allowed' if targets[name].allow_mutations else 'read-only'})",
        placeholder="None: plan them, and call nothing",
        help="The operator lists targets in toollab.toml. The demo's own service starts afresh for each run.",
    )


def _result(bench: Bench, run: Run) -> None:
    rates = ", ".join(f"{METRICS[key].label} {METRICS[key].format(run.metrics[key])}" for key in HIT_RATES)
    markup.success(f"The run {run.title} of {run.suite.name} is stored.", f"{rates}.")
    markup.warnings(run.warnings)
    with st.container(horizontal=True):
        Page.CASES.link("See its cases", run=run.run_id)
        if earlier := [other for other in ledger.runs_of(bench.store, run.suite.name) if other.number < run.number]:
            Page.COMPARE.link("Compare with the run before", runs=address.run_ids([earlier[-1], run]))
        Page.SIGNOFF.link("Check its gates", run=run.run_id)
        Page.OVERVIEW.link("See the trend", suite=run.suite.name)
