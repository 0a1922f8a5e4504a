"""Conformal error bars, from the errors on rows that neither the model nor the spread has seen."""

import numpy as np

from boostsvm.calibration.folds import FOLDS, calibration_folds, first_with_enough_rows
from boostsvm.calibration.spread import learned_spread
from boostsvm.methods.method import Method
from boostsvm.methods.setup import HeldOutSums, TrainingSetup
from boostsvm.predictors.error_bars import ErrorBars, Spread
from boostsvm.predictors.predictor import Predictor, Wanted
from boostsvm.splitting.splitter import RowSplit, Splitter
from boostsvm.support.arrays import Floats, Ints, distinct, evenly_spaced

# More held-out rows than this would hardly move a bound.
_ENOUGH_ROWS = 5000
# Rows in time order give their scores from the latest fold, but from at least this many rows.
_LEAST_LATEST_ROWS = 40
# The model's error on its own training rows is measured on about this many of them.
_TRAINING_ERROR_ROWS = 1000


def held_out_predictions(method: Method, setup: TrainingSetup) -> HeldOutSums:
    """By the same method's models of the other folds, for as many folds as give enough rows."""
    problem = setup.problem
    # Of blocks of time, the latest must be among them.
    splits = first_with_enough_rows(reversed(calibration_folds(setup)), _ENOUGH_ROWS)
    predictions = []
    models = method.train_on_folds(setup, [split.training for split in splits])
    for model, split in zip(models, splits, strict=True):
        points = problem.points[split.test]
        predictions.append(model.predict(points, Wanted.OUTCOME, setup.workers).outcome)
        setup.on_round(1 / len(splits))
    return HeldOutSums(np.concatenate([one.test for one in splits]), np.concatenate(predictions))


def _splits(rows: Ints, setup: TrainingSetup) -> list[RowSplit]:
    """Places among the held-out rows: some to learn a spread from, and others to score by it."""
    problem = setup.problem
    # A row that was held out several times keeps to one side.
    own_rows, places = np.unique(rows, return_inverse=True)
    splitter = problem.splitter[own_rows]
    if splitter.times is None:
        halves = splitter.folds(problem.strata[own_rows], 2, setup.rng(0))
        scored = [np.isin(places, half) for half in halves.tests]
    else:
        count = max(_LEAST_LATEST_ROWS, len(problem) // FOLDS)
        count = min(count, max(_LEAST_LATEST_ROWS, len(own_rows) // 2))
        scored = [np.isin(places, np.argsort(splitter.times, kind="stable")[-count:])]
    return [RowSplit(np.flatnonzero(~is_test), np.flatnonzero(is_test)) for is_test in scored]


def _independent_count(rows: Ints, splitter: Splitter) -> int:
    """The rows of one group err alike, so they count as one. A lone group counts by its rows.

    So do rows in time order, whose bars are for later rows, and not for other groups.
    """
    groups = 1
    if splitter.groups is not None and splitter.times is None:
        groups = len(distinct(splitter.groups[rows]))
    return groups if groups > 1 else len(distinct(rows))


def _evenly_ranked(scores: Floats, weights: Floats, count: int) -> Floats:
    """`count` ascending scores, of which each stands for the same share of the weight."""
    shares = (np.arange(count) + 0.5) / count
    return np.quantile(scores, shares, weights=weights, method="inverted_cdf")


def _gain_from_all_rows(
    predictor: Predictor, rows: Ints, errors: Floats, setup: TrainingSetup
) -> float:
    """The share by which the final model errs less than the folds' models, which saw fewer rows.

    With n rows, a smoother errs on new rows by about noise + V/n, and on its own by noise - V/n.
    So the gap between held-out and training error tells V. Of that gap, the rows that one of K
    folds holds out are worth 1 / (2K - 1).

    A model that memorises noise has a wide gap too, yet gains little from more rows. So the gap
    counts only by the share of the targets' spread that the model explains.
    """
    problem = setup.problem
    places = evenly_spaced(len(rows), _TRAINING_ERROR_ROWS)
    fitted = predictor.predict(problem.points[rows[places]], Wanted.OUTCOME, setup.workers).outcome
    targets = problem.targets[rows[places]]
    training_error = abs(targets - fitted).sum()
    held_out_error = errors[places].sum()
    constants_error = abs(targets - np.median(targets)).sum()
    if not training_error < held_out_error < constants_error:
        return 0.0
    gap = 1 - training_error / held_out_error
    explained_share = 1 - held_out_error / constants_error
    folds = max(FOLDS, setup.settings.tune_folds)
    return float(gap * explained_share / (2 * folds - 1))


def error_bars(predictor: Predictor, held_out: HeldOutSums, setup: TrainingSetup) -> ErrorBars:
    rows, predictions = held_out
    splitter = setup.problem.splitter
    errors = abs(setup.problem.targets[rows] - predictions)
    features = setup.problem.points.values

    def spread_from(places: Ints) -> Spread:
        places = places[evenly_spaced(len(places), _ENOUGH_ROWS)]
        return learned_spread(errors[places], predictions[places], features[rows[places]])

    splits = _splits(rows, setup)
    scores = []
    for learning, scored in splits:
        spreads = spread_from(learning).of(predictions[scored], features[rows[scored]])
        scores.append(errors[scored] / spreads)
    all_learning = np.sort(np.concatenate([split.training for split in splits]))
    all_scored = rows[np.concatenate([split.test for split in splits])]
    count = _independent_count(all_scored, splitter)
    weights = setup.row_weights[all_scored]
    ranked = _evenly_ranked(np.concatenate(scores), weights, min(count, _ENOUGH_ROWS))
    # A new subject or a later time brings errors that more rows would not have prevented.
    if splitter.times is None and count > len(distinct(all_scored)) / 2:
        ranked *= 1 - _gain_from_all_rows(predictor, rows, errors, setup)
    return ErrorBars(spread_from(all_learning), ranked)
