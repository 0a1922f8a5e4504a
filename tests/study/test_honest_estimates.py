"""No flattering estimate and no unfair comparison under default settings."""

import re
import shlex

import numpy as np
import pytest
from helpers import FIXED, SMALL_GRID, blobs, curve, sample, scaled, tool, write, write_rows
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef, roc_auc_score

import boostsvm
from boostsvm import DataWarning
from boostsvm.metrics import METRICS
from boostsvm.splitting.stratified import stratified_folds

JSON = ["--format", "json"]
SVM = ["--methods", "svm", "--search", "fast"]


def noise_in_copies():
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.repeat(np.arange(60), 4))
    return rng.uniform(-1, 1, (60, 6)).round(3)[rows], (np.arange(60) % 2)[rows]


def subjects(name):
    """Each subject's rows are alike, and its label is noise."""
    rng = np.random.default_rng(1)
    centres = rng.normal(size=(30, 5))
    lines = [
        ",".join(
            [name(who, take), *map(str, rng.normal(centres[who], 0.05).round(3)), "ab"[who % 2]]
        )
        for who in range(30)
        for take in range(5)
    ]
    return write("d", "\n".join(["who,p,q,r,s,t,class", *lines]))


def test_copies_of_a_row_share_outer_and_tuning_folds(cli):
    data = write_rows("d", *noise_in_copies())
    study = ["compare", data, *SVM, "--folds", 4, *JSON]
    assert cli(*study, "--out", "s").json["results"][0]["accuracy"] < 70
    assert "Kept in one fold  repeated rows" in cli("report", "s").out
    train = ["train", data, "--method", "svm", "--search", "fast", *JSON]
    assert cli(*train).json["tuning"]["rate"] < 70
    assert cli(*train, "--group", "none").json["tuning"]["rate"] > 95
    assert cli(*study, "--group", "none").json["results"][0]["accuracy"] > 95


def test_copies_do_not_flatter_the_out_of_bag_score():
    model = boostsvm.train(*noise_in_copies(), method="bagging", cost=100, gamma=4, rounds=200)
    assert model.inspect()["out_of_bag"] < 70


def test_grid_keeps_grid_pys_folds_on_copies_and_warns(cli):
    data = write_rows("d", *noise_in_copies())
    outcome = cli("grid", data, *SMALL_GRID, "-gnuplot", "null")
    assert outcome.out == tool("svm-grid", *SMALL_GRID, data)
    assert "split up repeated rows" in outcome.err


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (lambda who, take: f"s{who}_{take}", []),
        (lambda who, take: f"{who % 9}.{who}", ["--group", "who"]),
    ],
)
def test_a_subjects_rows_share_a_fold(cli, name, options):
    found = cli("compare", subjects(name), *SVM, *options, *JSON).json
    assert found["results"][0]["accuracy"] < 75
    assert "(who)" in found["study"]["datasets"][0]["held_together"]
    assert {fold["test_rows"] for fold in found["folds"]} == {15}


def test_grid_keeps_a_stated_group_together():
    data = subjects(lambda who, take: f"{who % 9}.{who}")
    found = boostsvm.grid_search(boostsvm.load(data, group="who"), search="fast")
    assert found == boostsvm.grid_search(data, group="who", search="fast")
    assert found.rate < 80


def test_a_store_never_takes_one_grouping_for_another(cli):
    data = subjects(lambda who, take: f"s{who}_{take}")
    study = ["compare", data, *SVM, "--folds", 5, *JSON, "--out", "study"]
    assert cli(*study, "--group", "none").json["results"][0]["accuracy"] > 95
    assert cli(*study).json["results"][0]["accuracy"] < 75


def test_few_groups_give_as_many_folds_unless_more_were_asked_for(cli):
    study = ["compare", subjects(lambda who, take: f"site{who % 3}"), *SVM, "--group", 1]
    assert "over 3 folds" in cli(*study).out
    assert "3 groups, too few for 5 folds" in cli(*study, "--folds", 5, status=1).err


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 9)), min_size=4), st.integers(2, 4))
def test_groups_are_dealt_whole_and_evenly_by_class(kinds, count):
    classes, sizes = np.array(kinds).T
    groups = np.repeat(np.arange(len(kinds)), sizes)
    folds = stratified_folds(classes[groups], count, np.random.default_rng(0), groups)
    of_group = folds[np.cumsum(sizes) - 1]
    assert np.array_equal(folds, of_group[groups])
    for members in (of_group, *(of_group[classes == code] for code in range(3))):
        assert np.ptp(np.bincount(members, minlength=count)) <= 1


def rare(rows=300):
    rng = np.random.default_rng(0)
    labels = (np.arange(rows) % 15 == 0).astype(int)
    return (rng.normal(size=(rows, 2)) + 0.9 * labels[:, None]).round(3), labels


