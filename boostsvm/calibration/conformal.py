"""Conformal error bars, from the errors on rows that neither the model nor the spread has seen."""

import numpy as np

from boostsvm.calibration.spread import geometric_mean, learned_spread
from boostsvm.methods.method import Method
from boostsvm.methods.setup import HeldOutSums, TrainingSetup
from boostsvm.predictors.error_bars import ErrorBars
from boostsvm.predictors.predictor import Wanted
from boostsvm.splitting.splitter import RowSplit, Splitter
from boostsvm.support.arrays import Floats, Ints, distinct

_FOLDS = 5
# More held-out rows than this would hardly move a bound.
_ENOUGH_ROWS = 5000
# Rows in time order give their scores from the latest fold, but from at least this many rows.
_LEAST_LATEST_ROWS = 40


def held_out_predictions(method: Method, setup: TrainingSetup) -> HeldOutSums:
    """By the same method's models of the other folds, for as many folds as give enough rows."""
    problem = setup.problem
    splits = []
    held_out_rows = 0
    # Of blocks of time, the latest must be among them.
    for split in reversed(list(problem.splitter.folds(problem.strata, _FOLDS, setup.rng(0)))):
        if held_out_rows < _ENOUGH_ROWS:
            splits.append(split)
            held_out_rows += len(split.test)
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
        count = max(_LEAST_LATEST_ROWS, len(problem) // _FOLDS)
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


def error_bars(held_out: HeldOutSums, setup: TrainingSetup) -> ErrorBars:
    rows, predictions = held_out
    errors = abs(setup.problem.targets[rows] - predictions)
    features = setup.problem.points.values
    spreads = []
    scores = []
    scored_rows = []
    for learning, scored in _splits(rows, setup):
        learning = learning[:: max(1, len(learning) // _ENOUGH_ROWS)]
        spread = learned_spread(errors[learning], predictions[learning], features[rows[learning]])
        spreads.append(spread)
        scores.append(errors[scored] / spread.of(predictions[scored], features[rows[scored]]))
        scored_rows.append(rows[scored])
    all_scored = np.concatenate(scored_rows)
    count = min(_ENOUGH_ROWS, _independent_count(all_scored, setup.problem.splitter))
    ranked = _evenly_ranked(np.concatenate(scores), setup.row_weights[all_scored], count)
    return ErrorBars(geometric_mean(spreads), ranked)
