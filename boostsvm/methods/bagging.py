"""Bagging-SVM: independent SVMs on bootstrap samples, with equal votes."""

from boostsvm.methods.method import Method
from boostsvm.methods.training import Training
from boostsvm.methods.voting import Members


class Bagging(Method):
    name = "bagging"
    title = "Bagging-SVM"

    def members(self, training: Training) -> Members:
        while True:
            yield training.fit(training.draw()), 1.0


METHOD = Bagging()