def test_under_balance_the_svm_is_balanced_too():
    options = {"methods": "svm,bagging", "search": "fast", "folds": 5, "rounds": 10}
    svm, bagging = boostsvm.compare(*rare(), balance=True, metric="g-mean", **options).results
    assert abs(svm["g_mean"] - bagging["g_mean"]) < 10 < svm["g_mean"]
    weighted = boostsvm.compare(*rare(), class_weight="balanced", metric="g-mean", **options)
    assert weighted.results[0]["g_mean"] == svm["g_mean"]


def test_weighted_metrics_equal_scikit_learns():
    truth, said = np.random.default_rng(0).integers(0, 3, (2, 90))
    weights = np.array([0.1, 7, 2])
    given = {"y_true": truth, "y_pred": said, "sample_weight": weights[truth]}
    expected = [100 * accuracy_score(**given), 100 * f1_score(**given, average="macro")]
    found = [
        METRICS[name].measure(truth, said, None, weights) for name in ("accuracy", "f1", "mcc")
    ]
    assert found == pytest.approx([*expected, matthews_corrcoef(**given)])


@pytest.mark.parametrize("search", ["full", "fast"])
def test_tuning_does_not_undo_class_weights(search):
    points, labels = blobs(100, 2, spread=2)
    model = boostsvm.train(points, labels, method="svm", class_weight={0: 999}, search=search)
    assert np.mean(model.predict(blobs(200, 2, spread=2, seed=1)[0]) == 0) > 0.9


@pytest.mark.parametrize("gamma", [None, 0.5])
def test_a_tuned_regression_is_the_same_in_any_unit(gamma):
    points, targets = curve(60)
    options = {"methods": "svm", "task": "regression", "search": "fast", "folds": 3, "gamma": gamma}
    scores = [
        boostsvm.compare(points, targets * factor + offset, **options).results[0]["r2"]
        for factor, offset in ((1, 0), (1e-5, 0), (2.54, 273.15), (-1e7, 1e12))
    ]
    assert scores == pytest.approx([scores[0]] * 4, abs=1e-3)
    assert scores[0] > 0.95


def test_a_class_that_is_never_predicted_is_pointed_out(cli):
    data = write_rows("d", *rare())
    warning = "never predicts the class '1'; --balance gives"
    assert warning in cli("train", data, "--method", "svm", *FIXED).err
    assert f"on d, svm {warning}" in cli("compare", data, "--methods", "svm", *FIXED).err
    assert "never" not in cli("train", data, "--method", "svm", *FIXED, "--balance").err
    with pytest.warns(DataWarning, match="balance=True"):
        boostsvm.train(data, method="svm", cost=1, gamma=0.1, scale="minmax")


def test_test_files_are_scored_by_the_chosen_metric(cli):
    points, labels = rare()
    data = write_rows("d", points, labels)
    train = ["train", data, "--method", "svm", *FIXED, "--balance", "--test", data, "-o", "m"]
    lines = cli(*train, "--metric", "f1").lines[-2:]
    model = boostsvm.load_model("m")
    f1 = 100 * f1_score(labels, model.predict(data).astype(int), average="macro")
    assert lines[0] == f"Macro F1 = {f1:g}%"
    assert cli("predict", "m", data).err.splitlines()[-2:] == lines
    found = cli("predict", "m", data, "--metric", "auc", *JSON).json["test"]["auc"]
    assert found == pytest.approx(roc_auc_score(labels, model.scores(data)[:, 0]))


def test_folds_with_c_and_gamma_given_print_svm_trains_rate(cli):
    options = ["-v", 7, "-c", 2, "-g", 0.5, scaled("glass")]
    expected = tool("svm-train", "-q", *options).strip()
    assert cli("train", "--method", "svm", *options).lines[-1] == expected
    assert cli("train", "--method", "bagging", *options).lines[-1].startswith(expected)


def test_auc_is_pooled_where_folds_lack_the_rare_class(cli):
    data = write_rows("d", np.linspace(-1, 1, 40)[:, None], [0] * 36 + [1] * 4)
    outcome = cli("compare", data, "--methods", "svm,bagging", "-c", 99, "-g", 1, "--metric", "auc")
    means = re.findall(r"([\d.]+) \(pooled\)", outcome.lines[4])
    assert list(map(float, means)) == pytest.approx([1, 1], abs=0.05)


@pytest.mark.parametrize("method", ["bagging", "boost"])
@pytest.mark.parametrize(("name", "nu"), [("iris", 0.5), ("iris", 0.9), ("ionosphere", 0.7)])
def test_nu_ensembles_survive_infeasible_draws(cli, method, name, nu):
    options = ["-s", 1, "-n", nu, "-g", 0.25, "--scale", "minmax", "--test", sample(name), *JSON]
    assert cli("train", sample(name), "--method", method, *options).json["test"]["accuracy"] > 75


def test_ties_do_not_count_towards_enough_data_sets(cli):
    files = [write_rows(f"set{seed}", *blobs(30, 2, spread=0.01, seed=seed)) for seed in range(7)]
    options = shlex.split("--methods svm,bagging -c 99 -g 1 --folds 2 --rounds 5")
    assert "7 data sets, without their ties, are too few" in cli("compare", *files, *options).out
