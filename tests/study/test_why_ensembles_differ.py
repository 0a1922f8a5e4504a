"""Diversity, bias and variance, and learning curves."""

import tracemalloc
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import FIXED, blobs, curve, write_rows
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from sklearn.svm import SVC

import boostsvm
from boostsvm.splitting.stratified import nested_sample
from boostsvm.study.bias_variance import decomposition
from boostsvm.study.diversity import measure_diversity
from boostsvm.study.packed import PackedArray
from boostsvm.study.results import Answers, FoldResult

OPTIONS = {"cost": 4, "gamma": 0.25, "scale": "none", "folds": 3, "out": "study"}


class Thirds(boostsvm.Method):
    """Each member learns from every third row, so that a test can train the same ones."""

    def members(self, training):
        for start in range(3):
            yield training.fit(np.arange(start, len(training.targets), 3)), 1 + start


def test_the_diversity_of_a_users_own_method_is_that_of_its_members_trained_apart():
    # With more classes, scikit-learn would break tied votes of pairs in another order.
    points, labels = blobs(150, classes=2, spread=0.5)
    found = boostsvm.compare(points, labels, methods=["svm", Thirds()], **OPTIONS)
    by_fold = []
    for _, rows in pd.read_csv("study/predictions.csv").query("method == 'svm'").groupby("fold"):
        test = rows.line.to_numpy() - 1
        training = np.setdiff1d(np.arange(150), test)
        members = [
            SVC(C=4, gamma=0.25).fit(points[part], labels[part]).predict(points[test])
            for part in (training[start::3] for start in range(3))
        ]
        pairs = list(combinations(members, 2))
        error = 100 * np.mean(members != labels[test])
        disagreement = 100 * np.mean([one != other for one, other in pairs])
        by_fold.append([error, disagreement, np.mean([cohen_kappa_score(*p) for p in pairs])])
    (row,) = pd.read_csv("study/diversity.csv").itertuples()
    assert [row.member_error, row.disagreement, row.kappa] == pytest.approx(np.mean(by_fold, 0))
    assert row.members == 3
    assert row.ensemble_error == pytest.approx(100 - found.results[1]["accuracy"])


def test_a_worked_example_of_the_points_of_the_kappa_error_diagram():
    # They agree on 3 of 4 rows, and would on 2 by chance, so κ = (3 - 2) / (4 - 2).
    found = measure_diversity(np.array([[0, 0, 1, 1], [0, 1, 1, 1]]), np.array([0, 0, 1, 0]), 2)
    assert found.pairs.array().tolist() == [[0.5], [37.5]]


def test_members_that_all_predict_one_class_have_no_kappa_and_a_lone_one_no_pairs():
    truth = np.array([0, 1, 1, 1])
    alike = measure_diversity(np.ones((3, 4), int), truth, 2)
    assert (alike.member_error, alike.disagreement, alike.kappa) == (25, 0, None)
    assert measure_diversity(np.ones((1, 4), int), truth, 2).disagreement is None


def test_a_mean_of_numbers_beats_its_members_by_their_ambiguity():
    """This is Krogh and Vedelsby's identity, where the ambiguity is the members' variance."""
    options = {"task": "regression", "methods": "bagging", "rounds": 5, "probabilities": False}
    boostsvm.compare(*curve(), **options, **OPTIONS)
    (row,) = pd.read_csv("study/diversity.csv").itertuples()
    assert row.member_error - row.ensemble_error == pytest.approx(row.disagreement * 4 / 5 / 2)


def test_thousands_of_members_and_hundreds_of_classes_take_little_memory():
    rng = np.random.default_rng(0)
    predictions = rng.integers(300, size=(3000, 1000))
    tracemalloc.start()
    found = measure_diversity(predictions, predictions[0], 300)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < predictions.nbytes
    assert found.disagreement == pytest.approx(100 * 299 / 300, abs=0.01)
    assert found.kappa == pytest.approx(0, abs=0.001)


def test_a_shorter_run_cut_from_a_longer_has_its_own_diversity():
    options = {"methods": "boost", "probabilities": False, **OPTIONS}
    boostsvm.compare(*blobs(), vary="rounds=3,8", **options)
    boostsvm.compare(*blobs(), rounds=3, **options | {"out": "alone"})
    cut, alone = (pd.read_csv(f"{name}/diversity.csv").iloc[0, 2:] for name in ("study", "alone"))
    assert cut.tolist() == alone.tolist()


def repeats_of(truth, *predictions):
    lines = PackedArray.of(np.arange(len(truth)))
    return [
        FoldResult(
            len(truth),
            {},
            [[0.0]],
            Answers(lines, PackedArray.of(truth), PackedArray.of(one), None),
        )
        for one in predictions
    ]


def test_a_worked_example_of_domingoss_decomposition():
    # Of four rows of class 0, the first is always right and the second strays once from right.
    # The third is mostly wrong but strays to the truth, and the fourth strays to another mistake.
    folds = repeats_of([0, 0, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 0, 2])
    assert decomposition(folds)._asdict() == {
        "rows": 4,
        "error": 100 * 8 / 16,
        "bias": 100 * 2 / 4,
        "variance": 100 * 3 / 16,
        "net_variance": 0,
        "unbiased_variance": 100 * 1 / 16,
        "biased_variance": 100 * 1 / 16,
    }


