"""AdaBoostSVM (Li, Wang and Sung, 2008): start with a wide RBF kernel, narrow it on failure."""

import math
from collections.abc import Generator
from dataclasses import replace
from functools import partial

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.boost import boosting_step
from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.methods.training import Svm, Training
from boostsvm.methods.voting import train_vote
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import spans

_DEFAULT_COST = 10.0
# Each failure multiplies the kernel's width σ by this.
_NARROWING = 0.7
# The distance between neighbours is measured from this many rows.
_SAMPLED_ROWS = 256
# Their distances to the other rows are computed for this many of those at a time.
_BLOCK_ROWS = 4096
# A squared distance below this share of the squared norm is rounding, between copies of a row.
_ROUNDING = 1e-12


def _neighbour_distance(setup: TrainingSetup) -> float:
    """The mean distance from a row to the nearest different one."""
    points = setup.problem.points
    sample = points[setup.rng(0).permutation(len(points))[:_SAMPLED_ROWS]]
    nearest = np.full(len(sample), np.inf)
    for block in spans(len(points), _BLOCK_ROWS):
        squared = setup.kernel.base(sample, points[block])
        squared[squared <= _ROUNDING * sample.norms[:, None]] = np.inf
        nearest = np.minimum(nearest, squared.min(axis=1))
    return float(np.sqrt(nearest).mean())


def _members(training: Training, narrowest: float) -> Generator[tuple[Svm, float], None, str]:
    gamma = training.gamma
    while True:
        svm = training.fit(training.draw(), gamma=gamma)
        beta = boosting_step(training, svm)
        yield svm, beta
        if not beta:
            gamma /= _NARROWING**2
            if 1 / math.sqrt(2 * gamma) < narrowest:
                return "the kernel became narrower than the distance between neighbouring rows"


class AdaBoostSvm(Method):
    name = "adaboost-svm"
    title = "AdaBoostSVM"
    regresses = False
    searches = False

    def check(self, request: Settings, regression: bool) -> None:
        super().check(request, regression)
        if request.kernel != "rbf":
            remedy = f"leave out {option('kernel')}, or use boost"
            raise BoostSVMError(f"{self.name} adapts the RBF kernel; {remedy}")

    def train(self, setup: TrainingSetup) -> TrainingResult:
        # σ starts at the rows' root-mean-square distance from their centre.
        radius = math.sqrt(setup.problem.points.total_variance())
        kernel = replace(setup.kernel, gamma=setup.settings.gamma or 1 / (2 * radius**2))
        setup = replace(setup, kernel=kernel, cost=setup.settings.cost or _DEFAULT_COST)
        return train_vote(partial(_members, narrowest=_neighbour_distance(setup)), setup)


METHOD = AdaBoostSvm()
