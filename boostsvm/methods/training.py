"""What a method is given, and what it gives back."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.methods.ensemble import Member
from boostsvm.methods.margins import Blend
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Floats, Ints, distinct
from boostsvm.support.workers import Workers
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Problem

_MOST_DRAWS_PER_ROW = 100


@dataclass(frozen=True)
class Round:
    # E_k: the weighted error of the member on all training rows; for a regression, its MSE.
    error: float
    # β_k, or None for a member that was thrown away.
    beta: float | None
    support_vectors: int
    ensemble_error: float | None
    # Where rounds choose among kinds of member: the label of the one chosen.
    kernel: str | None = None


@dataclass(frozen=True)
class History:
    stopped: str
    rounds: tuple[Round, ...] = ()
    # Bagging's accuracy in percent, or its MSE, on the rows that each member did not draw.
    out_of_bag: float | None = None
    # How many rows the errors were measured on, if not all.
    measured_rows: int | None = None

    @property
    def stages(self) -> Ints:
        """For each round, the last member so far. One that was thrown away changes nothing."""
        return np.maximum(np.cumsum([one.beta is not None for one in self.rounds] or [True]), 1) - 1


@dataclass(frozen=True, eq=False)
class Fitted:
    members: list[Member]
    history: History
    # Boosting's final D_i.
    row_weights: Floats | None = None
    blend: Blend | None = None


def _drawn(rng: np.random.Generator, weights: Floats, size: int) -> Ints:
    """`rng.choice`'s rows, sorted. Sorting before the search makes it four times as quick."""
    shares = weights.cumsum()
    return (shares / shares[-1]).searchsorted(np.sort(rng.random(size)), "right")


@dataclass(frozen=True, eq=False)
class Training:
    problem: Problem
    kernel: Kernel
    cost: float
    # The rows that each member draws: m.
    size: int
    # The starting D_i.
    row_weights: Floats
    settings: Settings
    workers: Workers
    on_round: Callable[[float], None] = lambda rounds: None

    def rng(self, round_number: int) -> np.random.Generator:
        """Each round has its own stream, so no round depends on when another one ran."""
        return np.random.default_rng([self.settings.seed, round_number])

    def starting_weights(self) -> Floats:
        weights, strata = self.row_weights, self.problem.strata
        if self.settings.balance:
            weights = weights / np.bincount(strata, weights)[strata]
        return weights / weights.sum()

    def draw(self, rng: np.random.Generator, weights: Floats) -> Ints:
        """m rows with replacement, in file order; under --balance, as many from each class."""
        if not self.settings.balance:
            return _drawn(rng, weights, self.size)
        strata = self.problem.strata
        classes = [np.flatnonzero(strata == code) for code in distinct(strata)]
        each = max(1, self.size // len(classes))
        drawn = [rows[_drawn(rng, weights[rows], each)] for rows in classes]
        return np.sort(np.concatenate(drawn))

    def stop_after(self, rounds: int, error: float | None) -> str | None:
        """Why training ends after so many rounds, with this error, if it does."""
        target = self.settings.target_error
        if target is not None and error is not None and error <= target:
            return f"the training error reached --target-error in round {rounds}"
        return f"it ran all {rounds} rounds" if rounds == self.settings.rounds else None


def draw_size(settings: Settings, strata: Ints) -> int:
    """m: the given count or fraction, or else all the rows."""
    rows, given = len(strata), settings.sample_size
    if settings.balance and given is None:
        # Each class gives as many rows as the median class has: of two, the rarer.
        counts = np.sort(np.unique(strata, return_counts=True)[1])
        return min(rows, len(counts) * int(counts[(len(counts) - 1) // 2]))
    if not isinstance(given, int):
        return max(2, round((given or 1) * rows))
    if given > _MOST_DRAWS_PER_ROW * rows:
        raise BoostSVMError(
            f"{option('sample_size', given)} is over {_MOST_DRAWS_PER_ROW} times the {rows} "
            "training rows; give a smaller count, or a fraction"
        )
    return given
