"""A study's R² is that of all of a repeat's held-out rows together."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import curve
from scipy import stats
from sklearn.metrics import r2_score

import boostsvm

STUDY = {"task": "regression", "methods": "svm,bagging", "rounds": 3, "cost": 8, "gamma": 0.5}


def compared(rows, **options):
    found = boostsvm.compare(*curve(rows), metric="r2", out="s", **STUDY, **options)
    return found.results, pd.read_csv("s/predictions.csv")


@pytest.mark.parametrize("protocol", [{"folds": 10, "repeats": 2}, {"folds": 21}, {"holdout": 0.4}])
def test_r2_equals_scikit_learns_on_each_repeats_predictions(protocol):
    results, predictions = compared(21, **protocol)
    folds = pd.read_csv("s/folds.csv")
    for result in results:
        own = predictions[predictions.method == result["method"]]
        expected = np.mean([r2_score(r.truth, r.prediction) for _, r in own.groupby("repeat")])
        assert result["r2"] == pytest.approx(expected)
        assert folds[folds.method == result["method"]].r2.mean() == pytest.approx(expected)
    svm, bagging = results
    assert bagging["difference"] == pytest.approx(bagging["r2"] - svm["r2"])
    assert pd.read_csv("s/rounds.csv")["mean"].iloc[-1] == pytest.approx(bagging["r2"])


def test_on_folds_of_one_size_r2_and_mse_have_the_same_p(cli):
    by_r2 = compared(40, folds=10)[0][1]
    by_mse = cli("report", "s", "--metric", "mse", "--format", "json").json["results"][1]
    assert by_r2["p"] == pytest.approx(by_mse["p"])
    assert by_r2["difference_low"] == pytest.approx(-by_mse["difference_high"] / curve(40)[1].var())


def test_on_one_holdout_r2_is_tested_by_the_rows_squared_errors():
    results, predictions = compared(60, holdout=0.5)
    errors = [(own.truth - own.prediction) ** 2 for _, own in predictions.groupby("method")]
    assert results[1]["p"] == pytest.approx(stats.ttest_rel(*errors).pvalue)


def test_data_sets_are_ranked_by_the_same_r2():
    sets = {str(seed): boostsvm.load(*curve(12, seed), task="regression") for seed in range(3)}
    found = boostsvm.compare(sets, folds=12, **STUDY)
    by_set = np.reshape([row["r2"] for row in found.results], (3, 2))
    (section,) = json.loads(found.render("json"))["across_datasets"]
    ranks = [standing["mean_rank"] for standing in section["methods"].values()]
    assert ranks == pytest.approx(stats.rankdata(-by_set, axis=1).mean(axis=0))
