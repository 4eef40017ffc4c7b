"""What all figures share."""

from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

Figure = Any


def label(text: str, longest: int = 200) -> str:
    """Plotly reads tags and links in every label, and `%{…}` in templates."""
    short = " ".join(text.split())
    short = short if len(short) <= longest else f"{short[: longest - 1]}…"
    return escape(short, quote=False).replace("%{", "%\u200b{").replace("$", "&#36;")


def tool_label(name: str, longest: int) -> str:
    """Long names of one API tend to differ at their ends, so the middle is left out."""
    half = longest // 2
    return label(name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}")


def new_figure(height: int, **layout: Any) -> Figure:
    usual = {
        "height": height,
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0, "traceorder": "normal"},
        "showlegend": True,
        "dragmode": False,
    }
    return go.Figure(layout=usual | layout)


def draw(figure: Figure, key: str, alt: str, *, clickable: bool = False) -> Any:
    """If it is `clickable`, the `customdata` of the point that was clicked."""
    config = {"displayModeBar": False, "showAxisDragHandles": False}
    if not clickable:
        st.plotly_chart(figure, key=key, config=config, alt=alt)
        return None
    event: Any = st.plotly_chart(figure, key=key, config=config, alt=alt, on_select="rerun", selection_mode="points")
    return next((point.get("customdata") for point in event.selection.points), None)
