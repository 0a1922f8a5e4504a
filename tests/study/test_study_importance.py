"""Importance from a study's held-out rows."""

import csv
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED, write

from boostsvm.study.learners import MethodLearner

STUDY = ["compare", "d.csv", *FIXED, "--rounds", 3, "--out", "s"]


@pytest.fixture(autouse=True)
def data():
    """The second column alone gives the class."""
    points = np.random.default_rng(0).normal(size=(60, 3)).round(3)
    rows = (f"{a},{b},{c},{'yes' if b + 0.2 * a > 0 else 'no'}\n" for a, b, c in points)
    write("d.csv", "a,=b,c,class\n" + "".join(rows))


def rows_of(method, name="importance.csv"):
    with Path("s", name).open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["method"] == method]


@pytest.mark.figures
def test_each_method_falls_to_about_chance_without_the_telling_column(cli):
    cli(*STUDY, "--methods", "svm,random-forest", "--folds", 2, "--importance")
    for method in ("svm", "random-forest"):
        first, *others = rows_of(method)
        accuracy = float(rows_of(method, "results.csv")[0]["accuracy"])
        assert first["column"] == "'=b"
        assert accuracy - float(first["loss"]) == pytest.approx(55, abs=10)
        assert [abs(float(row["loss"])) < 10 for row in others] == [True, True]
    assert Path("s/importance.png").exists()


def test_it_is_measured_on_request_and_then_kept_with_the_folds(cli, monkeypatch):
    study = [*STUDY, "--methods", "bagging", "--folds", 3]
    cli(*study)
    assert not Path("s/importance.csv").exists()
    cli(*study, "--importance")
    expected = rows_of("bagging")
    monkeypatch.setattr(MethodLearner, "fit", None)
    cli(*study, "--importance")
    Path("s/importance.csv").unlink()
    cli("report", "s")
    assert rows_of("bagging") == expected


def test_tiny_folds_still_show_it(cli):
    cli("compare", "d.csv", *FIXED, "--out", "s", "--methods", "svm", "--folds", 25, "--importance")
    assert float(rows_of("svm")[0]["loss"]) > 30


def test_it_needs_a_folder(cli):
    assert "add --out" in cli("compare", "d.csv", "--importance", status=1).err
