"""Each score's 95% interval, and the tests that allow for rows in groups."""

import runpy

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import FIXED, ROOT, blobs, curve, write_rows
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import boostsvm
from boostsvm.metrics import METRICS, STUDY_METRICS
from boostsvm.study.influence import Influence
from boostsvm.study.pooling import HeldOutRows

SVM = {"methods": "svm", "cost": 4, "gamma": 0.25, "scale": "minmax"}
LONE = ["--methods", "svm", *FIXED, "--format", "json"]


def wilson(right):
    return 100 * np.array(proportion_confint(right.sum(), len(right), method="wilson"))


def held_out():
    rows = pd.read_csv("study/predictions.csv")
    return rows.assign(right=rows.truth == rows.prediction)


def patients(seed, subjects=30):
    """Six rows of each subject, which are so alike that they are right or wrong together."""
    centres, labels = blobs(subjects, classes=2, spread=0.5, seed=seed)
    noise = np.random.default_rng(seed).normal(0, 1e-3, (6 * subjects, 4))
    frame = pd.DataFrame(centres.repeat(6, axis=0) + noise, columns=list("abcd"))
    return frame.assign(subject=np.arange(subjects).repeat(6), y=labels.repeat(6))


def width(result):
    return result["high"] - result["low"]


@pytest.mark.parametrize("spread", [0.5, 0.02], ids=["some mistakes", "no mistakes"])
def test_a_holdout_has_wilsons_interval_and_mcnemars_test_against_the_majority(spread):
    points, labels = blobs(121, classes=2, spread=spread)
    (result,) = boostsvm.compare(points, labels, holdout=0.3, out="study", **SVM).results
    rows = held_out()
    assert [result["low"], result["high"]] == pytest.approx(wilson(rows.right))
    majority = np.bincount(np.delete(labels, rows.line - 1)).argmax()
    counts = np.bincount(2 * rows.right + (rows.truth == majority), minlength=4).reshape(2, 2)
    assert result["over_baseline"] == pytest.approx(result["accuracy"] - result["baseline"])
    assert result["over_baseline_p"] == pytest.approx(mcnemar(counts, exact=True).pvalue)


@pytest.mark.parametrize("spread", [0.5, 0.02], ids=["some mistakes", "no mistakes"])
def test_sensitivity_rests_on_the_positive_rows_alone(cli, spread):
    data = write_rows("rows.libsvm", *blobs(120, spread=spread))
    cli("compare", data, *LONE, "--holdout", 0.4, "--positive", 1, "--out", "study")
    found = cli("report", "study", "--metric", "sensitivity", "--format", "json").json
    (result,) = found["results"]
    expected = wilson(held_out().query("truth == 1").right)
    assert [result["low"], result["high"]] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["balanced-accuracy", "f1", "g-mean", "mcc", "auc", "r2"])
def test_influences_are_those_of_the_jackknife(name):
    metric = METRICS[name]
    rng = np.random.default_rng(0)
    if metric.regression:
        truth = rng.normal(size=400)
        rows = HeldOutRows(truth, truth + rng.normal(size=400), None)
    else:
        truth = rng.choice(3, 400, p=[0.5, 0.3, 0.2])
        scores = (np.eye(3)[truth] + rng.normal(size=(400, 3))).T.round(1)
        rows = HeldOutRows(truth, scores.argmax(axis=0), scores)

    def without(row):
        return metric.measure(*(None if a is None else np.delete(a, row, -1) for a in rows))

    jackknife = 399 * (metric.measure(*rows) - np.array(list(map(without, range(400)))))
    influences = Influence(metric, rows, metric.formula, classes=3).by_row()
    assert influences == pytest.approx(jackknife, abs=0.04 * abs(jackknife).max())


def test_a_mean_loss_has_the_t_interval_of_its_logarithm_and_rmse_its_root(cli):
    data = write_rows("curve.libsvm", *curve(120))
    options = ["--task", "regression", "--holdout", 0.5, "--out", "study"]
    (rmse,) = cli("compare", data, *LONE, *options).json["results"]
    errors = held_out().eval("(truth - prediction) ** 2")
    factor = np.exp(stats.t.ppf(0.975, 59) * stats.sem(errors) / errors.mean())
    expected = np.sqrt([errors.mean() / factor, errors.mean() * factor])
    assert [rmse["low"], rmse["high"]] == pytest.approx(expected)


