"""What users stored with release 0.2.0 opens, whole. Its folder's make.py wrote the files."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, assert_holds, pinned, without_single_split_intervals
from sklearn.metrics import r2_score

import boostsvm

RELEASE = ROOT / "tests" / "released" / "0.2.0"
MODELS = sorted(path.stem for path in RELEASE.glob("*.model"))


@pytest.fixture(autouse=True)
def released_files(scratch_folder):
    shutil.copytree(RELEASE, ".", dirs_exist_ok=True)


def test_the_pinned_models_hold_every_kind_of_view():
    headers = [json.loads(zipfile.ZipFile(f"{name}.model").read("model.json")) for name in MODELS]
    kinds = {view for header in headers for view in header["views"]}
    assert kinds == {
        *("stretch", "standard", "mixed", "whitened"),
        *("encoded", "unit-rows", "forest", "partition"),
    }


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_and_describes_itself_as_it_did(cli, name):
    stem = name.partition(".")[0]
    data = "words.libsvm" if stem == "words" else f"{stem}.csv"
    shown = "--scores" if stem == "curve" else "--probabilities"
    facts = pinned(f"{name}.inspect.json")
    # The line of options is advice for today's commands, not something stored.
    del facts["options"]
    boostsvm.load_model(f"{name}.model").save("saved again")
    for model in (f"{name}.model", "saved again"):
        predicted = cli("predict", model, data, shown, "--format", "json").json
        assert_holds(predicted, pinned(f"{name}.predict.json"))
        assert_holds(cli("inspect", model, "--format", "json").json, facts)


@pytest.mark.parametrize(("study", "status"), [("classes", 1), ("numbers", 0)])
def test_a_study_reports_the_folds_and_predictions_that_it_stored(cli, study, status):
    found = cli("report", study, "--format", "json", status=status).json
    if study == "numbers":
        found = cli("report", study, "--metric", "mse", "--format", "json").json
    stored = pinned(f"{study}.json")
    for row in stored["folds"] + stored["results"]:
        # The pinned R² is wrong: it averages each fold's own. The next test has the right one.
        row.pop("r2", None)
        row.pop("r2_sd", None)
    assert_holds(found["folds"], stored["folds"])
    for now, then in zip(found["results"], stored["results"], strict=True):
        if (then["dataset"], then["method"]) == ("table", "half"):
            # Its folds agree more closely than its rows bear out, so its interval is now wider.
            assert now["difference_low"] < then.pop("difference_low")
            assert now["difference_high"] > then.pop("difference_high")
    assert_holds(found["results"], without_single_split_intervals(stored["results"]))
    predictions = Path(study, "predictions.csv").read_bytes()
    assert predictions == Path(f"{study}.predictions.csv").read_bytes()


def test_a_stored_studys_r2_is_that_of_all_its_predictions_together(cli):
    predictions = pd.read_csv("numbers.predictions.csv")
    for result in cli("report", "numbers", "--format", "json").json["results"]:
        own = predictions[predictions.method == result["method"]]
        assert result["r2"] == pytest.approx(r2_score(own.truth, own.prediction))


def test_a_stored_study_gives_the_newer_evidence_that_its_rows_allow(cli):
    numbers = pd.read_csv("numbers.predictions.csv").query("method == 'svm'")
    result = cli("report", "numbers", "--format", "json").json["results"][0]
    errors = abs(numbers.truth - numbers.prediction)
    assert result["mae"] == pytest.approx(errors.groupby(numbers.fold).mean().mean())
    assert result["low"] < result["rmse"] < result["high"]
    rings = pd.read_csv("classes.predictions.csv").query("dataset == 'split'")
    rings = rings[rings.method == "logistic"]
    result = cli("report", "classes", "--format", "json", status=1).json["results"][9]
    squared_errors = (rings.score - (rings.truth == rings.score_of)) ** 2
    assert result["brier"] == pytest.approx(squared_errors.mean())
    assert Path("classes/bias-variance.csv").exists()
    assert not Path("classes/diversity.csv").exists()


def test_a_study_run_again_is_computed_anew_and_gains_diversity(cli, work):
    study = ["curve.csv", "--task", "regression", "--folds", 3, "--vary", "rounds=2,4"]
    grid = ["-log2c", "1,5,2", "-log2g", "-1,-3,-2"]
    cli("compare", *study, *grid, "--methods", "svm,bagging", "--jobs", 1, "--out", "numbers")
    assert {kind for kind, _ in work} == {"tuning", "svm", "bagging"}
    assert pd.read_csv("numbers/diversity.csv").members.tolist() == [2, 4]
