"""Randomised trees as a view: a row becomes its leaves, and the overlap kernel compares those."""

# Unevaluated annotations spare prediction the import of numpy.random.
from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import WIDE_FEATURES, Flags, Floats, Ints, Targets
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_vectors
from boostsvm.svm.featurewise import Singles
from boostsvm.svm.points import Points
from boostsvm.views.relevance import explained_shares
from boostsvm.views.view import View

# A tree is at most this deep.
_MOST_LEVELS = 16
# Each node tries sqrt(features) random splits, but at least this many, and keeps the best.
_FEWEST_TRIES = 2
# It tries at most this many.
_MOST_TRIES = 16
# Only this many levels count towards a feature's gain, since deeper cuts mostly fit noise.
_TELLING_LEVELS = 4
# Random tries would miss a few telling features among thousands, as in gene data. So the trees
# of wide data use only this many: those that go most with the target.
_WIDE_DATA_FEATURES = 100


class _Level(NamedTuple):
    """The nodes of one depth, in all the trees."""

    # The rows of one node after another. Within a node they are sorted by target.
    rows: Ints
    # By node: its number of rows.
    sizes: Ints

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    def halved(self, goes_right: Flags) -> _Level:
        """Each node's left half and then its right, of which some may be empty."""
        halves = 2 * np.repeat(np.arange(len(self.sizes)), self.sizes) + goes_right
        sizes = np.bincount(halves, minlength=2 * len(self.sizes))
        return _Level(self.rows[np.argsort(halves, kind="stable")], sizes)

    def has_unequal(self, targets: Targets) -> Flags:
        """By node: whether its rows differ in target."""
        lowest = targets[self.rows.take(self.starts, mode="clip")]
        highest = targets[self.rows[self.starts + self.sizes - 1]]
        return (lowest != highest) & (self.sizes > 1)


def _usable_features(points: Points, targets: Targets) -> Ints:
    width = points.values.shape[1]
    if width <= WIDE_FEATURES:
        return np.arange(width)
    return np.argsort(-explained_shares(points.values, targets), kind="stable")[
        :_WIDE_DATA_FEATURES
    ]


def _random_splits(
    cells: Singles, level: _Level, tries: int, rng: np.random.Generator
) -> tuple[Ints, Singles]:
    """By try and node: a feature, and a cut between a row of low target and a row of high."""
    features = rng.integers(cells.shape[1], size=(tries, len(level.sizes)))
    low, high, between = rng.random((3, *features.shape), np.float32)
    starts = level.starts
    sizes = level.sizes
    first = cells[level.rows[starts + (low * sizes / 2).astype(int)], features]
    second = cells[level.rows[starts + sizes - 1 - (high * sizes / 2).astype(int)], features]
    # If the two agree, the cut parts their value from those nearer the mean.
    nudged = np.where(first > 0, np.nextafter(first, np.float32(0)), first)
    return features, np.where(first == second, nudged, first + (second - first) * between)


def _split_gains(goes_right: Flags, targets: Targets, level: _Level) -> Floats:
    """By try and node: how much the split lowers Gini's impurity, or the squared error.

    Both fall as Σ s² / n rises, where n is the number of rows on one side, and s is the sum of
    their targets or the count of one class among them. `goes_right` is by try and row.
    """
    starts = level.starts
    sizes = level.sizes
    right_sums: NDArray[Any]
    if targets.dtype.kind == "f":
        first_sums = np.arange(len(starts))
        totals = np.add.reduceat(targets, starts)
        right_sums = np.add.reduceat(goes_right * targets, starts, axis=1)
        right_rows = np.add.reduceat(goes_right, starts, axis=1, dtype=np.int32)
    else:
        # A run is the rows of one class in one node.
        opens_run = np.diff(targets, prepend=-1) != 0
        opens_run[starts] = True
        runs = np.flatnonzero(opens_run)
        first_sums = runs.searchsorted(starts)
        totals = np.diff(runs, append=len(targets))
        right_sums = np.add.reduceat(goes_right, runs, axis=1, dtype=np.int32)
        right_rows = np.add.reduceat(right_sums, first_sums, axis=1)

    def purity(sums: NDArray[Any], rows: NDArray[Any]) -> Floats:
        return np.add.reduceat(sums * sums, first_sums, axis=-1) / np.maximum(rows, 1)

    after = purity(right_sums, right_rows) + purity(totals - right_sums, sizes - right_rows)
    return after - purity(totals, sizes)


