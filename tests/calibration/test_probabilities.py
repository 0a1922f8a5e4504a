"""Calibration, and deciding by probabilities."""

import numpy as np
import pytest
from helpers import FIXED, blobs, curve, scaled, tool, write_rows
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss

import boostsvm
from boostsvm.options.settings import METHODS

GIVEN = {"cost": 4, "gamma": 0.5, "rounds": 8, "probabilities": True}
CALIBRATED = ["svm", "bagging", "boost", "adaboost-svm"]
SVM = ["--method", "svm", "-o", "m"]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("method", CALIBRATED)
def test_log_loss_is_about_that_of_libsvm(method, classes):
    points, labels = blobs(1300, classes)
    tool("svm-train", "-b", 1, "-c", 4, "-g", 0.5, write_rows("a", points[:300], labels[:300]), "l")
    tool("svm-predict", "-b", 1, write_rows("b", points[300:], labels[300:]), "l", "out")
    order = np.argsort(np.loadtxt("out", dtype=str, max_rows=1)[1:])
    printed = np.loadtxt("out", skiprows=1)[:, 1:][:, order]
    theirs = log_loss(labels[300:], printed / printed.sum(axis=1, keepdims=True))
    boostsvm.train("a", method=method, **GIVEN).save("m")
    ours = log_loss(labels[300:], boostsvm.load_model("m").probabilities("b"))
    assert ours < (1.03 if method in ("svm", "bagging") else 1.1) * theirs


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25)
@given(
    # Equal classes let a tiny C separate them. Most sizes do not divide evenly into the folds.
    class_size=st.integers(7, 52),
    classes=st.integers(2, 3),
    cost=st.sampled_from([1e-5, 2**-5, 1, 1e4]),
    gamma=st.sampled_from([2**-12, 2**-5, 1]),
    is_grouped=st.booleans(),
)
def test_the_likeliest_class_is_about_as_accurate_as_the_vote(
    method, class_size, classes, cost, gamma, is_grouped
):
    rng = np.random.default_rng(class_size)
    labels = np.repeat(np.arange(classes), class_size)
    points = 0.6 * np.eye(4)[labels] + rng.uniform(-0.15, 0.15, (len(labels), 4))
    group = rng.integers(20, size=len(labels)) if is_grouped else None
    options = {"cost": cost, "gamma": gamma, "group": group, "rounds": 6, "jobs": 1}
    model = boostsvm.train(points, labels, method=method, probabilities=True, **options)
    likeliest = model.evaluate(points, labels, probabilities=True)
    assert likeliest >= model.evaluate(points, labels) - 5


@pytest.mark.parametrize("class_size", [50, 51])
def test_easy_classes_get_confident_probabilities_though_tuning_ties_at_a_tiny_c(class_size):
    points, labels = blobs(2 * class_size, 2, spread=0.05)
    model = boostsvm.train(points, labels, method="svm", probabilities=True)
    assert model.inspect()["cost"] == 2**-5
    assert model.probabilities(points)[np.arange(len(labels)), labels].min() > 0.9


def test_later_members_keep_their_weight_where_the_first_ones_underfit():
    points = np.random.default_rng(0).uniform(-1, 1, (900, 2))
    labels = (np.hypot(*points.T) < 0.8).astype(int)
    options = {"kernel": "linear", "cost": 4, "sample_size": 12, "probabilities": True}
    model = boostsvm.train(points[:400], labels[:400], method="boost", **options)
    assert model._trained.predictor.fading > 0.8


@pytest.mark.parametrize("method", ["svm", "bagging", "boost"])
def test_memorised_groups_do_not_make_it_sure(method):
    points, labels = blobs(60, 2, spread=50, features=12)
    jitter = np.random.default_rng(0).normal(0, 0.01, (240, 12))
    points, labels = 0.9 * np.tile(points, (4, 1)) + jitter, np.tile(labels, 4)

    def sureness(group):
        options = {**GIVEN, "gamma": 5, "method": method, "group": group}
        model = boostsvm.train(points, labels, **options)
        return model.probabilities(points)[np.arange(240), labels].mean()

    assert sureness(np.tile(np.arange(60), 4)) < 0.8 < 0.9 < sureness("none")


