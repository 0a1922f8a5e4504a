"""Decision values for training rows, from SVMs that saw neither the row nor its group."""

from typing import NamedTuple

import numpy as np

from boostsvm.calibration.folds import calibration_folds, first_with_enough_rows
from boostsvm.calibration.stand_ins import StandIns
from boostsvm.methods.method import Method
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.predictors.vote import Vote
from boostsvm.splitting.splitter import RowSplit
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Floats, Ints, distinct

# More rows than this for each class would hardly move a sigmoid.
_ENOUGH_ROWS = 1000
# If fewer than this share of the rows are out of some member's bag, folds are used instead.
_LEAST_OUT_OF_BAG = 0.5


class HeldOut(NamedTuple):
    rows: Ints
    # As `StandIns` gives them.
    decisions: Floats


def _out_of_bag(
    result: TrainingResult, setup: TrainingSetup, stand_ins: StandIns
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
    rows = rows[is_judged]
    all_rows = np.arange(len(problem))
    return HeldOut(rows, stand_ins.decisions(stand_ins.final, all_rows, rows, is_out[:, is_judged]))


def _splits(setup: TrainingSetup) -> list[RowSplit]:
    """As many of the folds as give enough rows. One that leaves a single class is no use."""
    problem = setup.problem
    folds = calibration_folds(setup)
    useful = [split for split in folds if len(distinct(problem.targets[split.training])) > 1]
    return first_with_enough_rows(useful, _ENOUGH_ROWS * problem.classes)


def held_out_decisions(
    method: Method, result: TrainingResult, setup: TrainingSetup, stand_ins: StandIns
) -> HeldOut:
    """Out of the bag if that will do; or else by the same method's model of the other folds."""
    if out_of_bag := _out_of_bag(result, setup, stand_ins):
        return out_of_bag
    rows = [np.empty(0, np.int64)]
    decisions = [np.empty((len(stand_ins.fadings), setup.problem.classes - 1, 0))]
    splits = _splits(setup)
    models = method.train_on_folds(setup, [split.training for split in splits])
    for model, split in zip(models, splits, strict=True):
        assert isinstance(model, Vote)
        may_judge = np.ones((len(model.members), len(split.test)), dtype=bool)
        rows.append(split.test)
        decisions.append(stand_ins.decisions(model, split.training, split.test, may_judge))
        setup.on_round(1 / len(splits))
    return HeldOut(np.concatenate(rows), np.concatenate(decisions, axis=-1))
