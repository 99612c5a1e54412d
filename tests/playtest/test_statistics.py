"""The intervals against their textbook values, and against how often they hold the truth."""

import math
from random import Random

import pytest

from rulesrun.playtest.statistics import Moments, difference, paired_difference, proportion, student_quantile


def test_wilson_intervals():
    assert (proportion(5, 10).low, proportion(5, 10).high) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert (proportion(0, 100).low, proportion(0, 100).high) == pytest.approx((0, 0.0370), abs=1e-4)
    assert proportion(100, 100).high == 1


@pytest.mark.parametrize(
    ("freedom", "quantile"), [(1, 12.706), (2, 4.303), (3, 3.182), (10, 2.228), (1000, 1.962)]
)
def test_student_quantiles(freedom, quantile):
    assert student_quantile(0.975, freedom) == pytest.approx(quantile, abs=0.005)


def test_moments_add_up_exactly():
    values = [2**31 - 1, 2**31 - 2, 2**31 - 3] * 5
    assert Moments.of(values[:4]) + Moments.of(values[4:]) == Moments.of(values)
    assert Moments.of(values[:3]).deviation == 1


def test_one_game_shows_nothing():
    mean = Moments.of([7]).mean()
    assert (mean.value, mean.high, mean.excludes(1000)) == (7, math.inf, False)


def test_intervals_hold_the_truth_about_nineteen_times_in_twenty():
    random = Random(1)

    def share(chance):
        return proportion(sum(random.random() < chance for _ in range(60)), 60)

    means = [Moments.of(random.randint(1, 6) for _ in range(8)).mean().excludes(3.5) for _ in range(2000)]
    gaps = [difference(share(0.2), share(0.5)).excludes(0.3) for _ in range(2000)]
    assert 0.03 < sum(means) / 2000 < 0.07
    assert 0.03 < sum(gaps) / 2000 < 0.07


def test_pairing_cancels_the_luck_of_the_deal():
    pairs = [(luck, luck + 1 + luck % 2) for luck in range(0, 900, 45)]
    before, after = (Moments.of(side).mean() for side in zip(*pairs, strict=True))
    assert paired_difference(pairs).excludes(0)
    assert not difference(before, after).excludes(0)
