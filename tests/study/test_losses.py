"""RMSE, MAE and the Brier score, and the reliability of probabilities."""

import numpy as np
import pandas as pd
import pytest
from helpers import FIXED, SMALL_GRID, blobs, curve, write_rows
from sklearn import metrics
from sklearn.calibration import calibration_curve

import boostsvm
from boostsvm.metrics import BRIER, RMSE

OPTIONS = {"cost": 4, "gamma": 0.25, "scale": "minmax", "folds": 4, "rounds": 3, "out": "study"}


def test_a_regression_shows_rmse_with_the_p_of_mse(cli):
    found = boostsvm.compare(*curve(), task="regression", methods="svm,bagging", **OPTIONS)
    rows = pd.read_csv("study/predictions.csv").query("method == 'bagging'")
    plain, bagging = found.results
    assert bagging["metric"] == "rmse"
    pair = rows.truth, rows.prediction
    assert bagging["rmse"] == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert bagging["mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
    assert bagging["difference"] == pytest.approx(bagging["rmse"] - plain["rmse"])
    assert pd.read_csv("study/rounds.csv")["mean"].iloc[-1] == pytest.approx(bagging["rmse"])
    in_mse = cli("report", "study", "--metric", "mse", "--format", "json").json["results"][1]
    assert bagging["p"] == in_mse["p"]
    cli("report", "study", "--metric", "mae")
    assert pd.read_csv("study/by-mae/rounds.csv")["mean"].iloc[-1] == pytest.approx(bagging["mae"])


@pytest.mark.parametrize(
    ("mean", "sd", "expected"),
    [
        (417_612.3, 90_320.9, "417612 ± 90321"),
        (646.229, 70.14, "646.2 ± 70.1"),
        (9.99996, 0.5, "10.00 ± 0.50"),
        (0.0000123456, 0.000002, "0.00001235 ± 0.00000200"),
        (1.23456e-9, 2e-10, "1.235e-09 ± 2e-10"),
        (4.2e15, 1e14, "4.2e+15 ± 1e+14"),
        (0, 0, "0 ± 0"),
    ],
)
def test_amounts_read_well_at_any_size(mean, sd, expected):
    assert f"{RMSE.text(mean)} ± {RMSE.text(sd, like=mean)}" == expected


@pytest.mark.parametrize("unit", [1e-2, 1e2])
def test_a_race_for_rmse_or_mae_finds_what_the_full_search_does(unit):
    points, targets = curve(100)
    grid = {"task": "regression", "log2c": (-6, 10, 2), "log2g": (-1, -5, -2), "scale": "none"}

    def best(metric, search):
        found = boostsvm.grid_search(points, unit * targets, metric=metric, search=search, **grid)
        return found.rate

    assert best("rmse", "fast") ** 2 == pytest.approx(best("mse", "fast"), rel=1e-4)
    assert best("mae", "fast") == pytest.approx(best("mae", "full"), rel=0.02)


def test_train_still_ends_with_libsvms_figures_and_adds_only_the_metric_asked_for(cli):
    data = write_rows("curve.libsvm", *curve())
    train = ["train", data, "--test", data, "--task", "regression", "--method", "svm"]
    assert "MAE" not in cli(*train, *FIXED).out
    assert "\nMAE = " in cli(*train, *SMALL_GRID, "--metric", "mae").out


@pytest.mark.parametrize("classes", [2, 4])
def test_the_brier_score_is_scikit_learns(classes):
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=50)
    chances = rng.dirichlet(np.ones(classes), 50)
    expected = metrics.brier_score_loss(truth, chances[:, 1] if classes == 2 else chances)
    assert BRIER.formula(truth, chances.T) == pytest.approx(expected)


@pytest.mark.parametrize("classes", [2, 3])
def test_reliability_is_scikit_learns_calibration_curve(classes):
    rows = blobs(120, classes, spread=0.5)
    (result,) = boostsvm.compare(*rows, methods="logistic", folds=4, out="study").results
    held_out = pd.read_csv("study/predictions.csv")
    happened = held_out.truth == held_out.score_of
    observed, probability = calibration_curve(happened, held_out.score, n_bins=10)
    bins = pd.read_csv("study/reliability.csv")
    assert bins.observed.tolist() == pytest.approx(observed)
    assert bins.probability.tolist() == pytest.approx(probability)
    assert bins.rows.sum() == 120
    if classes == 2:
        assert result["brier"] == pytest.approx(metrics.brier_score_loss(happened, held_out.score))
