"""Copies of a row, told apart from the honest coincidences of coarse data.

In coarse data, such as answers on a short scale, different people give equal rows. Near misses,
which are rows that differ in just one column, are then at least as common. Copying makes no near
misses. docs/folds.md lists the steps.
"""

from typing import NamedTuple

import numpy as np

from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.row_hashes import (
    Hashes,
    cell_hashes,
    column_salts,
    have_near_misses,
    row_hashes,
)
from boostsvm.support.arrays import Ints, Matrix, columns_of, distinct, group_rows

# Copies are ignored up to this share of the rows, or of a class. They move a score no further.
_HARMLESS_SHARE = 0.02
# A class may also have this many copies by a slip in typing, as the irises do.
_HARMLESS_COPIES = 2
# A class with a greater share of copies than this looks oversampled.
_OVERSAMPLED_SHARE = 0.25
# In coarse data, an oversampled class has over this many times another class's share of copies.
_TIMES_OTHER_CLASS = 2
# A class with fewer different rows than this must repeat them, even if none was copied.
_FEWEST_DIFFERENT = 5
# Data is coarse if over this share of its repeated rows have a near miss. The share was 67 to 100%
# in 24 coarse sets, and 0 to 20% in 12 sets with copies.
_COARSE_SHARE = 0.5
# Up to this many columns, a table is so narrow that copies often have near misses as well.
_NARROW_TABLE = 10
# A column is finely graded if two rows agree in it less often than this.
_FINE_AGREEMENT = 0.1
# Equal rows are copies if they are over this many times as common as their near misses imply.
_TIMES_CHANCE = 4
_CAPTION = "repeated rows"


def _is_coarse(matrix: Matrix, hashes: Hashes) -> bool:
    different, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    is_repeated = counts > 1
    has_near_miss = have_near_misses(matrix[firsts], different, is_repeated)
    return bool(np.average(has_near_miss, weights=counts[is_repeated]) > _COARSE_SHARE)


def _equal_pairs(hashes: Hashes) -> int:
    counts = np.unique(hashes, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _exceed_chance(matrix: Matrix, hashes: Hashes, needs_fine_column: bool) -> bool:
    """Whether a narrow table has far more equal rows than its near misses would imply.

    With `needs_fine_column`, that counts only if some column is finely graded.
    """
    rows, width = matrix.shape
    if width > _NARROW_TABLE:
        return False
    equal_pairs = _equal_pairs(hashes)
    # By column: how often two rows agree in it, and how many pairs differ in it alone.
    agreement = np.empty(width)
    near_misses = np.empty(width)
    salts = column_salts(width)
    for place, values in enumerate(columns_of(matrix)):
        cells = cell_hashes(values, salts[place])
        agreement[place] = _equal_pairs(cells) / (rows * (rows - 1) / 2)
        near_misses[place] = _equal_pairs(hashes - cells) - equal_pairs
    if needs_fine_column and agreement.min() >= _FINE_AGREEMENT:
        return False
    # Rows that agree in all other columns should agree in this one at its usual odds. So each
    # column's near misses, times those odds, estimate the equal pairs that chance would give.
    varies = agreement < 1
    by_chance = near_misses[varies] * agreement[varies] / (1 - agreement[varies])
    return bool(equal_pairs > _TIMES_CHANCE * (1 + by_chance.max()))


def _are_copies(matrix: Matrix, hashes: Hashes) -> bool:
    return not _is_coarse(matrix, hashes) or _exceed_chance(matrix, hashes, needs_fine_column=True)


class _ClassRows(NamedTuple):
    """A class's rows, and how many different ones they hold."""

    rows: Ints
    different: int

    @property
    def repeated_share(self) -> float:
        return 1 - self.different / len(self.rows)

    @property
    def could_flatter(self) -> bool:
        """Whether enough rows repeat to raise the class's own score."""
        repeats = len(self.rows) - self.different
        is_slip = repeats <= _HARMLESS_COPIES and self.repeated_share <= _OVERSAMPLED_SHARE
        return repeats > _HARMLESS_SHARE * len(self.rows) and not is_slip


def _rows_by_class(hashes: Hashes, classes: Ints) -> list[_ClassRows]:
    order, bounds = group_rows(classes, int(classes.max()) + 1)
    by_class = np.split(order, bounds[1:-1])
    return [_ClassRows(rows, len(distinct(hashes[rows]))) for rows in by_class if len(rows)]


def _is_oversampled(
    own: _ClassRows, all_classes: list[_ClassRows], matrix: Matrix, hashes: Hashes
) -> bool:
    """Whether one class of coarse data has more equal rows than coincidences explain."""
    # Coincidences grow with the rows, so a class that is at least as varied should have as many.
    as_varied = [other for other in all_classes if other.different >= own.different]
    usual_share = min(other.repeated_share for other in as_varied)
    if own.different < _FEWEST_DIFFERENT or own.repeated_share <= _TIMES_OTHER_CLASS * usual_share:
        return False
    matrix = matrix[own.rows]
    hashes = hashes[own.rows]
    if own.repeated_share > _OVERSAMPLED_SHARE and not _is_coarse(matrix, hashes):
        return True
    return _exceed_chance(matrix, hashes, needs_fine_column=False)


def repeated_rows(matrix: Matrix, classes: Ints) -> Grouping | None:
    """The rows with equal features, unless they are few, or coincidences of coarse data.

    Each class is judged too, because people copy the rows of a rare class to balance their data.
    A regression has one class.
    """
    hashes = row_hashes(matrix)
    different = len(distinct(hashes))
    if different in (1, len(hashes)):
        return None
    all_classes = _rows_by_class(hashes, classes - classes.min())
    suspects = [one for one in all_classes if one.could_flatter]
    are_many = len(hashes) - different > _HARMLESS_SHARE * len(hashes)
    if (are_many or suspects) and _are_copies(matrix, hashes):
        return Grouping.of(hashes, _CAPTION)
    copied = [one.rows for one in suspects if _is_oversampled(one, all_classes, matrix, hashes)]
    if not copied:
        return None
    is_copied = np.isin(hashes, hashes[np.concatenate(copied)])
    # The other classes' equal rows are coincidences, so each gets a key of its own.
    own_keys = np.arange(len(hashes), dtype=np.uint64)
    return Grouping.of(np.where(is_copied, hashes, own_keys), _CAPTION)
