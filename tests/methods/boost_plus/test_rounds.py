"""The rounds, the dropping of candidates, and the budget."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import nnls

from boostsvm.methods.boost_plus import stagewise
from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.candidates import KernelCandidate
from boostsvm.methods.boost_plus.pruning import survivors


def loop_over(outputs, targets, classes):
    problem = SimpleNamespace(
        targets=targets, classes=classes, class_weights=np.ones(classes), unit=1.0
    )
    weights = np.ones(len(targets))
    task = SimpleNamespace(
        problem=problem, row_weights=weights, loss_weights=weights, offsets=np.zeros(classes)
    )
    return stagewise.stagewise(task, np.arange(len(targets)), outputs)


def test_a_round_worked_by_hand():
    margins = np.array([[[1.0, 1, 1, -1]], [[2, -2, 2, -2]]])
    loop = loop_over(margins, np.array([0, 0, 1, 1]), 2)
    # D is 1/2 for each row, so the first candidate has the slope 1 and the curvature 1.
    beta = stagewise._LEARNING_RATE / (1 + stagewise._RIDGE)
    assert loop.step() == pytest.approx((0, beta, 0.25, 0.25, 0))
    expected = [1 / (1 + math.exp(beta * margin)) for margin in (1, 1, 1, -1)]
    assert loop.row_weights() == pytest.approx(expected)


def test_the_hessian_is_the_change_in_the_slopes():
    margins = np.random.default_rng(0).normal(1, 1, (3, 2, 60))
    loop = loop_over(margins, np.arange(60) % 3, 3)
    loop.step()
    hessian, before = loop.hessian(), loop.derivatives()[0]
    loop.betas[1] += 0.001
    loop.sums += 0.001 * loop.outputs[1]
    np.testing.assert_allclose((before - loop.derivatives()[0]) / 0.001, hessian[1], atol=0.1)


@pytest.mark.parametrize(
    ("on_trial", "most_kernels", "expected"),
    [([0, 1, 2, 3], 4, [0, 1]), ([2], 4, [0, 1, 3]), ([], 1, [0])],
)
def test_a_candidate_goes_if_the_others_make_up_for_it(on_trial, most_kernels, expected):
    large, small, noise, other = np.random.default_rng(0).normal(size=(4, 2000))
    targets = 2 * large + small + noise
    # The third is good alone, but only a noisy copy of the first. The fourth is useless.
    outputs = np.array([large, small, large + other / 2, np.roll(other, 1)])
    assert (nnls(outputs.T, targets)[0][2:] < 0.1).all()
    candidates = [KernelCandidate(str(place), "rbf", 1, 1) for place in range(4)]
    loop = loop_over(outputs[:, None], targets, 0)
    left = survivors(candidates, loop, [candidates[n] for n in on_trial], 0.01, most_kernels)
    assert left == [candidates[place] for place in expected]


@pytest.mark.parametrize(
    "amount",
    [name for name, value in vars(Budget).items() if isinstance(value, property)],
)
def test_no_amount_of_the_budget_jumps_with_the_rows(amount):
    for rows in np.geomspace(700, 2e6, 400).astype(int):
        before, after = (getattr(Budget(n), amount) for n in (rows, rows + 1))
        assert abs(after - before) <= 0.01 * before + isinstance(before, int)
