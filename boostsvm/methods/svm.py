"""The plain SVM, on all rows."""

from collections.abc import Iterator

import numpy as np

from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.predictors.history import History
from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import Predictor
from boostsvm.predictors.single import SingleSvm
from boostsvm.support.arrays import Ints
from boostsvm.svm.problem import Problem


def _svms(problem: Problem, parts: list[Ints], setup: TrainingSetup) -> Iterator[SingleSvm]:
    """An SVM on each part of the rows. They share one kernel table."""
    # A model that only predicts needs no solver.
    from boostsvm.svm.fit import fit
    from boostsvm.svm.gram import GramCache, Workload

    grams = GramCache(problem, Workload(len(parts), len(problem)), setup.workers)
    with grams.open(setup.kernel, setup.workers) as gram:
        for rows in parts:
            member = Member(fit(gram, rows, [setup.cost], setup.workers), setup.cost)
            yield SingleSvm(problem.points, (member,), History("one SVM was asked for"))


class PlainSvm(Method):
    name = "svm"
    title = "SVM"
    draws = False
    options = ("probabilities",)

    def train(self, setup: TrainingSetup) -> TrainingResult:
        (svm,) = _svms(setup.problem, [np.arange(len(setup.problem))], setup)
        return TrainingResult(svm.compacted())

    def train_on_folds(self, setup: TrainingSetup, parts: list[Ints]) -> Iterator[Predictor]:
        return _svms(setup.problem.lenient, parts, setup)


METHOD = PlainSvm()
