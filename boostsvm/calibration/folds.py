"""The folds that calibration holds out. Each costs a training, so large data gets only some."""

from collections.abc import Iterable

from boostsvm.methods.setup import TrainingSetup
from boostsvm.splitting.splitter import RowSplit

FOLDS = 5


def calibration_folds(setup: TrainingSetup) -> list[RowSplit]:
    problem = setup.problem
    return list(problem.splitter.folds(problem.strata, FOLDS, setup.rng(0)))


def first_with_enough_rows(splits: Iterable[RowSplit], enough: int) -> list[RowSplit]:
    """As many of the splits as it takes to hold out so many rows, or else all of them."""
    taken = []
    held_out_rows = 0
    for split in splits:
        if held_out_rows < enough:
            taken.append(split)
            held_out_rows += len(split.test)
    return taken
