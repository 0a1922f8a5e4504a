"""Boost-plus's kernels, SVMs and probabilities, against independent answers."""

import numpy as np
import pytest
from helpers import blobs
from libsvm import svmutil
from scipy.spatial.distance import cdist

from boostsvm.predictors.weighted_sum import probabilities
from boostsvm.svm.fit import fit_at_once
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Formulation, Problem
from boostsvm.svm.table import KernelTable, RoughTable, rough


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


def test_consistent_log_odds_give_their_probabilities():
    logs = np.log([0.5, 0.3, 0.2])
    odds = np.array([[logs[0] - logs[1]], [logs[0] - logs[2]], [logs[1] - logs[2]]])
    assert probabilities(odds, 3)[0] == pytest.approx([0.5, 0.3, 0.2])


def test_single_precision_keeps_the_distances_of_unscaled_rows():
    points = Points.of(np.random.default_rng(0).normal(1e6, 1, (40, 3)))
    (table := RoughTable(rough(points), Kernel("rbf", 0.3))).fill()
    expected = np.exp(-0.3 * cdist(points.values, points.values, "sqeuclidean"))
    np.testing.assert_allclose(table.between(*[np.arange(40)] * 2), expected, atol=1e-5)
