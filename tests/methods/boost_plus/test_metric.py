"""The learned metric."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import boostsvm
from boostsvm.methods.boost_plus.metric import objective


def error_of_leaving_each_row_out(points, targets, noise):
    kernel = np.exp(-cdist(points, points)) + objective._BIAS_VARIANCE
    targets = targets - targets.mean(axis=0)
    total = 0
    for row in range(len(points)):
        others = np.arange(len(points)) != row
        system = kernel[others][:, others] + noise * np.eye(len(points) - 1)
        predicted = kernel[row, others] @ np.linalg.solve(system, targets[others])
        total += ((predicted - targets[row]) ** 2).sum()
    return np.log(total) / 2


def test_the_gradients_are_those_of_really_leaving_rows_out():
    points, targets, direction = np.random.default_rng(0).normal(size=(3, 90, 2))
    singles = points.astype(np.float32), targets.astype(np.float32)
    by_point, by_noise = objective.LeaveOneOut().gradients(*singles, 0.1)
    before = error_of_leaving_each_row_out(points, targets, 0.1)
    moved = error_of_leaving_each_row_out(points + 1e-6 * direction, targets, 0.1)
    noisier = error_of_leaving_each_row_out(points, targets, 0.1 * np.exp(1e-6))
    assert (by_point * direction).sum() == pytest.approx((before - moved) / 1e-6, rel=0.01)
    assert by_noise == pytest.approx((before - noisier) / 1e-6, rel=0.01)


def test_it_finds_the_columns_of_a_smooth_target_and_inspect_names_them(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1500, 12)), columns=list("abcdefghijkl"))
    table["target"] = np.sin(table.c - table.h) * table.k
    table[:1000].to_csv("d.csv", index=False)
    cli("train", "d.csv", "--task", "regression", "--tune-folds", 3, "-o", "m")
    facts = cli("inspect", "m", "--format", "json").json
    assert "learned metric" in facts["kernels"][0]["kernel"]
    leading = facts["metric_weights"][:3]
    assert {one["columns"][0][-2] for one in leading} == set("chk")
    assert sum(one["share"] for one in leading) > 0.9
    assert "Weights of the learned metric" in cli("inspect", "m").out
    assert boostsvm.load_model("m").evaluate(table[1000:], metric="r2") > 0.9
