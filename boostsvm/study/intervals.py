"""The 95% interval of one method's score: where its score on new rows is likely to lie.

`benchmarks/coverage.py` measures how often it holds the true score.
"""

import math
from typing import NamedTuple

from scipy import special

from boostsvm.metrics import R2, Metric
from boostsvm.study.influence import Influence, TallyFormula
from boostsvm.study.margins import (
    HeldOutSample,
    Margin,
    margin_from_folds,
    overlap_factor,
    standard_errors_in_margin,
)
from boostsvm.study.pooling import pooled_rows, pooled_tally
from boostsvm.study.results import FoldResult, SetRecord
from boostsvm.study.significance import LEVEL

# A margin below this share of a rate's range is only the error of rounding.
_NO_MARGIN = 1e-6
# A loss has no interval if its margin is this many times its size, as with two or three rows.
_MAX_RELATIVE_MARGIN = 5


class Interval(NamedTuple):
    low: float
    high: float


def _wilson_interval(share: float, trials: float) -> Interval:
    z_squared = float(special.ndtri(1 - LEVEL / 2)) ** 2
    centre = share * trials + z_squared / 2
    reach = math.sqrt(z_squared * (share * (1 - share) * trials + z_squared / 4))
    return Interval(
        (centre - reach) / (trials + z_squared), (centre + reach) / (trials + z_squared)
    )


def _rate_interval(
    metric: Metric, score: float, margin: Margin, influence: Influence | None
) -> Interval:
    """Wilson's interval, for as many independent trials as would give that margin.

    This is Korn and Graubard's effective sample size. For the accuracy of one test set of
    independent rows, the trials are just its rows.
    """
    assert metric.span is not None
    share = min(1.0, max(0.0, (score - metric.lowest) / metric.span))
    relative_margin = margin.size / metric.span
    if relative_margin > _NO_MARGIN and 0 < share < 1:
        standard_error = relative_margin / standard_errors_in_margin(margin.rows)
        trials = share * (1 - share) / standard_error**2
    else:
        # Without a mistake there is no spread to go by, so a group counts as one trial.
        trials = margin.groups * (influence.share_of_rows_at_stake() if influence else 1)
    low, high = _wilson_interval(share, trials)
    return Interval(
        metric.lowest + metric.span * max(0.0, low), metric.lowest + metric.span * min(1.0, high)
    )


def _loss_interval(metric: Metric, score: float, margin: Margin) -> Interval | None:
    """The t interval of the loss's logarithm, since a mean of losses is positive and skewed."""
    loss = 1 - score if metric == R2 else score
    if not 0 < margin.size < loss * _MAX_RELATIVE_MARGIN:
        return None
    factor = math.exp(margin.size / loss)
    if metric == R2:
        return Interval(1 - loss * factor, 1 - loss / factor)
    return Interval(loss / factor, loss * factor)


class ScoreIntervals:
    """The intervals of one column's scores on one data set."""

    def __init__(
        self, record: SetRecord, folds: list[FoldResult], sample: HeldOutSample | None
    ) -> None:
        self._record = record
        self._folds = folds
        self._sample = sample
        self._rows = pooled_rows(folds) if sample else None
        self._overlap = overlap_factor(self._rows) if self._rows and len(folds) > 1 else 1.0

    def of(
        self, metric: Metric, formula: TallyFormula, score: float, error: float | None
    ) -> Interval | None:
        """`formula` gives the metric of a tally, and `error` is the score's standard error."""
        margin = None
        influence = None
        if self._rows and self._sample:
            influence = Influence(metric, self._rows, formula, len(self._record.classes or ()))
            if (by_row := influence.by_row()) is not None:
                margin = self._sample.margin(by_row, self._overlap)
        elif error is not None:
            margin = margin_from_folds(self._record, self._folds, error)
        if margin is None:
            return None
        if not metric.is_rate:
            return _loss_interval(metric, score, margin)
        centre = score
        if metric.needs_tally and not metric.is_row_mean:
            # Folds with few rows of a class bias a mean of F1 or G-mean, but not the pooled value.
            centre = formula(pooled_tally(self._folds)) or score
        low, high = _rate_interval(metric, centre, margin, influence)
        return Interval(min(low, score), max(high, score))
