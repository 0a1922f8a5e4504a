"""One column's metrics on one data set, from its stored folds: at the end, and round by round."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from boostsvm.metrics import ACCURACY, BRIER, LOG_LOSS, MAE, MSE, R2, RMSE, Metric, Tally
from boostsvm.study.influence import Influence
from boostsvm.study.intervals import ScoreIntervals
from boostsvm.study.margins import held_out_sample
from boostsvm.study.packed import PackedArray
from boostsvm.study.pooling import fold_row_values, pooled_rows, pooled_tally
from boostsvm.study.positive_class import positive_code
from boostsvm.study.results import FoldResult, SetRecord
from boostsvm.study.significance import standard_error
from boostsvm.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Score:
    """One metric of one column on one data set. None stands for an undefined value."""

    mean: float | None
    # The standard deviation over the folds.
    sd: float | None = None
    # Whether `mean` is of all folds' rows together, because some fold alone left it undefined.
    pooled: bool = False
    # The standard error of the mean, where it can be estimated.
    error: float | None = None
    by_fold: Sequence[float | None] = ()
    # The ends of the 95% interval of the score on new rows.
    low: float | None = None
    high: float | None = None


class Curve(NamedTuple):
    """A metric's mean over the folds, after each of some rounds."""

    rounds: Ints
    mean: Floats
    # The standard error of each mean, or NaN where it cannot be estimated.
    error: Floats


def _r2_slopes(folds: list[FoldResult], repeats: Ints) -> Floats | None:
    """For each fold, the slope s that makes 1 - s × MSE its term of its repeat's R².

    A repeat's R² is 1 - (squared errors) / (squared deviations from the mean), both summed over
    all its held-out rows. A fold's own R² would divide by the variance of its few rows, which can
    be next to nothing. The terms share the repeat's denominator instead, so their mean is exactly
    its R², and their spread can be tested like any other metric's.

    The slope is NaN where the target is constant. Without the stored rows, there are none.
    """
    slopes = np.empty(len(folds))
    for repeat in set(repeats.tolist()):
        places = np.flatnonzero(repeats == repeat)
        rows = pooled_rows([folds[place] for place in places], with_scores=False)
        if rows is None:
            return None
        variance = rows.truth.var() if np.ptp(rows.truth) else np.nan
        sizes = np.array([folds[place].test_rows for place in places])
        slopes[places] = sizes / sizes.mean() / variance
    return slopes


def _by_fold_and_round(stored: list[PackedArray | None]) -> Floats | None:
    """The folds' curves as one array, if all have one. A run that stopped keeps its last value."""
    runs = [packed.array() for packed in stored if packed]
    if len(runs) < len(stored):
        return None
    rounds = np.arange(max(map(len, runs)))
    return np.array([run[np.minimum(rounds, len(run) - 1)] for run in runs], dtype=float)


def _known_part(means: Floats, errors: Floats) -> Curve | None:
    """The curve through the rounds at which the metric was measured and is defined."""
    known = np.flatnonzero(~np.isnan(means))
    return Curve(known + 1, means[known], errors[known]) if len(known) else None


def _stored_value(metric: Metric, fold: FoldResult) -> float | None:
    """The fold's own value. Release 0.2.0 stored no MAE or Brier score, but its rows give them."""
    if metric.name in fold.metrics:
        return fold.metrics[metric.name]
    if metric == MAE or (metric == BRIER and LOG_LOSS.name in fold.metrics):
        values = fold_row_values(metric, fold)
        return None if values is None else float(values.mean())
    return None


def _root(value: float | None) -> float | None:
    return None if value is None else math.sqrt(value)


def _rmse_score(mse: Score) -> Score:
    """The root of the mean MSE. The mean of the folds' roots would be too low if they are small."""
    mean = _root(mse.mean)
    by_fold = list(map(_root, mse.by_fold))
    return Score(
        mean,
        sd=None if mse.sd is None else float(np.std(np.array(by_fold), ddof=1)),
        error=mse.error / (2 * mean) if mse.error and mean else mse.error,
        by_fold=by_fold,
        low=_root(mse.low),
        high=_root(mse.high),
    )


def _rmse_curve(mse: Curve) -> Curve:
    mean = np.sqrt(mse.mean)
    return Curve(mse.rounds, mean, mse.error / np.where(mean > 0, 2 * mean, 1))


