"""How many cases get through each stage."""

from collections import Counter
from collections.abc import Sequence

from lab.model.outcome import CaseRow, Miss, Status

# Each stage with the outcomes that end there, in the order of the miss rules.
_STAGES: dict[str, tuple[str, ...]] = {
    "All cases": (),
    "Retrieved": (Status.ERROR, Miss.NOT_RETRIEVED),
    "Ranked high enough": (Miss.MODULE_LEAK, Miss.WRONG_RESOURCE, Miss.WRONG_SHAPE, Miss.LOW_RANK),
    "Selected": (Miss.SELECTOR_MISMATCH,),
    "Producers found": (Miss.PRODUCER_MISSING,),
    "Executed": (Miss.AUTH_OR_EXECUTE, Status.SKIPPED),
    "Passed": (),
}


def funnel(rows: Sequence[CaseRow]) -> dict[str, int]:
    """A case gets through a stage that its mode does not have."""
    outcomes = Counter(row.outcome for row in rows)
    left = len(rows)
    stages = {}
    for stage, ending in _STAGES.items():
        left -= sum(outcomes[outcome] for outcome in ending)
        stages[stage] = left
    if not outcomes[Status.SKIPPED] and all(row.executed is None for row in rows):
        del stages["Executed"]
    if any(row.plan_hit is not None for row in rows):
        return {stage.replace("Producers found", "Planned"): count for stage, count in stages.items()}
    if not outcomes[Miss.PRODUCER_MISSING]:
        del stages["Producers found"]
    return stages
