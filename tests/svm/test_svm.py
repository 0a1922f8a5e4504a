"""Our SVMs against LIBSVM's own, on every path."""

import ctypes
from itertools import combinations, islice

import numpy as np
import pytest
from helpers import MEMORY, blobs, curve
from libsvm import svmutil
from scipy import sparse
from scipy.spatial.distance import cdist

import boostsvm
from boostsvm.options.settings import KERNELS
from boostsvm.splitting.libsvm_folds import glibc_rand
from boostsvm.support.workers import Workers
from boostsvm.svm.fit import fit
from boostsvm.svm.gram import GramCache, Workload
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Formulation, Problem

# Budgets that force one shared table, a table for each solve, and LIBSVM's own kernel.
PATHS = {"shared": MEMORY, "per-solve": 200_000, "native": 100}


@pytest.fixture(autouse=True)
def tables_always_pay(monkeypatch):
    """Leave the choice of path to the budget, however few the features."""
    monkeypatch.setattr(GramCache, "table_pays", lambda *_: True)


def problem_of(points, labels, classes):
    formulation = Formulation("c-svc" if classes else "epsilon-svr")
    return Problem(Points.of(points), labels, classes, formulation, np.ones(classes))


def fitted(problem, rows, kernel, costs, memory):
    workers = Workers(memory, memory)
    with GramCache(problem, Workload(9, len(rows)), workers).open(kernel, workers) as gram:
        svms = fit(gram, rows, costs, workers)
        return svms, gram.evaluate(svms, np.arange(len(problem)), workers).predictions


def libsvm_predictions(points, labels, rows, options):
    model = svmutil.svm_train(labels[rows].tolist(), points[rows].tolist(), f"-q {options}")
    predictions, _, decisions = svmutil.svm_predict([], points.tolist(), model, "-q")
    return model, np.array(predictions), np.array(decisions)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("name", KERNELS[:4])
@pytest.mark.parametrize("classes", [2, 5])
def test_a_member_is_libsvms_model_on_the_same_drawn_rows(name, path, classes):
    points, labels = blobs(150, classes)
    rows = np.sort(np.random.default_rng(1).choice(150, 150))
    kernel = Kernel(name, 0.3, 3, 0.5)
    options = f"-t {KERNELS.index(name)} -g 0.3 -r 0.5 -c 5"
    model, expected, decisions = libsvm_predictions(points, labels, rows, options)

    problem = problem_of(points, labels, classes)
    svm, predictions = fitted(problem, rows, kernel, [5.0], PATHS[path])

    assert predictions[0].tolist() == expected.tolist()
    assert set(svm.support) == set(rows[np.array(model.get_sv_indices()) - 1])
    assert np.argsort(svm.rank[:, 0]).tolist() == model.get_labels()
    ours = svm.decisions(kernel.between(problem.points[svm.support], problem.points))[:, 0]
    np.testing.assert_allclose(np.sort(ours.T), np.sort(decisions), atol=1e-9)


def test_the_budgets_above_reach_all_three_paths():
    problem, tabled = problem_of(*blobs(150, 5), 5), {}
    for path, memory in PATHS.items():
        workers = Workers(memory, memory)
        grams = GramCache(problem, Workload(9, 150), workers)
        with (
            grams.open(Kernel("rbf", 1), workers) as gram,
            gram.solver_input(np.arange(60), 1, 1) as given,
        ):
            tabled[path] = grams.shares_table, given.tabled
    assert tabled == {"shared": (True, True), "per-solve": (False, True), "native": (False, False)}


@pytest.mark.parametrize("present", [[2], [0, 3], [3, 1, 2]])
def test_a_draw_may_lack_classes(present):
    points, labels = blobs(80, 4)
    rows = np.flatnonzero(np.isin(labels, present))
    _, predictions = fitted(problem_of(points, labels, 4), rows, Kernel("rbf", 1), [2.0], MEMORY)
    assert (
        predictions[0].tolist() == libsvm_predictions(points, labels, rows, "-g 1 -c 2")[1].tolist()
    )