@pytest.mark.parametrize("method", CALIBRATED)
def test_calibration_changes_no_label_and_ignores_the_jobs(method):
    points, labels = blobs()
    labels[0] = 7
    one, two = (boostsvm.train(points, labels, method=method, jobs=n, **GIVEN) for n in (1, 2))
    plain = boostsvm.train(points, labels, method=method, **{**GIVEN, "probabilities": False})
    assert np.array_equal(one.predict(points), plain.predict(points))
    assert np.array_equal(one.scores(points), plain.scores(points))
    assert np.array_equal(one.probabilities(points), two.probabilities(points))
    np.testing.assert_allclose(one.probabilities(points).sum(axis=1), 1)


@pytest.mark.parametrize(
    "group", [None, np.minimum(np.arange(2000), 2)], ids=["round number", "one huge group"]
)
def test_a_fold_need_not_share_rows_with_the_reference(group):
    labels = np.arange(2000) % 2
    points = (labels - 0.5)[:, None] + np.random.default_rng(0).uniform(-0.2, 0.2, (2000, 2))
    model = boostsvm.train(points, labels, method="svm", group=group, **GIVEN)
    assert model.probabilities(points)[np.arange(2000), labels].min() > 0.7


@pytest.mark.parametrize("method", CALIBRATED)
def test_too_few_rows_never_turn_the_probabilities_round(method):
    model = boostsvm.train([[1], [-1]], ["a", "b"], method=method, **GIVEN)
    found = model.probabilities([[1], [-1]])
    assert found[0, 0] >= found[1, 0]


@pytest.mark.parametrize("method", ["svm", "boost-plus"])
def test_a_threshold_decides_for_the_positive_class(cli, method):
    cli("train", "sample:iris", "--method", method, *FIXED, "-b", 1, "-o", "m")
    said = cli("predict", "m", "sample:iris", "-b", 1, "--format", "json").json
    found, classes = np.array(said["probabilities"]), np.array(said["classes"])
    assert said["predictions"] == classes[found.argmax(axis=1)].tolist()
    expected = np.where(found[:, 1] >= 0.05, "2", np.where(found[:, 0] > found[:, 2], "1", "3"))
    assert expected.tolist() != said["predictions"]
    lines = cli("predict", "m", "sample:iris", "--threshold", 0.05, "--positive", 2).lines
    assert lines == expected.tolist()
    model = boostsvm.load_model("m")
    accuracy = 100 * np.mean(expected == np.repeat(classes, 50))
    assert model.evaluate("sample:iris", threshold=0.05, positive=2) == pytest.approx(accuracy)


def test_an_exported_svm_keeps_its_probabilities(cli):
    rows = scaled("wine").read_text().splitlines(keepends=True)
    (data := scaled("wine")).write_text("".join(rows[100:] + rows[:100]))
    cli("train", data, *SVM, "-c", 4, "-g", 0.25, "--probabilities")
    cli("export", "m", "folder")
    tool("svm-predict", "-b", 1, data, "folder/member-001.model", "out")
    theirs = np.loadtxt("out", skiprows=1)[:, [3, 1, 2]]
    np.testing.assert_allclose(boostsvm.load_model("m").probabilities(data), theirs, atol=0.005)


def test_a_study_measures_log_loss_at_each_length():
    def losses(**options):
        study = boostsvm.compare(*blobs(), methods="bagging", folds=2, **{**GIVEN, **options})
        return [row["log_loss"] for row in study.results if row.get("log_loss")]

    swept = losses(rounds=None, vary={"rounds": [3, 8]})
    assert len(swept) == 2
    assert swept == losses(rounds=3) + losses(rounds=8)


@pytest.mark.parametrize(
    ("trained", "asked", "message"),
    [
        ([], ["--probabilities"], "train it again with --probabilities"),
        (["-b", 1], ["--threshold", 0.2], "give both"),
        (["-b", 1], ["--threshold", 2, "--positive", 1], "from 0 to 1"),
        (["-b", 1], ["--threshold", 0.2, "--positive", "x"], "one of 1, 2, 3"),
    ],
)
def test_what_cannot_be_decided_is_refused(cli, trained, asked, message):
    cli("train", "sample:iris", *SVM, *FIXED, *trained)
    assert message in cli("predict", "m", "sample:iris", *asked, status=1).err


def test_a_regression_has_no_probabilities():
    model = boostsvm.train(*curve(), task="regression", method="svm", cost=1, probabilities=True)
    with pytest.raises(boostsvm.BoostSVMError, match="ask for an interval instead"):
        model.probabilities(curve()[0])
