"""Rows that must share a fold: those of one subject, and copies of one row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import Ints


@dataclass(frozen=True, eq=False)
class Grouping:
    # From 0 without gaps, and equal for rows that must share a fold.
    codes: Ints
    # For a caption, such as "repeated rows".
    how: str

    @classmethod
    def of(cls, keys: NDArray[Any], how: str) -> "Grouping | None":
        """The rows with equal keys, numbered in order of appearance; None if no key repeats."""
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        return cls(firsts.argsort().argsort()[codes], how) if len(firsts) < len(keys) else None

    @property
    def count(self) -> int:
        """The number of groups. A row that stands alone is one."""
        return int(self.codes.max()) + 1

    @property
    def sharing_a_fold(self) -> str:
        """The start of the warning that says these groups were found."""
        return f"{self.how} share a fold"


def merged(one: Grouping | None, other: Grouping | None) -> Grouping | None:
    """The smallest groups that keep those of both whole."""
    if one is None or other is None:
        return one or other
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(one.codes)
    links = coo_array((np.ones(rows), (one.codes, rows + other.codes)), shape=(2 * rows, 2 * rows))
    parts = connected_components(links, directed=False)[1][one.codes]
    both = Grouping.of(parts, f"{one.how}, and {other.how}")
    return both if both and both.codes.max() < one.codes.max() else one
