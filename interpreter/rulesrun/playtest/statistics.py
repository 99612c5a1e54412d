"""Estimates with confidence intervals.

Sums are kept as exact integers, so a result does not depend on how the games were split into batches.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from statistics import NormalDist

from attrs import frozen

CONFIDENCE = 0.95


@frozen
class Estimate:
    """A value, and the interval that holds the true one. Too few games give an infinite interval."""

    value: float
    low: float
    high: float

    def excludes(self, value: float) -> bool:
        """Whether the distance to that value is more than noise."""
        return not self.low <= value <= self.high


@frozen
class Moments:
    """What a mean and its interval need of a sample."""

    count: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, values: Iterable[int]) -> Moments:
        return cls.of_counts((value, 1) for value in values)

    @classmethod
    def of_counts(cls, counts: Iterable[tuple[int, int]]) -> Moments:
        """From each value and how often it came."""
        count = total = squares = 0
        for value, times in counts:
            count, total, squares = count + times, total + value * times, squares + value * value * times
        return cls(count, total, squares)

    def __add__(self, other: Moments) -> Moments:
        return Moments(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def deviation(self) -> float:
        if self.count < 2:
            return 0.0
        return math.sqrt((self.count * self.squares - self.total**2) / (self.count * (self.count - 1)))

    def mean(self, confidence: float = CONFIDENCE, *, unit: float = 1) -> Estimate:
        """With Student's interval. Each value stands for that many of `unit`."""
        mean = self.total / self.count if self.count else 0.0
        margin = math.inf
        if self.count > 1:
            margin = student_quantile((1 + confidence) / 2, self.count - 1) * self.deviation / self.count**0.5
        return Estimate(mean * unit, (mean - margin) * unit, (mean + margin) * unit)


def proportion(hits: int, trials: int, confidence: float = CONFIDENCE) -> Estimate:
    """With Wilson's interval, which stays honest at 0 and at 1."""
    if not trials:
        return Estimate(0.0, 0.0, 1.0)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (hits + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4) / (trials + z * z)
    return Estimate(
        hits / trials, centre - margin if hits else 0.0, centre + margin if hits < trials else 1.0
    )


def difference(before: Estimate, after: Estimate) -> Estimate:
    """`after - before` for separate samples. For two proportions this is Newcombe's interval."""
    change = after.value - before.value
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    return Estimate(change, change - below, change + above)


def paired_difference(pairs: Iterable[tuple[int, int]], confidence: float = CONFIDENCE) -> Estimate:
    """The mean of `after - before` over pairs that share a seed, which cancels the luck of the deal."""
    return Moments.of(after - before for before, after in pairs).mean(confidence)


def for_each_of(comparisons: int) -> float:
    """The confidence that each of several comparisons needs, for `CONFIDENCE` in all of them at once."""
    return 1 - (1 - CONFIDENCE) / comparisons


def student_quantile(probability: float, freedom: int) -> float:
    """Exact for one and two degrees of freedom; beyond, the Cornish-Fisher series."""
    if freedom == 1:
        return math.tan(math.pi * (probability - 0.5))
    if freedom == 2:
        return (2 * probability - 1) / math.sqrt(2 * probability * (1 - probability))
    z = NormalDist().inv_cdf(probability)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / freedom**order for order, term in enumerate(terms))
