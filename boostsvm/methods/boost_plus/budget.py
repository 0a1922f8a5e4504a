"""How much effort each step gets. Every amount is a smooth function of the number of rows.

docs/boost-plus.md, "The budget", tabulates the rules. Their numbers were found by experiment.
"""

import math
from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Ints
from boostsvm.svm.problem import rows_with_pairs_up_to

# Cell members and the learned metric fit noise on this many rows or fewer, and get no effort there.
_FEW_ROWS = 500
# With many classes, a part grows until its two largest classes together have this many rows.
_ROWS_IN_LARGEST_PAIR = 500
# It grows by at most this factor.
_LARGEST_PART_FACTOR = 2


@dataclass(frozen=True)
class Budget:
    rows: int
    # The folds' runs of cell members tell how many the final run needs.
    known_cell_members: int | None = None

    def _scaled(self, amount: float, at_rows: int, power: float) -> float:
        """It is `amount` at `at_rows` rows, and changes with that power of the rows."""
        return float(amount * (self.rows / at_rows) ** power)

    @property
    def _extra_rows(self) -> int:
        """The rows beyond the first few, with which the effort for cells and the metric grows."""
        return max(0, self.rows - _FEW_ROWS)

    @property
    def judged_folds(self) -> int:
        """How many fifths of the rows are held out in turn. Beyond five, folds are drawn anew."""
        return round(min(15, 1.3 + self._scaled(2.8, 1000, -0.5)))

    @property
    def screening_rows(self) -> int:
        """Candidates that would each cost much more are first tried on a sample of this size."""
        return round(self._scaled(1250, 4000, 0.3))

    @property
    def finalists(self) -> int:
        """The most kernel candidates that go on once some have been dropped."""
        return max(1, round(self._scaled(2.9, 10_000, -0.4)))

    @property
    def least_gain(self) -> float:
        """A candidate is dropped unless it lowers the held-out loss by this share."""
        return self._scaled(0.0004, 1000, 0.5)

    def part_rows(self, strata: Ints) -> int:
        """The most rows in one kernel SVM. More rows are partitioned."""
        usual = self._scaled(2000, 10_000, -0.2)
        with_many_classes = rows_with_pairs_up_to(_ROWS_IN_LARGEST_PAIR, strata)
        return min(
            self.rows, round(np.clip(with_many_classes, usual, _LARGEST_PART_FACTOR * usual))
        )

    def tolerance(self, regression: bool) -> float:
        """LIBSVM's stopping tolerance. It can be loose where a sum of many SVMs evens them out."""
        for_classes = float(np.clip(self._scaled(0.03, 1000, 0.8), 0.03, 0.15))
        return for_classes / 3 if regression else for_classes

    @property
    def cell_members(self) -> int:
        """The most cell members in one run."""
        if self.known_cell_members is not None:
            return self.known_cell_members
        return round(2000 * self._extra_rows / (self._extra_rows + 4500))

    @property
    def cell_rate(self) -> float:
        """The share of each cell member's output that is added. Few members take long steps."""
        return float(np.clip(self._scaled(0.1, 5000, -0.55), 0.1, 0.3))

    @property
    def cell_window(self) -> int:
        """The rows on which a cell member's grid is chosen."""
        return round(self._scaled(6000, 10_000, 0.35))

    @property
    def weight_steps(self) -> int:
        """The learned metric's steps for the weights of its inputs."""
        return round(70 * min(1, math.sqrt(self._extra_rows / 2000)))

    @property
    def matrix_steps(self) -> int:
        """The learned metric's steps for its matrix."""
        return round(min(250, self._extra_rows / 22))

    @property
    def batch_rows(self) -> int:
        """The rows in each of the learned metric's steps."""
        return round(min(256, self._scaled(200, 1000, 1 / 3)))
