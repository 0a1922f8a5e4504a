"""Cell members: their bins, their SVMs, and what a model makes of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boostsvm
from boostsvm.data.preprocessing.columns import MISSING
from boostsvm.methods.boost_plus import fitting, run
from boostsvm.methods.boost_plus.cells.axes import category_axis, number_axis
from boostsvm.methods.boost_plus.cells.grids import CellSums
from boostsvm.svm.fit import fit_squared_svr


def test_a_cells_weight_on_the_diagonal_equals_that_many_rows():
    rng = np.random.default_rng(0)
    positions, counts = rng.normal(size=6), rng.integers(1, 9, 6)
    kernel = np.exp(-abs(positions[:, None] - positions))
    cells = np.repeat(np.arange(6), counts)
    targets = rng.normal(size=len(cells))
    means = np.bincount(cells, targets) / counts
    coefficients, rho = fit_squared_svr(kernel, means, 2.0 * counts, 1e-6)
    # With ε = 0 and squared slack, an SVR on the rows themselves solves this linear system.
    system = np.ones((len(cells) + 1,) * 2)
    system[:-1, :-1] = kernel[np.ix_(cells, cells)] + np.eye(len(cells)) / 2
    system[-1, -1] = 0
    *alphas, bias = np.linalg.solve(system, [*targets, 0])
    expected = kernel[:, cells] @ alphas + bias
    np.testing.assert_allclose(kernel @ coefficients - rho, expected, atol=1e-4)


def test_the_gain_of_noise_is_a_standard_score():
    rng = np.random.default_rng(0)
    curvatures = rng.uniform(1, 30, 50)
    gains = [CellSums(rng.normal(0, curvatures**0.5), curvatures).gain() for _ in range(2000)]
    assert (np.mean(gains), np.std(gains)) == pytest.approx((0, 1), abs=0.07)


@settings(max_examples=40)
@given(
    st.lists(st.floats(-1e99, 1e99) | st.just(MISSING), min_size=1, max_size=30),
    st.sampled_from([0, 2000]),
)
def test_bins_follow_the_numbers_and_none_is_empty(some, more):
    values = np.append(some, np.random.default_rng(0).poisson(2000, more))
    axis = number_axis(values, 0)
    assert axis.counts.all()
    assert len(axis.counts) == len(axis.positions)
    assert np.isfinite(axis.positions).all()
    assert (np.diff(axis.bins[np.argsort(values)].astype(int)) >= 0).all()
    assert not set(axis.bins[values == MISSING]) & set(axis.bins[values != MISSING])


def test_a_frequent_value_has_a_bin_of_its_own():
    values = np.append(np.random.default_rng(0).normal(size=3000), np.zeros(100))
    axis = number_axis(values, 0)
    assert axis.counts[axis.bins[-1]] == 100


def test_an_unmet_category_joins_the_rarest():
    axis = category_axis(np.array([5, 5, 5, MISSING, MISSING, 2]), 0)
    assert axis.binning.bins(np.array([5, MISSING, 2, 3, 99])).tolist() == [0, 1, 2, 2, 2]


def shops(rows):
    """The effect of a shop with 150 values, and that of a gap in one region, beside noise."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["price", "noise", "more noise"])
    shop = rng.integers(150, size=rows)
    table["shop"] = pd.Categorical([f"shop {number}" for number in shop])
    table["region"] = pd.Categorical(rng.choice(["north", "south", "east"], rows))
    table.loc[rng.random(rows) < 0.3, "price"] = np.nan
    signal = rng.normal(size=150)[shop] + 3.0 * (table.price.isna() & (table.region == "north"))
    return table, signal.to_numpy(), rng.normal(0, 0.5, rows)


@pytest.fixture
def cells_alone(monkeypatch):
    monkeypatch.setattr(run, "kernel_candidates", lambda *arguments: [])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_cell_members_alone_make_a_model_that_survives_a_file(classes, cells_alone, monkeypatch):
    table, signal, noise = shops(1500)
    cuts = np.quantile(signal, np.arange(1, classes) / max(1, classes))
    targets = np.digitize(signal + noise, cuts) if classes else 100 * (signal + noise)
    runs, boost_cells = [], fitting.boost_cells

    def recorded(task, axes, split, budget):
        runs.append((task, split, boost_cells(task, axes, split, budget)))
        return runs[-1][2]

    monkeypatch.setattr(fitting, "boost_cells", recorded)
    options = {"task": "classification" if classes else "regression", "tune_folds": 3, "jobs": 1}
    model = boostsvm.train(table[:1000], targets[:1000], **options)
    model.save("m")
    loaded = boostsvm.load_model("m")
    assert loaded.inspect()["support_vectors"] == 0
    assert np.array_equal(loaded.predict(table), model.predict(table))
    score = loaded.evaluate(table[1000:], targets[1000:], metric=None if classes else "r2")
    assert score > {0: 0.7, 2: 77, 3: 62}[classes]

    # The tables that a model keeps give the held-out rows the scores that training gave them.
    task, split, cells = runs[0]
    found = cells.model.decisions(task.problem.points.values[split.test]) / task.problem.unit
    np.testing.assert_allclose(found, cells.held_out_decisions, atol=1e-4)


def test_a_pair_of_large_categories_is_learned(cells_alone):
    rng = np.random.default_rng(0)
    first, second = rng.integers(30, size=(2, 150))
    pairs = rng.integers(150, size=1500)
    table = pd.DataFrame({"first": first[pairs], "second": second[pairs]}).map("v{}".format)
    labels = rng.integers(2, size=900)[30 * first + second][pairs]
    model = boostsvm.train(table[:1000], labels[:1000], group="none", tune_folds=2)
    assert model.evaluate(table[1000:], labels[1000:]) > 97


def test_inspect_names_the_columns_and_the_jobs_change_nothing(cli):
    table, signal, noise = shops(1000)
    table.assign(target=signal + noise).to_csv("d.csv", index=False)
    for jobs in (1, 3):
        cli("train", "d.csv", "--task", "regression", "--tune-folds", 2, "-j", jobs, "-o", jobs)
    assert Path("1").read_bytes() == Path("3").read_bytes()
    facts = cli("inspect", "1", "--format", "json").json
    assert "noise" not in json.dumps(facts["cell_columns"][0])
    assert "shop" in json.dumps(facts["cell_columns"][:3])
    assert "column 1 (price) with column 5 (region)" in cli("inspect", "1").out


def test_a_sweep_over_rounds_cuts_a_model_with_cell_members():
    table, signal, noise = shops(900)
    options = {"task": "regression", "tune_folds": 2}
    long = boostsvm.train(table, signal + noise, **options)
    short = boostsvm.train(table, signal + noise, rounds=2, **options)
    assert "cell members" in [one["kernel"] for one in short.inspect()["kernels"]]
    cut = type(long)(long._trained.first_rounds(2))
    np.testing.assert_allclose(cut.predict(table), short.predict(table), atol=1e-9)
