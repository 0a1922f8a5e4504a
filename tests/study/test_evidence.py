"""Holdouts, noise and the evidence files, against scikit-learn, SciPy and the data itself."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import FIXED, blobs, write, write_rows
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

import boostsvm
from boostsvm.study.evidence import thresholds
from boostsvm.study.packed import PackedArray

OPTIONS = {"cost": 4, "gamma": 1, "rounds": 5, "methods": "svm,boost", "out": "s"}


def table(name, method=None):
    rows = pd.read_csv(f"s/{name}.csv")
    return rows if method is None else rows[rows.method == method]


def by_split(rows, measure):
    return np.array([measure(part) for _, part in rows.groupby(["repeat", "fold"])])


def accuracy(rows):
    return 100 * metrics.accuracy_score(rows.truth, rows.prediction)


def test_repeated_holdouts_are_stratified_and_get_the_corrected_t_test():
    points, labels = blobs(100)[0], np.repeat([0, 1, 2], [60, 30, 10])
    boost = boostsvm.compare(points, labels, holdout=0.3, repeats=6, **OPTIONS).results[1]
    said = table("predictions", "boost")
    assert by_split(said, lambda part: np.bincount(part.truth)).tolist() == [[18, 9, 3]] * 6
    assert len({tuple(part.line) for _, part in said.groupby("repeat")}) == 6
    gains = by_split(said, accuracy) - by_split(table("predictions", "svm"), accuracy)
    t = gains.mean() / math.sqrt((1 / 6 + 30 / 70) * gains.var(ddof=1))
    assert boost["p"] == pytest.approx(2 * stats.t.sf(abs(t), 5))
    last = table("rounds", "boost").iloc[-1]
    error = stats.sem(by_split(said, accuracy)) * math.sqrt(1 + 6 * 30 / 70)
    assert (last["mean"], last.standard_error) == pytest.approx((boost["accuracy"], error))


def test_one_holdout_is_judged_row_by_row_and_keeps_groups_whole():
    groups = np.arange(120) // 3
    found = boostsvm.compare(*blobs(120, spread=0.6), holdout=0.5, group=groups, **OPTIONS)
    svm, boost = (table("predictions", name) for name in ("svm", "boost"))
    assert set(np.bincount(groups[svm.line - 1])) == {0, 3}
    right = [(rows.truth == rows.prediction).to_numpy() for rows in (svm, boost)]
    counts = np.bincount(2 * right[0] + right[1], minlength=4).reshape(2, 2)
    assert found.results[1]["p"] == pytest.approx(mcnemar(counts, exact=True).pvalue)


@pytest.mark.parametrize("rows_per_group", [1, 6])
def test_on_one_holdout_the_rounds_standard_error_counts_a_group_once(rows_per_group):
    # A group's rows are copies, and so tell no more than one of them.
    points, labels = (values.repeat(rows_per_group, axis=0) for values in blobs(60, spread=0.6))
    groups = np.arange(len(labels)) // rows_per_group
    boostsvm.compare(points, labels, holdout=0.5, group=groups, **OPTIONS)
    rounds = table("rounds", "boost")
    binomial = np.sqrt(rounds["mean"] * (100 - rounds["mean"]) / 30)
    assert rounds.standard_error.tolist() == pytest.approx(binomial.tolist())


def test_noise_flips_that_share_of_the_training_labels_alike_for_all(work):
    points, labels = blobs(90)
    boostsvm.compare(points, labels, noise=0.2, folds=3, jobs=1, **OPTIONS | {"cost": None})
    assert [step for step, _ in work] == ["tuning", "svm", "boost"] * 3
    for place, (_, training) in enumerate(work):
        assert (training.targets != labels[training.lines - 1]).sum() == 12
        assert np.array_equal(training.targets, work[place // 3 * 3][1].targets)
    said = table("predictions")
    assert np.array_equal(said.truth, labels[said.line - 1])


@pytest.mark.parametrize(("classes", "method"), [(2, "svm"), (2, "boost"), (4, "boost")])
def test_the_evidence_is_what_scikit_learn_makes_of_the_predictions(classes, method):
    points, labels = blobs(120, classes, spread=0.5)
    found = boostsvm.compare(points, labels, folds=3, positive=0, **OPTIONS).results
    result, said = next(r for r in found if r["method"] == method), table("predictions", method)
    assert sorted(said.line) == list(range(1, 121))
    pair = said.truth, said.prediction
    assert (
        table("confusion", method).rows.tolist() == metrics.confusion_matrix(*pair).ravel().tolist()
    )
    rates = table("classes", method)[["precision", "recall", "f1", "rows"]].to_numpy().T
    assert rates / [[100], [100], [100], [1]] == pytest.approx(
        np.array(metrics.precision_recall_fscore_support(*pair, average=None))
    )
    for key, score, label in (
        ("sensitivity", metrics.recall_score, True),
        ("specificity", metrics.recall_score, False),
        ("positive_f1", metrics.f1_score, True),
    ):
        parts = (part for _, part in said.groupby("fold"))
        values = [score(p.truth == 0, p.prediction == 0, pos_label=label) for p in parts]
        assert result[key] == pytest.approx(100 * np.mean(values))
    curve, scored = table("roc", method), (said.truth == 0, said.score)
    alarms, hits, cuts = metrics.roc_curve(*scored, drop_intermediate=False)
    expected = [cuts[1:], alarms[1:], hits[1:], metrics.precision_recall_curve(*scored)[0][-2::-1]]
    assert pytest.approx(np.array(expected)) == curve.iloc[:, 3:].to_numpy().T
    if classes == 2:
        areas = by_split(said, lambda part: metrics.roc_auc_score(part.truth == 0, part.score))
        assert result["auc"] == pytest.approx(areas.mean())


def test_a_long_curve_is_thinned_and_keeps_its_area():
    rng = np.random.default_rng(0)
    is_positive = rng.random(30_000) < 0.02
    scores = rng.normal(is_positive)
    curve = thresholds(is_positive, scores)
    assert len(curve.recall) <= 200
    area = metrics.auc(curve.false_positive_rate, curve.recall)
    assert area == pytest.approx(metrics.roc_auc_score(is_positive, scores), abs=1e-3)


@pytest.mark.parametrize("metric", ["g-mean", "auc"])
def test_a_curve_shows_the_chosen_metric_of_shorter_runs(metric):
    options = OPTIONS | {"metric": metric, "folds": 3, "methods": "boost"}
    shorter = boostsvm.compare(*blobs(), **options | {"rounds": 2, "out": None}).results[0]
    boostsvm.compare(*blobs(), **options)
    second = table("rounds").set_index("round").loc[2]
    assert (second.metric, second["mean"]) == (
        metric,
        pytest.approx(shorter[metric.replace("-", "_")]),
    )


def test_a_method_with_probabilities_gets_a_log_loss_and_less_is_better(cli):
    files = [write_rows(f"d{seed}", *blobs(60, 2, seed=seed, spread=0.6)) for seed in range(2)]
    methods = ["--methods", "logistic,bagging", "--rounds", 5, "--folds", 2, "--out", "s"]
    cli("compare", *files, *FIXED, *methods, "--probabilities")
    found = cli("report", "s", "--metric", "log-loss", "--format", "json").json
    said = table("predictions", "bagging").query("dataset == 'd0'")
    losses = by_split(said, lambda part: metrics.log_loss(part.truth == part.score_of, part.score))
    logistic, bagging = found["results"][:2]
    assert bagging["log_loss"] == pytest.approx(losses.mean())
    assert logistic["best"] and logistic["log_loss"] < bagging["log_loss"]
    standing = found["across_datasets"][0]["methods"]["bagging"]
    assert standing["mean"] == pytest.approx(
        np.mean([r["log_loss"] for r in found["results"][1::2]])
    )
    assert standing["wins_ties_losses"] == [0, 0, 2]


def test_a_test_row_of_an_unseen_class_counts_as_wrong_everywhere(cli):
    points, labels = blobs(30, 2)
    training = write_rows("a", points, labels)
    test = write("b", training.read_text() + "7 1:0.5\n")
    cli("compare", training, "--test", test, *FIXED, "--methods", "svm,logistic", "--out", "s")
    confusion = table("confusion", "svm")
    assert confusion.rows.sum() == 31
    assert confusion[confusion.truth == "(not in training)"].rows.sum() == 1
    assert "(not in training)" in Path("s/report.html").read_text("utf-8")


def test_packed_arrays_come_back_exactly():
    for array in (np.array([[np.nan, -1e300], [0.1, 3]]).T, np.arange(9, dtype=np.int16)):
        np.testing.assert_array_equal(PackedArray.of(array).array(), array, strict=True)