class Scorer:
    """Measures columns on one data set. Each call takes the folds of one column."""

    def __init__(self, record: SetRecord, folds: list[FoldResult]) -> None:
        """`folds` may be those of any column, since all test the same rows."""
        self.record = record
        self.sample = held_out_sample(record, folds)
        self._positive = positive_code(record)
        self._repeats = np.array([repeat for repeat, _ in record.splits])

    def _of_tally(self, metric: Metric, tally: Tally) -> float | None:
        if metric.needs == "tally":
            return metric.formula(tally)
        if self._positive is None:
            return None
        return metric.formula(tally.against_rest(self._positive))

    def _of_tallies(self, metric: Metric, tallies: Floats) -> Floats:
        """The metric of each round's tally, or NaN where it is undefined."""
        return np.array([self._of_tally(metric, Tally(*tally)) for tally in tallies], dtype=float)

    def _by_fold(self, metric: Metric, folds: list[FoldResult]) -> list[Any]:
        if metric.needs == "positive":
            # A report can name another positive class, so these metrics are not stored.
            return [self._of_tally(metric, pooled_tally([fold])) for fold in folds]
        if metric == R2 and (slopes := _r2_slopes(folds, self._repeats)) is not None:
            terms = 1 - slopes * np.array(self._by_fold(MSE, folds))
            return [None if np.isnan(term) else term for term in terms.tolist()]
        return [_stored_value(metric, fold) for fold in folds]

    def _of_all_rows(self, metric: Metric, folds: list[FoldResult]) -> float | None:
        if metric.needs_tally:
            return self._of_tally(metric, pooled_tally(folds))
        if metric.needs == "ranking" and (rows := pooled_rows(folds)):
            return metric.measure(*rows)
        return None

    def influences(self, metric: Metric, folds: list[FoldResult]) -> Floats | None:
        """Each held-out row's influence on the metric, if the folds stored what that takes."""
        rows = pooled_rows(folds, with_scores=metric.needs in ("ranking", "probabilities"))
        if rows is None:
            return None
        formula = partial(self._of_tally, metric)
        return Influence(metric, rows, formula, len(self.record.classes or ())).by_row()

    def _independent_rows(self, fold: FoldResult) -> float:
        """How many independent rows would measure a single split's accuracy as well, or NaN."""
        if self.record.groups is None:
            # An earlier release may have held rows together without storing their groups.
            return math.nan if self.record.held_together else fold.test_rows
        points = fold_row_values(ACCURACY, fold)
        assert self.sample is not None and points is not None
        error = self.sample.standard_error(points)
        if error is None:
            return math.nan
        if not np.ptp(points):
            # All rows are right, or all wrong. With no spread to go by, a group counts as one row.
            return self.sample.effective_groups
        return float(points.var()) / error**2

    def _standard_errors(self, metric: Metric, values: Floats, folds: list[FoldResult]) -> Floats:
        """For `values` by fold and round, the standard error of each round's mean."""
        if self.record.test_to_train is not None:
            return standard_error(values, self.record.test_to_train)
        if metric == ACCURACY:
            # This is a binomial share. Only the last round's rows are stored, so they tell for
            # every round how much the groups widen its error.
            return np.sqrt(values[0] * (100 - values[0]) / self._independent_rows(folds[0]))
        return np.full(values.shape[1], np.nan)

    def _score(self, folds: list[FoldResult], metric: Metric) -> Score:
        by_fold = self._by_fold(metric, folds)
        if None in by_fold:
            pooled = self._of_all_rows(metric, folds)
            return Score(pooled, pooled=pooled is not None, by_fold=by_fold)
        values = np.array(by_fold)
        error = float(self._standard_errors(metric, values[:, None], folds)[0])
        return Score(
            float(values.mean()),
            sd=float(values.std(ddof=1)) if len(values) > 1 else None,
            error=None if np.isnan(error) else error,
            by_fold=by_fold,
        )

    def scores(self, folds: list[FoldResult], metrics: list[Metric]) -> dict[str, Score]:
        """The score in each of those metrics, by its name."""
        intervals = ScoreIntervals(self.record, folds, self.sample)
        scores: dict[str, Score] = {}
        for metric in metrics:
            if metric == RMSE:
                scores[metric.name] = _rmse_score(scores[MSE.name])
                continue
            score = self._score(folds, metric)
            if score.mean is not None:
                formula = partial(self._of_tally, metric)
                low, high = intervals.of(metric, formula, score.mean, score.error) or (None, None)
                score = replace(score, low=low, high=high)
            scores[metric.name] = score
        return scores

    def curve(self, folds: list[FoldResult], metric: Metric) -> Curve | None:
        """The metric round by round, or None if the folds have no such record."""
        if metric == RMSE:
            mse_curve = self.curve(folds, MSE)
            return None if mse_curve is None else _rmse_curve(mse_curve)
        tallies = (
            _by_fold_and_round([fold.tallies for fold in folds]) if metric.needs_tally else None
        )
        values: Floats | None
        if tallies is not None:
            values = np.array([self._of_tallies(metric, of_fold) for of_fold in tallies])
            if np.isnan(values[:, -1]).any():
                # As in `_score`, a metric that some fold leaves undefined is measured on them all.
                means = self._of_tallies(metric, tallies.sum(axis=0))
                return _known_part(means, np.full(len(means), np.nan))
        elif metric == R2 and (slopes := _r2_slopes(folds, self._repeats)) is not None:
            mse = _by_fold_and_round([fold.curves.get(MSE.name) for fold in folds])
            values = None if mse is None else 1 - slopes[:, None] * mse
        else:
            values = _by_fold_and_round([fold.curves.get(metric.name) for fold in folds])
        if values is None:
            return None
        errors = self._standard_errors(metric, values, folds)
        return _known_part(values.mean(axis=0), errors)
