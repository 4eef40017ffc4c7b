"""Narrows a run's cases down."""

from collections.abc import Sequence

from lab.model.outcome import CaseRow

ALL, MISSES = "all", "misses"


def default_filter(rows: Sequence[CaseRow]) -> str:
    return MISSES if any(row.missed for row in rows) else ALL


def filter_cases(rows: Sequence[CaseRow], outcome: str, search: str = "") -> list[CaseRow]:
    """`outcome` is ALL, MISSES or one outcome. A case must hold every word of `search`."""
    words = search.casefold().split()
    return [
        row
        for row in rows
        if outcome in (ALL, row.outcome) or (outcome == MISSES and row.missed)
        if all(word in _searchable(row) for word in words)
    ]


def _searchable(row: CaseRow) -> str:
    return " ".join([row.id, row.query, row.expected_target, row.winner or "", *row.tags]).casefold()
