"""What one training starts from, and what it gives back."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.preprocessing.columns import ColumnKinds
from boostsvm.options.settings import Settings
from boostsvm.predictors.history import ran_all
from boostsvm.predictors.predictor import Predictor
from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.workers import Workers
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Problem


@dataclass(frozen=True, eq=False)
class TrainingSetup:
    """The preprocessed rows, with the kernel and C that were given or tuned."""

    problem: Problem
    kernel: Kernel
    cost: float
    # m: the number of rows that each member draws.
    sample_size: int
    # The rows' weights as the data gives them.
    row_weights: Floats
    settings: Settings
    workers: Workers
    # This reports progress, in rounds.
    on_round: Callable[[float], None] = lambda rounds: None
    # Only for a method that reads the columns as they are: what they hold.
    columns: ColumnKinds | None = None

    def rng(self, round_number: int) -> np.random.Generator:
        """Each round has its own stream, so no round depends on when another one ran."""
        return np.random.default_rng([self.settings.seed, round_number])

    def starting_weights(self) -> Floats:
        """D for the first round. Under --balance, every class has the same total."""
        weights = self.row_weights
        strata = self.problem.strata
        if self.settings.balance:
            weights = weights / np.bincount(strata, weights)[strata]
        return weights / weights.sum()

    def stop_after(self, rounds: int, error: float | None) -> str | None:
        """Why training ends after so many rounds, with this error, if it does."""
        target = self.settings.target_error
        if target is not None and error is not None and error <= target:
            return f"the training error reached --target-error in round {rounds}"
        return ran_all(rounds) if rounds == self.settings.rounds else None

    def for_fold(self, rows: Ints) -> TrainingSetup:
        """The same training on some of the rows, which reports no progress."""
        return replace(
            self,
            problem=self.problem.lenient[rows],
            sample_size=max(2, round(self.sample_size * len(rows) / len(self.problem))),
            row_weights=self.row_weights[rows],
            on_round=lambda rounds: None,
        )


class HeldOutSums(NamedTuple):
    """A model's outputs for training rows, from members that were fitted without those rows."""

    # A row comes once for each time that it was held out. On large data, some never were.
    rows: Ints
    # By rival class and row: the log odds of the row's own class. In a regression, by row: the
    # prediction, in the unit of the targets.
    sums: Floats


@dataclass(frozen=True, eq=False)
class TrainingResult:
    predictor: Predictor
    # The last D_i, if the method changed them. The heaviest rows are the hardest.
    final_weights: Floats | None = None
    # By member, packed bits that tell the rows that it may be tested on. They are kept only for
    # calibration, and only if the method chose its members' rows without seeing a label.
    out_of_bag: list[NDArray[Any]] | None = None
    # If so, a run of fewer rounds might differ from this run's first rounds.
    depends_on_rounds: bool = False
    # These two tell whether a user's method has called `draw`, and whether it has looked at D_i.
    has_drawn: bool = False
    has_read_weights: bool = False
    held_out: HeldOutSums | None = None
