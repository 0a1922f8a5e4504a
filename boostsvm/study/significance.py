"""Tests of whether methods differ, on SciPy's distributions. All are two-sided.

scipy.stats takes half a second to import, so only tests across data sets load it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from boostsvm.support.arrays import Floats

LEVEL = 0.05
# Differences below this are rounding errors, and count as ties.
DIGITS = 9


class Difference(NamedTuple):
    mean: float
    # The 95% interval, not corrected for multiple comparisons.
    low: float | None
    high: float | None
    p: float | None


def standard_error(by_split: Floats, test_to_train: float) -> Floats:
    """Of the mean over splits, by Nadeau and Bengio's correction."""
    return np.sqrt((1 / len(by_split) + test_to_train) * by_split.var(axis=0, ddof=1))


def corrected_t_test(differences: Floats, test_to_train: float) -> Difference:
    """Nadeau and Bengio's paired t-test, whose variance allows for overlapping training sets."""
    count, mean = len(differences), float(differences.mean())
    if count < 2:
        return Difference(mean, None, None, None)
    if np.ptp(differences) <= 10.0**-DIGITS * abs(differences).max():
        # With no spread there is no evidence of a difference, or no way to weigh it.
        return Difference(mean, None, None, None) if mean else Difference(0.0, 0.0, 0.0, 1.0)
    error = float(standard_error(differences, test_to_train))
    reach = float(special.stdtrit(count - 1, 1 - LEVEL / 2)) * error
    p = 2 * float(special.stdtr(count - 1, -abs(mean) / error))
    return Difference(mean, mean - reach, mean + reach, p)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Step-down adjusted p-values. A missing one still counts towards the size of the family."""
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    known = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    for rank, (p, place) in enumerate(known):
        adjusted[place] = highest = max(highest, min(1.0, (len(p_values) - rank) * p))
    return adjusted


def _ranks(values: Floats) -> Floats:
    """From 1, along the last axis. Ties share the mean of their ranks."""
    own, others = values[..., None], values[..., None, :]
    return ((own > others).sum(axis=-1) + (own >= others).sum(axis=-1) + 1) / 2


def wilcoxon(differences: Floats) -> float:
    """The exact signed-rank test, with ties between the two methods left out.

    SciPy turns to an approximation where ranks are shared, by rules that vary with its version.
    """
    differences = differences.round(DIGITS)
    differences = differences[differences != 0]
    # Doubled, even shared ranks are whole.
    ranks = (2 * _ranks(abs(differences))).astype(int)
    rarer_sum = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    chances = np.zeros(rarer_sum + 1)
    chances[0] = 1.0
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[: max(0, len(chances) - rank)]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def ranks_favour(differences: Floats) -> bool:
    """The direction of Wilcoxon's test, which one large difference can turn the mean against."""
    differences = differences[differences != 0]
    return bool(np.sign(differences) @ _ranks(abs(differences)) > 0)


def sets_needed(comparisons: int) -> int:
    """The fewest data sets on which Wilcoxon with Holm could show a difference at all."""
    return math.floor(math.log2(2 * comparisons / LEVEL)) + 1


def mean_ranks(merits: Floats) -> Floats:
    """For a row of merits for each data set: each method's mean rank, with 1 the best."""
    return _ranks(-merits.round(DIGITS)).mean(axis=0)


def friedman(merits: Floats) -> float | None:
    merits = merits.round(DIGITS)
    if len(merits) < 2 or merits.shape[1] < 3:
        return None
    from scipy import stats

    return float(stats.friedmanchisquare(*merits.T).pvalue) if np.ptp(merits, axis=1).any() else 1.0


def critical_difference(methods: int, sets: int) -> float:
    """Nemenyi's: mean ranks that are further apart than this differ significantly."""
    from scipy import stats

    q = float(stats.studentized_range.ppf(1 - LEVEL, methods, np.inf)) / math.sqrt(2)
    return q * math.sqrt(methods * (methods + 1) / (6 * sets))
