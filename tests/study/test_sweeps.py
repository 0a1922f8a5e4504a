"""Variants, sweeps and baselines: each column is what a run of its own would give."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED, MEMORY, ROOT, SMALL_GRID, blobs, curve, without_times, write, write_rows
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.predictors.vote import Vote
from boostsvm.study.config import read_config

JSON = ["--format", "json"]
PAPER = ROOT / "configs" / "paper.toml"


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines()))


def own_fields(folds, method):
    rows = without_times([fold for fold in folds if fold["method"] == method])
    return [{k: v for k, v in row.items() if not re.match("method|var", k)} for row in rows]


def test_each_cell_of_the_papers_sweep_equals_a_separate_run(cli, work):
    data = write_rows("d", *blobs(48))
    study = ["compare", data, "--config", PAPER, "--folds", 2, *SMALL_GRID, *JSON]
    swept = cli(*study, "--jobs", 2).json
    # For each of two folds and four kernels: one search, and one fit of each method.
    assert Counter(step for step, _ in work) == dict.fromkeys(
        ("tuning", "svm", "bagging", "boost"), 8
    )
    assert len({row["method"] for row in swept["results"]}) == len(swept["results"]) == 4 + 2 * 16
    for point in read_config(PAPER, MEMORY).points:
        kernel, rounds = point["kernel"], point["rounds"]
        alone = cli(*study, "--kernel", kernel, "--rounds", rounds, "--jobs", 1).json
        for row in alone["results"]:
            name = f"{row['method']}:kernel={kernel}"
            if row["method"] != "svm":
                name += f":rounds={rounds}"
            expected = own_fields(alone["folds"], row["method"])
            assert expected
            assert own_fields(swept["folds"], name) == expected
            assert row["p"] == next(r["p"] for r in swept["results"] if r["method"] == name)


@pytest.mark.parametrize("can_cut", [True, False])
def test_a_grown_sweep_resumes_to_the_same_predictions_and_curves(cli, work, monkeypatch, can_cut):
    if not can_cut:
        monkeypatch.setattr(Vote, "first_rounds", lambda *arguments: None)
    study = ["compare", "sample:glass", *FIXED, "--folds", 2, "--methods", "svm,boost,adaboost-svm"]
    study += ["--sample-size", 9, "--noise", 0.1]
    cli(*study, "--vary", "rounds=1,3,8", "--out", "whole")
    assert [step for step, _ in work].count("boost") >= (2 if can_cut else 6)
    for rounds in ("1", "1,3", "1,3,8"):
        cli(*study, "--vary", f"rounds={rounds}", "--out", "grown")
    for name in ("predictions.csv", "rounds.csv"):
        assert rows_of(f"whole/{name}") == rows_of(f"grown/{name}")


def test_a_setting_adds_columns_only_where_it_matters():
    vary = {"kernel": ["linear", "rbf"], "gamma": [0.5, 2], "m": [20]}
    found = boostsvm.compare(*blobs(), methods="svm,logistic", vary=vary, cost=1, folds=2)
    assert [(row["method"], row["vary_gamma"], row["reference"]) for row in found.results] == [
        ("svm:kernel=linear", None, None),
        ("svm:kernel=rbf:gamma=0.5", "0.5", None),
        ("svm:kernel=rbf:gamma=2", "2", None),
        ("logistic", None, "svm:kernel=linear"),
    ]


@pytest.mark.figures
def test_a_sweep_gives_a_row_for_each_value_and_a_curve_for_numbers(cli):
    vary = ["--vary", "noise=0,0.4", "--vary", "balance=off,on"]
    data = write_rows("d", *curve(40)[:1], np.arange(40) % 2)
    outcome = cli("compare", data, *FIXED, "--folds", 2, "--methods", "svm", *vary, "--out", "s")
    means = {r["method"]: float(r["accuracy"]) for r in rows_of("s/results.csv")}
    assert [line.split()[:3] for line in outcome.lines[4:8]] == [
        [noise, balance, f"{means[f'svm:noise={noise}:balance={balance}']:.2f}"]
        for noise in ("0", "0.4")
        for balance in ("false", "true")
    ]
    assert sorted(path.name for path in Path("s").glob("sweep*")) == [
        "sweep-noise.pdf",
        "sweep-noise.png",
    ]


VARIANTS = """
[protocol]
methods = ["svm", "boost", "Short"]
folds = 2
[settings]
scale = "minmax"
rounds = 4
[method.svm]
kernel = "linear"
[method.Short]
method = "boost"
rounds = 2
sample_size = 0.5
[[datasets]]
path = "sample:iris"
cost = 8
gamma = 0.5
[[datasets]]
path = "sample:wine"
cost = 2
gamma = 0.5
"""


def test_variants_and_data_sets_have_their_own_settings(cli):
    study = ["compare", "--config", write("c.toml", VARIANTS), *JSON]
    found = cli(*study, "--rounds", 3, "--reference", "Short").json
    options = ["-c", 2, "-g", 0.5, "--scale", "minmax", "--rounds", 2, "--sample-size", 0.5]
    alone = cli("compare", "sample:wine", "--methods", "boost", "--folds", 2, *options, *JSON).json
    assert own_fields(found["folds"], "Short")[2:] == own_fields(alone["folds"], "boost")
    assert [fold["cost"] for fold in found["folds"]] == [8] * 6 + [2] * 6
    svm, boost, short = found["results"][:3]
    assert (boost["members"], short["difference"]) == (3, None)
    assert svm["difference"] == pytest.approx(svm["accuracy"] - short["accuracy"])


def test_the_settings_and_the_verdict_say_what_differs(cli, monkeypatch):
    study = ["compare", "--config", write("c.toml", VARIANTS)]
    outcome = cli(*study, "--format", "latex", "--out", "s")
    by_set = re.findall("On this set: (.*)", Path("s/tables/classes.tex").read_text("utf-8"))
    assert by_set == ["C = 8.", "C = 2."]
    assert "the SVM (linear kernel)" in outcome.err
    facts = ["Tested & over 2 folds", "SVM & linear kernel", "no tuning", "C = 2 to 8"]
    facts += ["Boost-SVM & RBF kernel; 4 rounds; m = 100", "Short & RBF kernel; 2 rounds; m = 50"]
    settings = outcome.out.partition("tab:settings")[2].replace("\\rightskip 0pt plus 1fil ", "")
    assert [fact for fact in facts if fact not in settings] == []

    def own_phrases(vote, settings):
        return {"kernel": "kernels of its own"} if vote.history.rounds else {}

    monkeypatch.setattr(Vote, "caption_phrases", own_phrases)
    shown = cli(*study, "--format", "markdown").out
    assert re.findall(r"(\S+) +\| kernels of its own", shown) == ["Boost-SVM", "Short"]


def test_the_verdict_says_who_lacks_the_metric(cli):
    methods = {"svm": {"cost": 1, "gamma": 1}, "logistic": None, "near": KNeighborsClassifier(3)}
    boostsvm.compare(*blobs(), methods=methods, folds=2, out="s")
    report = ["report", "s", "--metric", "log-loss", *JSON]
    said = cli(*report).json["verdict"]
    assert "the SVM (C = 1, γ = 1), has no log loss; compare with --probabilities" in said
    assert "--reference logistic" in said
    said = cli(*report, "--reference", "logistic").json["verdict"]
    assert "There is no log loss for SVM" in said
    assert "too few" not in said


def test_a_sweeps_settings_say_what_holds_where_and_follow_the_verdict(cli):
    vary = ["--vary", "kernel=linear,rbf", "--vary", "rounds=2,3"]
    out = cli("compare", "sample:iris", *FIXED, "--folds", 2, "--methods", "svm,boost", *vary).out
    _, _, verdict, *_, notes = (" ".join(part.split()) for part in out.split("\n\n"))
    assert verdict.startswith("In accuracy")
    assert "γ = 0.25 (at kernel rbf)" in notes
    assert "minmax scaling" in notes
    assert not re.search("rounds|linear", notes)


def test_a_data_set_without_the_positive_class_is_noted(cli):
    study = ["sample:wine", "sample:sonar", *FIXED, "--folds", 2, "--methods", "svm", "-q"]
    assert "3 in wine; none in sonar" in cli("compare", *study, "--positive", 3).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vary rounds", "NAME=V1,V2"),
        ("--vary round=1,2", "did you mean 'rounds'"),
        ("--vary rounds=1,x", "--rounds must be a whole number"),
        ("--vary rounds=1,2 --rounds 3", "only one of them"),
        ("--vary rounds=1 --vary rounds=2", "twice"),
        (" ".join(f"--vary {name}=1,2,3,4,5,6" for name in ("seed", "c", "gamma")), "over 200"),
        ("--reference bost", "did you mean 'boost'"),
        ("--methods svm,forest", "unknown method 'forest'"),
        ("--holdout 0.3 --folds 3", "not both"),
        ("--holdout 30", "between 0 and 1"),
        ("--holdout 0.001", "too few"),
        ("--positive 9", "not a class; use '1', '2', '3'"),
        ("--noise 0.1 --task regression", "no labels to flip"),
        ("--methods logistic --task regression", "needs classes"),
    ],
)
def test_a_bad_study_is_refused_before_any_work(cli, work, options, message):
    assert message in cli("compare", "sample:iris", *options.split(), "--out", "s", status=1).err
    assert not work
    assert not Path("s").exists()


def test_estimators_learn_from_the_same_folds_as_they_would_alone():
    points, codes = blobs(60)
    labels = np.array([30, 10, 20])[codes]
    estimators = {
        "near": KNeighborsClassifier(3),
        "piped": make_pipeline(
            FunctionTransformer(lambda x: x**3), LinearSVC(class_weight={10: 3})
        ),
        "forest": RandomForestClassifier(5, random_state=1),
    }
    methods = {"svm": {"cost": 1, "gamma": 1}, "logistic": "logistic", **estimators}
    found = boostsvm.compare(points, labels, methods=methods, folds=2, out="s")
    said, losses = rows_of("s/predictions.csv"), []
    estimators["logistic"] = make_pipeline(StandardScaler(), LogisticRegression())
    for fold in "12":
        held = [int(r["line"]) - 1 for r in said if (r["method"], r["fold"]) == ("svm", fold)]
        for name, estimator in estimators.items():
            estimator.fit(np.delete(points, held, axis=0), np.delete(labels, held))
            ours = [int(r["prediction"]) for r in said if (r["method"], r["fold"]) == (name, fold)]
            assert ours == estimator.predict(points[held]).tolist()
        losses.append(log_loss(labels[held], estimators["forest"].predict_proba(points[held])))
    by_method = {row["method"]: row["log_loss"] for row in found.results}
    assert by_method["forest"] == pytest.approx(np.mean(losses))
    assert by_method["svm"] is by_method["piped"] is None


def test_the_tree_baselines_do_both_tasks_alike_on_any_number_of_jobs():
    def results(data, jobs):
        methods = "random-forest,gradient-boosting"
        return boostsvm.compare(data, methods=methods, holdout=0.3, jobs=jobs).results

    data = {
        "classes": boostsvm.load(*blobs(120, 2, spread=0.2)),
        "numbers": boostsvm.load(*curve(150), task="regression"),
    }
    found = results(data, 1)
    assert without_times(found) == without_times(results(data, 2))
    assert min(row["accuracy"] for row in found[:2]) > 80
    assert min(row["r2"] for row in found[2:]) > 0.8


def test_stored_folds_serve_an_equal_estimator_and_no_other():
    def seconds(*steps):
        estimator = make_pipeline(*steps, KNeighborsClassifier())
        found = boostsvm.compare(*blobs(), methods=[estimator], vary="m=5,9", folds=2, out="s")
        (only,) = found.results
        return only["seconds"]

    # Only a stored fold can have taken the very same time.
    assert seconds() == seconds() != seconds(StandardScaler())
    assert seconds(FunctionTransformer(lambda x: x)) != seconds(FunctionTransformer(lambda x: -x))


def test_a_variant_cannot_pass_for_a_method():
    for name in ("boost", "baseline", "Boost-SVM"):
        with pytest.raises(BoostSVMError, match="variant"):
            boostsvm.compare(*blobs(), methods={"boost": "boost", name: "bagging"})


def test_an_estimator_that_cannot_run_gets_a_message():
    for estimator, message in ((Ridge(), "give a classifier"), (LinearSVC, "with its brackets")):
        with pytest.raises(BoostSVMError, match=message):
            boostsvm.compare(*blobs(), methods=[estimator])
    found = boostsvm.compare(*blobs(), methods=[KNeighborsClassifier(999)], folds=2)
    assert "KNeighborsClassifier failed" in next(iter(found.failures.values()))
