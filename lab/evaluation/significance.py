"""Whether the difference between two runs is more than noise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from lab.evaluation.metrics import HIT_RATES, METRICS, Metric, Unit
from lab.evaluation.statistics import PairedTable, holm, mcnemar_mid_p, newcombe_interval, sign_flip_p
from lab.model.outcome import CaseRow

ALPHA = 0.05
TESTED_METRICS = ("pass_rate", *HIT_RATES, "mrr", "turn_coverage", "resolve_rate")


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "too few changed cases to tell"


@dataclass(frozen=True, slots=True)
class Difference:
    """One metric, over the cases that it measures in both runs."""

    metric: str
    change: float
    rose: int
    fell: int
    p_value: float
    interval: tuple[float, float] | None = None

    def verdict(self, alpha: float = ALPHA) -> Verdict:
        if self.p_value >= alpha or not self.change:
            return Verdict.UNCLEAR
        return Verdict.BETTER if self.change > 0 else Verdict.WORSE

    @property
    def grounds(self) -> str:
        metric = METRICS[self.metric]
        if not self.rose and not self.fell:
            return "no case changed"
        span = f", 95% interval {self.interval[0] * 100:+.1f} to {self.interval[1] * 100:+.1f}" if self.interval else ""
        return (
            f"{metric.format_change(self.change)}{span}; {self.rose:,} up, {self.fell:,} down; {format_p(self.p_value)}"
        )


def format_p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def difference(metric: Metric, pairs: Iterable[tuple[CaseRow, CaseRow]]) -> Difference | None:
    """`pairs` are one case before and after. None where the metric measures none of them."""
    measured = metric.paired_values(pairs)
    if not measured:
        return None
    steps = [new - old for old, new in measured]
    rose, fell = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
    mean = sum(steps) / len(steps)
    if metric.unit is not Unit.RATE:
        return Difference(metric.key, mean, rose, fell, sign_flip_p(steps))
    table = PairedTable.of(measured)
    return Difference(metric.key, mean, rose, fell, mcnemar_mid_p(table), newcombe_interval(table))


def corrected(runs: Sequence[dict[str, Difference]]) -> list[dict[str, Difference]]:
    """Each run tried against one baseline is another chance of a fluke, so Holm's correction goes across them."""
    adjusted = [dict(differences) for differences in runs]
    for key in TESTED_METRICS:
        tested = [differences for differences in adjusted if key in differences]
        for differences, p_value in zip(tested, holm([each[key].p_value for each in tested]), strict=True):
            differences[key] = replace(differences[key], p_value=p_value)
    return adjusted
