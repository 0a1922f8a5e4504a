"""The rounds: each adds some of the candidate that best corrects what is still wrong."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.methods.boost_plus.task import Task, repeated_by_weight
from boostsvm.metrics import Metric
from boostsvm.support.arrays import Floats, Ints, distinct
from boostsvm.svm.batch import LARGEST_LOG_ODDS, own_pairs

# The share of Newton's step that a round takes.
_LEARNING_RATE = 0.5
# This penalty on β², in rows' worth of log loss, keeps β finite if a candidate makes no mistakes.
_RIDGE = 0.03
# In a regression, this curvature is added, so that a candidate that answers only 0 has some.
_LEAST_CURVATURE = 1e-12
# For a metric such as F1, the classes' log sizes are taken off their scores, times the best of
# these factors. A negative one undoes class weights. Of equally good ones, the nearest to 0 wins.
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
    """A weighted sum of held-out outputs, which are by candidate, rival class and row."""

    def __init__(self, task: Task, rows: Ints, outputs: Floats) -> None:
        """A row comes once for each time that it was held out. Its copies share its weight."""
        self.targets = task.problem.targets[rows]
        self.outputs = outputs
        weights = task.loss_weights[rows]
        self.weights = (weights / weights.sum() * len(distinct(rows))).astype(outputs.dtype)
        self._given_weights = task.row_weights[rows]
        self.betas = np.zeros(len(outputs))
        self.sums = np.zeros_like(outputs[0])
        self._flat = outputs.reshape(len(outputs), -1)

    @abstractmethod
    def loss(self) -> float: ...

    @abstractmethod
    def row_weights(self) -> Floats:
        """D, not yet normalised."""

    @abstractmethod
    def derivatives(self) -> tuple[Floats, Floats]:
        """How fast the loss falls along each candidate, and its curvature."""

    @abstractmethod
    def hessian(self) -> Floats:
        """The loss's curvature, by pair of candidates."""

    @abstractmethod
    def _error(self, outputs: Floats, weights: Floats) -> float: ...

    def _shift(self) -> float:
        return 0.0

    def step(self) -> Step | None:
        """None if no candidate can lower the loss."""
        slopes, curvatures = self.derivatives()
        # A round may also take back some of a β.
        steps = np.maximum(_LEARNING_RATE * slopes / curvatures, -self.betas)
        best = int((slopes * steps).argmax())
        beta = float(steps[best])
        if not beta:
            return None
        error = self._error(self.outputs[best], self.row_weights())
        self.betas[best] += beta
        self.sums += beta * self.outputs[best]
        shift = self._shift()
        # Only classes have a shift. Their last output is minus the log odds of their sizes.
        shifted = self.sums - shift * self.outputs[-1]
        return Step(best, beta, error, self._error(shifted, self._given_weights), shift)


class Logistic(Stagewise):
    """Outputs are margins. Two more candidates come last: ± the log odds of the classes' sizes."""

    def __init__(self, task: Task, rows: Ints, margins: Floats, metric: Metric | None) -> None:
        targets = task.problem.targets[rows]
        self._class_weights = task.problem.class_weights
        self._rivals = own_pairs(targets, task.problem.classes)[0]
        self._metric = metric
        self._odds = task.offsets[targets] - task.offsets[self._rivals]
        # With many classes the margins are many, and single precision halves each round's time.
        outputs: NDArray[Any] = np.concatenate(
            [margins, [self._odds, -self._odds]], dtype=np.float32
        )
        super().__init__(task, rows, outputs)
        self._squares = self._flat**2

    def _rival_odds(self) -> Floats:
        return np.exp(np.minimum(-self.sums, LARGEST_LOG_ODDS))

    def _rival_chances(self) -> Floats:
        odds = self._rival_odds()
        return odds / (1 + odds.sum(axis=0))

    def loss(self) -> float:
        return float(self.weights @ np.log1p(self._rival_odds().sum(axis=0)))

    def row_weights(self) -> Floats:
        return self._rival_chances().sum(axis=0) * self.weights

    def derivatives(self) -> tuple[Floats, Floats]:
        chances = self._rival_chances()
        pull = chances * self.weights
        slopes = self._flat @ pull.ravel() - _RIDGE * self.betas
        curvatures = self._squares @ (pull * (1 - chances)).ravel() + _RIDGE
        return slopes, curvatures

    def hessian(self) -> Floats:
        chances = self._rival_chances().astype(float)
        means = (self.outputs * chances).sum(axis=1)
        products = (self._flat * (chances * self.weights).ravel()) @ self._flat.T
        return products - (means * self.weights) @ means.T + _RIDGE * np.eye(len(means))

    def _error(self, outputs: Floats, weights: Floats) -> float:
        wrong = (outputs <= 0).any(axis=0)
        return float(weights @ wrong / (weights.sum() or 1))

    def _shift(self) -> float:
        """The weight of the classes' log odds that suits the metric best, out of fold."""
        metric = self._metric
        if metric is None or metric.needs != "tally" or metric.is_row_mean:
            return 0.0
        rows = repeated_by_weight(np.arange(len(self.targets)), self._given_weights)
        truth = self.targets[rows]

        def merit(shift: float) -> float:
            sums = (self.sums - shift * self._odds)[:, rows]
            winners = np.where(sums.min(axis=0) > 0, truth, self._rivals[sums.argmin(axis=0), rows])
            return metric.merit(metric.measure(truth, winners, None, self._class_weights))

        return -float(max(_SHIFTS, key=merit))


class Squared(Stagewise):
    """Outputs are predictions of a standardised target."""

    def __init__(self, task: Task, rows: Ints, predictions: Floats) -> None:
        super().__init__(task, rows, predictions)
        self._unit = task.problem.unit
        products = (self._flat * self.weights) @ self._flat.T
        self._hessian = products + _LEAST_CURVATURE * np.eye(len(predictions))

    def loss(self) -> float:
        return float(self.row_weights().sum()) / 2

    def row_weights(self) -> Floats:
        return (self.targets - self.sums[0]) ** 2 * self.weights

    def derivatives(self) -> tuple[Floats, Floats]:
        return self._flat @ (self.weights * (self.targets - self.sums[0])), self._hessian.diagonal()

    def hessian(self) -> Floats:
        return self._hessian

    def _error(self, outputs: Floats, weights: Floats) -> float:
        """The MSE, in which rows count by their given weights alone."""
        squares = (self.targets - outputs[0]) ** 2
        return float(np.average(squares, weights=self._given_weights)) * self._unit**2


def stagewise(task: Task, rows: Ints, outputs: Floats, metric: Metric | None = None) -> Stagewise:
    if task.problem.classes:
        return Logistic(task, rows, outputs, metric)
    return Squared(task, rows, outputs)
