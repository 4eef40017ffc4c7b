"""The one list of metrics. Tables, charts and comparisons all come from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

from lab.evaluation.statistics import wilson_interval
from lab.model.outcome import OUTCOME_LABELS, CaseResult, Miss, Status
from lab.model.ranking import Selection

Results = Sequence[CaseResult]
Values = dict[str, float | None]


class Unit(Enum):
    RATE = "{:.1%}"
    SCORE = "{:.3f}"
    MEAN = "{:,.1f}"
    COUNT = "{:,.0f}"


class Better(Enum):
    HIGHER = 1
    LOWER = -1
    NEITHER = 0


class Group(Enum):
    QUALITY = "Quality"
    CONTEXT = "Context and selector"
    OUTCOMES = "Misses"


@dataclass(frozen=True, slots=True)
class Metric:
    key: str
    label: str
    unit: Unit
    better: Better
    definition: str
    measure: Callable[[Results], float | None]
    group: Group = Group.QUALITY

    def format(self, value: float | None) -> str:
        return "n/a" if value is None else self.unit.value.format(value)

    @property
    def heading(self) -> str:
        return f"{self.label} (%)" if self.unit is Unit.RATE else self.label

    def for_table(self, value: float | None) -> float | None:
        """The number that `format` shows, for a column under `heading`."""
        shown = self.format(value).rstrip("%").replace(",", "")
        return None if value is None else float(shown) if "." in shown else int(shown)

    def format_change(self, change: float | None) -> str:
        """A rate changes by percentage points."""
        if change is None:
            return "n/a"
        size = f"{abs(change) * 100:.1f} pts" if self.unit is Unit.RATE else self.format(abs(change))
        return f"{'+' if change > 0 else '-'}{size}" if self.is_visible(change) else "no change"

    def is_visible(self, change: float | None) -> bool:
        return bool(change and self.for_table(abs(change)))


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return sum(listed) / len(listed) if listed else None


def _hit_rate(within: int | None, results: Results) -> float | None:
    return _mean(result.row.hit(within or result.row.top_k) for result in results)


def _mrr(results: Results) -> float | None:
    return _mean(
        1 / row.expected_rank if row.retrieved and row.expected_rank else 0 for row in (r.row for r in results)
    )


def _complete_rate(results: Results) -> float | None:
    return _mean(r.row.retrieved and not r.missing_producers for r in results if r.evidence.case.expected_producers)


def _pass_rate(results: Results) -> float | None:
    return _mean(r.row.status is Status.PASSED for r in results if r.row.status is not Status.SKIPPED)


def _outcomes(outcome: str, results: Results) -> int:
    return sum(result.row.outcome == outcome for result in results)


def _overrides(results: Results) -> list[tuple[Selection, tuple[str, ...]]]:
    pairs = ((result.evidence.selection, result.evidence.case.targets) for result in results)
    return [(selection, targets) for selection, targets in pairs if selection and selection.overrode_llm]


def _rescued(results: Results) -> int:
    return sum(s.selected_target in targets and s.llm_target not in targets for s, targets in _overrides(results))


def _broken(results: Results) -> int:
    return sum(s.llm_target in targets and s.selected_target not in targets for s, targets in _overrides(results))


def _ambiguous(results: Results) -> int:
    return sum(result.evidence.selection.ambiguous for result in results if result.evidence.selection)


def _not_measured(_results: Results) -> None:
    """For the figures of a stage that no case has reached."""


MISS_DEFINITIONS: dict[str, str] = {
    Miss.NOT_RETRIEVED: "The expected tool is not a candidate.",
    Miss.MODULE_LEAK: "The expected tool ranks too low, and the winner has another module and another resource.",
    Miss.WRONG_RESOURCE: "The expected tool ranks too low, and the winner has its action and another resource.",
    Miss.WRONG_SHAPE: "The expected tool ranks too low, and the winner has its resource and another result shape.",
    Miss.LOW_RANK: "The expected tool ranks too low for any other reason.",
    Miss.SELECTOR_MISMATCH: "The expected tool is a candidate, and another tool was selected.",
    Miss.PRODUCER_MISSING: "A tool that the expected one needs first is missing.",
    Miss.AUTH_OR_EXECUTE: "Auth, the call or an assertion failed.",
}


def outcome_metric(outcome: str) -> str:
    """The key of the metric that counts an outcome."""
    return "uncaught_error_count" if outcome == Status.ERROR else f"{outcome}_count"


_RATE, _MEAN, _COUNT = Unit.RATE, Unit.MEAN, Unit.COUNT
_UP, _DOWN, _NEITHER = Better.HIGHER, Better.LOWER, Better.NEITHER
# fmt: off
_QUALITY = (
    Metric("query_count", "Cases", _COUNT, _NEITHER, "Cases in the run.", len),
    Metric("pass_rate", "Pass rate", _RATE, _UP, "Among the cases that were not skipped, those that passed.",
           _pass_rate),
    Metric("top1_hit_rate", "Top-1", _RATE, _UP, "Cases with the expected tool at rank 1.", partial(_hit_rate, 1)),
    Metric("top3_hit_rate", "Top-3", _RATE, _UP, "Cases with the expected tool within rank 3.", partial(_hit_rate, 3)),
    Metric("topk_hit_rate", "Top-K", _RATE, _UP, "Cases with the expected tool among the candidates.",
           partial(_hit_rate, None)),
    Metric("mrr", "MRR", Unit.SCORE, _UP, "Mean reciprocal rank of the expected tool, 0 outside Top-K.", _mrr),
    Metric("complete_rate", "With producers", _RATE, _UP,
           "Among cases with expected producers: the target and all of them are candidates.", _complete_rate),
    Metric("plan_hit_rate", "Plan hit rate", _RATE, _UP, "Among planned cases, those with a complete plan.",
           _not_measured),
    Metric("unsatisfied_field_count", "Unsatisfied fields", _COUNT, _DOWN, "Required fields that no plan fills.",
           _not_measured),
    Metric("execute_pass_rate", "Execute pass rate", _RATE, _UP, "Among executed cases, those that passed.",
           _not_measured),
)
_CONTEXT = (
    Metric("avg_candidate_count", "Average candidates", _MEAN, _DOWN, "Tools that the model sees, on average.",
           lambda results: _mean(result.row.candidate_count for result in results)),
    Metric("max_candidate_count", "Maximum candidates", _COUNT, _DOWN, "The most tools for any one query.",
           lambda results: max((result.row.candidate_count for result in results), default=None)),
    Metric("avg_tokens", "Average tokens", _COUNT, _DOWN, "Estimated size of the candidates' definitions.",
           lambda results: _mean(result.row.tokens for result in results)),
    Metric("max_tokens", "Maximum tokens", _COUNT, _DOWN, "The largest such size for any one query.",
           lambda results: max((result.row.tokens for result in results), default=None)),
    Metric("selector_override_count", "Selector overrides", _COUNT, _NEITHER,
           "Cases where the selector replaced the model's choice.", lambda results: len(_overrides(results))),
    Metric("selector_rescued_count", "Overrides that rescued", _COUNT, _UP, "Overrides to the expected tool.",
           _rescued),
    Metric("selector_broken_count", "Overrides that broke", _COUNT, _DOWN, "Overrides away from the expected tool.",
           _broken),
    Metric("selector_ambiguity_count", "Ambiguous selections", _COUNT, _DOWN,
           "Cases where the evidence was too weak to be sure.", _ambiguous),
)
_OUTCOMES = (
    Metric("uncaught_error_count", "Uncaught errors", _COUNT, _DOWN, "Cases that raised an exception or timed out.",
           partial(_outcomes, Status.ERROR)),
    Metric("skipped_count", "Skipped", _COUNT, _NEITHER, "Cases whose last stage did not run.",
           partial(_outcomes, Status.SKIPPED)),
    *(Metric(outcome_metric(miss), OUTCOME_LABELS[miss], _COUNT, _DOWN, rule, partial(_outcomes, miss))
      for miss, rule in MISS_DEFINITIONS.items()),
)
# fmt: on

METRICS = {
    metric.key: replace(metric, group=group)
    for group, metrics in zip(Group, (_QUALITY, _CONTEXT, _OUTCOMES), strict=True)
    for metric in metrics
}
HIT_RATES = ("top1_hit_rate", "top3_hit_rate", "topk_hit_rate")


def measure(results: Results) -> Values:
    return {key: metric.measure(results) for key, metric in METRICS.items()}


def hit_rate_interval(values: Values, key: str) -> tuple[float, float] | None:
    """For the rates that are a share of all cases."""
    rate, count = values.get(key), values.get("query_count")
    return wilson_interval(rate, count) if key in HIT_RATES and rate is not None and count else None


def change(before: Values, after: Values, key: str) -> float | None:
    old, new = before.get(key), after.get(key)
    return None if old is None or new is None else new - old


def worth_showing(*runs: Values) -> list[Metric]:
    """Without the metrics that no run measured, and the outcomes that no case had."""
    tallies = {outcome_metric(outcome) for outcome in (*Miss, Status.SKIPPED)}
    return [
        metric
        for key, metric in METRICS.items()
        if any(values.get(key) if key in tallies else values.get(key) is not None for values in runs)
    ]
