"""Learning the metric: first a weight for each input, and then a matrix that mixes the inputs."""

import math
from typing import Any, NamedTuple

import numpy as np

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.metric.objective import LeaveOneOut
from boostsvm.methods.boost_plus.task import Task
from boostsvm.support.arrays import Floats, Ints
from boostsvm.svm.featurewise import Singles

# Adam's learning rate for the log weights.
_WEIGHT_RATE = 0.05
# Its learning rate for the matrix.
_MATRIX_RATE = 0.015
# Its learning rate for the log noise.
_NOISE_RATE = 0.1
# The log weights are pulled to 0 by this many rows' worth of evidence.
_WEIGHT_PULL = 20
# The matrix is pulled to the identity by this many rows' worth.
_MATRIX_PULL = 100
# The noise, which is 1 / C, starts at this.
_FIRST_NOISE = 0.1
# For a numeric target, it stays within these bounds.
_NOISE_OF_NUMBERS = (0.002, 20)
# For classes it stays within these, since labels are never free of noise.
_NOISE_OF_CLASSES = (0.05, 20)
# Only this many inputs, those that the weights spread most, go on to the matrix.
_MOST_MIXED_INPUTS = 128
# One batch in this many is drawn from all rows. The others are neighbours, as a local SVM's are.
_RANDOM_BATCH_PERIOD = 3
# Such a batch is drawn from one row's nearest neighbours: this many times as many as it needs.
_NEIGHBOURHOOD = 1.5
# Neighbours are sought in the metric as it stood up to this many steps ago.
_STEPS_BETWEEN_MAPPINGS = 20


class LearnedMetric(NamedTuple):
    # The inputs that it uses, and the matrix that maps them.
    inputs: Ints
    matrix: Floats
    noise: float


class _Adam:
    """Adam's steps, of about 1 each. A gradient far below the others' gives a shorter step."""

    _MOMENTUM = 0.85
    _MEMORY = 0.98
    _SHARED_SCALE = 0.1

    def __init__(self) -> None:
        self._steps = 0
        self._mean: Any = 0.0
        self._square: Any = 0.0

    def step(self, gradient: Any) -> Any:
        self._steps += 1
        self._mean = self._MOMENTUM * self._mean + (1 - self._MOMENTUM) * gradient
        self._square = self._MEMORY * self._square + (1 - self._MEMORY) * gradient**2
        mean = self._mean / (1 - self._MOMENTUM**self._steps)
        square = self._square / (1 - self._MEMORY**self._steps)
        return mean / (np.sqrt(square + self._SHARED_SCALE * np.mean(square)) + 1e-9)


def _slowing(step: int, steps: int) -> float:
    """The rates hold for about half of the steps, and then fall to a tenth."""
    return min(1, 2 * (1 - step / steps) + 0.1)


class _Learner:
    def __init__(self, task: Task, rows: Ints, budget: Budget) -> None:
        problem = task.problem
        targets = problem.targets[rows]
        self._budget = budget
        self._rng = task.rng("metric", rows)
        self._objective = LeaveOneOut()
        # Rows are drawn by their weight, and those of a rare class more often.
        self._chances = task.row_weights[rows]
        if problem.classes:
            self._chances = self._chances / np.sqrt(np.bincount(targets)[targets])
            scored = np.arange(task.learned_scores)
            self._targets = (targets[:, None] == scored).astype(np.float32)
        else:
            self._targets = targets[:, None].astype(np.float32)
        self._noise_bounds = _NOISE_OF_CLASSES if problem.classes else _NOISE_OF_NUMBERS
        self._noise_adam = _Adam()
        self.noise = _FIRST_NOISE

    def _seek_neighbours_in(self, points: Singles) -> None:
        self._points = points
        self._norms = np.einsum("ij,ij->i", points, points)

    def _batch(self, step: int) -> Ints:
        size = self._budget.batch_rows
        pool = np.arange(len(self._chances))
        # The rows with the lowest keys are a sample by `_chances`, without replacement.
        keys = self._rng.standard_exponential(len(pool)) / self._chances
        neighbours = int(_NEIGHBOURHOOD * size)
        if step % _RANDOM_BATCH_PERIOD and neighbours < len(pool):
            distances = self._norms - 2 * (self._points @ self._points[keys.argmin()])
            pool = np.argpartition(distances, neighbours)[:neighbours]
        if size >= len(pool):
            return pool
        return pool[np.argpartition(keys[pool], size)[:size]]

    def _gradient(self, points: Singles, batch: Ints) -> Singles:
        """For each of the batch's points. The noise takes its own step on the way."""
        by_point, by_noise = self._objective.gradients(points, self._targets[batch], self.noise)
        self.noise *= math.exp(_NOISE_RATE * self._noise_adam.step(by_noise))
        self.noise = min(max(self.noise, self._noise_bounds[0]), self._noise_bounds[1])
        return by_point

    def weights(self, inputs: Singles, sources: Ints) -> Singles:
        """Each weight is a product of three factors: its input's, its column's, and one for all."""
        steps = self._budget.weight_steps
        pull = _WEIGHT_PULL / len(inputs)
        # These are the factors' logs.
        own = np.zeros(len(sources))
        by_column = np.zeros(sources.max() + 1)
        shared = 0.0
        own_adam = _Adam()
        column_adam = _Adam()
        shared_adam = _Adam()
        weights = np.ones(len(sources), np.float32)
        for step in range(steps):
            if step % _STEPS_BETWEEN_MAPPINGS == 0:
                self._seek_neighbours_in(inputs * weights)
            batch = self._batch(step)
            points = inputs[batch] * weights
            gradient = (self._gradient(points, batch) * points).sum(axis=0)
            rate = _WEIGHT_RATE * _slowing(step, steps)
            own += rate * own_adam.step(gradient - pull * own)
            by_column += rate * column_adam.step(np.bincount(sources, gradient) - pull * by_column)
            shared += rate * shared_adam.step(gradient.sum())
            weights = np.exp(own + by_column[sources] + shared).astype(np.float32)
        return weights

    def matrix(self, inputs: Singles) -> Singles:
        steps = self._budget.matrix_steps
        pull = _MATRIX_PULL / len(inputs)
        identity = np.eye(inputs.shape[1], dtype=np.float32)
        matrix = identity.copy()
        adam = _Adam()
        for step in range(steps):
            if step % _STEPS_BETWEEN_MAPPINGS == 0:
                self._seek_neighbours_in(inputs @ matrix)
            batch = self._batch(step)
            unmixed = inputs[batch]
            gradient = unmixed.T @ self._gradient(unmixed @ matrix, batch)
            gradient -= pull * (matrix - identity)
            matrix += _MATRIX_RATE * _slowing(step, steps) * adam.step(gradient)
        return matrix


def learned_metric(
    task: Task, rows: Ints, inputs: Floats, sources: Ints, budget: Budget
) -> LearnedMetric:
    """From the task's `rows` and their inputs. `sources` gives the column of each input."""
    spreads = inputs.std(axis=0)
    # At the start, two rows lie 1 apart on average.
    scale = 1 / (math.sqrt(2 * spreads @ spreads) or 1.0)
    centred = ((inputs - inputs.mean(axis=0)) * scale).astype(np.float32)
    learner = _Learner(task, rows, budget)
    weights = learner.weights(centred, sources)
    kept = np.sort(np.argsort(-weights * spreads, kind="stable")[:_MOST_MIXED_INPUTS])
    matrix = learner.matrix(centred[:, kept] * weights[kept])
    return LearnedMetric(kept, scale * weights[kept, None].astype(float) * matrix, learner.noise)
