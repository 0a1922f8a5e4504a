"""AdaBoostSVM (Li, Wang and Sung, 2008): start with a wide RBF kernel, narrow it on failure."""

import math
from dataclasses import replace

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.boost import Boost, Booster, run_boosting
from boostsvm.methods.ensemble import Member
from boostsvm.methods.facts import Fit
from boostsvm.methods.training import Fitted, Training
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Floats, Targets, spans

_DEFAULT_COST = 10.0
# Each failure multiplies the kernel's width σ by this.
_NARROWING = 0.7
_NEIGHBOUR_SAMPLE = 256


def _neighbour_distance(training: Training) -> float:
    """The mean distance from a row to the nearest different one, over a sample of rows."""
    points = training.problem.points
    sample = points[training.rng(0).permutation(len(points))[:_NEIGHBOUR_SAMPLE]]
    nearest = np.full(len(sample), np.inf)
    for block in spans(len(points), 4096):
        squared = training.kernel.base(sample, points[block])
        squared[squared <= 1e-12 * sample.norms[:, None]] = np.inf
        nearest = np.minimum(nearest, squared.min(axis=1))
    return float(np.sqrt(nearest).mean())


class _NarrowingBooster(Booster):
    def __init__(self, training: Training) -> None:
        super().__init__(training)
        radius = math.sqrt(training.problem.points.total_variance())
        self._gamma = training.settings.gamma or 1 / (2 * radius**2)
        self._narrowest = _neighbour_distance(training)

    def member(self, number: int, weights: Floats) -> tuple[Member, Targets]:
        training = self.training
        kernel = replace(training.kernel, gamma=self._gamma)
        rows = training.draw(training.rng(number), weights)
        return self.train(rows, kernel, training.settings.cost or _DEFAULT_COST)

    def after_failure(self, weights: Floats) -> Floats | str:
        self._gamma /= _NARROWING**2
        if 1 / math.sqrt(2 * self._gamma) < self._narrowest:
            return "the kernel became narrower than the distance between neighbouring rows"
        return weights


class AdaBoostSvm(Boost):
    name, title = "adaboost-svm", "AdaBoostSVM"
    searches = False

    def check(self, request: Settings, regression: bool) -> None:
        super().check(request, regression)
        if request.kernel != "rbf":
            remedy = f"leave out {option('kernel')}, or use boost"
            raise BoostSVMError(f"{self.name} adapts the RBF kernel; {remedy}")

    def facts(self, fit: Fit) -> dict[str, str]:
        start = f" from {fit.settings.gamma:g}" if fit.settings.gamma else ""
        cost = fit.ensemble.members[0].cost
        adapted = {"cost": f"C = {cost:g}", "gamma": f"γ raised{start} as members fail"}
        return super().facts(fit) | adapted

    def grow(self, training: Training) -> Fitted:
        return run_boosting(_NarrowingBooster(training))


METHOD = AdaBoostSvm()
