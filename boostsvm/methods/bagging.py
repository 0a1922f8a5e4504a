"""Bagging-SVM: independent SVMs on bootstrap samples, with equal votes."""

from collections.abc import Generator
from contextlib import closing

import numpy as np

from boostsvm.methods.ensemble import Ensemble, Member
from boostsvm.methods.held_out import ENOUGH_ROWS, HeldOut, judged
from boostsvm.methods.method import Stepwise
from boostsvm.methods.training import Fitted, History, Round, Training
from boostsvm.methods.vote import Vote
from boostsvm.support.arrays import Flags, Ints, Targets, spans
from boostsvm.svm.batch import SvmBatch, pool, pool_size
from boostsvm.svm.fit import fit
from boostsvm.svm.gram import GramCache, Workload
from boostsvm.svm.problem import Problem
from boostsvm.tuning.folds import stratified_sample

# Errors that are only reported are measured on this many rows: on large data, predicting all
# rows would take longer than training on small samples.
_REPORTED_ROWS = 4000
_MEMBERS_IN_A_BATCH = 100


def _measured_rows(training: Training) -> Ints:
    rows = len(training.problem)
    if rows <= _REPORTED_ROWS or training.settings.target_error is not None:
        return np.arange(rows)
    return np.sort(training.rng(0).choice(rows, _REPORTED_ROWS, replace=False))


def _left_out(problem: Problem, drawn: Ints, rows: Ints) -> Flags:
    """A row is out of the bag only if its whole group is."""
    groups = np.arange(len(problem)) if problem.groups is None else problem.groups
    return np.bincount(groups[drawn], minlength=len(problem))[groups[rows]] == 0


def _members(
    training: Training, measured: Ints
) -> Generator[tuple[SvmBatch, Flags, Targets], None, None]:
    """Each SVM in turn, with the measured rows that it did not draw, and its predictions."""
    problem, workers, rounds = training.problem, training.workers, training.settings.rounds
    weights = training.starting_weights()
    grams = GramCache(problem, Workload(rounds, training.size), workers)
    with grams.open(training.kernel, workers) as gram:

        def train_member(number: int) -> tuple[SvmBatch, Flags]:
            rows = training.draw(training.rng(number), weights)
            svm = fit(gram, rows, [training.cost], workers.single())
            training.on_round(1)
            return svm, _left_out(problem, rows, measured)

        # With a target, small batches waste little on members past the one that reaches it.
        batch = _MEMBERS_IN_A_BATCH if training.settings.target_error is None else 8
        for numbers in spans(rounds, batch):
            trained = workers.map(train_member, range(numbers.start + 1, numbers.stop + 1))
            for part in spans(len(trained), pool_size(trained[0][0], len(problem))):
                svms, left_out = zip(*trained[part], strict=True)
                outputs = gram.evaluate(pool(svms), measured, workers)
                yield from zip(svms, left_out, outputs.predictions, strict=True)


class Bagging(Stepwise):
    name, title = "bagging", "Bagging-SVM"
    regresses = True

    def grow(self, training: Training) -> Fitted:
        problem, measured = training.problem, _measured_rows(training)
        truth = problem.targets[measured]
        everyone, out_of_bag = Vote(problem.classes, len(truth)), Vote(problem.classes, len(truth))
        members: list[Member] = []
        history: list[Round] = []
        with closing(_members(training, measured)) as trained:
            stopped = None
            while not stopped:
                svm, left_out, predictions = next(trained)
                alone = Vote(problem.classes, len(truth))
                alone.add(predictions, 1.0)
                everyone.add(predictions, 1.0)
                out_of_bag.add(predictions, left_out.astype(float))
                error = everyone.error(truth)
                members.append(Member(svm, training.cost))
                history.append(Round(alone.error(truth), 1.0, len(svm.support), error))
                stopped = training.stop_after(len(members), error)
        score = out_of_bag.error(truth, out_of_bag.voted) if out_of_bag.voted.any() else None
        if score is not None and problem.classes:
            score = 100 * (1 - score)
        subset = len(measured) if len(measured) < len(problem) else None
        return Fitted(members, History(stopped, tuple(history), score, subset))

    def held_out(self, training: Training, fitted: Fitted) -> HeldOut:
        """Out of the bag, which takes no more SVMs, unless most rows are in every draw."""
        problem, weights = training.problem, training.starting_weights()
        count = min(len(problem), ENOUGH_ROWS * problem.classes)
        rows = stratified_sample(problem.strata, count, training.rng(0))
        draws = (training.draw(training.rng(k + 1), weights) for k in range(len(fitted.members)))
        is_out = np.array([_left_out(problem, drawn, rows) for drawn in draws])
        if (is_judged := is_out.any(axis=0)).mean() < 0.5:
            return super().held_out(training, fitted)
        ensemble = Ensemble(problem.points, tuple(fitted.members))
        return judged(ensemble, training, rows[is_judged], self.fadings, is_out[:, is_judged])


METHOD = Bagging()
