"""A run's main figures, in a row."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from lab.evaluation.metrics import METRICS, Better, Metric, change, interval_text
from lab.model.run import Run

_SHORT_LABELS = {
    "avg_candidate_count": "Candidates",
    "selector_ambiguity_count": "Ambiguous",
    "token_saving": "Token saving (est.)",
    "dropped_referenced_count": "Referenced, dropped",
}
_DELTA_COLOURS: dict[Better, Literal["normal", "inverse", "off"]] = {
    Better.HIGHER: "normal",
    Better.LOWER: "inverse",
    Better.NEITHER: "off",
}


def short_label(metric: Metric) -> str:
    return _SHORT_LABELS.get(metric.key, metric.label)


def show(run: Run, keys: Sequence[str], against: Run | None = None, *, is_comparable: bool = True) -> None:
    with st.grid(len(keys), min_column_width=140):
        for key in keys:
            metric, interval = METRICS[key], interval_text(run.metrics, key)
            delta = change(against.metrics, run.metrics, key) if against else None
            bounds = f" 95% interval: {interval}." if interval else ""
            st.metric(
                short_label(metric),
                metric.format(run.metrics.get(key)),
                None if delta is None else metric.format_change(delta),
                delta_color=_DELTA_COLOURS[metric.better] if metric.is_visible(delta) and is_comparable else "off",
                delta_arrow="auto" if metric.is_visible(delta) else "off",
                help=metric.definition + bounds,
                border=True,
                height="stretch",
            )
