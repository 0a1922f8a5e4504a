"""How much each held-out row moves a metric: its empirical influence.

To a first approximation, any metric is its true value plus the mean of its rows' influences. So
its standard error is that of a mean. For accuracy this gives the binomial variance, and for AUC
DeLong's.
"""

from collections.abc import Callable

import numpy as np

from boostsvm.metrics import R2, Metric, Tally
from boostsvm.study.pooling import HeldOutRows, row_values
from boostsvm.support.arrays import Floats, Ints

# The slope of a metric is found by adding this fraction of a row to one count of its tally.
_STEP = 1e-4

# A metric as a function of the tally of all classes.
TallyFormula = Callable[[Tally], float | None]


def _changes(formula: TallyFormula, tally: Tally, field: str, step: float) -> Floats:
    """For each class, what the metric gains when `step` is added to that count of the class."""
    before = formula(tally)
    counts = getattr(tally, field)
    # A class without rows must stay without them, or it would join the mean over classes.
    has_rows = (tally.predicted if field == "predicted" else tally.actual) > 0
    changes = np.zeros(len(counts))
    for code in np.flatnonzero(has_rows):
        changed = counts.copy()
        changed[code] += step
        after = formula(tally._replace(**{field: changed}))
        if before is not None and after is not None:
            changes[code] = after - before
    return changes


def _tally_influences(formula: TallyFormula, tally: Tally, rows: HeldOutRows) -> Floats:
    """A row adds 1 to up to three counts, so its influence is the sum of those three slopes."""
    hits, actual, predicted = (_changes(formula, tally, field, _STEP) for field in Tally._fields)
    is_hit = rows.truth == rows.outcome
    changes = is_hit * hits[rows.truth] + actual[rows.truth] + predicted[rows.outcome]
    return len(rows.truth) * changes / _STEP


def _share_below(scores: Floats, others: Floats) -> Floats:
    """For each score, the share of the others that are below it, with a tie as half."""
    others = np.sort(others)
    twice_below = others.searchsorted(scores, "left") + others.searchsorted(scores, "right")
    return twice_below / (2 * len(others))


def _auc_influences(truth: Ints, ranking: Floats) -> Floats:
    influences = np.zeros(len(truth))
    classes = 0
    for code, scores in enumerate(ranking):
        is_positive = truth == code
        positive_share = is_positive.mean()
        if not 0 < positive_share < 1:
            continue
        classes += 1
        positives = scores[is_positive]
        negatives = scores[~is_positive]
        # Each row's placement is the share of its pairs that are in the right order.
        of_positives = _share_below(positives, negatives)
        of_negatives = 1 - _share_below(negatives, positives)
        area = of_positives.mean()
        influences[is_positive] += (of_positives - area) / positive_share
        influences[~is_positive] += (of_negatives - area) / (1 - positive_share)
    return influences / classes


def _r2_influences(truth: Floats, predictions: Floats) -> Floats:
    errors = (truth - predictions) ** 2
    deviations = (truth - truth.mean()) ** 2
    unexplained = errors.mean() / deviations.mean()
    return (unexplained * deviations - errors) / deviations.mean()


class Influence:
    """The influence of some held-out rows on one metric, which must be defined for them."""

    def __init__(
        self, metric: Metric, rows: HeldOutRows, formula: TallyFormula, classes: int
    ) -> None:
        self._metric = metric
        self._rows = rows
        self._formula = formula
        self._classes = classes

    def _tally(self) -> Tally:
        return Tally.of(self._rows.truth, self._rows.outcome, self._classes)

    def by_row(self) -> Floats | None:
        """Each row's influence, up to a constant. None if the scores that it takes are lacking."""
        metric = self._metric
        rows = self._rows
        if metric.is_row_mean:
            return row_values(metric, rows)
        if metric == R2:
            return _r2_influences(rows.truth, rows.outcome)
        if metric.needs_tally:
            return _tally_influences(self._formula, self._tally(), rows)
        return None if rows.scores is None else _auc_influences(rows.truth, rows.scores)

    def share_of_rows_at_stake(self) -> float:
        """For a rate, the share of the rows that it rests on.

        That is all rows for accuracy, but only the positive ones for sensitivity.
        """
        tally = self._tally()
        rows = tally.actual.sum()
        if not self._metric.needs_tally:
            # AUC is only as sure as the rows of its rarest class make it.
            return float(tally.actual[tally.actual > 0].min() / rows)
        assert self._metric.span is not None
        # A rate that rests on n rows moves by 1 / n of its range with one more hit.
        largest_move = abs(_changes(self._formula, tally, "hits", 1)).max() / self._metric.span
        return float(min(1, 1 / (largest_move * rows))) if largest_move else 1.0
