"""Folds and samples with each class in proportion. `strata` gives each row's class."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

import numpy as np

from boostsvm.support.arrays import Ints

# A group's size is ranked by its binary logarithm, which stays below this.
_SIZE_RANKS = 64


def _shuffled_by_stratum(strata: Ints, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def stratified_folds(
    strata: Ints, folds: int, rng: np.random.Generator, groups: Ints | None = None
) -> Ints:
    """Each row's fold. Rows, or groups, are dealt in turn, so rare classes leave no fold empty."""
    if groups is not None:
        groups = np.unique(groups, return_inverse=True)[1]
        return stratified_folds(_group_strata(strata, groups), folds, rng)[groups]
    assigned = np.empty(len(strata), dtype=np.int64)
    assigned[_shuffled_by_stratum(strata, rng)] = np.arange(len(strata)) % folds
    return assigned


def _group_strata(strata: Ints, groups: Ints) -> Ints:
    """A stratum for each group: the class of which it holds the largest share, and its size."""
    class_sizes = np.bincount(strata)
    cells, counts = np.unique(groups * len(class_sizes) + strata, return_counts=True)
    cell_groups, cell_classes = np.divmod(cells, len(class_sizes))
    by_share = np.lexsort((-counts / class_sizes[cell_classes], cell_groups))
    first_cells = np.flatnonzero(np.diff(cell_groups, prepend=-1))
    main_classes = cell_classes[by_share][first_cells]
    return main_classes * _SIZE_RANKS + np.log2(np.bincount(groups)).astype(np.int64)


def stratified_sample(strata: Ints, size: int, rng: np.random.Generator) -> Ints:
    """`size` rows in file order, and one more of any class that they would leave out."""
    order = _shuffled_by_stratum(strata, rng)
    chosen = order[np.arange(size) * len(strata) // size]
    present, first = np.unique(strata[order], return_index=True)
    return np.union1d(chosen, order[first[~np.isin(present, strata[chosen])]])
