"""Boost-SVM: AdaBoost by resampling, over one tuned SVM."""

import math

import numpy as np

from boostsvm.methods.method import Method
from boostsvm.methods.training import Svm, Training
from boostsvm.methods.voting import Members

# A member that is exactly at chance can come out better by a rounding error of up to this.
_CHANCE_MARGIN = 1e-9
# No weight falls below this, so that every row can still be drawn after thousands of rounds.
_LEAST_WEIGHT = 1e-300


def boosting_step(training: Training, svm: Svm) -> float:
    """Return the SVM's weight β_k, and move D towards the rows that it gets wrong.

    An SVM that is no better than chance gets the weight 0, and leaves D as it is.
    """
    error = svm.error()
    if error >= 1 - 1 / training.classes - _CHANCE_MARGIN:
        return 0.0
    # A faultless member counts as wrong on half an average row, which keeps β finite.
    error = error or 0.5 / len(training)
    # The last term is SAMME's, for more than two classes.
    beta = 0.5 * (math.log(1 - error) - math.log(error) + math.log(training.classes - 1))
    is_wrong = svm.predictions != training.targets
    weights = training.weights * np.where(is_wrong, math.exp(beta), math.exp(-beta))
    training.weights = np.maximum(weights / weights.sum(), _LEAST_WEIGHT)
    return beta


class Boost(Method):
    name = "boost"
    title = "Boost-SVM"
    regresses = False

    def members(self, training: Training) -> Members:
        starting_weights = training.weights
        while True:
            svm = training.fit(training.draw())
            beta = boosting_step(training, svm)
            if not beta:
                training.weights = starting_weights
            yield svm, beta


METHOD = Boost()
