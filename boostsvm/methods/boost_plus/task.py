"""The training rows as all of Boost-plus's members see them."""

import zlib
from dataclasses import replace
from functools import cached_property

import numpy as np

from boostsvm.methods.boost_plus.stray_targets import without_strays
from boostsvm.methods.setup import TrainingSetup
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Floats, Ints
from boostsvm.svm.batch import own_pairs

# The ε of an SVR, in the target's standard deviations.
_EPSILON = 0.03
# A standardised target is rounded to this many decimals, so that the same rows tie in any unit.
_TARGET_DECIMALS = 6
# A class that the rows lack counts as this many rows, so that its log size is finite.
_LEAST_CLASS_SIZE = 0.5
# A numeric target is cut into this many strata of equal size.
_TARGET_STRATA = 8
# Every row keeps this share of the largest weight, so that its C is above 0.
_LEAST_WEIGHT = 1e-9
# In a sample, a rare class keeps its rows up to this share of what equal classes would get.
_RARE_CLASS_SHARE = 0.25


def repeated_by_weight(rows: Ints, weights: Floats) -> Ints:
    """As many rows, each about as often as its weight says. Equal weights change nothing."""
    ends = (weights.cumsum() / weights.mean()).round().astype(np.int64)
    return np.repeat(rows, np.diff(ends, prepend=0))


def class_sizes(targets: Ints, weights: Floats, classes: int) -> Floats:
    return np.bincount(targets, weights, classes).clip(_LEAST_CLASS_SIZE)


class Task:
    """The problem, with its rows' weights. A numeric target is winsorised and standardised."""

    def __init__(self, setup: TrainingSetup) -> None:
        self.setup = setup
        self.settings = setup.settings
        # This is None if the rows come coded and scaled, and not as they are.
        self.columns = setup.columns
        # The weights' mean is 1, and equal weights are exactly 1.
        self.row_weights = (setup.row_weights / setup.row_weights.max()).clip(_LEAST_WEIGHT)
        self.row_weights /= self.row_weights.mean()

        problem = setup.problem
        unit = 1.0
        # By column: whether it sets apart the rows of far targets, whose values must then stay.
        self.explains_far_targets = np.zeros(problem.points.values.shape[1], dtype=bool)
        targets = problem.targets
        if problem.classes:
            # Each class's offset is its log size.
            self.offsets = np.log(class_sizes(targets, self.row_weights, problem.classes))
        else:
            targets, self.explains_far_targets = without_strays(targets, problem.points.values)
            unit = float(targets.std()) or 1.0
            # A regression's one offset is its mean.
            self.offsets = np.average(targets, weights=self.row_weights, keepdims=True)
            targets = ((targets - self.offsets) / unit).round(_TARGET_DECIMALS)
        given = self.settings.given
        formulation = replace(
            problem.formulation,
            epsilon=given["epsilon"] / unit if "epsilon" in given else _EPSILON,
            shrinking=given.get("shrinking", False),
        )
        self.problem = replace(problem, targets=targets, formulation=formulation, unit=unit)

    def __len__(self) -> int:
        return len(self.problem)

    @property
    def is_partitioned(self) -> bool:
        """Whether there are too many rows for one kernel SVM."""
        return len(self) > self.setup.sample_size

    @property
    def rivals(self) -> int:
        """How many margins a row has: one against each other class, or one in a regression."""
        return max(1, self.problem.classes - 1)

    @property
    def learned_scores(self) -> int:
        """One score is learned for each class. Two classes, or a regression, need only one."""
        return self.problem.classes if self.problem.classes > 2 else 1

    @cached_property
    def strata(self) -> Ints:
        """The classes, or bins of equal size along a numeric target."""
        targets = self.problem.targets
        if self.problem.classes:
            return targets
        return np.argsort(np.argsort(targets, kind="stable")) * _TARGET_STRATA // len(targets)

    @cached_property
    def loss_weights(self) -> Floats:
        """Each row's weight times that of its class."""
        if not self.problem.classes:
            return self.row_weights
        return self.row_weights * self.problem.class_weights[self.problem.targets]

    def rng(self, purpose: str, rows: Ints) -> np.random.Generator:
        """Each purpose has a stream for each set of rows, whichever thread asks and when."""
        key = zlib.crc32(rows.astype("<i8").tobytes(), zlib.crc32(purpose.encode()))
        return self.setup.rng(key)

    def sample(self, rows: Ints, size: int) -> Ints:
        """About `size` of the rows, with the strata in proportion but no rare class thinned."""
        if len(rows) <= size:
            return rows
        strata = self.strata[rows]
        rng = self.rng("sample", rows)
        chosen = stratified_sample(strata, size, rng)
        counts = np.bincount(strata)
        least = int(_RARE_CLASS_SHARE * size / len(counts))
        # In proportion, these classes would get fewer rows than that.
        is_rare = counts * size < least * len(rows)
        for rare in np.flatnonzero(is_rare).tolist():
            kept = rng.permutation(np.flatnonzero(strata == rare))[:least]
            chosen = np.append(chosen[strata[chosen] != rare], kept)
        return rows[np.sort(chosen)]

    def by_class(self, rows: Ints) -> Ints:
        """The rows sorted by class, as the solver needs them."""
        if not self.problem.classes:
            return rows
        return rows[np.argsort(self.problem.targets[rows], kind="stable")]

    def margins(self, decisions: Floats, rows: Ints) -> Floats:
        """By rival class and row, the decision for the row's own class, from decisions by pair.

        A regression's predictions stay as they are, as if it had one rival.
        """
        if not self.problem.classes:
            return decisions
        own = self.problem.targets[rows]
        rivals, pairs = own_pairs(own, self.problem.classes)
        return decisions[pairs, np.arange(len(rows))] * np.sign(rivals - own)
