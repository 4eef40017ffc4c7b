"""Hit rates, and where a peer wins."""

from collections.abc import Iterator, Sequence

from benchmarks.engines.contenders import CONTENDERS, HYBRID, LEXICAL
from benchmarks.engines.passes import Pass, Passes
from benchmarks.engines.rates import Rates
from benchmarks.sets import BenchSet
from benchmarks.tables import heading, table


def report(sets: Sequence[BenchSet], passes: Passes) -> None:
    names = [bench.name for bench in sets]
    heading("Quality", "Top-1 / Top-8 with no profile. An acceptable target counts, and each set weighs the same.")
    rows = ([CONTENDERS[k].label, *_cells(names, own)] for k, own in passes.items() if not CONTENDERS[k].with_evidence)
    table(["Contender", *names, "Mean"], rows)
    engines = [engine for engine in (LEXICAL, HYBRID) if engine in passes and _rivals(engine, passes)]
    if engines:
        heading("Where a peer wins", "`lexical` meets the model-free peers and `hybrid` all, on the same cases.")
        wins = [row for engine in engines for name in passes[engine] for row in _wins(engine, name, passes)]
        if wins:
            table(["Engine", "Set", "Measure", "Its rate", "Peers ahead"], wins)
        else:
            print("On no set.\n")


def _cells(names: Sequence[str], own: dict[str, Pass]) -> Iterator[str]:
    yield from (f"{Rates.of(own[name].ranks)}{own[name].sample_note}" if name in own else "failed" for name in names)
    if len(own) < len(names):
        yield "n/a"
    else:
        note = " (with samples)" if any(done.sample_note for done in own.values()) else ""
        yield f"{Rates.mean([Rates.of(done.ranks) for done in own.values()])}{note}"


def _rivals(engine: str, passes: Passes) -> list[str]:
    return [k for k in passes if CONTENDERS[k].is_peer and CONTENDERS[k].uses_model <= CONTENDERS[engine].uses_model]


def _wins(engine: str, name: str, passes: Passes) -> Iterator[list[str]]:
    ours = passes[engine][name]
    for index, measure in enumerate(("Top-1", "Top-8")):
        ahead = []
        for key in _rivals(engine, passes):
            if theirs := passes[key].get(name):
                shared = min(len(ours.ranks), len(theirs.ranks))
                own_rate, rate = (Rates.of(done.ranks[:shared])[index] for done in (ours, theirs))
                if rate > own_rate:
                    note = f" against {own_rate:.3f} on a sample of {shared:,}" if shared < ours.cases else ""
                    ahead.append(f"{CONTENDERS[key].label} {rate:.3f}{note}")
        if ahead:
            own_cell = f"{Rates.of(ours.ranks)[index]:.3f}{ours.sample_note}"
            yield [CONTENDERS[engine].label, name, measure, own_cell, "; ".join(ahead)]
