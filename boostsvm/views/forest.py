"""Randomised trees as a view: a row becomes its leaves, and the overlap kernel compares those."""

# Unevaluated annotations spare prediction the import of numpy.random.
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import Flags, Floats, Ints, Targets
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_vectors
from boostsvm.svm.points import Points
from boostsvm.views.view import View

_MOST_LEVELS = 16
# Each node tries sqrt(features) random splits, within these bounds, and keeps the best.
_FEWEST_TRIES = 2
_MOST_TRIES = 16
# Deeper cuts mostly fit noise, so they do not count towards a feature's gain.
_TELLING_LEVELS = 4


def _purities(right: Flags, targets: Targets, starts: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """By try and node, a score that rises as the cut lowers Gini's impurity or the squared error;
    and by node, that of no cut. Within a node, rows are sorted by target."""
    on_right: NDArray[Any]
    if targets.dtype.kind == "f":
        firsts, totals = np.arange(len(starts)), np.add.reduceat(targets, starts)
        on_right = np.add.reduceat(right * targets, starts, axis=1)
        counts = np.add.reduceat(right, starts, axis=1, dtype=np.int32)
    else:
        opens_run = np.diff(targets, prepend=-1) != 0
        opens_run[starts] = True
        runs = np.flatnonzero(opens_run)
        firsts, totals = runs.searchsorted(starts), np.diff(runs, append=len(targets))
        on_right = np.add.reduceat(right, runs, axis=1, dtype=np.int32)
        counts = np.add.reduceat(on_right, firsts, axis=1)

    def score(sums: NDArray[Any], rows: NDArray[Any]) -> Floats:
        return np.add.reduceat(sums * sums, firsts, axis=-1) / np.maximum(rows, 1)

    return score(on_right, counts) + score(totals - on_right, sizes - counts), score(totals, sizes)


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
        count, width = points.values.shape
        cells = points.values.astype(np.float32).ravel()
        rows = np.tile(np.argsort(targets, kind="stable"), trees)
        sizes, gains = np.full(trees, count), np.zeros(width)
        levels: list[tuple[Ints, Floats, Ints]] = []
        made, tries = 0, int(np.clip(round(width**0.5), _FEWEST_TRIES, _MOST_TRIES))
        while len(sizes):
            nodes, starts, offsets = np.arange(len(sizes)), np.cumsum(sizes) - sizes, rows * width
            features = rng.integers(width, size=(tries, len(sizes)))
            # A cut lies between a row of the node's lower targets and one of its higher.
            low, high, between = rng.random((3, *features.shape), np.float32)
            first = cells[offsets[starts + (low * sizes / 2).astype(int)] + features]
            second = cells[offsets[starts + sizes - 1 - (high * sizes / 2).astype(int)] + features]
            # If they agree, it parts their value from those nearer the mean.
            nudged = np.where(first > 0, np.nextafter(first, np.float32(0)), first)
            cuts = np.where(first == second, nudged, first + (second - first) * between)
            right = cells[np.repeat(features, sizes, axis=1) + offsets] > np.repeat(
                cuts, sizes, axis=1
            )
            scores, uncut = _purities(right, targets[rows], starts, sizes)
            best = scores.argmax(axis=0)
            if len(levels) < _TELLING_LEVELS:
                gains += np.bincount(features[best, nodes], scores[best, nodes] - uncut, width)
            owners = np.repeat(nodes, sizes)
            sides = 2 * owners + right[best[owners], np.arange(len(rows))]
            rows, sizes = (
                rows[np.argsort(sides, kind="stable")],
                np.bincount(sides, minlength=2 * len(nodes)),
            )
            ends, made = np.cumsum(sizes), made + len(nodes)
            is_mixed = targets[rows.take(ends - sizes, mode="clip")] != targets[rows[ends - 1]]
            grows = is_mixed & (sizes > 1) & (len(levels) + 1 < _MOST_LEVELS)
            children = np.where(grows, made + np.cumsum(grows) - 1, 0)
            levels.append((features[best, nodes], cuts[best, nodes].astype(float), children))
            rows, sizes = rows[np.repeat(grows, sizes)], sizes[grows]
        features, cuts, children = map(np.concatenate, zip(*levels, strict=True))
        return cls(np.arange(trees), features, cuts, children, gains.clip(0))

    def apply(self, points: Points) -> Points:
        count, width = points.values.shape
        cells, trees = points.values.astype(np.float32).ravel(), len(self.roots)
        leaves = np.zeros(count * trees)
        under_way, nodes = np.arange(len(leaves)), np.tile(self.roots, count)
        for _ in range(_MOST_LEVELS):
            if not len(nodes):
                break
            right = cells[under_way // trees * width + self.features[nodes]] > self.cuts[nodes]
            leaves[under_way] = sides = 2 * nodes + right
            goes_on = self.children[sides] > 0
            under_way, nodes = under_way[goes_on], self.children[sides[goes_on]]
        return Points(leaves.reshape(count, trees), np.zeros(count))

    def check(self, width: int) -> None:
        require_vectors(self.roots)
        require_vectors(self.features, self.cuts)
        nodes = len(self.cuts)
        require(len(self.roots) and self.children.shape == (2 * nodes,))
        require_below(self.features, width)
        require_below(self.roots, nodes)
        require_below(self.children, nodes)
