"""The rounds: each adds some of the candidate that best corrects what is still wrong."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.support.arrays import Floats
from boostsvm.svm.batch import LARGEST_LOG_ODDS, own_pairs
from boostsvm.svm.problem import Problem

# The share of Newton's step that a round takes.
_RATE = 0.5
# In rows' worth of evidence: it keeps β finite where a candidate makes no mistakes.
_RIDGE = 0.03
# How many times a metric may have the classes' log sizes taken off their scores.
# Below 0 they undo class weights. The first of equals wins.
_SHIFTS = sorted(np.arange(-5, 6) / 4, key=abs)


class Step(NamedTuple):
    candidate: int
    beta: float
    # The candidate's own error under the round's D, and that of the sum after the round.
    error: float
    ensemble_error: float
    # The weight that a metric adds to the classes' log odds, if the rounds end here.
    shift: float = 0.0


class Stagewise(ABC):
    """A weighted sum of the candidates' out-of-fold outputs, whose last axis is the row."""

    def __init__(self, problem: Problem, outputs: Floats, weights: Floats) -> None:
        self.problem, self.outputs = problem, outputs
        self.weights = weights.astype(outputs.dtype)
        self.betas, self.sums = np.zeros(len(outputs)), np.zeros_like(outputs[0])

    @abstractmethod
    def row_weights(self) -> Floats:
        """D, not yet normalised."""

    @abstractmethod
    def _derivatives(self) -> tuple[Floats, Floats]:
        """How fast the loss falls along each candidate, and its curvature."""

    @abstractmethod
    def _error(self, outputs: Floats, weights: Floats | None = None) -> float: ...

    def _shift(self) -> float:
        return 0.0

    def step(self) -> Step | None:
        slopes, curvatures = self._derivatives()
        # A round may also take back some of a β.
        steps = np.maximum(_RATE * slopes / curvatures, -self.betas)
        best = int((slopes * steps).argmax())
        if not (beta := float(steps[best])):
            return None
        error = self._error(self.outputs[best], self.row_weights())
        self.betas[best] += beta
        self.sums += beta * self.outputs[best]
        shift = self._shift()
        return Step(best, beta, error, self._error(self.sums - shift * self.outputs[-1]), shift)


class Logistic(Stagewise):
    """Outputs are margins, by rival class. The last two candidates are ± the classes' log odds."""

    def __init__(
        self,
        problem: Problem,
        margins: Floats,
        weights: Floats,
        sizes: Floats,
        metric: Metric | None = None,
    ) -> None:
        self._rivals = own_pairs(problem.targets, problem.classes)[0]
        self._metric = metric
        self._odds = (sizes[problem.targets] - sizes[self._rivals]).astype(margins.dtype)
        by_class = problem.class_weights[problem.targets]
        weights = weights * by_class / np.average(by_class, weights=weights)
        super().__init__(problem, np.concatenate([margins, [self._odds, -self._odds]]), weights)
        self._flat = self.outputs.reshape(len(self.outputs), -1)
        self._squares = self._flat**2

    def _chances(self) -> Floats:
        odds = np.exp(np.minimum(-self.sums, LARGEST_LOG_ODDS))
        return odds / (1 + odds.sum(axis=0))

    def row_weights(self) -> Floats:
        return self._chances().sum(axis=0) * self.weights

    def _derivatives(self) -> tuple[Floats, Floats]:
        chances = self._chances()
        pull = chances * self.weights
        slopes = self._flat @ pull.ravel() - _RIDGE * self.betas
        curvatures = self._squares @ (pull * (1 - chances)).ravel() + _RIDGE
        return slopes, curvatures

    def _error(self, outputs: Floats, weights: Floats | None = None) -> float:
        wrong = (outputs <= 0).any(axis=0)
        return float(wrong.mean() if weights is None else weights @ wrong / (weights.sum() or 1))

    def _shift(self) -> float:
        """The weight of the classes' log odds that suits the metric best, out of fold."""
        if (metric := self._metric) is None or metric.needs != "tally" or metric.is_row_mean:
            return 0.0
        truth, rows = self.problem.targets, np.arange(len(self.problem))

        def merit(shift: float) -> float:
            sums = self.sums - shift * self._odds
            said = np.where(sums.min(axis=0) > 0, truth, self._rivals[sums.argmin(axis=0), rows])
            return metric.merit(metric.measure(truth, said, None, self.problem.class_weights))

        return -float(max(_SHIFTS, key=merit))


class Squared(Stagewise):
    """Outputs are predictions of a standardised target."""

    def __init__(self, problem: Problem, predictions: Floats, weights: Floats, unit: float) -> None:
        super().__init__(problem, predictions, weights)
        self._unit, self._curvatures = unit, predictions**2 @ self.weights + 1e-12

    def row_weights(self) -> Floats:
        return (self.problem.targets - self.sums) ** 2 * self.weights

    def _derivatives(self) -> tuple[Floats, Floats]:
        return self.outputs @ (self.weights * (self.problem.targets - self.sums)), self._curvatures

    def _error(self, outputs: Floats, weights: Floats | None = None) -> float:
        return float(np.mean((self.problem.targets - outputs) ** 2)) * self._unit**2
