"""Views and partitions, against independent answers."""

import numpy as np
import pytest
from helpers import blobs
from scipy import sparse, stats
from scipy.spatial.distance import cdist

from boostsvm.data.preprocessing.columns import MISSING
from boostsvm.svm.points import Points
from boostsvm.views.forest import Forest
from boostsvm.views.mixed import Mixed
from boostsvm.views.numeric import Numeric
from boostsvm.views.partition import Partition
from boostsvm.views.ramps import Ramps
from boostsvm.views.standard import Standard
from boostsvm.views.view import viewed
from boostsvm.views.whitened import Whitened


def test_the_numeric_view_fills_gaps_pulls_in_strays_and_flags_categories():
    numbers = [*range(1, 18), 20240117, MISSING, MISSING]
    colours = [0] * 9 + [2] * 8 + [1, MISSING, MISSING]
    view = Numeric.learn(
        Points.of(np.c_[colours, numbers]), np.array([True, False]), np.zeros(2, bool)
    )
    new_rows = np.array([[0, 3.25], [2, 1e9], [MISSING, MISSING], [1, -4], [7, 1]])
    # The number, its gap, and flags for a missing colour and the two that came twice or more.
    assert view.apply(Points.of(new_rows)).values.tolist() == [
        [3.25, 0, 0, 1, 0],
        [33, 0, 0, 0, 1],
        [10, 1, 1, 0, 0],
        [-4, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
    ]
    assert view.sources.tolist() == [1, 1, 0, 0, 0]


def test_random_codes_keep_all_values_of_a_large_category_apart_in_few_features():
    points = Points.of(np.arange(300.0)[:, None] % 100)
    view = Numeric.learn(points, np.array([True]), np.array([False]), np.random.default_rng(0))
    codes = view.apply(points).values
    assert codes.shape[1] < 20
    assert len(np.unique(codes, axis=0)) == 100
    assert np.array_equal(codes[:100], codes[100:200])


def test_a_ramp_is_flat_beyond_its_bounds():
    ramps = Ramps(np.array([1, 1]), np.array([0.0, 2]), np.array([2.0, 3]), np.array([0.5, 10]))
    found = ramps.apply(Points.of(np.array([[9, -1], [9, 1], [9, 2.5], [9, 7]])))
    assert found.values.tolist() == [[0, 0], [0.5, 0], [1, 5], [1, 10]]


def test_the_mixed_view_is_the_mid_rank_plus_the_squashed_score():
    values = np.random.default_rng(0).lognormal(size=(50, 3)).round(1)
    standard = Standard.learn(points := Points.of(values))
    found = viewed(points, (standard, Mixed.learn(standard.apply(points)))).values
    z = stats.zscore(values)
    expected = stats.zscore(stats.rankdata(values, axis=0)) + z / np.sqrt(1 + (z / 3) ** 2)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("width", [4, 90])
def test_the_whitened_view_gives_mahalanobis_distances(width):
    values, labels = blobs(60, 3, width)
    within = values - np.array([values[labels == c].mean(axis=0) for c in range(3)])[labels]
    covariance = within.T @ within / 60
    ridge = min(1, 2 * (width / 60) ** 2) * covariance.diagonal().mean()
    inverse = ridge * np.linalg.inv(covariance + ridge * np.eye(width))
    found = Whitened.learn(Points.of(values), labels, 2, 0).apply(Points.of(values)).values
    expected = cdist(values, values, "mahalanobis", VI=inverse)
    np.testing.assert_allclose(cdist(found, found), expected, atol=1e-6)


def test_trees_end_in_pure_leaves_and_favour_the_feature_that_matters():
    values = np.random.default_rng(0).normal(size=(200, 5))
    labels, points = (values[:, 3] > 0.4).astype(int), Points.of(values)
    forest = Forest.learn(points, labels, 10, np.random.default_rng(0))
    leaves = forest.apply(points).values
    assert np.isin(leaves[labels == 0], leaves[labels == 1]).mean() < 0.01
    assert forest.gains.argmax() == 3


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array])
def test_parts_are_bounded_and_hold_the_rows_that_lead_to_them(matrix):
    points = Points.of(matrix(np.random.default_rng(0).normal(size=(1000, 5))))
    partition, parts = Partition.learn(points, 90, np.random.default_rng(0))
    assert max(map(len, parts)) <= 90
    assert sum(map(len, parts)) < 1600
    routed = partition.rows_by_part(points)
    assert sorted(np.concatenate(routed)) == list(range(1000))
    assert all(np.isin(own, part).all() for own, part in zip(routed, parts, strict=True))


@pytest.mark.parametrize("kind", [int, float])
def test_a_forest_finds_one_telling_feature_among_thousands(kind):
    rng = np.random.default_rng(0)
    targets = np.arange(120) % 4
    values = rng.normal(size=(120, 6000))
    values[:, 4321] = (targets - 1.5 + rng.normal(0, 0.25, 120)) / 1.15
    forest = Forest.learn(Points.of(values), targets.astype(kind), 20, rng)
    second, first = np.argsort(forest.gains)[-2:]
    assert first == 4321
    assert forest.gains[first] > 3 * forest.gains[second]
    assert 4321 in forest.features[forest.roots]
