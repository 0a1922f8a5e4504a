"""One column's metrics on one data set, from its stored folds: at the end, and round by round."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from boostsvm.data.formats.tokens import class_code
from boostsvm.errors import BoostSVMError, listed, option, quoted
from boostsvm.metrics import MSE, R2, Metric, Tally
from boostsvm.study.results import FoldResult, SetRecord
from boostsvm.study.significance import standard_error
from boostsvm.support.arrays import Floats, Ints, Targets


@dataclass(frozen=True)
class Score:
    mean: float | None
    sd: float | None = None
    # Measured on all folds' rows together, because some fold alone left it undefined.
    pooled: bool = False
    # The standard error of the mean, where there is a way to tell it.
    error: float | None = None
    by_fold: Sequence[float | None] = ()


class Curve(NamedTuple):
    rounds: Ints
    mean: Floats
    # NaN where there is no way to tell.
    error: Floats


class HeldOutRows(NamedTuple):
    """The held-out rows of some folds together."""

    truth: Targets
    outcome: Targets
    scores: Floats | None


def positive_code(record: SetRecord) -> int | None:
    return None if record.positive is None else class_code(record.positive, record.classes or ())


def check_positive(records: list[SetRecord]) -> None:
    """One label rarely suits all sets, but it must suit some set that it is given for."""
    for label in dict.fromkeys(one.positive for one in records if one.positive is not None):
        given = [one for one in records if one.positive == label]
        if all(positive_code(one) is None for one in given):
            classes = dict.fromkeys(str(each) for one in given for each in one.classes or ())
            remedy = f"use {listed(map(quoted, classes), 12)}" if classes else "leave it out"
            raise BoostSVMError(f"{option('positive')} {quoted(label)} is not a class; {remedy}")


def pooled_tally(folds: list[FoldResult]) -> Tally:
    return Tally(*np.sum([fold.tally or [] for fold in folds], axis=0))


def pooled_rows(folds: list[FoldResult], scored: bool = True) -> HeldOutRows | None:
    stored = [fold.held_out for fold in folds if fold.held_out]
    if len(stored) < len(folds):
        return None
    scores = [one.scores.array() for one in stored if one.scores and scored]
    return HeldOutRows(
        np.concatenate([one.truth.array() for one in stored]),
        np.concatenate([one.outcome.array() for one in stored]),
        np.hstack(scores) if len(scores) == len(stored) else None,
    )


def row_losses(fold: FoldResult) -> Floats:
    if (rows := pooled_rows([fold], scored=False)) is None:
        return np.array(fold.losses or [], dtype=float)
    return 1.0 * (rows.truth != rows.outcome) if fold.tally else (rows.truth - rows.outcome) ** 2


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
        rows = pooled_rows([folds[place] for place in places], scored=False)
        if rows is None:
            return None
        variance = rows.truth.var() if np.ptp(rows.truth) else np.nan
        sizes = np.array([folds[place].test_rows for place in places])
        slopes[places] = sizes / sizes.mean() / variance
    return slopes


class Scorer:
    """Measures columns on one data set."""

    def __init__(self, record: SetRecord) -> None:
        self._test_to_train, self._positive = record.test_to_train, positive_code(record)
        self._repeats = np.array([repeat for repeat, _ in record.splits])

    def _of_tally(self, metric: Metric, tally: Tally) -> float | None:
        if metric.needs == "tally":
            return metric.formula(tally)
        return (
            None if self._positive is None else metric.formula(tally.against_rest(self._positive))
        )

    def _of_fold(self, metric: Metric, fold: FoldResult) -> float | None:
        if metric.needs == "positive":
            return self._of_tally(metric, pooled_tally([fold]))
        return fold.metrics.get(metric.name)

    def _by_fold(self, metric: Metric, folds: list[FoldResult]) -> list[Any]:
        slopes = _r2_slopes(folds, self._repeats) if metric == R2 else None
        if slopes is None:
            return [self._of_fold(metric, fold) for fold in folds]
        terms = 1 - slopes * np.array(self._by_fold(MSE, folds))
        return [None if np.isnan(term) else term for term in terms.tolist()]

    def _errors(self, metric: Metric, values: Floats, rows: int) -> Floats:
        """For values by fold and round. A single split tells only of a share of its rows."""
        if self._test_to_train is not None:
            return standard_error(values, self._test_to_train)
        if metric.is_row_mean and metric.span:
            return np.sqrt(values[0] * (metric.span - values[0]) / rows)
        return np.full(values.shape[1], np.nan)

    def score(self, folds: list[FoldResult], metric: Metric) -> Score:
        values = self._by_fold(metric, folds)
        if None not in values:
            array = np.array(values)
            error = float(self._errors(metric, array[:, None], folds[0].test_rows)[0])
            sd = float(array.std(ddof=1)) if values[1:] else None
            return Score(float(array.mean()), sd, False, None if np.isnan(error) else error, values)
        pooled = None
        if metric.needs in ("tally", "positive"):
            pooled = self._of_tally(metric, pooled_tally(folds))
        elif metric.needs == "ranking" and (rows := pooled_rows(folds)):
            pooled = metric.measure(*rows)
        return Score(pooled, pooled=pooled is not None, by_fold=values)

    def curve(self, folds: list[FoldResult], metric: Metric) -> Curve | None:
        """The rounds at which the metric is known. A run that stopped keeps its last value."""
        is_tallied = metric.needs in ("tally", "positive") and folds[0].tallies is not None
        slopes = _r2_slopes(folds, self._repeats) if metric == R2 else None
        stored_name = metric.name if slopes is None else MSE.name
        stored = [fold.tallies if is_tallied else fold.curves.get(stored_name) for fold in folds]
        if len(runs := [one.array() for one in stored if one]) < len(folds):
            return None
        rounds = np.arange(max(map(len, runs)))
        values = np.array([run[np.minimum(rounds, len(run) - 1)] for run in runs], dtype=float)
        if slopes is not None:
            values = 1 - slopes[:, None] * values
        if is_tallied:
            tallies, values = values, self._by_tally(metric, values)
        mean, error = values.mean(axis=0), self._errors(metric, values, folds[0].test_rows)
        if is_tallied and np.isnan(mean[-1]):
            mean, error = self._by_tally(metric, tallies.sum(axis=0)[None])[0], error * np.nan
        known = ~np.isnan(mean)
        return Curve(rounds[known] + 1, mean[known], error[known]) if known.any() else None

    def _by_tally(self, metric: Metric, tallies: Floats) -> Floats:
        values = [[self._of_tally(metric, Tally(*one)) for one in run] for run in tallies]
        return np.array(values, dtype=float)
