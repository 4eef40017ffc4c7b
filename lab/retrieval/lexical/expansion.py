"""The second pass: the best tools draw their producers, and more weakly their next steps, towards their own score."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lab.catalog.entities import Slot
from lab.catalog.graph import DataFlow, only_reads
from lab.model.tool import Action
from lab.retrieval.lexical.index import Index, identifier_key
from lab.retrieval.lexical.postings import Scores
from lab.retrieval.lexical.query import Query
from lab.text import terms

# Each is the share of the gap to the source's score that a tool closes, before the weight.
_SOURCES = (1.0, 0.7, 0.5)  # by the source's rank
_BY_CONTRACT = (0.7, 0.35)  # by the producer's place among those of one field
_OPTIONAL_EDGE = 0.97
_NEXT_STEP = 0.2
_FURTHER_HOP = 0.97
_MOST = 0.95  # so that a tool never passes the one that brought it, whatever the weight
_NEXT_STEPS = 2
# A producer that needs no other tool first, and is about the entity, is worth this share of the source's score.
_HEAD_START = 0.25


@dataclass(frozen=True, slots=True)
class Lift:
    points: float
    reason: str


@dataclass(frozen=True, slots=True)
class _Suppliers:
    positions: NDArray[np.intp]
    head_starts: Scores


class Expander:
    def __init__(self, index: Index, graph: DataFlow) -> None:
        self._index = index
        self._graph = graph
        self._suppliers: dict[Slot, _Suppliers] = {}

    def lifts(self, query: Query, totals: Scores, weight: float) -> dict[int, Lift]:
        """By position. Only the strongest pull on a tool counts, so a hub gains nothing from its many edges."""
        lifts: dict[int, Lift] = {}
        for source, trust in zip(_best(totals, len(_SOURCES)), _SOURCES, strict=False):
            pulls = [*self._producers(query, totals, source), *self._next_steps(totals, source)]
            for position, share, reason in pulls:
                points = min(weight * trust * share, _MOST) * float(totals[source] - totals[position])
                # A tool below zero is a deletion that nobody asked for.
                if totals[position] >= 0 and points > (lifts[position].points if position in lifts else 0):
                    lifts[position] = Lift(points, reason)
        return lifts

    def _producers(self, query: Query, totals: Scores, source: int) -> Iterator[tuple[int, float, str]]:
        """Breadth first and each tool once, so cycles end."""
        tools = self._index.tools
        seen = {source}
        pending = deque([(source, 1.0)])
        while pending:
            consumer, reach = pending.popleft()
            name = tools[consumer].name
            onward = "" if consumer == source else f", on the way to {tools[source].name}"
            for position, share, field in self._direct_producers(query, totals, name, float(totals[source])):
                if position not in seen:
                    seen.add(position)
                    pending.append((position, reach * share * _FURTHER_HOP))
                    reason = f"produces {field} for {name}" if field else f"comes before {name}"
                    yield position, reach * share, reason + onward

    def _direct_producers(self, query: Query, totals: Scores, name: str, top: float) -> list[tuple[int, float, str]]:
        found = [
            (self._index.positions[flow.producer], 1.0 if flow.required else _OPTIONAL_EDGE, flow.field)
            for flow in self._graph.declared_into(name)
        ]
        for field, slot in self._graph.inputs(name).items():
            is_given = any(identifier_key(term) in query.entities for term in terms(slot.entity)[-1:])
            if field.required and not is_given:
                suppliers = self._suppliers_of(slot)
                order = np.argsort(-totals[suppliers.positions] - top * suppliers.head_starts, kind="stable")
                best = suppliers.positions[order[: len(_BY_CONTRACT)]].tolist()
                found += [(position, share, field.name) for position, share in zip(best, _BY_CONTRACT, strict=False)]
        return sorted(found, key=lambda pull: (-pull[1], pull[0], pull[2]))

    def _suppliers_of(self, slot: Slot) -> _Suppliers:
        if slot not in self._suppliers:
            graph = self._graph
            head_starts = {
                self._index.positions[name]: (not output.detour)
                + (not any(field.required and needed.entity for field, needed in graph.inputs(name).items()))
                + ("search" in terms(name))
                for name, output in graph.suppliers(slot).items()
                if only_reads(graph.tools[name])
            }
            positions = np.array(list(head_starts), dtype=np.intp)
            self._suppliers[slot] = _Suppliers(positions, _HEAD_START * np.array(list(head_starts.values())))
        return self._suppliers[slot]

    def _next_steps(self, totals: Scores, source: int) -> Iterator[tuple[int, float, str]]:
        graph, positions = self._graph, self._index.positions
        name = self._index.tools[source].name
        carried = {
            consumer: str(slot)
            for slot, output in sorted(graph.outputs(name).items())
            if not output.detour
            for consumer in graph.takers(slot)
        } | {flow.consumer: flow.field for flow in graph.declared_from(name)}
        harmless = (c for c in carried if c != name and graph.tools[c].metadata.canonical_action is not Action.DELETE)
        for consumer in sorted(harmless, key=lambda c: (-totals[positions[c]], c))[:_NEXT_STEPS]:
            reason = f"takes {carried[consumer]} from {name}" if carried[consumer] else f"comes after {name}"
            yield positions[consumer], _NEXT_STEP, reason


def _best(totals: Scores, count: int) -> list[int]:
    least = np.partition(totals, -count)[-count] if count < len(totals) else 0
    contenders = np.flatnonzero((totals >= least) & (totals > 0))
    return list(contenders[np.argsort(-totals[contenders], kind="stable")[:count]].tolist())
