"""Folds and samples with each class in proportion. `strata` gives each row's class."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

import numpy as np

from boostsvm.support.arrays import Ints, starts_run

# Groups are of like size if their binary logarithms round down alike. Those stay below this.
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


def _main_classes(strata: Ints, groups: Ints) -> Ints:
    """For each group, the class of which it holds the largest share."""
    class_sizes = np.bincount(strata)
    # A cell is the rows of one group and one class. The cells come sorted by group.
    cells, counts = np.unique(groups * len(class_sizes) + strata, return_counts=True)
    cell_groups, cell_classes = np.divmod(cells, len(class_sizes))
    by_share = np.lexsort((-counts / class_sizes[cell_classes], cell_groups))
    return cell_classes[by_share][starts_run(cell_groups)]


def _group_strata(strata: Ints, groups: Ints) -> Ints:
    """A stratum for each group, made of its main class and its size."""
    size_ranks = np.log2(np.bincount(groups)).astype(np.int64)
    return _main_classes(strata, groups) * _SIZE_RANKS + size_ranks


def stratified_sample(strata: Ints, size: int, rng: np.random.Generator) -> Ints:
    """`size` rows in file order, and one more of any class that they would leave out."""
    order = _shuffled_by_stratum(strata, rng)
    chosen = order[np.arange(size) * len(strata) // size]
    present, first = np.unique(strata[order], return_index=True)
    return np.union1d(chosen, order[first[~np.isin(present, strata[chosen])]])


def nested_sample(strata: Ints, groups: Ints, share: float, rng: np.random.Generator) -> Ints:
    """About that share of the rows, in file order: whole groups, and some rows of every class.

    `groups` are numbered from 0 without gaps. With equal generators, a larger share keeps all the
    rows of a smaller one, since both take the front of one queue of the groups.
    """
    sizes = np.bincount(groups)
    main_classes = _main_classes(strata, groups)
    order = _shuffled_by_stratum(main_classes, rng)
    # A group's turn is the share of its class that lies before its middle, so that the classes
    # advance through the queue in step.
    class_sizes = np.bincount(main_classes, sizes)
    class_starts = np.cumsum(class_sizes) - class_sizes
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    classes = main_classes[order]
    turns = (middles - class_starts[classes]) / class_sizes[classes]
    queue = order[np.argsort(turns, kind="stable")]
    # The queue is cut where that comes closest to the share, but after two groups at the least.
    queued_middles = np.cumsum(sizes[queue]) - sizes[queue] / 2
    taken = max(2, int(np.searchsorted(queued_middles, share * len(strata))))
    places = np.argsort(queue)[groups]
    first_places = np.full(strata.max() + 1, len(queue))
    np.minimum.at(first_places, strata, places)
    return np.flatnonzero((places < taken) | np.isin(places, first_places))
