"""A suite's metrics across its runs."""

import textwrap

import plotly.graph_objects as go

from lab import palette
from lab.evaluation.metrics import HIT_RATES, METRICS, hit_rate_interval, outcome_metric
from lab.model.outcome import OUTCOME_LABELS, Miss, Status
from lab.ui.charts.base import Figure, label, new_figure
from lab.workflows.history import SuiteHistory

_HEIGHT = 290
_NAMED_TICKS = 8
_FEW_RUNS = 25
_LINES = ((palette.BLUE, "circle"), (palette.ORANGE, "diamond"), (palette.GREEN, "square"))


def hit_rates(history: SuiteHistory) -> Figure:
    figure = _trend(history, yaxis={"tickformat": ".0%", "range": [0, 1.03]})
    numbers = _numbers(history)
    for key, (colour, symbol) in zip(HIT_RATES, _LINES, strict=True):
        shares = [rate or 0 for rate in _values(history, key)]
        lows, highs = zip(*(hit_rate_interval(run.metrics, key) or (0, 0) for run in history.runs), strict=True)
        line = _line(history, key, colour, symbol)
        line.update(customdata=list(zip(lows, highs, strict=True)), legendgroup=key)
        line.update(hovertemplate="%{y:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})")
        if len(numbers) == 1:  # a band needs two points
            line.update(error_y={"array": [highs[0] - shares[0]], "arrayminus": [shares[0] - lows[0]], "color": colour})
        else:
            figure.add_scatter(
                x=numbers + numbers[::-1],
                y=[*highs, *lows[::-1]],
                mode="none",
                fill="toself",
                fillcolor=palette.translucent(colour, 0.14),
                legendgroup=key,
                showlegend=False,
                hoverinfo="skip",
            )
        figure.add_trace(line)
    return figure


def candidate_counts(history: SuiteHistory) -> Figure:
    most = max(count or 1 for count in _values(history, "max_candidate_count"))
    figure = _trend(history, yaxis={"range": [0, most * 1.12]})
    for key, (colour, symbol) in zip(("avg_candidate_count", "max_candidate_count"), _LINES, strict=False):
        figure.add_trace(_line(history, key, colour, symbol).update(hovertemplate="%{y:.3~r}"))
    return figure


def selector(history: SuiteHistory) -> Figure:
    figure = _trend(history, barmode="stack", bargap=0.55, yaxis={"rangemode": "nonnegative", "tickformat": ",d"})
    rescued, broken, overrides = (
        _values(history, f"selector_{kind}_count") for kind in ("rescued", "broken", "override")
    )
    neither = [(o or 0) - (r or 0) - (b or 0) for o, r, b in zip(overrides, rescued, broken, strict=True)]
    figure.add_bar(x=_numbers(history), y=rescued, name="Rescued", marker_color=palette.BLUE)
    figure.add_bar(x=_numbers(history), y=broken, name="Broken", marker_color=palette.RED)
    if any(neither):
        figure.add_bar(x=_numbers(history), y=neither, name="Other overrides", marker_color=palette.NEUTRAL)
    figure.add_trace(_line(history, "selector_ambiguity_count", palette.ORANGE, "diamond").update(name="Ambiguous"))
    return _whole_ticks(figure, [*overrides, *_values(history, "selector_ambiguity_count")])


def misses(history: SuiteHistory) -> Figure:
    figure = _trend(history, barmode="stack", bargap=0.35 if len(history.runs) <= _FEW_RUNS else 0)
    for outcome in (*Miss, Status.ERROR):
        if any(counts := _values(history, outcome_metric(outcome))):
            colour = palette.OUTCOME_COLOURS[outcome]
            figure.add_bar(x=_numbers(history), y=counts, name=OUTCOME_LABELS[outcome], marker_color=colour)
    return _whole_ticks(figure, [count for bars in figure.data for count in bars.y]) if figure.data else None


def rates(history: SuiteHistory, *keys: str) -> Figure:
    figure = _trend(history, yaxis={"tickformat": ".0%", "range": [0, 1.03]})
    for key, (colour, symbol) in zip(keys, _LINES, strict=False):
        figure.add_trace(_line(history, key, colour, symbol).update(hovertemplate="%{y:.1%}"))
    return figure


def amounts(history: SuiteHistory, *keys: str) -> Figure:
    figure = _trend(history, yaxis={"rangemode": "tozero"})
    for key, (colour, symbol) in zip(keys, _LINES, strict=False):
        figure.add_trace(_line(history, key, colour, symbol).update(hovertemplate="%{y:,.0f}"))
    return figure


def unsatisfied_fields(history: SuiteHistory) -> Figure:
    counts, colour = _values(history, "unsatisfied_field_count"), palette.OUTCOME_COLOURS[Miss.PRODUCER_MISSING]
    figure = _trend(history, bargap=0.55, yaxis={"rangemode": "nonnegative"})
    return _whole_ticks(
        figure.add_bar(x=_numbers(history), y=counts, name="Unsatisfied fields", marker_color=colour), counts
    )


def _trend(history: SuiteHistory, **layout: object) -> Figure:
    numbers = _numbers(history)
    figure = new_figure(_HEIGHT, hovermode="x unified", **layout)
    figure.update_xaxes(range=[numbers[0] - 0.5, numbers[-1] + 0.5], tickangle=0)
    if len(numbers) <= _NAMED_TICKS:
        names = (textwrap.wrap(run.label or run.setup.engine, 10, max_lines=2, placeholder="…") for run in history.runs)
        ticks = ["<br>".join([f"#{number}", *map(label, name)]) for number, name in zip(numbers, names, strict=True)]
        figure.update_xaxes(tickvals=numbers, ticktext=ticks, tickfont_size=11)
    elif len(numbers) <= _FEW_RUNS:
        ticks = [label(run.title, 16) for run in history.runs]
        figure.update_xaxes(tickvals=numbers, ticktext=ticks, tickfont_size=11, tickangle=-45)
    else:
        figure.update_xaxes(tickprefix="#", tickformat="d")
    changed = [(run.number - 0.5, inputs) for run in history.runs if (inputs := history.markers.get(run.run_id))]
    line = {"color": palette.NEUTRAL, "dash": "dot", "width": 1.5}
    figure.update_layout(
        shapes=[{"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line} for x, _ in changed]
    )
    for x, inputs in changed[-_NAMED_TICKS:]:
        place = {"x": x, "yref": "paper", "y": 0, "yanchor": "bottom", "xanchor": "left"}
        figure.add_annotation(
            text=f"{', '.join(inputs)} changed", textangle=-90, showarrow=False, font_size=11, **place
        )
    return figure


def _line(history: SuiteHistory, key: str, colour: str, symbol: str) -> Figure:
    return go.Scatter(
        x=_numbers(history),
        y=_values(history, key),
        name=METRICS[key].label,
        mode="lines+markers" if len(history.runs) <= _FEW_RUNS else "lines",
        line={"color": colour, "width": 2},
        marker={"symbol": symbol, "size": 8},
    )


def _whole_ticks(figure: Figure, counts: list[float | None]) -> Figure:
    return figure.update_yaxes(dtick=1) if max(count or 0 for count in counts) < 5 else figure


def _numbers(history: SuiteHistory) -> list[int]:
    return [run.number for run in history.runs]


def _values(history: SuiteHistory, key: str) -> list[float | None]:
    return [run.metrics.get(key) for run in history.runs]
