from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from lab.evaluation.statistics import PairedTable, holm, mcnemar_mid_p, newcombe_interval, sign_flip_p, wilson_interval
from tests.builders import seeded

REFERENCE = PairedTable(59, 6, 16, 80)
COUNTS = st.integers(0, 300)


def test_the_reference_values():
    assert wilson_interval(45 / 50, 50) == pytest.approx((0.786, 0.957), abs=5e-4)
    assert mcnemar_mid_p(REFERENCE) == pytest.approx(0.034690, abs=5e-7)
    assert newcombe_interval(REFERENCE) == pytest.approx((-0.1186, -0.0046), abs=5e-5)


@seeded
@given(COUNTS, COUNTS)
def test_wilson_agrees_with_scipy(hits, misses):
    expected = binomtest(hits, hits + misses + 1).proportion_ci(method="wilson")
    assert wilson_interval(hits / (hits + misses + 1), hits + misses + 1) == pytest.approx(tuple(expected), abs=1e-9)


@seeded
@given(COUNTS, COUNTS, COUNTS, COUNTS)
def test_paired_statistics_are_symmetric_and_in_bounds(a, b, c, d):
    table, swapped = PairedTable(a + 1, b, c, d), PairedTable(a + 1, c, b, d)
    low, high = newcombe_interval(table)
    assert -1 <= low <= (b - c) / (a + 1 + b + c + d) <= high <= 1
    assert newcombe_interval(swapped) == pytest.approx((-high, -low))
    assert 0 <= mcnemar_mid_p(table) == mcnemar_mid_p(swapped) <= 1


@pytest.mark.parametrize(("fewer", "more"), [(0, 1), (0, 5), (3, 4), (40, 70), (4_900, 5_100), (0, 10_000)])
def test_mid_p_agrees_with_scipys_binomial(fewer, more):
    expected = 2 * binom.cdf(fewer, fewer + more, 0.5) - binom.pmf(fewer, fewer + more, 0.5)
    assert mcnemar_mid_p(PairedTable(0, fewer, more, 0)) == pytest.approx(expected, rel=1e-8)


def test_the_sign_flip_test_is_repeatable_and_near_the_exact_value():
    steps = [0.5, 0.5, 0.5, 1, -0.25, 0.75, 0, 0.5, -0.5, 2 / 3]
    sums = [abs(sum(s * x for s, x in zip(signs, steps, strict=True))) for signs in product((1, -1), repeat=len(steps))]
    exact = sum(total >= sum(steps) - 1e-9 for total in sums) / len(sums)
    assert sign_flip_p(steps) == sign_flip_p(steps[::-1]) == pytest.approx(exact, abs=0.01)
    assert (sign_flip_p([1] * 60), sign_flip_p([0, 0])) == (1 / 10_000, 1)


def test_holm_scales_by_position_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
