"""Prints Markdown."""

from collections.abc import Iterable, Sequence


def heading(title: str, method: str) -> None:
    print(f"## {title}\n\n{method}\n", flush=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Row by row, so that a long measurement shows what it has."""
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print(flush=True)
