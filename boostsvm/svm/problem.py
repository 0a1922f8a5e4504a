"""What an SVM is to solve: the rows, the formulation, and LIBSVM's rules about the classes."""

from dataclasses import dataclass, field, replace

import numpy as np

from boostsvm.splitting.splitter import Splitter
from boostsvm.support.arrays import Floats, Ints, Targets
from boostsvm.svm.points import Points

# An infeasible ν is lowered to this share of its limit. At the very limit, there is no margin.
_NU_HEADROOM = 0.99


@dataclass(frozen=True, eq=False)
class Formulation:
    """The optimisation problem and how it is solved: svm-train's -s, -e, -n, -p and -h."""

    svm_type: str = "c-svc"
    tolerance: float = 0.001
    nu: float = 0.5
    epsilon: float = 0.1
    shrinking: bool = True
    # Whether the rows are random draws. A ν that suits all the rows can be infeasible on those.
    on_draws: bool = False

    @property
    def adapts_nu(self) -> bool:
        """Whether ν is lowered for each pair of classes for which it is infeasible."""
        return self.on_draws and self.svm_type == "nu-svc"

    def for_pair(self, smaller_class: int, larger_class: int) -> "Formulation":
        """The formulation for two classes with so many rows, with ν lowered if it adapts."""
        nu_limit = 2 * smaller_class / (smaller_class + larger_class)
        if self.adapts_nu and self.nu >= nu_limit:
            return replace(self, nu=_NU_HEADROOM * nu_limit)
        return self


@dataclass(frozen=True, eq=False)
class Problem:
    """Preprocessed rows and their targets, with all that an SVM needs but its kernel and C."""

    points: Points
    # Class codes from 0, or the numbers of a regression.
    targets: Targets
    # The number of classes, which is 0 for a regression.
    classes: int
    formulation: Formulation
    # What C is multiplied by for each class.
    class_weights: Floats
    # The codes of the labels -1 and +1, if the data has both. LIBSVM treats them specially.
    minus_plus: tuple[int, int] | None = None
    splitter: Splitter = field(default_factory=Splitter)
    # What each class's rows count for in the tuning metric, if they differ.
    metric_weights: Floats | None = None
    # What numeric targets have been divided by.
    unit: float = 1.0

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: Ints) -> "Problem":
        return replace(
            self, points=self.points[rows], targets=self.targets[rows], splitter=self.splitter[rows]
        )

    @property
    def strata(self) -> Ints:
        """Each row's class; a regression is one group."""
        return self.targets if self.classes else np.zeros(len(self), dtype=np.int64)

    @property
    def lenient(self) -> "Problem":
        """The problem for use on folds, where ν is lowered if their rows make it infeasible."""
        return replace(self, formulation=replace(self.formulation, on_draws=True))

    def class_order(self, codes: Ints) -> list[int]:
        """The classes in `codes` as LIBSVM orders them: by first appearance, but +1 before -1."""
        present, first_rows = np.unique(codes, return_index=True)
        order: list[int] = present[np.argsort(first_rows)].tolist()
        return order[::-1] if tuple(order) == self.minus_plus else order


def largest_pair(strata: Ints) -> int:
    """How many rows the two largest classes have, which is the most that one solve can have."""
    return int(np.sort(np.bincount(strata))[-2:].sum())


def rows_with_pairs_up_to(most: int, strata: Ints) -> int:
    """The size of the largest stratified sample whose largest pair has at most that many rows."""
    return min(len(strata), len(strata) * most // largest_pair(strata))
