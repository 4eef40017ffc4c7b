"""Term scores, computed once when the index is built."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

K1 = 1.5
B = 0.75
# Without a limit, a catalog's only long description is its own average and so loses nothing for its length.
LONGEST_AVERAGE = 100


class Postings:
    """For each term, the tools that have it and what it is worth to each."""

    def __init__(self, rows: Sequence[Mapping[str, float]]) -> None:
        self.rows = rows
        by_term: defaultdict[str, list[int]] = defaultdict(list)
        for position, row in enumerate(rows):
            for term in row:
                by_term[term].append(position)
        self._columns = {
            term: (np.array(positions), np.array([rows[position][term] for position in positions]))
            for term, positions in by_term.items()
        }

    def __contains__(self, term: str) -> bool:
        return term in self._columns

    def tools_with(self, term: str) -> int:
        return len(self._columns[term][0]) if term in self._columns else 0

    def total(self, terms: Iterable[str]) -> Scores:
        scores = np.zeros(len(self.rows))
        for term in terms:
            if term in self._columns:
                positions, values = self._columns[term]
                scores[positions] += values
        return scores


def inverse_frequencies(rows: Sequence[Iterable[str]]) -> dict[str, float]:
    """ln(1 + (N - n + 0.5) / (n + 0.5)). Unlike Okapi's it stays above zero, however small the catalog."""
    counts = Counter(term for row in rows for term in row)
    return {term: math.log(1 + (len(rows) - n + 0.5) / (n + 0.5)) for term, n in counts.items()}


def bm25f(fields: Sequence[tuple[float, Sequence[list[str]]]]) -> tuple[Postings, dict[str, float]]:
    """`fields` are (weight, each tool's terms). Each is normalised by its own length, then they saturate as one."""
    frequencies: list[defaultdict[str, float]] = [defaultdict(float) for _ in fields[0][1]]
    for weight, texts in fields:
        lengths = [len(text) for text in texts if text]
        average = min(sum(lengths) / len(lengths), LONGEST_AVERAGE) if lengths else 1.0
        for frequency, text in zip(frequencies, texts, strict=True):
            worth = weight / (1 - B + B * len(text) / average)
            for term, count in Counter(text).items():
                # Repeating a word must not outweigh being about it.
                frequency[term] += worth * (1 + math.log(count))
    idf = inverse_frequencies(frequencies)
    rows = [{term: idf[term] * tf * (K1 + 1) / (tf + K1) for term, tf in row.items()} for row in frequencies]
    return Postings(rows), idf


def coverage(phrases: Sequence[Iterable[str]], idf: Mapping[str, float]) -> Postings:
    """Each tool's terms add up to 1, the rarer ones counting for more: the share of a phrase that a query covers."""
    rows = []
    for phrase in phrases:
        worth = {term: idf.get(term, 1.0) for term in phrase}
        total = math.fsum(worth.values())
        rows.append({term: value / total for term, value in worth.items()})
    return Postings(rows)
