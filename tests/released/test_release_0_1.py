"""What users stored with release 0.1.0 opens, whole. Its folder's make.py wrote the files."""

import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, assert_holds, pinned, without_single_split_intervals, without_times, write

import boostsvm

RELEASE = ROOT / "tests" / "released" / "0.1.0"
MODELS = sorted(path.stem for path in RELEASE.glob("*.model"))
QUICK = ["--rounds", 4, "-log2c", "1,5,2", "-log2g", "-1,-3,-2"]


@pytest.fixture(autouse=True)
def released_files(scratch_folder):
    shutil.copytree(RELEASE, ".", dirs_exist_ok=True)


def turned(said, classes):
    """A pair's score is now positive for its later class, which its name gives first."""
    for place, name in enumerate(said["score_columns"]):
        pair = name.split(" vs ")
        if len(pair) == 2 and classes.index(pair[0]) < classes.index(pair[1]):
            said["score_columns"][place] = " vs ".join(reversed(pair))
            for row in said["scores"]:
                row[place] *= -1
    return said


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_and_describes_itself_as_it_did(cli, name):
    stem = name.partition(".")[0]
    data = "rows.libsvm" if stem == "rows" else f"{stem}.csv"
    facts = pinned(f"{name}.inspect.json")
    # The line of options is advice for today's commands, not something stored.
    del facts["options"]
    boostsvm.load_model(f"{name}.model").save("saved again")
    for model in (f"{name}.model", "saved again"):
        predicted = cli("predict", model, data, "--scores", "--format", "json").json
        assert_holds(predicted, turned(pinned(f"{name}.predict.json"), facts["classes"]))
        assert_holds(cli("inspect", model, "--format", "json").json, facts)


def test_a_model_of_an_array_keeps_its_labels_type():
    model, table = boostsvm.load_model("array.boostsvm-model"), np.loadtxt("array.txt")
    assert model.classes == (False, True)
    np.testing.assert_allclose(model.scores(table[:, :3]), table[:, 3:])


def test_a_study_reports_as_it_did(cli):
    def report(output_format):
        return cli("report", "study", "--metric", "mse", "--format", output_format, status=1)

    def without_trailing_zeros(cell):
        return re.sub(r"(\.\d{3,}?)0+\b", r"\1", cell)

    def figures(text):
        """Each table's rows by their first cell, with bold and signs."""
        rows = (line.split("|")[1:-1] for line in text.splitlines() if line.startswith("| "))
        return [
            [without_trailing_zeros(cell.strip()) for cell in row]
            for row in rows
            if re.search(r"\d", row[1])
        ]

    now, then = report("markdown").out, Path("report.md").read_text("utf-8")
    # The verdict has other words now, for the figures of the release's table of ranks.
    assert "Boost-plus beats the SVM on 2 of 3 sets (1 tie), by 1.4 points on average" in now
    # A single split's scores have gained their intervals.
    now = re.sub(r" \[[\d., ]+\]", "", now)
    for name, *cells in figures(then):
        if " in " in cells[-1]:
            members, seconds = zip(*(cell.split()[::2] for cell in cells[1:]), strict=True)
            assert [name, *(f"{float(count):.1f}" for count in members)] in figures(now)
            assert [name, *seconds] in figures(now)
        else:
            assert [name, *cells] in figures(now)
    header = Path("report.csv").read_text("utf-8").splitlines()[0]
    assert report("csv").lines[0].startswith(header)
    stored = pinned("report.json")
    stored["results"] = without_single_split_intervals(stored["results"])
    del stored["verdict"]
    assert_holds(report("json").json, stored)


def test_a_study_gives_the_evidence_that_it_has_and_no_other(cli):
    found = cli("report", "study", "--positive", "elm", "--format", "json", status=1).json
    assert not any(Path("study", name).exists() for name in ("predictions.csv", "roc.csv"))
    recalls = csv.DictReader(Path("study/classes.csv").read_text().splitlines())
    elm = next(float(row["recall"]) for row in recalls if row["class"] == "elm")
    assert found["results"][4]["sensitivity"] == pytest.approx(elm)
    curves = csv.DictReader(Path("study/rounds.csv").read_text().splitlines())
    last = next(row for row in curves if row["round"] == "4")
    assert float(last["mean"]) == pytest.approx(found["results"][1]["accuracy"])


def test_a_study_run_again_keeps_its_numbers_and_gains_the_evidence(cli):
    study = ["compare", "rows.libsvm", "--folds", 3, "--repeats", 2, *QUICK, "--out", "study"]
    folds = cli(*study, "--methods", "svm,bagging,boost", "--format", "json").json["folds"]
    assert_holds(folds, without_times(pinned("report.json")["folds"][:18]))
    assert len(Path("study/predictions.csv").read_text().splitlines()) == 1 + 3 * 2 * 36


def test_a_search_resumes_from_its_file(cli):
    search = ["grid", "rows.libsvm", *QUICK[2:], "-gnuplot", "null", "-out", "grid.out"]
    assert cli(*search, "-resume").out.count("[resumed]") == 6


def test_a_search_of_other_data_does_not_resume_from_it(cli):
    search = ["grid", "sample:iris", *QUICK[2:], "-gnuplot", "null", "-out", "grid.out"]
    assert "other data or settings" in cli(*search, "-resume", status=1).err


def test_the_users_own_files_in_a_study_are_spared(cli):
    names = ("predictions.csv", "rounds.pdf", "results.md")
    paths = [write(f"study/{name}", "old") for name in names]
    for _ in range(2):
        assert "your own predictions.csv, rounds.pdf" in cli("report", "study", status=1).err
        assert [path.read_bytes() == b"old" for path in paths] == [True, True, False]
