"""Tables, each with a CSV download that a spreadsheet can open safely."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from statistics import median
from typing import Any

import pandas as pd
import streamlit as st

from lab.files.tables import write_csv
from lab.model.outcome import OUTCOME_LABELS, STATUS_LABELS, Miss, Status
from lab.palette import OUTCOME_COLOURS, translucent
from lab.ui import markup
from lab.ui.terms import TERMS

Rows = Sequence[Mapping[str, Any]]

_ROW_HEIGHT = 33
_WRAPPING_ROW_HEIGHT = 64  # Streamlit wraps text in rows over 4 rem
_LONG_QUERY = 45


def download(name: str, header: Sequence[object], rows: Iterable[Iterable[object]]) -> None:
    download_file("CSV", f"{name}.csv", partial(_as_csv, header, list(rows)), key=f"csv-{name}")


def download_file(label: str, file_name: str, content: Callable[[], bytes | str], key: str | None = None) -> None:
    """The content is made only on a click."""
    st.download_button(
        label, content, file_name, key=key, on_click="ignore", type="tertiary", icon=":material/download:"
    )


def prose_card(
    title: str,
    name: str,
    header: Sequence[object],
    rows: Sequence[Sequence[object]],
    note: str = "",
    most_rows: int | None = None,
    help: str | None = None,
) -> None:
    """A card with a short table whose text wraps. The download has all rows."""
    card = st.card(title, caption=note or None, help=help)
    with card.header_extras:
        download(name, header, rows)
    with card:
        markup.table(header, rows[:most_rows])
        if most_rows and rows[most_rows:]:
            st.caption(f"The first {most_rows} of {len(rows):,}. The download has all.")


def grid(
    name: str,
    rows: Rows,
    card: Any,
    *,
    columns: Mapping[str, Any],
    most_rows: int = 12,
    in_full: Callable[[], Rows] | None = None,
    **options: Any,
) -> Any:
    """A sortable table in a card. `columns` are those on the screen; the download has all, or else `in_full`."""

    def content() -> bytes:
        whole = in_full() if in_full else rows
        return _as_csv(list(whole[0]), (row.values() for row in whole))

    with card.header_extras:
        download_file("CSV", f"{name}.csv", content, key=f"csv-{name}")
    wraps = median(len(row.get("Query", "")) for row in rows) > _LONG_QUERY
    row_height, most_rows = (_WRAPPING_ROW_HEIGHT, min(most_rows, 8)) if wraps else (_ROW_HEIGHT, most_rows)
    return card.dataframe(
        pd.DataFrame(rows, columns=list(columns)),
        hide_index=True,
        column_config=with_help(columns),
        height=min(len(rows), most_rows) * row_height + _ROW_HEIGHT + 2,
        row_height=row_height,
        placeholder="–",
        **options,
    )


def with_help(columns: Mapping[str, Any]) -> dict[str, Any]:
    """A column whose heading is one of the lab's words explains it under the pointer."""
    configs = {name: config or st.column_config.Column() for name, config in columns.items()}
    return {
        name: config | {"help": config["help"] or TERMS.get(config["label"] or name)}
        for name, config in configs.items()
    }


def clickable_grid(name: str, rows: Rows, card: Any, *, key: str, **options: Any) -> int | None:
    """The position of the row that was clicked. A new `key` forgets it."""
    cells = grid(name, rows, card, key=key, on_select="rerun", selection_mode="single-cell", **options).selection.cells
    return cells[0][0] if cells and cells[0][0] < len(rows) else None


def outcome_column(width: int = 140) -> Any:
    """For cells that hold a list of one label, as `outcome_cell` makes them."""
    outcomes = {label: outcome for outcome, label in OUTCOME_LABELS.items()} | {
        label: Miss.NOT_RETRIEVED if status is Status.FAILED else status
        for labels in STATUS_LABELS.values()
        for status, label in labels.items()
    }
    colours = [translucent(OUTCOME_COLOURS[outcome], 0.3) for outcome in outcomes.values()]
    return st.column_config.MultiselectColumn(options=list(outcomes), color=colours, width=width)


def text_column(width: int) -> Any:
    """Long text is cut at this width, so that it does not push the other columns off the screen."""
    return st.column_config.TextColumn(width=width)


def outcome_cell(outcome: str) -> list[str]:
    return [OUTCOME_LABELS[outcome]]


def _as_csv(header: Sequence[object], rows: Iterable[Iterable[object]]) -> bytes:
    return write_csv(list(map(str, header)), ([_csv_cell(cell) for cell in row] for row in rows))


def _csv_cell(cell: object) -> object:
    if isinstance(cell, list | tuple):
        return ", ".join(cell)
    return str(cell) if isinstance(cell, markup.Html) else cell
