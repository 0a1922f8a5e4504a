"""Captions are short, the settings are in one table, and tables fit a page."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, compiled, curve, write, write_rows

import boostsvm
from boostsvm.report.layout.latex import as_latex
from boostsvm.report.layout.table import Caption, ReportCell, ReportTable
from boostsvm.report.layout.text import as_text
from boostsvm.report.ownership import TABLE_SIGNATURE

FIXED = {"cost": 4, "gamma": 1, "jobs": 1}
PAIR = {"methods": "svm,bagging", "rounds": 2, "folds": 2, **FIXED}
# The widest titles that six of our methods have.
SIX = ["Bagging-SVM", "Boost-SVM", "AdaBoostSVM", "Boost-plus", "Random forest"]
SIX += ["Gradient boosting"]


def classes(count):
    return {f"my set {n}": boostsvm.load(*blobs(30, 2, seed=n)) for n in range(count)}


def numbers(count):
    return {f"curve {n}": boostsvm.load(*curve(30, n), task="regression") for n in range(count)}


def timed(count):
    return {f"log {n}": boostsvm.load(*blobs(60, 2, seed=n), time="rows") for n in range(count)}


def grouped(count):
    """Each set has another number of groups, and so of folds."""
    return {
        f"set{n}": boostsvm.load(*blobs(36, 2, seed=n), group=np.arange(36) % (n + 3))
        for n in range(count)
    }


def markdown_rows(text):
    lines = (line for line in text.splitlines() if line.startswith("| "))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


KINDS_OF_STUDY = {
    "one method": (classes, 1, {"methods": "svm", "holdout": 0.3}),
    "noisy holdouts": (classes, 7, {"holdout": 0.3, "repeats": 2, "noise": 0.1, "positive": 1}),
    "many protocols": (grouped, 4, {"noise": 0.1}),
    "probabilities": (classes, 2, {"methods": "bagging,logistic", "probabilities": True}),
    "time": (timed, 2, {"folds": 2, "noise": 0.1, "positive": 1}),
    "regression": (numbers, 2, {"folds": 2, "repeats": 2}),
    "sweep": (
        classes,
        2,
        {"vary": {"kernel": ["linear", "rbf"], "noise": [0, 0.2]}, "folds": 2, "positive": 1},
    ),
    "swept reference": (
        classes,
        1,
        {"vary": {"seed": [1, 2], "m": [9, 12]}, "methods": "bagging", "holdout": 0.3},
    ),
}


@pytest.mark.parametrize("kind", KINDS_OF_STUDY)
def test_no_caption_has_over_40_words(cli, kind):
    make_sets, count, options = KINDS_OF_STUDY[kind]
    options = {"methods": "svm,bagging", "rounds": 2, **FIXED, **options}
    boostsvm.compare(make_sets(count), out="s", **options)
    if "positive" in options:
        cli("report", "s", "--metric", "positive-f1")
    text = "".join(path.read_text("utf-8") for path in Path("s").rglob("*.tex"))
    captions = re.findall(r"\\caption\[\{.*?\}\]\{(.*)\}", text)
    assert len(captions) == text.count("\\begin{table}") > 4
    assert max(len(caption.split()) for caption in captions) <= 40


def test_the_settings_say_what_a_caption_has_no_room_for():
    found = boostsvm.compare(grouped(4), methods="svm,bagging", rounds=2, noise=0.1, **FIXED)
    text = found.render("markdown")
    assert text.startswith("Accuracy (%), tested as the settings say.")
    settings = {row[0]: row[1] for row in markdown_rows(text) if len(row) == 2}
    assert settings["Tested"] == "; ".join(f"over {n + 3} folds in set{n}" for n in range(4))
    assert settings["Noise"] == "10% of the training labels flipped"
    assert settings["Significance"] == "corrected t-test by set, Wilcoxon across sets, 5% level"
    assert "Kept in one fold" in settings


def test_the_caption_says_that_folds_go_forward_in_time():
    found = boostsvm.compare(timed(2), noise=0.1, **PAIR)
    assert re.search("forward.*10% of the training labels", found.render().splitlines()[0])


def test_the_last_row_has_the_means_and_a_regressions_are_of_r2():
    for data, label, key, decimals in [
        (classes(3), "Mean", "accuracy", 2),
        (numbers(3), "Mean R²", "r2", 3),
    ]:
        found = boostsvm.compare(data, **PAIR)
        means = np.array([row[key] for row in found.results]).reshape(3, 2).mean(axis=0)
        name, _, *cells = markdown_rows(found.render("markdown"))[4]
        assert name == label
        assert [cell.strip("*") for cell in cells] == [f"{mean:.{decimals}f}" for mean in means]


def test_the_members_are_tabulated_only_if_some_method_stopped_early():
    easy = blobs(30, 2, spread=0.01)
    assert "tab:members" not in boostsvm.compare(*easy, **PAIR).render("latex")
    stopped = boostsvm.compare(*easy, **PAIR | {"methods": "svm,boost-plus", "rounds": 9})
    assert stopped.results[1]["members"] < 9
    assert "tab:members" in stopped.render("latex")


def test_more_data_sets_give_no_more_files_and_an_older_layouts_files_go():
    def files():
        return {path.name for path in Path("s").rglob("*")} - {"seconds.tex"}

    boostsvm.compare(classes(2), out="s", **PAIR)
    before = files()
    write("s/tables/confusion-of-svm-on-iris.tex", f"{TABLE_SIGNATURE}an earlier run's")
    boostsvm.compare(classes(5), out="s", **PAIR)
    assert files() == before
    assert Path("s/tables/confusion.tex").read_text("utf-8").count("\\begin{table}") == 5


def test_a_users_own_table_is_not_replaced(cli):
    boostsvm.compare(classes(1), out="s", **PAIR)
    mine = write("s/tables/settings.tex", "mine")
    assert "your own tables/settings.tex" in cli("report", "s").err
    assert mine.read_text() == "mine"


def test_the_confusion_table_counts_each_methods_predictions(cli):
    points, labels = blobs(45)
    boostsvm.compare(write_rows("d", points, labels), out="s", **PAIR)
    lines = Path("s/confusion.csv").read_text().splitlines()[1:]
    table = Path("s/tables/confusion.tex").read_text()
    rows = re.findall(r"& \d & (\d+) & (\d+) & (\d+) \\\\", table)
    assert [count for row in rows for count in row] == [line.split(",")[-1] for line in lines]


@pytest.mark.parametrize("spread", ["± 10.25", "[47.35, 100.00]"])
def test_six_methods_stand_side_by_side(spread):
    cells = [ReportCell("100.00", spread, is_best=True, mark="+")] * 6
    rows = [[ReportCell("breast-cancer-wisconsin"), ReportCell("65.52"), *cells]] * 8
    text = as_latex([ReportTable("six", Caption("Six."), ["Data set", "Majority", *SIX], rows)])
    assert text.count("\\toprule") == 1
    assert not re.search("Overfull|too large", compiled(text))


@pytest.mark.parametrize(("width", "blocks"), [(200, 1), (120, 1), (80, 2), (50, 3)])
def test_six_methods_fit_the_terminal_and_lose_no_cell(monkeypatch, width, blocks):
    monkeypatch.setenv("COLUMNS", str(width))
    values = [[f"9{row}.{column}0" for column in range(6)] for row in range(3)]
    rows = [
        [ReportCell("ionosphere"), *(ReportCell(value, "± 10.25", mark="+") for value in of_row)]
        for of_row in values
    ]
    text = as_text(ReportTable("six", Caption("Six."), ["Data set", *SIX], rows))
    assert max(map(len, text.splitlines())) <= width
    assert text.count("Data set") == blocks
    assert sorted(re.findall(r"9\d\.\d0", text)) == np.ravel(values).tolist()
    assert text.count("± 10.25") == text.count("+") == 18


def test_the_settings_wrap_to_the_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    settings = boostsvm.compare(classes(1), **PAIR).render().partition("Settings.")[2]
    assert 40 < max(map(len, settings.splitlines())) <= 50


def test_a_file_of_very_many_tables_compiles():
    rows = [[ReportCell("a"), ReportCell("1")]] * 30
    tables = [ReportTable(f"t{n}", Caption("Title."), ["Set", "SVM"], rows) for n in range(70)]
    assert "Output written" in compiled(as_latex(tables))
