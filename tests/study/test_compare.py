"""`compare`: its protocol, its store and its config files."""

import csv
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FIXED,
    MEMORY,
    ROOT,
    SMALL_GRID,
    blobs,
    curve,
    sample,
    start,
    stored_records,
    wait_until,
    without_times,
    write,
    write_rows,
)
from statsmodels.stats.contingency_tables import mcnemar

import boostsvm
from boostsvm.splitting.stratified import stratified_folds
from boostsvm.study.config import read_config

QUICK = ["--folds", 3, "--rounds", 4, *SMALL_GRID]
DEFAULTS = ["svm", "bagging", "boost", "boost-plus"]
JSON = ["--format", "json"]


def test_pure_noise_scores_about_chance():
    rng = np.random.default_rng(0)
    found = boostsvm.compare(
        rng.normal(size=(200, 30)), np.arange(200) % 2, folds=5, rounds=10, search="fast"
    )
    assert [40 < row["accuracy"] < 60 for row in found.results] == [True] * 4
    assert found.verdict.count("that is not significant") == 3
    assert "too few" not in found.verdict


def test_csv_has_a_row_for_each_set_and_method_and_nothing_else(cli):
    outcome = cli("compare", "sample:iris", "sample:sonar", *QUICK, "--format", "csv")
    rows = list(csv.DictReader(outcome.lines))
    assert [(row["dataset"], row["method"]) for row in rows] == [
        (name, method) for name in ("iris", "sonar") for method in DEFAULTS
    ]
    assert 90 < float(rows[0]["accuracy"]) <= 100
    assert float(rows[4]["baseline"]) == pytest.approx(100 * 111 / 208, abs=0.1)
    assert "not significant on any set" in outcome.err


def test_methods_share_folds_and_one_search_on_the_training_rows(cli, work):
    cli("compare", "sample:wine", *QUICK, "--jobs", 1)
    assert [step for step, _ in work] == ["tuning", *DEFAULTS] * 3
    seen = [set(data.lines) for _, data in work]
    assert all(lines == seen[place // 5 * 5] for place, lines in enumerate(seen))
    held_out = [set(range(1, 179)) - lines for lines in seen[::5]]
    assert sorted(line for lines in held_out for line in lines) == list(range(1, 179))


def test_folds_are_stratified_even_with_tiny_classes():
    groups = np.repeat([0, 1, 2], [50, 21, 2])
    folds = stratified_folds(groups, 10, np.random.default_rng(0))
    for members in (folds, *(folds[groups == group] for group in range(3))):
        assert np.ptp(np.bincount(members, minlength=10)) <= 1


def test_jobs_and_company_change_no_number(cli):
    alone = cli("compare", "sample:glass", *QUICK, *JSON, "--repeats", 2, "--jobs", 1).json
    together = cli(
        "compare", "sample:glass", "sample:iris", *QUICK, *JSON, "--repeats", 2, "--jobs", 3
    ).json
    assert without_times(alone["folds"]) == without_times(together["folds"][:24])
    accuracies = [fold["accuracy"] for fold in alone["folds"][:6]]
    assert accuracies[:3] != accuracies[3:]
    assert alone["results"][0]["accuracy"] == pytest.approx(np.mean(accuracies))
    assert alone["results"][0]["accuracy_sd"] == pytest.approx(np.std(accuracies, ddof=1))


def test_a_given_split_matches_train_and_uses_mcnemar(cli):
    rows = sample("sonar").read_text().splitlines()
    write("a", "\n".join(rows[::2]))
    write("b", "\n".join(rows[1::2]))
    options = ["a", "--test", "b", "--rounds", 5, *SMALL_GRID, *JSON]
    results = cli("compare", *options, "--methods", "svm,boost").json["results"]
    right = []
    for row in results:
        trained = cli("train", *options, "--method", row["method"], "-o", "m").json
        assert row["accuracy"] == pytest.approx(trained["test"]["accuracy"])
        right.append(np.equal(cli("predict", "m", "b").lines, [text[0] for text in rows[1::2]]))
    table = np.bincount(2 * right[0] + right[1], minlength=4).reshape(2, 2)
    assert results[1]["p"] == pytest.approx(mcnemar(table, exact=True).pvalue)


def test_rare_classes_work_and_undefined_values_stay_undefined(cli):
    points, _ = blobs(40)
    data = write_rows("rare", points, [1] * 39 + [2])
    outcome = cli("compare", data, *QUICK, "--format", "csv")
    row = next(csv.DictReader(outcome.lines))
    assert (row["auc_sd"], row["mcc"], row["g_mean_sd"]) == ("n/a", "n/a", "n/a")
    assert float(row["balanced_accuracy"]) == 50


def test_regression_compares_the_svr_with_its_ensembles(cli):
    data = write_rows("curve", *curve())
    results = cli("compare", data, "--task", "regression", *QUICK, *JSON).json["results"]
    assert [row["method"] for row in results] == ["svm", "bagging", "boost-plus"]
    assert all(row["r2"] > 0.9 and row["mse"] < row["baseline"] / 10 for row in results)
    assert "needs classes" in cli("compare", data, "-s", 3, "--methods", "boost", status=1).err


def test_a_clear_loss_is_reported_as_plainly_as_a_win(cli):
    options = [*FIXED, "--folds", 5, "--rounds", 1, "--sample-size", 2, "--methods", "svm,bagging"]
    alone = cli("compare", write_rows("d", *blobs(60, spread=0.1)), *options)
    assert re.search(r"loses to the SVM by \d+ points; that is significant", alone.out)
    assert alone.lines[4].endswith(" -")


def test_only_what_is_new_is_computed(cli, work):
    def steps(*arguments):
        work.clear()
        cli("compare", *QUICK, "--out", "study", *arguments)
        return sorted({(step, data.name) for step, data in work})

    data = write("d", sample("iris").read_text())
    assert steps(data, "--methods", "svm") == [("svm", "d"), ("tuning", "d")]
    assert steps(data, "--methods", "svm,boost") == [("boost", "d")]
    assert steps(data, "--methods", "svm,boost") == []
    assert steps(data, "--methods", "svm,boost", "--rounds", 3) == [("boost", "d")]
    assert steps(data, "sample:wine", "--methods", "svm") == [("svm", "wine"), ("tuning", "wine")]
    for change in (["--seed", 1], ["-e", 0.01], ["--folds", 4], ["--scale", "standard"]):
        assert steps(data, "--methods", "svm", *change) == [("svm", "d"), ("tuning", "d")]
    write("d", data.read_text().replace("1:5.1", "1:5.2", 1))
    assert steps(data, "--methods", "svm") == [("svm", "d"), ("tuning", "d")]


def test_a_killed_study_resumes_to_the_unbroken_numbers(cli):
    study = ["compare", "sample:glass", *QUICK, "--repeats", 3, *JSON]
    with start(*study, "--out", "study", "--jobs", 1) as process:
        wait_until(lambda: stored_records("study") > 5)
        process.send_signal(signal.SIGKILL)
    assert "unfinished" in cli("report", "study", status=1).err
    resumed, unbroken = cli(*study, "--out", "study").json, cli(*study).json
    assert without_times(resumed["folds"]) == without_times(unbroken["folds"])
    assert resumed["verdict"] == unbroken["verdict"]


def test_two_runs_can_share_a_folder(cli, work):
    options = [*QUICK, "--methods", "svm,boost", "--out", "study", *JSON]
    study = ["compare", "sample:iris", "sample:wine", *options]
    with start(*study) as first, start(*study) as second:
        errors = [process.communicate()[1] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), errors
    assert len(cli(*study).json["folds"]) == 12
    assert work == []


def test_a_failing_set_is_reported_and_the_others_finish(cli):
    outcome = cli("compare", write("bad", "1 1:1\n2 1:\n"), "sample:iris", *QUICK, *JSON, status=1)
    assert "bad, line 2" in outcome.err
    assert outcome.json["across_datasets"][0]["datasets"] == 1
    assert "no results for bad" in outcome.json["verdict"]


def test_a_set_that_fails_in_training_is_not_averaged(cli):
    huge = write_rows("huge", blobs()[0] * 1e30, blobs()[1])
    options = ["-t", 0, "-c", 1, "--scale", "none", "--folds", 2, "--rounds", 2, *JSON]
    found = cli("compare", huge, "sample:sonar", *options, status=1).json
    assert "overflows" in found["failures"]["huge"]
    assert {fold["dataset"] for fold in found["folds"]} == {"sonar"}


def test_files_of_one_name_stay_apart(cli):
    files = [write_rows(f"{folder}/train", *blobs(seed=ord(folder))) for folder in "ab"]
    results = cli("compare", *files, *QUICK, "--methods", "svm", *JSON).json["results"]
    assert [row["dataset"] for row in results] == ["a/train", "b/train"]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"not a database" * 99, "cannot use it"), (None, "too new")]
)
def test_a_foreign_or_newer_store_is_refused(cli, content, cause):
    cli("compare", "sample:iris", *QUICK, "--methods", "svm", "--out", "study")
    with closing(sqlite3.connect("study/study.sqlite")) as store:
        store.execute("PRAGMA user_version = 99")
    if content:
        write("study/study.sqlite", content)
    assert cause in cli("report", "study", status=1).err


