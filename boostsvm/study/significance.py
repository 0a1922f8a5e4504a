"""Tests of whether methods differ, on SciPy's distributions. All are two-sided.

scipy.stats is slow to import, so only the functions that need several data sets load it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from boostsvm.support.arrays import Floats

# The level of significance.
LEVEL = 0.05
# Scores that agree to this many decimals differ by rounding errors alone, and count as ties.
TIE_DECIMALS = 9


class Difference(NamedTuple):
    """One method's score minus another's. Where no test applies, only `mean` is known."""

    mean: float
    # The ends of the 95% interval. Neither they nor p are corrected for multiple comparisons.
    low: float | None
    high: float | None
    p: float | None

    def scaled(self, factor: float) -> "Difference":
        """The same test, in a unit that makes the numbers so many times as large."""
        if self.low is None or self.high is None:
            return self._replace(mean=factor * self.mean)
        low, high = sorted((factor * self.low, factor * self.high))
        return Difference(factor * self.mean, low, high, self.p)


def is_significant(p: float | None) -> bool:
    return p is not None and p < LEVEL


def t_quantile(degrees_of_freedom: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(special.stdtrit(degrees_of_freedom, 1 - LEVEL / 2))


def standard_error(by_split: Floats, test_to_train: float) -> Floats:
    """The standard error of the mean over splits, with Nadeau and Bengio's correction.

    `test_to_train` is the number of test rows over the number of training rows.
    """
    return np.sqrt((1 / len(by_split) + test_to_train) * by_split.var(axis=0, ddof=1))


def t_test(mean: float, error: float, degrees_of_freedom: float) -> Difference:
    """The test of a mean difference that has that standard error."""
    margin = t_quantile(degrees_of_freedom) * error
    p = 2 * float(special.stdtr(degrees_of_freedom, -abs(mean) / error))
    return Difference(mean, mean - margin, mean + margin, p)


def corrected_t_test(differences: Floats, test_to_train: float) -> Difference:
    """Nadeau and Bengio's paired t-test, whose variance allows for overlapping training sets."""
    mean = float(differences.mean())
    degrees_of_freedom = len(differences) - 1
    if degrees_of_freedom < 1:
        return Difference(mean, None, None, None)
    if np.ptp(differences) <= 10.0**-TIE_DECIMALS * abs(differences).max():
        # Differences that are all 0 are a tie. Any other constant has no variance to be judged by.
        return Difference(mean, None, None, None) if mean else Difference(0.0, 0.0, 0.0, 1.0)
    # Tiny differences are scaled up first, since their squares could underflow to 0.
    largest = float(abs(differences).max())
    error = largest * float(standard_error(differences / largest, test_to_train))
    return t_test(mean, error, degrees_of_freedom)


def more_cautious(first: Difference, second: Difference) -> Difference:
    """Of two tests of one mean, the larger p and the wider interval. One may not apply."""
    lows = [test.low for test in (first, second) if test.low is not None]
    highs = [test.high for test in (first, second) if test.high is not None]
    p_values = [test.p for test in (first, second) if test.p is not None]
    return Difference(
        first.mean, min(lows, default=None), max(highs, default=None), max(p_values, default=None)
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjusted p-values. A missing one still counts as a comparison."""
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    ascending = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    for rank, (p, position) in enumerate(ascending):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p))
        adjusted[position] = highest
    return adjusted


def _average_ranks(values: Floats) -> Floats:
    """The ranks from 1 along the last axis, where tied values share the mean of their ranks.

    This is `scipy.stats.rankdata`. Every comparison ranks its methods, and importing scipy.stats
    would add about half a second, which is a fifth of the time to compare them on iris.
    """
    smaller = (values[..., None, :] < values[..., None]).sum(axis=-1)
    equal = (values[..., None, :] == values[..., None]).sum(axis=-1)
    return smaller + (equal + 1) / 2


def wilcoxon(differences: Floats) -> float:
    """The exact signed-rank test, with ties between the two methods left out.

    SciPy turns to an approximation where ranks are shared, by rules that vary with its version.
    """
    differences = differences.round(TIE_DECIMALS)
    differences = differences[differences != 0]
    # A shared rank can end in .5, so the ranks are doubled to serve as indices.
    ranks = (2 * _average_ranks(abs(differences))).astype(int)
    smaller_sum = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    # chances[s] is the chance that the ranks so far, each taken on a coin toss, add up to s.
    chances = np.zeros(smaller_sum + 1)
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[: max(0, len(chances) - rank)]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def ranks_favour(differences: Floats) -> bool:
    """Whether Wilcoxon's signed ranks are mostly positive, which the mean need not be."""
    differences = differences[differences != 0]
    return bool(np.sign(differences) @ _average_ranks(abs(differences)) > 0)


def sets_needed(comparisons: int) -> int:
    """The fewest data sets on which Wilcoxon with Holm could show a difference at all."""
    # Winning on all of n sets has p = 2 / 2ⁿ, which Holm multiplies by the number of comparisons.
    return math.floor(math.log2(2 * comparisons / LEVEL)) + 1


def mean_ranks(merits: Floats) -> Floats:
    """Each method's mean rank, with 1 the best. `merits` has a row for each data set."""
    return _average_ranks(-merits.round(TIE_DECIMALS)).mean(axis=0)


def friedman(merits: Floats) -> float | None:
    """The p of Friedman's test, which needs two data sets and three methods."""
    merits = merits.round(TIE_DECIMALS)
    if len(merits) < 2 or merits.shape[1] < 3:
        return None
    if not np.ptp(merits, axis=1).any():
        # All methods tie on every set, and the statistic would be 0 / 0.
        return 1.0
    from scipy import stats

    return float(stats.friedmanchisquare(*merits.T).pvalue)


def critical_difference(methods: int, sets: int) -> float:
    """By Nemenyi's test, mean ranks that are further apart than this differ significantly."""
    from scipy import stats

    q = float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf)) / math.sqrt(2)
    return q * math.sqrt(methods * (methods + 1) / (6 * sets))
