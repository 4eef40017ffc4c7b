"""Top-1 and Top-8 hit rates."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from benchmarks.engines.contenders import TOP_K


class Rates(NamedTuple):
    top1: float
    top8: float

    @classmethod
    def of(cls, ranks: Sequence[int | None]) -> "Rates":
        return cls(*(fmean(rank is not None and rank <= limit for rank in ranks) for limit in (1, TOP_K)))

    @classmethod
    def mean(cls, by_set: Sequence["Rates"]) -> "Rates":
        """Each set weighs the same."""
        return cls(*map(fmean, zip(*by_set, strict=True)))

    def change_from(self, before: "Rates") -> str:
        return " / ".join(f"{now - then:+z.3f}" for now, then in zip(self, before, strict=True))

    def __str__(self) -> str:
        return f"{self.top1:.3f} / {self.top8:.3f}"


def with_mean(by_set: Sequence[Rates]) -> list[Rates]:
    return [*by_set, Rates.mean(by_set)]