CONFIG = """
[protocol]
methods = ["svm", "bagging"]
folds = 3

[settings]
rounds = 2
log2c = [0, 4, 4]
log2g = "null"

[method.bagging]
rounds = 5

[[datasets]]
name = "Mine"
path = "d.csv"
label = 1
drop = [2]
test = "d.csv"

[[datasets]]
path = "sample:iris"
"""


def test_a_config_runs_and_options_override_it(cli):
    points, labels = blobs()
    Path("in").mkdir()
    np.savetxt("in/d.csv", np.column_stack([labels, points]), "%g", ",")
    config = write("in/study.toml", CONFIG)

    def shape(*options):
        results = cli("compare", "--config", config, *options, *JSON).json["results"]
        return [(row["dataset"], row["folds"], row["members"]) for row in results]

    assert shape() == [("Mine", 1, 1), ("Mine", 1, 5), ("iris", 3, 1), ("iris", 3, 5)]
    assert shape("--rounds", 3, "--folds", 2, "--methods", "bagging") == [
        ("Mine", 1, 3),
        ("iris", 2, 3),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rounds = 2", "rouds = 2", "did you mean 'rounds'"),
        ("label", "lable", "did you mean 'label'"),
        ("[protocol]", "[protocoll]", "did you mean 'protocol'"),
        ("method.bagging", "method.baging", "did you mean 'bagging'"),
        ("[protocol]", "seed = 3\n[protocol]", "under [settings]"),
        ("folds = 3", "rounds = 3", "under [settings]"),
        ("rounds = 5", 'rounds = "five"', "whole number"),
        ("folds = 3", "folds = ", "line 4"),
        ('path = "d.csv"', "", "needs a path"),
    ],
)
def test_a_bad_config_names_the_fault(cli, old, new, message):
    err = cli("compare", "--config", write("c.toml", CONFIG.replace(old, new)), status=1).err
    assert "c.toml" in err
    assert message in err


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.name
)
def test_the_shipped_configs_are_valid(path):
    assert read_config(path, MEMORY).sources
