"""Boost-plus's kernels, views, rounds and partitions, against independent answers."""

import math

import numpy as np
import pytest
from helpers import blobs
from libsvm import svmutil
from scipy import sparse, stats
from scipy.spatial.distance import cdist

from boostsvm.methods.boost_plus import stagewise
from boostsvm.predictors.weighted_sum import probabilities
from boostsvm.svm.fit import fit_at_once
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Formulation, Problem
from boostsvm.svm.table import KernelTable, RoughTable, rough
from boostsvm.views.forest import Forest
from boostsvm.views.mixed import Mixed
from boostsvm.views.partition import Partition
from boostsvm.views.standard import Standard
from boostsvm.views.view import viewed
from boostsvm.views.whitened import Whitened


def problem_of(points, labels, classes):
    return Problem(Points.of(points), labels, classes, Formulation(), np.ones(classes))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("laplace", lambda a, b: np.exp(-0.7 * cdist(a, b))),
        ("manhattan", lambda a, b: np.exp(-0.7 * cdist(a, b, "cityblock"))),
        ("overlap", lambda a, b: 1 - cdist(a, b, "hamming")),
    ],
)
def test_kernels_equal_scipys_distances(name, expected):
    values, others = np.random.default_rng(0).integers(-1, [0, 1, 2, 4, 9, 30], (2, 61, 6)) / 3
    points, kernel, rows = Points.of(values), Kernel(name, 0.7), np.arange(61)
    for left in (values, values[:2], values[:0]):
        found = kernel.between(Points.of(left), Points.of(2 * others))
        np.testing.assert_allclose(found, expected(left, 2 * others), atol=1e-5)
    (table := KernelTable(points, kernel)).fill()
    for found in (kernel.between(points, points), table.between(rows, rows)):
        np.testing.assert_allclose(found, expected(values, values), atol=1e-5)


@pytest.mark.parametrize("present", [[0, 1, 2, 3], [0, 2, 3], [1, 3], [2]])
def test_a_member_is_libsvms_model_whichever_classes_its_rows_have(present):
    points, labels = blobs(80, 4)
    points, labels = points[np.argsort(labels)], np.sort(labels)
    problem, rows = problem_of(points, labels, 4), np.flatnonzero(np.isin(labels, present))
    (table := KernelTable(problem.points, Kernel("rbf", 2))).fill()
    svm = fit_at_once(problem, table, rows, 3)
    found = svm.decisions(table.between(svm.support, np.arange(80)))[:, 0]
    model = svmutil.svm_train(labels[rows].tolist(), points[rows].tolist(), "-q -c 3 -g 2")
    first, second = (np.isin(side, present) for side in svm.pairs)
    if len(present) > 1:
        expected = np.array(svmutil.svm_predict([], points.tolist(), model, "-q")[2])
        np.testing.assert_allclose(found[first & second], expected.T, atol=1e-6)
    assert ((1.0 * first - second)[first != second] == found[first != second].T).all()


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


def test_a_round_worked_by_hand():
    problem = problem_of(np.zeros((4, 1)), np.array([0, 0, 1, 1]), 2)
    margins = np.array([[[1.0, 1, 1, -1]], [[2, -2, 2, -2]]])
    loop = stagewise.Logistic(problem, margins, np.ones(4), np.zeros(2))
    # D is 1/2 for each row, so the first candidate has the slope 1 and the curvature 1.
    beta = stagewise._RATE / (1 + stagewise._RIDGE)
    assert loop.step() == pytest.approx((0, beta, 0.25, 0.25, 0))
    expected = [1 / (1 + math.exp(beta * margin)) for margin in (1, 1, 1, -1)]
    assert loop.row_weights() == pytest.approx(expected)


def test_consistent_log_odds_give_their_probabilities():
    logs = np.log([0.5, 0.3, 0.2])
    odds = np.array([[logs[0] - logs[1]], [logs[0] - logs[2]], [logs[1] - logs[2]]])
    assert probabilities(odds, 3)[0] == pytest.approx([0.5, 0.3, 0.2])


def test_single_precision_keeps_the_distances_of_unscaled_rows():
    points = Points.of(np.random.default_rng(0).normal(1e6, 1, (40, 3)))
    (table := RoughTable(rough(points), Kernel("rbf", 0.3))).fill()
    expected = np.exp(-0.3 * cdist(points.values, points.values, "sqeuclidean"))
    np.testing.assert_allclose(table.between(*[np.arange(40)] * 2), expected, atol=1e-5)


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array])
def test_parts_are_bounded_and_hold_the_rows_that_lead_to_them(matrix):
    points = Points.of(matrix(np.random.default_rng(0).normal(size=(1000, 5))))
    partition, parts = Partition.learn(points, np.arange(1000), 90, np.random.default_rng(0))
    assert max(map(len, parts)) <= 90
    assert sum(map(len, parts)) < 1600
    routed = partition.rows_by_part(points)
    assert sorted(np.concatenate(routed)) == list(range(1000))
    assert all(np.isin(own, part).all() for own, part in zip(routed, parts, strict=True))
