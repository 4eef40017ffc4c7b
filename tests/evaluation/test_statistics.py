import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.evaluation.statistics import wilson_interval
from tests.builders import seeded


def test_wilson_matches_the_reference():
    assert wilson_interval(45 / 50, 50) == pytest.approx((0.786, 0.957), abs=5e-4)


@seeded
@given(st.integers(0, 500), st.integers(1, 500))
def test_wilson_holds_the_rate_and_stays_in_bounds(hits, count):
    rate = min(hits / count, 1)
    low, high = wilson_interval(rate, count)
    assert 0 <= low <= rate <= high <= 1
