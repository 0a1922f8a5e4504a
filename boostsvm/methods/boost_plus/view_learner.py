"""The candidates' views: which suit the data, and how each is learned from training rows."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.candidates import LEARNED_METRIC
from boostsvm.methods.boost_plus.metric.inputs import metric_inputs
from boostsvm.methods.boost_plus.metric.learning import learned_metric
from boostsvm.methods.boost_plus.task import Task, repeated_by_weight
from boostsvm.support.arrays import (
    SPARSE_SHARE,
    WIDE_FEATURES,
    Floats,
    Ints,
    Matrix,
    count_nonzero,
    row_entries,
)
from boostsvm.svm.points import Points
from boostsvm.views.encoded import Encoded
from boostsvm.views.forest import Forest
from boostsvm.views.mixed import Mixed
from boostsvm.views.numeric import Numeric
from boostsvm.views.projected import Projected
from boostsvm.views.standard import Standard
from boostsvm.views.stretch import Stretch
from boostsvm.views.unit_rows import UnitRows
from boostsvm.views.view import View, Views, viewed
from boostsvm.views.whitened import Whitened

# Views are learned on a sample of at most this many rows.
_MOST_SAMPLED_ROWS = 15_000
# Learning makes about ten copies of the sample, so wide dense data gets rows for this many cells.
_SAMPLED_CELLS = 2_000_000
# However wide the data is, the sample may have this many rows.
_LEAST_SAMPLED_ROWS = 2000
# Data that is nearly all zero is never filled in if its sample would have more cells than this.
_MOST_FILLED_CELLS = 4_500_000
# A view that uses no labels maps all the rows once, if the result has at most this many cells.
_MOST_CACHED_CELLS = 1 << 22
# Whitening costs the cube of the lesser of rows and features, which must not exceed this.
_MOST_WHITENED = 1000
# Z-scores are whitened almost fully where rows are many. Mixed values always keep a ridge.
_WHITENED_SCORES = partial(Whitened.learn, caution=2, least=1e-4)
_WHITENED_MIXED = partial(Whitened.learn, caution=1, least=0.05)
# Encoding makes a feature for each feature and class, and at most this many.
_MOST_ENCODED = 2000
# The weighted view keeps this many features.
_MOST_WEIGHTED = 32
# Each feature's gain is raised by this, so that the weighted view can divide by it.
_LEAST_GAIN = 1e-9
# A forest has this many trees in a fold.
_FOLD_TREES = 20
# It has this many when it learns from all the rows.
_FINAL_TREES = 60
# The metric is not learned with a budget of fewer steps than this.
_LEAST_WEIGHT_STEPS = 20


class LearnedView(NamedTuple):
    views: Views
    # Local SVMs share out the rows as these views see them.
    partition_views: Views
    # What the learned metric finds besides: a C, and each column's share of the distances.
    cost: float | None = None
    column_shares: Floats | None = None


def is_wide(features: Matrix) -> bool:
    """Whether the rows are so many zeros that they must stay sparse, as those of texts are."""
    rows, width = features.shape
    is_large = width > WIDE_FEATURES or min(rows, _MOST_SAMPLED_ROWS) * width > _MOST_FILLED_CELLS
    return is_large and count_nonzero(features) < SPARSE_SHARE * rows * width


class ViewLearner:
    """Views that use no labels are learned once; the others again for each set of training rows."""

    def __init__(self, task: Task) -> None:
        self._task = task
        points = task.problem.points
        # All the rows, as some chains of views map them.
        self._cache: dict[Views, Points] = {(): points}
        self._forests: dict[bytes, Forest] = {}
        # By name: the views that use no labels, and how to learn each of the others.
        self._unlabelled: dict[str, Views] = {}
        self._labelled: dict[str, Callable[[Ints, Budget], LearnedView]] = {}
        self._sample_size = _MOST_SAMPLED_ROWS
        if task.columns is None and is_wide(points.values):
            self._add_sparse_views(self._sample())
            return
        self._limit_sample(points.values.shape[1])
        if task.columns is not None:
            # Flags can make the features many more than the columns.
            self._limit_sample(len(self._numeric(self._sample()).sources))
        self._add_dense_views(self._sample())

    def _limit_sample(self, width: int) -> None:
        fitting = max(_LEAST_SAMPLED_ROWS, _SAMPLED_CELLS // max(1, width))
        self._sample_size = min(self._sample_size, fitting)

    def _sample(self) -> Ints:
        return self._task.sample(np.arange(len(self._task)), self._sample_size)

    def _numeric(self, sample: Ints, rng: np.random.Generator | None = None) -> Numeric:
        task = self._task
        assert task.columns is not None
        points = self.mapped((), sample)
        return Numeric.learn(points, task.columns.is_category, task.explains_far_targets, rng)

    @property
    def names(self) -> set[str]:
        """The views worth judging on these rows."""
        return self._unlabelled.keys() | self._labelled.keys()

    def learn(self, name: str, rows: Ints, budget: Budget) -> LearnedView:
        """The view, from the labels of those rows alone."""
        if name in self._unlabelled:
            return LearnedView(self._unlabelled[name], self._unlabelled[name])
        rows = self._task.sample(rows, self._sample_size)
        # The metric draws its batches by weight, and would take repeated rows for easy ones.
        if name != LEARNED_METRIC:
            rows = repeated_by_weight(rows, self._task.row_weights[rows])
        return self._labelled[name](rows, budget)

    def mapped(self, views: Views, rows: Ints) -> Points:
        """Those rows after the views. It starts from the longest chain of them in the cache."""
        done = max(count for count in range(len(views) + 1) if views[:count] in self._cache)
        return viewed(self._cache[views[:done]][rows], views[done:])

    def _extended(self, views: Views, view: View) -> Views:
        """The views with one more, which uses no labels. The rows it gives are cached if few."""
        source = self._cache.get(views)
        if source is not None:
            cells = len(source) * row_entries(view.apply(source[:1]).values)
            if cells <= _MOST_CACHED_CELLS:
                self._cache[*views, view] = viewed(source, (view,))
        return (*views, view)

    def _at_given_gamma(self, views: Views, rows: Ints) -> Views:
        """A user's γ is meant for the scaled features, so each view takes on their variance."""
        if not (views and self._task.settings.gamma):
            return views
        points = self.mapped(views, rows)
        factor = (self.mapped((), rows).total_variance() / points.total_variance()) ** 0.5
        return (*views, Stretch(np.full(points.values.shape[1], factor)))

    def _add_labelled(
        self,
        name: str,
        source: Views,
        learn: Callable[[Points, Ints], View],
        partition_in_source: bool,
    ) -> None:
        """Offer a view that follows the `source` views, and learns from the rows' strata."""

        def learned(rows: Ints, budget: Budget) -> LearnedView:
            view = learn(self.mapped(source, rows), self._task.strata[rows])
            views = self._at_given_gamma((*source, view), rows)
            return LearnedView(views, source if partition_in_source else views)

        self._labelled[name] = learned

    def _add_sparse_views(self, sample: Ints) -> None:
        rare = self._extended((), UnitRows.by_rarity(self.mapped((), sample)))
        self._unlabelled = {"plain": (), "rare": self._at_given_gamma(rare, sample)}
        self._add_labelled("relevant", (), UnitRows.by_relevance, partition_in_source=True)

    def _standard_and_mixed(self, plain: Views, sample: Ints) -> tuple[Views, Views] | None:
        """None if no feature varies."""
        scores = Standard.learn(self.mapped(plain, sample))
        if not len(scores.columns):
            return None
        standard = self._extended(plain, scores)
        return standard, self._extended(standard, Mixed.learn(self.mapped(standard, sample)))

    def _add_dense_views(self, sample: Ints) -> None:
        task = self._task
        plain: Views = ()
        if task.columns is not None:
            plain = self._extended((), self._numeric(sample))
        self._unlabelled["plain"] = plain
        found = self._standard_and_mixed(plain, sample)
        if found is None:
            return
        standard, mixed = found
        self._unlabelled["standard"] = standard
        self._unlabelled["mixed"] = self._at_given_gamma(mixed, sample)
        self._labelled["leaves"] = lambda rows, budget: self._leaves(standard, mixed, rows)
        self._labelled["weighted"] = lambda rows, budget: self._weighted(standard, mixed, rows)
        width = self.mapped(standard, sample[:1]).values.shape[1]
        if min(len(sample), width) <= _MOST_WHITENED:
            self._add_labelled("whitened", standard, _WHITENED_SCORES, partition_in_source=False)
            self._add_labelled("whitened mixed", mixed, _WHITENED_MIXED, partition_in_source=False)
        if width * (task.strata.max() + 1) <= _MOST_ENCODED:
            self._add_labelled("encoded", mixed, Encoded.learn, partition_in_source=True)
        if task.columns is not None and Budget(len(task)).weight_steps >= _LEAST_WEIGHT_STEPS:
            self._add_metric(mixed, sample)

    def _forest(self, standard: Views, rows: Ints) -> Forest:
        """One for each set of rows, whichever view asks first."""
        task = self._task
        key = rows.tobytes()
        if key not in self._forests:
            is_final = len(rows) == len(task)
            trees = _FINAL_TREES if is_final else _FOLD_TREES
            scores = self.mapped(standard, rows)
            targets = task.problem.targets[rows]
            self._forests[key] = Forest.learn(scores, targets, trees, task.rng("forest", rows))
        return self._forests[key]

    def _leaves(self, standard: Views, mixed: Views, rows: Ints) -> LearnedView:
        return LearnedView((*standard, self._forest(standard, rows)), mixed)

    def _weighted(self, standard: Views, mixed: Views, rows: Ints) -> LearnedView:
        gains = self._forest(standard, rows).gains + _LEAST_GAIN
        best = np.sort(np.argsort(-gains, kind="stable")[:_MOST_WEIGHTED])
        # Dividing by these spreads weighs each feature by its gain.
        views = (*mixed, Standard(best, np.zeros(len(best)), gains.max() / gains[best]))
        return LearnedView(views, views)

    def _add_metric(self, mixed: Views, sample: Ints) -> None:
        task = self._task
        assert task.columns is not None
        is_category = task.columns.is_category
        # The metric sees a large category as random codes in place of flags. If there is one, it
        # needs a mixed view of its own. That is a chain of Numeric, Standard and Mixed.
        coded = self._numeric(sample, task.rng("codes", sample))
        flagged = mixed[0]
        assert isinstance(flagged, Numeric)
        if not np.array_equal(coded.table, flagged.table):
            found = self._standard_and_mixed(self._extended((), coded), sample)
            assert found is not None
            mixed = found[1]
        standard = mixed[1]
        assert isinstance(standard, Standard)
        sources = coded.sources[standard.columns]
        ramps = metric_inputs(self.mapped(mixed, sample).values, sources, ~is_category[sources])
        input_sources = sources[ramps.features]

        def learned(rows: Ints, budget: Budget) -> LearnedView:
            inputs = self.mapped((*mixed, ramps), rows).values
            metric = learned_metric(task, rows, inputs, input_sources, budget)
            views = (*mixed, ramps[metric.inputs], Projected(metric.matrix))
            variances = inputs.var(axis=0)[metric.inputs] * (metric.matrix**2).sum(axis=1)
            by_column = np.bincount(input_sources[metric.inputs], variances, len(is_category))
            shares = by_column / (by_column.sum() or 1)
            return LearnedView(views, views, cost=1 / metric.noise, column_shares=shares)

        self._labelled[LEARNED_METRIC] = learned