def test_walking_c_upward_gives_each_cs_own_solution():
    points, labels = blobs(60, 3, spread=0.15)
    problem, rows, costs = problem_of(points, labels, 3), np.arange(60), [4.0**k for k in range(9)]
    walked, _ = fitted(problem, rows, Kernel("rbf", 2), costs, MEMORY)
    assert np.array_equal(walked.rho[:, -1], walked.rho[:, -2])
    for step, cost in enumerate(costs):
        alone, _ = fitted(problem, rows, Kernel("rbf", 2), [cost], MEMORY)
        assert np.array_equal(alone.rho[:, 0], walked.rho[:, step])


@pytest.mark.parametrize("path", PATHS)
def test_regression_matches_libsvm(path):
    points, targets = curve(170)
    rows = np.sort(np.random.default_rng(2).choice(170, 100))
    _, ours = fitted(problem_of(points, targets, 0), rows, Kernel("rbf", 0.5), [8.0], PATHS[path])
    expected = libsvm_predictions(points, targets, rows, "-s 3 -g 0.5 -c 8")[1]
    np.testing.assert_allclose(ours[0], expected, atol=1e-9)


def for_later_class(decisions, labels):
    """LIBSVM's values are positive for the class that it met first."""
    pairs = combinations(dict.fromkeys(labels.tolist()), 2)
    return np.array(decisions) * [np.sign(first - second) for first, second in pairs]


def test_a_huge_offset_does_not_cancel_the_distances():
    points, labels = blobs(60, 2)
    points[:, 0] += 1e6
    model = boostsvm.train(points, labels, method="svm", cost=1, gamma=1, scale="none")
    decisions = libsvm_predictions(points, labels, np.arange(60), "-g 1")[2]
    np.testing.assert_allclose(model.scores(points), for_later_class(decisions, labels), atol=1e-9)


def test_wide_sparse_rows_match_libsvm():
    rng = np.random.default_rng(0)
    points = sparse.random_array((120, 30_000), density=0.002, rng=rng, format="csr")
    labels = rng.integers(0, 3, 120)
    reference = svmutil.svm_train(labels, sparse.csr_matrix(points), "-q -c 4 -g 0.05")
    decisions = svmutil.svm_predict([], sparse.csr_matrix(points), reference, "-q")[2]
    model = boostsvm.train(points, labels, method="svm", cost=4, gamma=0.05)
    np.testing.assert_allclose(model.scores(points), for_later_class(decisions, labels), atol=1e-9)


def test_a_kernel_that_would_overflow_is_refused():
    points, labels = blobs()
    with pytest.raises(boostsvm.BoostSVMError, match="overflows"):
        boostsvm.train(points * 1e30, labels, kernel="linear", cost=1, scale="none")


@pytest.mark.parametrize("seed", [1, 42, 2**31 - 2])
def test_our_rand_is_glibcs(seed):
    try:
        libc = ctypes.CDLL("libc.so.6")
    except OSError:
        pytest.skip("needs glibc")
    libc.srand(seed)
    assert list(islice(glibc_rand(seed), 2000)) == [libc.rand() for _ in range(2000)]


@pytest.mark.parametrize(("left_rows", "right_rows"), [(40, 1), (3, 50), (300, 280)])
def test_featurewise_sums_hold_for_any_shapes(left_rows, right_rows):
    rng = np.random.default_rng(0)
    left, right = (rng.integers(9, size=(rows, 700)) / 4 for rows in (left_rows, right_rows))
    points = Points.of(left), Points.of(right)
    assert np.array_equal(Kernel("manhattan", 1).base(*points), cdist(left, right, "cityblock"))
    assert Kernel("overlap", 1).base(*points) == pytest.approx(1 - cdist(left, right, "hamming"))
