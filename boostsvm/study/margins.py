"""How far a score may be off, judged by the held-out rows.

Rows of one subject are not independent, so they are summed and count as one observation.
"""

import math
from typing import NamedTuple

import numpy as np

from boostsvm.metrics import MCC
from boostsvm.study.pooling import HeldOutRows, held_out_lines
from boostsvm.study.results import FoldResult, SetRecord
from boostsvm.study.significance import t_quantile
from boostsvm.support.arrays import Floats, Ints

# With several splits, the variance is multiplied by this much for a method that predicts well.
_LEAST_OVERLAP_FACTOR = 1.3
# It is multiplied by this much for a method whose predictions have nothing to do with the truth.
_MOST_OVERLAP_FACTOR = 1.8


class Margin(NamedTuple):
    """How far a score may be off, before the interval is bent to the metric's range."""

    # Half the width of the symmetric t interval.
    size: float
    # How many distinct rows were tested, and how many independent groups they amount to.
    rows: int
    groups: float


def standard_errors_in_margin(count: float) -> float:
    """Student's t for so many observations, with Bessel's correction of their variance."""
    return t_quantile(count - 1) * math.sqrt(count / (count - 1))


def _correlation(rows: HeldOutRows) -> float | None:
    """Of the predictions with the truth: Matthews' for classes, and Pearson's for numbers."""
    if rows.truth.dtype.kind != "f":
        return MCC.measure(rows.truth, rows.outcome)
    if np.ptp(rows.truth) and np.ptp(rows.outcome):
        return float(np.corrcoef(rows.truth, rows.outcome)[0, 1])
    return None


def overlap_factor(rows: HeldOutRows) -> float:
    """How much the variance grows because each split's test rows train the other splits' models.

    That correlates the splits' errors, which no spread among the rows can show. It matters most
    for a method that fits noise. The rule and its two limits were chosen by simulation.
    """
    correlation = _correlation(rows)
    # There is no correlation for a constant prediction, which is as stable as can be.
    noise = 0.0 if correlation is None else 1 - max(0.0, correlation)
    return _LEAST_OVERLAP_FACTOR + (_MOST_OVERLAP_FACTOR - _LEAST_OVERLAP_FACTOR) * noise**2


class _Clusters:
    """Held-out rows that are summed together. A cluster may be tested once in each repeat."""

    def __init__(self, codes: Ints, repeats: Ints) -> None:
        clusters = np.unique(codes, return_inverse=True)[1]
        self.count = int(clusters.max()) + 1
        # A visit is the testing of one cluster in one repeat.
        visits, self._visit_of_row = np.unique(repeats * self.count + clusters, return_inverse=True)
        cluster_of_visit = visits % self.count
        self._times_tested = np.bincount(cluster_of_visit)[cluster_of_visit]

    def variance_of_sum(self, terms: Floats) -> float:
        """A cluster's visits count as copies of each other, since a repeat brings no new rows."""
        return float(self._times_tested @ np.bincount(self._visit_of_row, terms) ** 2)


class HeldOutSample:
    """Which rows a data set's splits tested, in the order of the splits. All methods share it."""

    def __init__(self, lines: list[Ints], groups: list[Ints], repeats: Ints) -> None:
        """For each split: its rows' lines in their file, their groups, and the split's repeat."""
        sizes = np.array(list(map(len, lines)))
        repeat_of_row = np.repeat(repeats, sizes)
        all_lines = np.concatenate(lines)
        all_groups = np.concatenate(groups)
        # A score is a mean over the splits, so a row of a small split weighs more.
        self._weights = np.repeat(1 / (len(sizes) * sizes), sizes)
        self._rows = _Clusters(all_lines, repeat_of_row)
        self._groups = _Clusters(all_groups, repeat_of_row)
        distinct_rows = np.unique(all_lines, return_index=True)[1]
        group_sizes = np.unique(all_groups[distinct_rows], return_counts=True)[1]
        # Kish's effective number of groups, which is smaller where a few hold most of the rows.
        kish = float(group_sizes.sum() ** 2 / (group_sizes @ group_sizes))
        # Student's t needs two observations.
        self.effective_groups = max(2.0, kish)

    def standard_error(self, influences: Floats) -> float | None:
        """Of a score on which the rows have those influences, with no regard to training.

        None if all rows are of one group, which says nothing of how groups differ.
        """
        if self._groups.count < 2:
            return None
        terms = self._weights * (influences - self._weights @ influences)
        # A few groups can agree by luck, but grouped rows never tell more than independent ones.
        variance = max(self._groups.variance_of_sum(terms), self._rows.variance_of_sum(terms))
        return math.sqrt(variance)

    def margin(self, influences: Floats, overlap: float) -> Margin | None:
        """`overlap` is the `overlap_factor` of several splits, or 1 for a single split."""
        error = self.standard_error(influences)
        if error is None:
            return None
        size = standard_errors_in_margin(self.effective_groups) * math.sqrt(overlap) * error
        return Margin(size, self._rows.count, self.effective_groups)


def held_out_sample(record: SetRecord, folds: list[FoldResult]) -> HeldOutSample | None:
    """None if the study did not store its rows, or which of them belong together."""
    lines = held_out_lines(folds)
    if lines is None or (record.held_together and record.groups is None):
        return None
    groups = record.groups.codes_at(lines) if record.groups else lines
    return HeldOutSample(lines, groups, np.array([repeat for repeat, _ in record.splits]))


def margin_from_folds(record: SetRecord, folds: list[FoldResult], error: float) -> Margin | None:
    """The wider margin that a score's standard error gives, for lack of a `held_out_sample`."""
    repeats = len({repeat for repeat, _ in record.splits})
    rows = sum(fold.test_rows for fold in folds) // repeats
    if rows < 2:
        return None
    observations = len(folds) if len(folds) > 1 else rows
    return Margin(t_quantile(observations - 1) * error, rows, groups=observations)