@dataclass(frozen=True, eq=False)
class Forest(View, name="forest"):
    """Node n asks whether a feature exceeds a cut. The answer a leads to `children[2n + a]`.

    A child of 0 makes 2n + a a leaf. The first nodes are the roots.
    """

    roots: Ints
    features: Ints
    cuts: Floats
    children: Ints
    # By feature, the impurity that its cuts removed.
    gains: Floats

    @classmethod
    def learn(
        cls, points: Points, targets: Targets, trees: int, rng: np.random.Generator
    ) -> Forest:
        """All trees grow together, a level at a time, on z-scores."""
        usable = _usable_features(points, targets)
        cells = points.values.take(usable, axis=1).astype(np.float32)
        count, width = cells.shape
        tries = int(np.clip(round(width**0.5), _FEWEST_TRIES, _MOST_TRIES))
        level = _Level(np.tile(np.argsort(targets, kind="stable"), trees), np.full(trees, count))
        gains = np.zeros(points.values.shape[1])
        by_depth: list[tuple[Ints, Floats, Ints]] = []
        nodes_so_far = 0
        while len(level.sizes):
            depth = len(by_depth)
            nodes = np.arange(len(level.sizes))
            features, cuts = _random_splits(cells, level, tries, rng)
            values = cells.take(level.rows * width + np.repeat(features, level.sizes, axis=1))
            goes_right = values > np.repeat(cuts, level.sizes, axis=1)
            split_gains = _split_gains(goes_right, targets[level.rows], level)
            best = split_gains.argmax(axis=0)
            chosen = usable[features[best, nodes]]
            if depth < _TELLING_LEVELS:
                gains += np.bincount(chosen, split_gains[best, nodes], len(gains))

            best_by_row = np.repeat(best, level.sizes)
            halves = level.halved(goes_right[best_by_row, np.arange(len(level.rows))])
            grows = halves.has_unequal(targets) & (depth + 1 < _MOST_LEVELS)
            nodes_so_far += len(nodes)
            children = np.where(grows, nodes_so_far + np.cumsum(grows) - 1, 0)
            by_depth.append((chosen, cuts[best, nodes].astype(float), children))
            level = _Level(halves.rows[np.repeat(grows, halves.sizes)], halves.sizes[grows])
        node_features, node_cuts, children = map(np.concatenate, zip(*by_depth, strict=True))
        return cls(np.arange(trees), node_features, node_cuts, children, gains.clip(0))

    def apply(self, points: Points) -> Points:
        """Each row walks down each tree. All walks take a step at once, until they reach a leaf."""
        cells = points.values.astype(np.float32)
        count, width = cells.shape
        trees = len(self.roots)
        leaves = np.zeros(count * trees)
        walks = np.arange(len(leaves))
        row_starts = walks // trees * width
        nodes = np.tile(self.roots, count)
        for _ in range(_MOST_LEVELS):
            values = cells.take(row_starts + self.features[nodes])
            halves = 2 * nodes + (values > self.cuts[nodes])
            nodes = self.children[halves]
            (going_on,) = nodes.nonzero()
            if len(going_on) < len(walks):
                leaves[walks] = halves
                walks = walks[going_on]
                row_starts = row_starts[going_on]
                nodes = nodes[going_on]
            if not len(walks):
                break
        return Points(leaves.reshape(count, trees), np.zeros(count))

    def check(self, width: int) -> None:
        require_vectors(self.roots)
        require_vectors(self.features, self.cuts)
        nodes = len(self.cuts)
        require(len(self.roots) and self.children.shape == (2 * nodes,))
        require_below(self.features, width)
        require_below(self.roots, nodes)
        require_below(self.children, nodes)
