"""Probabilities from decision values: a sigmoid for each pair of classes, then one coupling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from boostsvm.methods.held_out import HeldOut
from boostsvm.methods.margins import SURE
from boostsvm.methods.training import Training
from boostsvm.support.arrays import Floats, Ints, spans
from boostsvm.svm.batch import class_pairs, own_pairs

# As in LIBSVM, no pair is ever quite sure.
_LEAST_CHANCE = 1e-7
_COUPLED_ENTRIES = 1 << 18
_NEWTON_STEPS = 100
# In rows' worth of evidence: the pull to slope 1 and offset 0, which a pair without rows gets.
_PULL = 0.01


def _sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds.clip(-SURE, SURE)))


def _coupled(chances: Floats, classes: int) -> Floats:
    """Wu, Lin and Weng's second method, which LIBSVM iterates towards, solved exactly."""
    (first, second), rows, own = class_pairs(classes), len(chances), np.arange(classes)
    wins = np.zeros((rows, classes, classes))
    wins[:, first, second], wins[:, second, first] = chances, 1 - chances
    # Adding 1 to every entry builds in that the probabilities sum to 1, and keeps it regular.
    system = 1 - wins * wins.transpose(0, 2, 1)
    system[:, own, own] += (wins**2).sum(axis=1)
    found = np.linalg.solve(system, np.ones((rows, classes, 1)))[..., 0].clip(_LEAST_CHANCE**2)
    return found / found.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Calibration:
    """By pair: the log odds of its first class are slope × decision value + offset."""

    slopes: Floats
    offsets: Floats
    # One number, for `Ensemble.faded`.
    fading: Floats

    def probabilities(self, decisions: Floats, classes: int) -> Floats:
        """By row and class, from the members' mean decision values by pair and row."""
        chances = _sigmoid(decisions.T * self.slopes + self.offsets)
        chances = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        if classes == 2:
            return np.hstack([chances, 1 - chances])
        blocks = spans(len(chances), _COUPLED_ENTRIES // classes**2)
        return np.vstack([_coupled(chances[rows], classes) for rows in blocks])


def _logistic(pairs: Ints, count: int, values: Floats, targets: Floats, weights: Floats) -> Floats:
    """The slope and offset of each of `count` pairs, all at once, by Newton's method."""
    terms, prior = np.array([values, np.ones(len(values))]), np.array([[1.0], [0.0]])

    def by_pair(addends: Floats) -> Floats:
        return np.bincount(pairs, weights * addends, count).astype(float)

    # From 0, where the loss curves most, steps fall short rather than overshoot.
    found = np.zeros((2, count))
    for _ in range(_NEWTON_STEPS):
        chances = _sigmoid((found[:, pairs] * terms).sum(axis=0))
        spread = chances * (1 - chances)
        downhill = _PULL * (prior - found) + [by_pair((targets - chances) * one) for one in terms]
        curves = np.array([[by_pair(spread * one * other) for one in terms] for other in terms])
        step = np.linalg.solve(curves.T + _PULL * np.eye(2), downhill.T[..., None])[..., 0].T
        found += step
        if abs(step).max() < 1e-8:
            break
    return found


def calibrated(training: Training, held: HeldOut, fadings: Sequence[float]) -> Calibration:
    """Platt's sigmoids, at the fading that fits best. Weights tilt them as they tilt the SVMs."""
    problem, labels = training.problem, training.problem.targets[held.rows]
    # Where there are no draws, the class weights hold --balance already.
    weights = training.starting_weights() if problem.formulation.on_draws else training.row_weights
    weights = (weights * problem.class_weights[problem.targets])[held.rows]
    weights = weights * len(weights) / (weights.sum() or 1.0)
    rivals, pairs = own_pairs(labels, problem.classes)
    # Half a row of doubt gives a finite slope to classes that never mix.
    doubt = 0.5 / (np.bincount(labels)[labels] + 1)
    targets = np.where(labels < rivals, 1 - doubt, doubt).ravel()
    count, weights = len(class_pairs(problem.classes)[0]), np.tile(weights, len(rivals))
    pairs = pairs.ravel()
    rates = cache(lambda: _logistic(pairs, count, 0 * targets, targets, weights)[1])

    def fitted(fading: float, values: Floats) -> tuple[float, Calibration]:
        slopes, offsets = _logistic(pairs, count, values, targets, weights)
        if (is_backwards := slopes < 0).any():
            # Holding out a rare class's row makes it lose: no reason to contradict the SVM.
            slopes, offsets = slopes.clip(0), np.where(is_backwards, rates(), offsets)
        log_odds = slopes[pairs] * values + offsets[pairs]
        loss = weights @ (np.logaddexp(0, log_odds) - targets * log_odds)
        return loss, Calibration(slopes, offsets, np.array([fading]))

    return min(map(fitted, fadings, map(np.ravel, held.decisions)), key=lambda fit: fit[0])[1]