@pytest.mark.parametrize("protocol", [["--folds", 4, "--repeats", 2], ["--holdout", 0.3]])
def test_every_metric_of_classes_has_an_interval_around_its_score(cli, protocol):
    data = write_rows("rows.libsvm", *blobs())
    cli("compare", data, *LONE, *protocol, "--probabilities", "--positive", 1, "--out", "study")
    for metric in (metric for metric in STUDY_METRICS.values() if not metric.regression):
        found = cli("report", "study", "--metric", metric.name, "--format", "json").json
        (result,) = found["results"]
        assert metric.lowest <= result["low"] < result[metric.key] < result["high"], metric.name


def test_guessing_does_not_beat_a_baseline_that_leaving_one_out_makes_always_wrong():
    points = np.random.default_rng(2).normal(size=(40, 4))
    (result,) = boostsvm.compare(points, np.arange(40) % 2, folds=40, **SVM | {"gamma": 9}).results
    assert result["baseline"] == 0 < result["accuracy"]
    assert result["over_baseline"] == pytest.approx(result["accuracy"] - 50)
    assert result["over_baseline_p"] > 0.05


def test_repeats_bring_no_new_rows_and_so_do_not_narrow_the_interval():
    once, often = (boostsvm.compare(*blobs(), repeats=n, **SVM).results[0] for n in (1, 4))
    assert width(often) == pytest.approx(width(once), rel=0.1)


def test_a_subject_of_a_test_file_counts_once_however_many_rows_it_has(cli):
    patients(0).iloc[:90].to_csv("train.csv", index=False)
    patients(0, subjects=60).to_csv("test.csv", index=False)
    study = ["compare", "train.csv", "--test", "test.csv", "--label", "y", "--group", "subject"]
    (result,) = cli(*study, *LONE, "--out", "study").json["results"]
    by_subject = held_out().iloc[::6]
    assert result["accuracy"] == pytest.approx(100 * by_subject.right.mean())
    # Student's t for 60 subjects makes it a little wider than Wilson's.
    assert 1 < width(result) / np.ptp(wilson(by_subject.right)) < 1.04
    majority = patients(0).y.iloc[:90].mode()[0]
    counts = pd.crosstab(by_subject.right, by_subject.truth == majority).to_numpy()
    assert result["over_baseline_p"] == pytest.approx(mcnemar(counts, exact=True).pvalue)


def test_a_holdouts_test_of_numbers_has_the_cluster_robust_variance():
    frame = patients(1).assign(y=lambda rows: 3 * rows.a + np.sin(rows.subject))
    options = {"label": "y", "group": "subject", "task": "regression", "metric": "mae"}
    (result,) = boostsvm.compare(frame, holdout=0.5, out="study", **options, **SVM).results
    rows = held_out()
    tested = frame.y.isin(frame.y[np.isclose(frame.y.to_numpy()[:, None], rows.truth).any(axis=1)])
    extra = abs(rows.truth - rows.prediction) - abs(rows.truth - frame.y[~tested].mean())
    clusters = {"groups": frame.subject[tested].to_numpy()}
    fit = sm.OLS(extra.to_numpy(), np.ones(len(rows))).fit("pinv", "cluster", clusters, use_t=True)
    assert result["over_baseline_p"] == pytest.approx(fit.pvalues[0])


def test_rows_in_time_count_as_blocks_since_neighbours_fail_together():
    points, labels = blobs(40, classes=2, spread=0.5)
    noise = np.random.default_rng(0).normal(0, 1e-3, (600, 4))
    rows = points.repeat(15, axis=0) + noise, labels.repeat(15)
    (result,) = boostsvm.compare(*rows, time="rows", holdout=0.5, out="study", **SVM).results
    assert width(result) > 2 * np.ptp(wilson(held_out().right))


@pytest.mark.parametrize(
    ("data", "protocol"), [("two classes", "holdout"), ("40 subjects", "10 folds")]
)
def test_intervals_hold_the_true_accuracy_in_a_short_simulation(data, protocol):
    simulation = runpy.run_path(ROOT / "benchmarks" / "coverage.py")
    scenario = simulation["SCENARIOS"][data]
    covered = simulation["coverage"](scenario, simulation["PROTOCOLS"][protocol], runs=40)
    # Honest intervals miss over 5 of 40 once in 70 times.
    assert covered["accuracy"] >= 87.5
