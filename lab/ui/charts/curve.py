"""What each further candidate buys, and what it costs."""

from collections.abc import Sequence

from lab import palette
from lab.model.caution import CurvePoint
from lab.ui.charts.base import Figure, new_figure

_MOST_LABELS = 12


def top_k_curve(points: Sequence[CurvePoint]) -> Figure:
    figure = new_figure(230, showlegend=False)
    step = -(-len(points) // _MOST_LABELS)
    # Under a score floor, the last Ks all give one point.
    firsts = {point.avg_tokens: point.top_k for point in reversed(points)}.values()
    figure.add_scatter(
        x=[point.avg_tokens for point in points],
        y=[point.hit_rate for point in points],
        text=[f"K={p.top_k}" if p.top_k in firsts and (p.top_k - 1) % step == 0 else "" for p in points],
        customdata=[point.top_k for point in points],
        name="Hit rate",
        mode="lines+markers+text",
        textposition="top center",
        line_color=palette.BLUE,
        cliponaxis=False,
        hovertemplate="Top-%{customdata}: %{y:.1%} for %{x:,.0f} tokens<extra></extra>",
    )
    figure.update_layout(margin_t=22)
    return figure.update_xaxes(title="Average tokens (estimate)").update_yaxes(title="Hit rate", tickformat=".0%")
