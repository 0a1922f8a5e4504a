"""Decision values for training rows, from SVMs that saw neither the row nor its group."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from boostsvm.methods.ensemble import Ensemble
from boostsvm.methods.training import Training
from boostsvm.support.arrays import Flags, Floats, Ints, distinct
from boostsvm.svm.batch import Keep, own_pairs
from boostsvm.tuning.folds import stratified_folds

_FOLDS = 5
# More rows than this for each class would hardly move a sigmoid.
ENOUGH_ROWS = 1000


class HeldOut(NamedTuple):
    rows: Ints
    # By fading, rival class and row: the pair's mean decision value, positive for its first class.
    decisions: Floats


def judged(
    ensemble: Ensemble, training: Training, rows: Ints, fadings: Sequence[float], is_out: Flags
) -> HeldOut:
    """`is_out` tells, by member and row or for all at once, whether the member may judge."""
    problem, parts, done = training.problem, [], 0
    pairs = own_pairs(problem.targets[rows], problem.classes)[1]
    weights = np.array([ensemble.faded(fading) for fading in fadings])
    is_out = np.broadcast_to(is_out, (len(ensemble.members), len(rows)))
    for outputs in ensemble.outputs(problem.points[rows], Keep.DECISIONS, training.workers):
        assert outputs.decisions is not None
        block = slice(done, done := done + outputs.decisions.shape[-1])
        own = np.take_along_axis(outputs.decisions, pairs[:, None, block], axis=0)
        parts.append(weights @ (own * is_out[:, block]) / (weights @ is_out[:, block]))
    return HeldOut(rows, np.concatenate(parts, axis=-1).swapaxes(0, 1))


def calibration_folds(training: Training) -> list[tuple[Ints, Ints]]:
    """The rows to train on and those to judge, for as many folds as give enough rows."""
    problem, judged_rows, splits = training.problem, 0, []
    folds = stratified_folds(problem.strata, _FOLDS, training.rng(0), problem.groups)
    for fold in distinct(folds):
        kept, left = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        can_learn = len(distinct(problem.targets[kept])) > 1
        if can_learn and judged_rows < ENOUGH_ROWS * problem.classes:
            splits.append((kept, left))
            judged_rows += len(left)
    return splits


def out_of_fold(
    training: Training,
    splits: list[tuple[Ints, Ints]],
    fadings: Sequence[float],
    trained: Callable[[Ints], Ensemble],
) -> HeldOut:
    """Each fold, as judged by what is `trained` on the other rows."""
    shape = len(fadings), training.problem.classes - 1, 0
    parts = [HeldOut(np.empty(0, np.int64), np.empty(shape))]
    for kept, left in splits:
        parts.append(judged(trained(kept), training, left, fadings, np.array(True)))
        training.on_round(1 / len(splits))
    return HeldOut(*(np.concatenate(part, axis=-1) for part in zip(*parts, strict=True)))
