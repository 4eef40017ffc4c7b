"""Warnings for a signer: ways in which gates can hold and still mean less than they seem to."""

from collections.abc import Iterator, Sequence

from lab.errors import did_you_mean
from lab.evaluation.comparison import CasePair
from lab.evaluation.metrics import FIGURES, METRICS, Better, Unit
from lab.model.gates import Gate, GateKind, Gates
from lab.model.kinds import RunKind
from lab.model.outcome import CaseRow
from lab.text import some_of

_TIGHTER_WHEN_HIGHER = ("min", "alpha")


def idle_waivers(gates: Gates, rows: Sequence[CaseRow]) -> Iterator[str]:
    """No error, since such a waiver can only make the verdict stricter."""
    ids = {row.id for row in rows}
    for waiver in gates.waivers:
        if waiver.case and waiver.case not in ids:
            near = did_you_mean(waiver.case, ids)
            yield f"A waiver names the case {waiver.case!r}, which this run lacks. {near}".strip()


def misplaced_gates(gates: Gates, kind: RunKind) -> Iterator[str]:
    for gate in gates.gates:
        if gate.metric and kind not in METRICS[gate.metric].kinds:
            problem = f"The gate {gate.name!r} is on {gate.metric}, which {kind.in_words} does not measure."
            yield f"{problem} Its metrics include: {some_of(list(FIGURES[kind]))}."


def toothless_gates(gates: Gates) -> Iterator[str]:
    for gate in gates.gates:
        if gate.kind is not GateKind.METRIC:
            continue
        metric = METRICS[gate.metric or ""]
        guards = {"min", "max_drop"} if metric.better is Better.HIGHER else {"max", "max_rise"}
        if metric.better is not Better.NEITHER and guards.isdisjoint(gate.bounds):
            meant = " or ".join(sorted(guards))
            yield f"The gate {gate.name!r} only limits how good {metric.key} gets. Did you mean {meant}?"
        elif metric.unit in (Unit.RATE, Unit.SCORE) and gate.bounds.get("max_drop") == 1:
            yield f"The gate {gate.name!r} allows a drop of 100 points. One point is 0.01."


def loosened_gates(approved: Gates, gates: Gates) -> Iterator[str]:
    """`approved` are those of the suite's last approval."""
    lost = [old.name for old in approved.gates if not any(_is_as_strict(new, old) for new in gates.gates)]
    if lost:
        yield f"Since the last approval these gates were removed or loosened: {some_of(lost, 12)}."


def escaped_cases(gates: Gates, pairs: Sequence[CasePair]) -> Iterator[str]:
    """Tags and `critical` do not make runs incomparable, so taking one off would otherwise go unseen."""
    missed = [pair for pair in pairs if pair.after.missed]
    lost = [pair.after.id for pair in missed if pair.before.critical and not pair.after.critical]
    if lost and any(gate.kind is GateKind.CRITICAL for gate in gates.gates):
        yield f"These cases miss, and were critical in the baseline but are no longer: {some_of(lost)}."
    for tag in dict.fromkeys(gate.tag for gate in gates.gates if gate.tag):
        if lost := [pair.after.id for pair in missed if tag in pair.before.tags and tag not in pair.after.tags]:
            yield f"These cases miss, and have lost the tag {tag!r} since the baseline: {some_of(lost)}."


def _is_as_strict(new: Gate, old: Gate) -> bool:
    return (new.kind, new.metric, new.tag) == (old.kind, old.metric, old.tag) and all(
        key in new.bounds and (new.bounds[key] >= bound if key in _TIGHTER_WHEN_HIGHER else new.bounds[key] <= bound)
        for key, bound in old.bounds.items()
    )
