"""Time and memory, and how they compare."""

from collections.abc import Callable, Iterator, Sequence

from benchmarks.engines.contenders import CONTENDERS, LEXICAL, evidence_key
from benchmarks.engines.passes import Pass, Passes
from benchmarks.sets import BenchSet
from benchmarks.tables import heading, table

_MEASURES: tuple[tuple[str, str, Callable[[Pass], str]], ...] = (
    (
        "Time per query",
        "Median milliseconds, one query at a time from its text to ranked names. Full evidence adds the explanation of"
        " every candidate and the selector.",
        lambda done: f"{_figure(done.per_query() * 1000)}{done.sample_note}",
    ),
    (
        "Build time",
        "Seconds for imports / from the file to ready / from the file to the first answer. A model is loaded and"
        " embeds with a cold cache. A peer that cannot read a catalog includes the lab's reader.",
        lambda done: f"{done.imports:.2f} / {done.ready:.3f} / {done.first_answer:.3f}",
    ),
    ("Peak memory", "Megabytes of the whole process.", lambda done: f"{done.megabytes:,.0f}"),
)


def _per_query(first: Pass, second: Pass) -> float:
    shared = min(len(first.seconds), len(second.seconds))
    return first.per_query(shared) / second.per_query(shared)


def _first_answer(first: Pass, second: Pass) -> float:
    return first.first_answer / second.first_answer


def _from_start(first: Pass, second: Pass) -> float:
    return (first.imports + first.first_answer) / (second.imports + second.first_answer)


_EXPLAINED = evidence_key(LEXICAL)
_RATIOS = (
    ("Per query", LEXICAL, "bm25s", _per_query),
    ("Per query", "graphify", _EXPLAINED, _per_query),
    *(("First answer", peer, _EXPLAINED, _first_answer) for peer in ("graphify", "toolgraph")),
    *(("First answer with imports", peer, _EXPLAINED, _from_start) for peer in ("graphify", "toolgraph")),
)


def report(sets: Sequence[BenchSet], passes: Passes) -> None:
    names = [bench.name for bench in sets]
    for title, method, cell in _MEASURES:
        heading(title, method)
        rows = (
            [CONTENDERS[key].label, *(cell(own[name]) if name in own else "failed" for name in names)]
            for key, own in passes.items()
        )
        table(["Contender", *names], rows)
    if ratios := list(_ratios(names, passes)):
        heading("Ratios", "The first contender's time divided by the second's, on the same queries.")
        table(["Time", "Of", "Against", *names], ratios)


def _ratios(names: Sequence[str], passes: Passes) -> Iterator[list[str]]:
    for title, first, second, ratio in _RATIOS:
        if first in passes and second in passes:
            pairs = ((passes[first].get(name), passes[second].get(name)) for name in names)
            cells = (f"{_figure(ratio(one, other))}×" if one and other else "n/a" for one, other in pairs)
            yield [title, CONTENDERS[first].label, CONTENDERS[second].label, *cells]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
