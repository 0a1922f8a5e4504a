"""The candidates' views: which suit the data, and how each is learned from training rows."""

import zlib
from collections.abc import Callable

import numpy as np

from boostsvm.support.arrays import SPARSE_SHARE, WIDE_FEATURES, Ints, count_nonzero
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Problem
from boostsvm.views.encoded import Encoded
from boostsvm.views.forest import Forest
from boostsvm.views.mixed import Mixed
from boostsvm.views.standard import Standard
from boostsvm.views.stretch import Stretch
from boostsvm.views.unit_rows import UnitRows
from boostsvm.views.view import View, viewed
from boostsvm.views.whitened import Whitened

Views = tuple[View, ...]

# Data that is wide or has more entries than this, nearly all zero, is never filled in.
_MOST_FILLED = 3_000_000
# Whitening costs the cube of the lesser of rows and features; encoding makes features × classes.
_MOST_WHITENED, _MOST_ENCODED = 1000, 2000
_MOST_WEIGHTED = 32
_TARGET_BINS = 8
_TREES, _FINAL_TREES = 20, 60


def strata_of(problem: Problem) -> Ints:
    """The classes, or bins of equal size along a numeric target."""
    if problem.classes:
        return problem.targets
    return np.argsort(np.argsort(problem.targets, kind="stable")) * _TARGET_BINS // len(problem)


def is_wide(points: Points, viewed_rows: int) -> bool:
    rows, width = points.values.shape
    is_large = width > WIDE_FEATURES or min(rows, viewed_rows) * width > _MOST_FILLED
    return is_large and count_nonzero(points.values) < SPARSE_SHARE * rows * width


class ViewLearner:
    """Views that use no labels are learned once; the others again for each set of rows."""

    def __init__(self, problem: Problem, wide: bool, keeps_variance: bool, seed: int) -> None:
        self.problem, self._strata = problem, strata_of(problem)
        self._keeps_variance, self._seed, points = keeps_variance, seed, problem.points
        self._costly: set[str] = set()
        self._forests: dict[int, Forest] = {}
        self._sources: dict[str, tuple[Views, Points]] = {"plain": ((), points)}
        # By name: the view that it builds on, and how it is learned from some of those rows.
        self._labelled: dict[str, tuple[str, Callable[[Points, Ints], View]]] = {}
        if wide:
            self._add("rare", "plain", UnitRows.by_rarity(points))
            self._labelled["relevant"] = "plain", self._by_strata(UnitRows.by_relevance)
        elif width := len((standard := Standard.learn(points)).columns):
            self._add("standard", "plain", standard)
            self._add("mixed", "standard", Mixed.learn(self._sources["standard"][1]))
            self._labelled["leaves"] = "standard", self._forest
            self._labelled["weighted"] = "mixed", self._weighted
            self._labelled["whitened"] = "standard", self._by_strata(Whitened.learn, 2, 1e-4)
            self._labelled["whitened mixed"] = "mixed", self._by_strata(Whitened.learn, 1, 0.05)
            self._labelled["encoded"] = "mixed", self._by_strata(Encoded.learn)
            if min(len(problem), width) > _MOST_WHITENED:
                self._costly |= {"whitened", "whitened mixed"}
            if width * (self._strata.max() + 1) > _MOST_ENCODED:
                self._costly.add("encoded")

    def _add(self, name: str, source: str, view: View) -> None:
        views, points = self._sources[source]
        self._sources[name] = (*views, view), viewed(points, (view,))

    def _by_strata(
        self, learn: Callable[..., View], *others: float
    ) -> Callable[[Points, Ints], View]:
        return lambda points, rows: learn(points[rows], self._strata[rows], *others)

    def _forest(self, points: Points, rows: Ints) -> Forest:
        """One for each set of rows, whichever view asks first."""
        if (key := zlib.crc32(rows.astype("<i8").tobytes())) not in self._forests:
            trees = _FINAL_TREES if len(rows) == len(self.problem) else _TREES
            scores, targets = self._sources["standard"][1][rows], self.problem.targets[rows]
            rng = np.random.default_rng([self._seed, key])
            self._forests[key] = Forest.learn(scores, targets, trees, rng)
        return self._forests[key]

    def _weighted(self, points: Points, rows: Ints) -> View:
        gains = self._forest(points, rows).gains + 1e-9
        best = np.sort(np.argsort(-gains, kind="stable")[:_MOST_WEIGHTED])
        return Standard(best, np.zeros(len(best)), gains.max() / gains[best])

    @property
    def names(self) -> set[str]:
        """The views worth judging on these rows."""
        return (self._sources.keys() | self._labelled.keys()) - self._costly

    def uses_labels(self, name: str) -> bool:
        return name in self._labelled

    def learn(self, name: str, rows: Ints) -> tuple[Views, Points]:
        """The view, from those rows' labels alone; and all the rows as seen through it."""
        source, learn = self._labelled.get(name, (name, None))
        views, points = self._sources[source]
        if learn is not None:
            views += (learn(points, rows),)
            points = viewed(points, views[-1:])
        if views and self._keeps_variance:
            factor = (self.problem.points.total_variance() / points.total_variance()) ** 0.5
            views += (Stretch(np.full(points.values.shape[1], factor)),)
            points = viewed(points, views[-1:])
        return views, points