@pytest.mark.parametrize("truth", [0, 1])
def test_a_tie_for_the_main_prediction_favours_no_class(truth):
    parts = decomposition(repeats_of([truth], [0], [1]))
    assert (parts.error, parts.bias, parts.net_variance) == (50, 50, 0)


def test_bias_and_variance_of_classes_follow_from_the_predictions():
    found = boostsvm.compare(*blobs(90, 2, spread=0.6), methods="svm", repeats=3, **OPTIONS)
    rows = pd.read_csv("study/predictions.csv")
    main = rows.groupby("line").prediction.transform("median")
    (parts,) = pd.read_csv("study/bias-variance.csv").itertuples()
    assert parts.bias == pytest.approx(100 * (main != rows.truth).mean())
    assert parts.variance == pytest.approx(100 * (main != rows.prediction).mean())
    assert parts.bias + parts.net_variance == pytest.approx(100 - found.results[0]["accuracy"])


def test_bias_and_variance_of_numbers_count_the_rows_that_holdouts_test_twice():
    options = OPTIONS | {"folds": None, "holdout": 0.3, "repeats": 4, "task": "regression"}
    boostsvm.compare(*curve(), methods="svm", **options)
    by_row = pd.read_csv("study/predictions.csv").groupby("line")
    is_repeated = by_row.size() > 1
    squared_bias = (by_row.prediction.mean() - by_row.truth.first()) ** 2
    (parts,) = pd.read_csv("study/bias-variance.csv").itertuples()
    assert parts.rows == is_repeated.sum()
    assert parts.bias == pytest.approx(squared_bias[is_repeated].mean())
    assert parts.variance == pytest.approx(by_row.prediction.var(ddof=0)[is_repeated].mean())
    assert parts.error == pytest.approx(parts.bias + parts.variance)


def test_one_repeat_of_a_plain_svm_has_neither_file():
    boostsvm.compare(*blobs(), methods="svm", **OPTIONS)
    assert not Path("study/bias-variance.csv").exists()
    assert not Path("study/diversity.csv").exists()


@given(
    rows=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 15)), min_size=2, max_size=60),
    shares=st.lists(st.floats(0.01, 1), min_size=2, max_size=2).map(sorted),
)
def test_samples_are_nested_and_have_every_class_and_whole_groups(rows, shares):
    classes, groups = np.array(rows).T
    groups = np.unique(groups, return_inverse=True)[1]
    small, large = (nested_sample(classes, groups, s, np.random.default_rng(0)) for s in shares)
    assert set(small) <= set(large)
    assert set(classes[small]) == set(classes)
    assert small.tolist() == np.flatnonzero(np.isin(groups, groups[small])).tolist()


def test_a_learning_curve_trains_on_nested_samples_in_proportion(work):
    points, _ = blobs(150)
    labels = np.repeat([0, 1, 2], [90, 45, 15])
    options = {"methods": "svm", "noise": 0, "jobs": 1, **OPTIONS}
    found = boostsvm.compare(points, labels, vary="train-size=0.2,0.5,1.0", **options).results
    counts = {tuple(np.bincount(data.targets)) for _, data in work}
    assert counts == {(12, 6, 2), (30, 15, 5), (60, 30, 10)}
    small, medium, whole = sorted((set(data.lines) for _, data in work[:3]), key=len)
    assert small < medium < whole
    assert [row["vary_train_size"] for row in found] == ["0.2", "0.5", "1"]
    # The whole size is the plain study, whose folds are therefore already stored.
    work.clear()
    assert boostsvm.compare(points, labels, **options).results[0]["f1"] == found[2]["f1"]
    assert not work


def test_each_size_is_tuned_on_its_own_rows(cli, work):
    sweep = ["--vary", "train-size=0.5,1", "--holdout", 0.2, "-log2c", "0,1,1", "-g", 0.5]
    data = write_rows("rows.libsvm", *blobs(100))
    cli("compare", data, "--methods", "svm", "--scale", "none", "--jobs", 1, *sweep)
    assert sorted(len(rows) for kind, rows in work if kind == "tuning") == [40, 80]


@pytest.mark.figures
def test_the_figures_are_drawn_for_both_tasks(cli, monkeypatch):
    monkeypatch.setattr("boostsvm.report.plots.selection._FORMATS", ("png",))
    classes = write_rows("classes.libsvm", *blobs(45))
    numbers = write_rows("numbers.libsvm", *curve(30))
    study = ["--methods", "bagging", *FIXED, "--rounds", 3, "--folds", 2, "--repeats", 2]
    cli("compare", classes, *study, "--probabilities", "--out", "classes")
    cli("compare", numbers, *study, "--task", "regression", "--out", "numbers")
    drawn = {str(path) for path in Path().glob("*/*.png")}
    assert drawn >= {
        "classes/kappa-error.png",
        "classes/bias-variance.png",
        "classes/reliability.png",
        "numbers/bias-variance-regression.png",
        "numbers/predicted-regression.png",
    }
    assert "numbers/kappa-error-regression.png" not in drawn
