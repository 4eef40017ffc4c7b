"""Weighs the signals and adds them up. A score is that sum and nothing else."""

from collections.abc import Sequence

import numpy as np

from lab.catalog.graph import DataFlow
from lab.model.profile import Profile
from lab.model.ranking import Candidate
from lab.model.signals import ACTION_MATCH, GRAPH_EXPANSION
from lab.model.tool import DescribedTool
from lab.retrieval.lexical.expansion import Expander, Lift
from lab.retrieval.lexical.index import Index
from lab.retrieval.lexical.postings import Scores
from lab.retrieval.lexical.query import Query, QueryReader
from lab.retrieval.lexical.signals import SCORERS, deleting_lead

# Contributions are whole multiples of this, so they add up to the same score in any order.
_GRAIN = 2.0**-24
_FULLY_ON_TOPIC = 1.5  # about a good text match and most of the resource


class LexicalRanking:
    def __init__(
        self, index: Index, query: Query, signals: Sequence[str], contributions: Scores, lifts: dict[int, Lift]
    ) -> None:
        self._signals = signals
        self.reading = query.reading
        self._index = index
        self._query = query
        self._contributions = contributions  # a row for each signal, a column for each tool
        self._lifts = lifts
        self._totals = contributions.sum(axis=0)

    def top(self, count: int) -> list[Candidate]:
        totals = self._totals
        least = np.partition(totals, -count)[-count] if count < len(totals) else 0
        contenders = np.flatnonzero(totals >= max(least, _GRAIN))
        best = contenders[np.argsort(-totals[contenders], kind="stable")[:count]]
        return [self._candidate(position) for position in best.tolist()]

    def standing(self, name: str) -> tuple[int | None, Candidate]:
        position = self._index.positions[name]
        score = self._totals[position]
        ahead = np.count_nonzero(self._totals > score) + np.count_nonzero(self._totals[:position] == score)
        return int(ahead) + 1 if score > 0 else None, self._candidate(position)

    def matched(self, name: str) -> dict[str, tuple[str, ...]]:
        position = self._index.positions[name]
        return {
            signal: tuple(dict.fromkeys(scorer.words(self._index, self._query, position)))
            for signal, scorer in SCORERS.items()
        } | {GRAPH_EXPANSION.key: (self._lifts[position].reason,) if position in self._lifts else ()}

    def _candidate(self, position: int) -> Candidate:
        breakdown = dict(zip(self._signals, self._contributions[:, position].tolist(), strict=True))
        reason = self._lifts[position].reason if breakdown[GRAPH_EXPANSION.key] else ""
        return Candidate(self._index.tools[position].name, float(self._totals[position]), breakdown, reason)


class LexicalEngine:
    further_signals: tuple[str, ...] = ()  # what a subclass scores in `_further`

    def __init__(self, tools: Sequence[DescribedTool], profile: Profile) -> None:
        self.weights = {s: profile.weight(s) for s in (*SCORERS, *self.further_signals, GRAPH_EXPANSION.key)}
        self.index = Index(tools)
        self.graph = DataFlow(tools, profile)
        self._expander = Expander(self.index, self.graph)
        self._reader = QueryReader(self.index, profile)

    def rank(self, query: str) -> LexicalRanking:
        read = self._reader.read(query)
        raw = {signal: scorer.score(self.index, read) for signal, scorer in SCORERS.items()}
        topic = sum(raw[signal] * scorer.topic_share for signal, scorer in SCORERS.items())
        on_topic = np.minimum(topic / _FULLY_ON_TOPIC, 1)
        weighted = {s: raw[s] * self.weights[s] * (1 if SCORERS[s].topic_share else on_topic) for s in SCORERS}
        weighted |= {signal: scores * self.weights[signal] for signal, scores in self._further(query).items()}
        if self.weights[ACTION_MATCH.key]:
            weighted[ACTION_MATCH.key] -= deleting_lead(self.index, read, np.sum(list(weighted.values()), axis=0))
        # Adding zero turns -0.0 into 0.0.
        rows = np.round(np.array([*weighted.values(), np.zeros_like(on_topic)]) / _GRAIN) * _GRAIN + 0.0
        lifts = self._expander.lifts(read, rows.sum(axis=0), self.weights[GRAPH_EXPANSION.key])
        # Rounded down, so that a lifted tool cannot tie with its source.
        rows[-1, list(lifts)] = [lift.points // _GRAIN * _GRAIN for lift in lifts.values()]
        return LexicalRanking(self.index, read, list(self.weights), rows, lifts)

    def _further(self, _query: str) -> dict[str, Scores]:
        return {}
