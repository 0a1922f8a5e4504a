"""Rows that must share a fold: those of one subject, and copies of one row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import Ints


@dataclass(frozen=True, eq=False)
class Grouping:
    # Each row's group, numbered from 0 without gaps.
    codes: Ints
    # What a caption calls the rows of a group, such as "repeated rows".
    how: str

    @classmethod
    def of(cls, keys: NDArray[Any], how: str) -> "Grouping | None":
        """The rows with equal keys, numbered in order of appearance; None if no key repeats."""
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        if len(firsts) == len(keys):
            return None
        # np.unique numbers the keys by size. The rank of a key's first row numbers them anew.
        in_order_of_appearance = firsts.argsort().argsort()
        return cls(in_order_of_appearance[codes], how)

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

    # Each group of either kind is a node of a graph, and each row links its two groups.
    rows = len(one.codes)
    links = coo_array((np.ones(rows), (one.codes, rows + other.codes)), shape=(2 * rows, 2 * rows))
    parts = connected_components(links, directed=False)[1][one.codes]
    both = Grouping.of(parts, f"{one.how}, and {other.how}")
    # The caption names the other kind only if it has joined some groups.
    return both if both and both.count < one.count else one
