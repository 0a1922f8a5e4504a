"""What the author of a method works with. docs/extending.md describes it for users."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from boostsvm.methods.drawing import balanced_sample, bootstrap_sample
from boostsvm.methods.member_solver import MemberSolver, SolvedSvm, SvmRequest
from boostsvm.methods.setup import TrainingSetup
from boostsvm.predictors.ballots import row_errors
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints, Matrix, Targets, read_only
from boostsvm.views.subset import Subset


class Training:
    """The training rows, as a method sees them: coded, imputed and scaled.

    It notes whether the method reads `targets`, a member's answers or `rounds`. If not, an
    out-of-bag score is honest, and a sweep over rounds can cut one long run.
    """

    def __init__(self, setup: TrainingSetup) -> None:
        self._setup = setup
        self._solver = MemberSolver(setup)
        self._has_seen_labels = False
        self._has_seen_rounds = False
        self._has_seen_weights = False
        self._has_drawn = False
        self._weights = setup.starting_weights()
        # Each round has a stream of its own, made from the seed.
        self.rng: np.random.Generator = setup.rng(1)

    def __len__(self) -> int:
        return len(self._setup.problem)

    @property
    def weights(self) -> Floats:
        """D_i, which sum to 1. A boosting method replaces them as it goes."""
        self._has_seen_weights = True
        return self._weights

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        self._weights = np.asarray(weights, dtype=float)

    @cached_property
    def features(self) -> Matrix:
        """By row and feature: a NumPy array, or a SciPy CSR array for wide sparse data."""
        return read_only(self._setup.problem.points.values)

    @property
    def targets(self) -> Targets:
        """Each row's class, as a code from 0; or its number, in a regression."""
        self._has_seen_labels = True
        return read_only(self._setup.problem.targets)

    @cached_property
    def classes(self) -> int:
        """How many classes the rows hold, or 0 for a regression. A fold can lack a rare one."""
        problem = self._setup.problem
        return int(np.count_nonzero(np.bincount(problem.targets))) if problem.classes else 0

    @property
    def rounds(self) -> int:
        """The most members that will be taken: `--rounds`."""
        self._has_seen_rounds = True
        return self._setup.settings.rounds

    @property
    def cost(self) -> float:
        """C, as given or tuned."""
        return self._setup.cost

    @property
    def gamma(self) -> float:
        """γ, as given or tuned."""
        return self._setup.kernel.gamma

    def draw(self) -> Ints:
        """A bootstrap sample: `--sample-size` rows, drawn with replacement by their `weights`."""
        self._has_drawn = True
        setup = self._setup
        weights = self.weights
        if weights.shape != (len(self),) or not 0 <= weights.min() <= weights.max() < np.inf:
            raise ValueError("training.weights must hold a finite number from 0 for each row")
        if setup.settings.balance:
            return balanced_sample(weights, setup.sample_size, self.rng, setup.problem.strata)
        return bootstrap_sample(weights, setup.sample_size, self.rng)

    def fit(
        self,
        rows: ArrayLike | None = None,
        features: ArrayLike | None = None,
        *,
        cost: float | None = None,
        gamma: float | None = None,
    ) -> Svm:
        """An SVM on those rows and features, each given as positions or as a mask.

        Rows may repeat. What is left out stands for all rows, all features, or the tuned value.
        """
        subset = None
        if features is not None:
            width = self._setup.problem.points.values.shape[1]
            subset = Subset(_positions(features, width, "features"))
        kernel = replace(self._setup.kernel, gamma=_positive(gamma, self.gamma, "gamma"))
        chosen_rows = np.arange(len(self)) if rows is None else _positions(rows, len(self), "rows")
        request = SvmRequest(chosen_rows, kernel, _positive(cost, self.cost, "cost"), subset)
        return Svm(self, request)


class Svm:
    """A member in the making. It is solved when its answers are first needed.

    SVMs whose answers the method never reads are solved later, side by side on all cores.
    """

    def __init__(self, training: Training, request: SvmRequest) -> None:
        self._training = training
        self._request = request
        self._solved: SolvedSvm | None = None
        self._last_error: float | None = None

    @property
    def predictions(self) -> Targets:
        """Its class code, or number, for each of all the training rows."""
        self._training._has_seen_labels = True
        if self._solved is None:
            self._solved = self._training._solver.solve_one(self._request)
        return read_only(self._solved.predictions)

    def error(self) -> float:
        """E_k: the sum of D_i over the rows that it gets wrong, or of D_i × the squared error."""
        training = self._training
        errors = row_errors(self.predictions, training.targets, training.classes)
        weights = training.weights
        self._last_error = float(weights[errors].sum() if training.classes else weights @ errors)
        return self._last_error


def _positions(given: ArrayLike, count: int, name: str) -> Ints:
    index = np.asarray(given)
    if index.ndim != 1 or index.dtype.kind not in "biu" or not index.size:
        raise ValueError(f"{name} must be a list of whole numbers, or a mask, and not empty")
    positions = np.sort(np.arange(count)[index])
    if not len(positions):
        raise ValueError(f"the mask of {name} selects none")
    return positions


def _positive(given: float | None, default: float, name: str) -> float:
    if given is None:
        return default
    if not 0 < given <= limits.MAGNITUDE:
        raise ValueError(f"{name} must be a finite number above 0, not {given}")
    return float(given)
