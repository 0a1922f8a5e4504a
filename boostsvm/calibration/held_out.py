"""Decision values for training rows, from SVMs that saw neither the row nor its group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.predictors.calibrated import faded_weights
from boostsvm.predictors.vote import Vote
from boostsvm.splitting.splitter import RowSplit
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Flags, Floats, Ints, distinct
from boostsvm.svm.batch import Keep, own_pairs

_FOLDS = 5
# More rows than this for each class would hardly move a sigmoid.
_ENOUGH_ROWS = 1000
# If fewer than this share of the rows are out of some member's bag, folds are used instead.
_LEAST_OUT_OF_BAG = 0.5


class HeldOut(NamedTuple):
    rows: Ints
    # By fading, rival class and row: the mean decision value for the pair of the row's own class
    # and the rival. It is positive for the pair's first class.
    decisions: Floats


def _judged(
    vote: Vote, setup: TrainingSetup, rows: Ints, fadings: Sequence[float], may_judge: Flags
) -> HeldOut:
    """`may_judge` tells, by member and row, whether the member has not seen the row."""
    problem = setup.problem
    pairs = own_pairs(problem.targets[rows], problem.classes)[1]
    weights = np.array([faded_weights(vote, fading) for fading in fadings])
    blocks = []
    block = slice(0, 0)
    for outputs in vote.member_outputs(problem.points[rows], Keep.DECISIONS, setup.workers):
        assert outputs.decisions is not None
        block = slice(block.stop, block.stop + outputs.decisions.shape[-1])
        own = np.take_along_axis(outputs.decisions, pairs[:, None, block], axis=0)
        blocks.append(weights @ (own * may_judge[:, block]) / (weights @ may_judge[:, block]))
    return HeldOut(rows, np.concatenate(blocks, axis=-1).swapaxes(0, 1))


def out_of_bag(
    vote: Vote, result: TrainingResult, setup: TrainingSetup, fadings: Sequence[float]
) -> HeldOut | None:
    """It takes no more SVMs, but needs members that left out enough rows."""
    if result.out_of_bag is None:
        return None
    problem = setup.problem
    count = min(len(problem), _ENOUGH_ROWS * problem.classes)
    rows = stratified_sample(problem.strata, count, setup.rng(0))
    is_out = np.array([np.unpackbits(bits)[rows] for bits in result.out_of_bag], dtype=bool)
    is_judged = is_out.any(axis=0)
    if is_judged.mean() < _LEAST_OUT_OF_BAG:
        return None
    return _judged(vote, setup, rows[is_judged], fadings, is_out[:, is_judged])


def _splits(setup: TrainingSetup) -> list[RowSplit]:
    """As many of the folds as give enough rows."""
    problem = setup.problem
    splits = []
    judged_rows = 0
    for split in problem.splitter.folds(problem.strata, _FOLDS, setup.rng(0)):
        can_learn = len(distinct(problem.targets[split.training])) > 1
        if can_learn and judged_rows < _ENOUGH_ROWS * problem.classes:
            splits.append(split)
            judged_rows += len(split.test)
    return splits


def out_of_fold(method: Method, setup: TrainingSetup, fadings: Sequence[float]) -> HeldOut:
    """Each fold, as judged by the same method's model of the other rows."""
    no_decisions = np.empty((len(fadings), setup.problem.classes - 1, 0))
    parts = [HeldOut(np.empty(0, np.int64), no_decisions)]
    splits = _splits(setup)
    models = method.train_on_folds(setup, [split.training for split in splits])
    for model, split in zip(models, splits, strict=True):
        assert isinstance(model, Vote)
        may_judge = np.ones((len(model.members), len(split.test)), dtype=bool)
        parts.append(_judged(model, setup, split.test, fadings, may_judge))
        setup.on_round(1 / len(splits))
    return HeldOut(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))
