"""Small classes are solved together, with the same results as LIBSVM's own and as pair by pair."""

import ctypes
import platform

import numpy as np
import pytest
from helpers import MEMORY
from hypothesis import given, settings
from hypothesis import strategies as st
from libsvm import svmutil

import boostsvm
from boostsvm.options.settings import KERNELS
from boostsvm.support.workers import Workers
from boostsvm.svm import cost_walk, one_against_one
from boostsvm.svm.fit import fit
from boostsvm.svm.gram import GramCache, Workload
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Formulation, Problem

COSTS = [4.0**power for power in range(-1, 7)]


def clusters(sizes, seed=0):
    """Classes of those sizes, shuffled. Some overlap, so their pairs settle at different Cs."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(len(sizes)).repeat(sizes))
    centres = rng.uniform(-0.7, 0.7, (len(sizes), 4))
    points = centres[labels] + rng.normal(0, 0.2, (len(labels), 4))
    return points.clip(-1, 1), labels


def fitted(sizes, rows=None, costs=COSTS, memory=MEMORY, formulation=None):
    points, labels = clusters(sizes)
    weights = np.linspace(0.5, 2, len(sizes))
    problem = Problem(Points.of(points), labels, len(sizes), formulation or Formulation(), weights)
    rows = np.arange(len(labels)) if rows is None else rows
    workers = Workers(memory, memory)
    grams = GramCache(problem, Workload(1, len(rows)), workers)
    with grams.open(Kernel("rbf", 1.0), workers) as gram:
        return fit(gram, rows, costs, workers)


@pytest.fixture
def calls(monkeypatch):
    """The number of classes in each call to LIBSVM."""
    log = []
    solutions = cost_walk.solutions

    def logged(*arguments):
        for solution in solutions(*arguments):
            log.append(len(solution.coef) + 1)
            yield solution

    monkeypatch.setattr(cost_walk, "solutions", logged)
    return log


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's rand")
@pytest.mark.filterwarnings("ignore::boostsvm.DataWarning")
@settings(max_examples=12)
@given(
    small=st.lists(st.integers(1, 12), min_size=6, max_size=16).map(lambda sizes: [9, *sizes]),
    large=st.lists(st.integers(78, 90), max_size=2),
    kernel=st.sampled_from(KERNELS[:4]),
    weight=st.sampled_from([1, 0.3, 4]),
    seed=st.integers(0, 1000),
)
def test_every_cell_has_the_rate_of_libsvms_cross_validation(small, large, kernel, weight, seed):
    points, labels = clusters(small + large, seed)
    found = boostsvm.grid_search(
        points,
        labels,
        task="classification",
        kernel=kernel,
        coef0=0.5,
        class_weight={0: weight},
        log2c=(-3, 9, 3),
        log2g=(1, -2, -3),
        jobs=1,
    )
    assert len(found.rates) == 10
    theirs = svmutil.svm_problem(labels.tolist(), points.tolist())
    options = f"-q -v 5 -t {KERNELS.index(kernel)} -r 0.5 -w0 {weight}"
    for (log2c, log2g), rate in found.rates.items():
        ctypes.CDLL(None).srand(1)
        expected = svmutil.svm_train(theirs, f"{options} -c {2.0**log2c} -g {2.0**log2g}")
        assert rate == float(f"{expected:g}"), (log2c, log2g)


@pytest.mark.parametrize("formulation", [Formulation(), Formulation("nu-svc", nu=0.02)])
def test_solving_together_changes_no_bit_of_a_drawn_model(monkeypatch, formulation):
    sizes = [7, 90, 1, 12, 5, 9, 30, 100, 3]
    rows = np.sort(np.random.default_rng(1).choice(sum(sizes), sum(sizes)))
    together = fitted(sizes, rows, formulation=formulation)
    monkeypatch.setattr(one_against_one, "_SMALL_CLASS_ROWS", 0)
    apart = fitted(sizes, rows, formulation=formulation)
    for field in ("support", "bounds", "coef", "rho", "rank"):
        np.testing.assert_array_equal(getattr(together, field), getattr(apart, field))


def test_small_classes_share_a_call_and_each_pair_with_a_large_class_has_its_own(calls):
    fitted([5, 5, 100, 5, 5, 5], costs=[1.0])
    assert sorted(calls) == [2, 2, 2, 2, 2, 5]


def test_settled_classes_leave_the_call_and_larger_costs_need_none(calls):
    costs = [4.0**power for power in range(12)]
    fitted([10] * 20, costs=costs)
    assert calls[0] == 20
    assert calls == sorted(calls, reverse=True)
    assert calls[-1] < 20
    assert len(calls) < len(costs)


def test_without_room_for_their_table_small_pairs_are_solved_apart(calls):
    apart = fitted([10] * 12, costs=[1.0], memory=100_000)
    assert calls == [2] * 66
    np.testing.assert_allclose(apart.rho, fitted([10] * 12, costs=[1.0]).rho, atol=1e-9)
