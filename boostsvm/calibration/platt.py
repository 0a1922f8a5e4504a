"""Platt's method: a sigmoid for each pair of classes, fitted to held-out decision values."""

from functools import cached_property

import numpy as np

from boostsvm.calibration.held_out import held_out_decisions
from boostsvm.calibration.stand_ins import StandIns
from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.predictors.calibrated import Calibrated, sigmoid
from boostsvm.predictors.predictor import Sigmoids
from boostsvm.predictors.vote import Vote
from boostsvm.support.arrays import Floats, Ints
from boostsvm.svm.batch import class_pairs, own_pairs

# Boosting's later members draw mostly hard rows, so their decision values blur the classes' rates.
# Their weights may therefore fade, by whichever of these factors fits best, with each round.
_FADINGS = (1.0, 0.95, 0.85, 0.7, 0.5, 0.25)
_MOST_NEWTON_STEPS = 100
_SMALLEST_STEP = 1e-8
# A spread below this share of the mean is rounding: the decision values are all alike.
_ROUNDING = 1e-13
# A prior of this many rows' worth pulls towards slope 1 and offset 0. A pair without rows gets it.
_PRIOR_ROWS = 0.01


class _Cases:
    """What the sigmoids are fitted to: a case for each held-out row and each rival class."""

    def __init__(self, setup: TrainingSetup, rows: Ints) -> None:
        problem = setup.problem
        labels = problem.targets[rows]
        rivals, pairs = own_pairs(labels, problem.classes)
        self._pairs = pairs.ravel()
        self._pair_count = len(class_pairs(problem.classes)[0])
        # Half a row of doubt gives a finite slope to classes that never mix.
        doubt = 0.5 / (np.bincount(labels)[labels] + 1)
        self._targets = np.where(labels < rivals, 1 - doubt, doubt).ravel()
        # Weights tilt the sigmoids as they tilt the SVMs. Where there are no draws, the class
        # weights hold --balance already.
        weights = setup.starting_weights() if problem.formulation.on_draws else setup.row_weights
        weights = (weights * problem.class_weights[problem.targets])[rows]
        self._weights = np.tile(weights * len(weights) / (weights.sum() or 1.0), len(rivals))

    def _sum_by_pair(self, addends: Floats) -> Floats:
        return np.bincount(self._pairs, self._weights * addends, self._pair_count).astype(float)

    def _logistic_regression(self, values: Floats) -> Sigmoids:
        """For all pairs at once, by Newton's method."""
        inputs = np.array([values, np.ones(len(values))])
        prior = np.array([[1.0], [0.0]])
        # From 0, where the loss curves most, steps fall short rather than overshoot.
        fitted = np.zeros((2, self._pair_count))
        for _ in range(_MOST_NEWTON_STEPS):
            chances = sigmoid((fitted[:, self._pairs] * inputs).sum(axis=0))
            variances = chances * (1 - chances)
            downhill = _PRIOR_ROWS * (prior - fitted)
            downhill += [self._sum_by_pair((self._targets - chances) * one) for one in inputs]
            curvature = [[self._sum_by_pair(variances * a * b) for a in inputs] for b in inputs]
            hessians = np.array(curvature).T + _PRIOR_ROWS * np.eye(2)
            step = np.linalg.solve(hessians, downhill.T[..., None])[..., 0].T
            fitted += step
            if abs(step).max() < _SMALLEST_STEP:
                break
        return Sigmoids(*fitted)

    @cached_property
    def _class_log_odds(self) -> Floats:
        return self._logistic_regression(np.zeros(len(self._pairs))).offsets

    def fitted(self, values: Floats, means: Floats, spreads: Floats) -> Sigmoids:
        """The fit is in units of the final model's spread, by pair, so that scale cannot matter."""
        pairs = self._pairs
        spreads = np.where(spreads > _ROUNDING * abs(means), spreads, 1.0)
        slopes, offsets = self._logistic_regression((values - means[pairs]) / spreads[pairs])
        slopes = slopes / spreads
        offsets = offsets - slopes * means
        is_backwards = slopes < 0
        if is_backwards.any():
            # Holding out a rare class's row makes it lose, which is no reason to contradict the
            # SVM. Such a pair gets its classes' rates, whatever the decision value.
            return Sigmoids(slopes.clip(0), np.where(is_backwards, self._class_log_odds, offsets))
        return Sigmoids(slopes, offsets)

    def log_loss(self, sigmoids: Sigmoids, values: Floats) -> float:
        log_odds = sigmoids.slopes[self._pairs] * values + sigmoids.offsets[self._pairs]
        return float(self._weights @ (np.logaddexp(0, log_odds) - self._targets * log_odds))


def calibrated(method: Method, result: TrainingResult, setup: TrainingSetup) -> Calibrated:
    """The method's vote or single SVM, with sigmoids."""
    vote = result.predictor
    assert isinstance(vote, Vote)
    fadings = _FADINGS if result.final_weights is not None else (1.0,)
    stand_ins = StandIns(vote, setup, fadings)
    held_out = held_out_decisions(method, result, setup, stand_ins)
    cases = _Cases(setup, held_out.rows)
    means, spreads = stand_ins.final_moments()
    candidates = []
    for place, fading in enumerate(fadings):
        values = held_out.decisions[place].ravel()
        sigmoids = cases.fitted(values, means[place], spreads[place])
        candidates.append((cases.log_loss(sigmoids, values), Calibrated(vote, sigmoids, fading)))
    return min(candidates, key=lambda candidate: candidate[0])[1]
