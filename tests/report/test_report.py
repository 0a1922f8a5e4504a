"""Every output keeps users' text as text."""

import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import FIXED, SMALL_GRID, blobs, compiled, write, write_rows

from boostsvm.metrics import METRICS
from boostsvm.report.layout.latex import as_latex
from boostsvm.report.layout.table import Caption, ReportCell, ReportTable
from boostsvm.report.layout.text import as_text
from boostsvm.report.method_tables import MethodTables
from boostsvm.study.results import Manifest, MethodColumn, SetRecord
from boostsvm.study.scores import Score
from boostsvm.study.summary import MethodResult, Section, SetResult

NAMES = ["a_b&c%", "<b>", "=1+1", "$x^{", "[1]*|~#\\q", "数据--é"]
VARIANT = "../<i>$_{%"


@pytest.fixture
def study(cli):
    for seed, name in enumerate(NAMES):
        points, labels = blobs(40, seed=seed)
        write_rows(name, points, [NAMES[label] for label in labels])
    config = write("c.toml", f"[method.'{VARIANT}']\nmethod = 'boost'\nrounds = 2\n")
    options = ["--folds", 2, "--rounds", 3, "--methods", f"svm,bagging,{VARIANT}", "--out", "study"]
    return cli("compare", *NAMES, "--config", config, *FIXED, *options, "--positive", "=1+1")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.add(data.strip())


@pytest.mark.figures
def test_the_folder_holds_the_whole_study_with_names_as_text(study, cli):
    page = Page(Path("study/report.html").read_text("utf-8"))
    assert {*NAMES, VARIANT} <= page.texts
    assert not {"b", "i"} & page.tags
    stems = [
        "rounds",
        "differences",
        "critical-difference",
        "roc",
        "precision-recall",
        "kappa-error",
    ]
    assert [source[:22] for source in page.sources] == ["data:image/png;base64,"] * len(stems)
    for stem in stems:
        assert Path(f"study/{stem}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"study/{stem}.pdf").read_bytes().startswith(b"%PDF")
    assert all(
        re.fullmatch(r"[a-z0-9-]+\.tex", path.name) for path in Path("study/tables").iterdir()
    )
    for name in ("predictions", "confusion", "classes", "roc"):
        lines = Path(f"study/{name}.csv").read_text("utf-8").splitlines()
        cells = {cell for row in csv.reader(lines) for cell in row}
        assert "'=1+1" in cells
        assert "=1+1" not in cells

    folds = list(csv.DictReader(Path("study/folds.csv").read_text("utf-8").splitlines()))
    assert len(folds) == len(NAMES) * 3 * 2
    assert {row["dataset"] for row in folds} == {name.replace("=", "'=") for name in NAMES}

    markdown = Path("study/results.md").read_text("utf-8")
    assert all(text in markdown for text in ("a\\_b&amp;c%", "&lt;b&gt;", "\\[1\\]\\*\\|"))

    record = json.loads(Path("study/study.json").read_text())
    assert record["versions"]["libsvm-official"] == "3.37.0"
    assert len({dataset["sha256"][0] for dataset in record["datasets"]}) == len(NAMES)


def test_the_latex_compiles_with_a_label_for_each_table(study, cli):
    assert cli("report", "study").out == study.out
    outcome = cli("report", "study", "--format", "latex", "--metric", "auc")
    assert "significant" in outcome.err
    tables = "".join(p.read_text("utf-8") + "\\clearpage" for p in Path("study/tables").iterdir())
    for text in (outcome.out, tables):
        labels = re.findall(r"\\label\{(.*)\}", text)
        assert len(set(labels)) == text.count("\\begin{table}") > 4
        assert "tab:datasets" in labels
    assert "Overfull" not in compiled(outcome.out + tables)


def test_a_large_table_is_folded_to_fit_the_page_and_loses_no_cell():
    rows = [
        [ReportCell(f"set {r}"), *(ReportCell(f"{r}.{c:02}", "± 10.25") for c in range(15))]
        for r in range(70)
    ]
    text = as_latex([ReportTable("large", Caption("Large."), ["Set", *"abcdefghijklmno"], rows)])
    assert sorted(re.findall(r"& (\d+\.\d\d)", text)) == sorted(c.text for r in rows for c in r[1:])
    assert not re.search("Overfull|too large", compiled(text))


def test_the_signs_of_a_column_are_in_line():
    cells = [
        ReportCell("100.00", "± 0.00", True),
        ReportCell("5.00", "± 12.50", mark="-"),
        ReportCell("61.10", "± 3.20"),
    ]
    text = as_text(
        ReportTable(
            "key", Caption("Title."), ["Set", "SVM"], [[ReportCell("a"), cell] for cell in cells]
        )
    )
    assert len({line.index("±") for line in text.splitlines()[4:7]}) == 1


def test_another_metric_gets_its_own_files_which_a_later_run_keeps_true(cli):
    def files():
        return {p: p.read_bytes() for p in Path("study").rglob("*.*") if "by-auc" not in p.parts}

    study = ["compare", "sample:iris", *FIXED, "--folds", 2, "--rounds", 2, "--out", "study"]
    cli(*study, "--methods", "svm,boost")
    write("study/tables/mine.tex", "mine")
    before = files()
    cli("report", "study", "--metric", "auc")
    assert files() == before
    assert Path("study/by-auc/results.md").read_text("utf-8").startswith("AUC")
    cli(*study, "--methods", "svm,bagging")
    assert Path("study/tables/mine.tex").exists()
    assert not any(b"Boost-SVM" in p.read_bytes() for p in Path("study").rglob("*.tex"))


def test_a_report_with_another_reference_keeps_the_other_metrics_true(cli):
    options = ["--methods", "svm,bagging", "--folds", 2, "--rounds", 2, "--out", "study"]
    cli("compare", "sample:iris", *FIXED, *options)
    cli("report", "study", "--metric", "auc")
    cli("report", "study", "--reference", "bagging")
    rows = csv.DictReader(Path("study/by-auc/results.csv").read_text("utf-8").splitlines())
    assert {row["method"]: row["reference"] for row in rows}["svm"] == "bagging"


def test_without_the_plot_extra_no_figures_are_promised(cli, monkeypatch):
    monkeypatch.setattr("boostsvm.report.figures.can_plot", lambda: False)
    outcome = cli("compare", "sample:iris", *FIXED, "--methods", "svm", "--out", "study")
    assert "Tables, predictions and report.html are in study" in outcome.err
    assert "pip install '.[plot]'" in outcome.err


def test_many_data_sets_add_no_notes_to_the_terminal(cli):
    options = ["--methods", "svm,bagging", "--folds", 2, "--rounds", 3, *SMALL_GRID]
    outcome = cli("compare", "sample:iris", "sample:wine", "sample:sonar", *options)
    assert outcome.err == ""
    assert len(outcome.lines) < 28


@pytest.mark.parametrize(
    ("options", "name", "start"),
    [(["-log2g", "1,1,1"], "p.pdf", b"%PDF"), (["-t", 0], "p.SVG", b"<?xml")],
)
def test_a_grid_of_one_axis_is_a_line_in_the_format_of_its_suffix(
    cli, monkeypatch, options, name, start
):
    for coloured in ("contourf", "scatter"):
        monkeypatch.delattr(f"matplotlib.axes.Axes.{coloured}")
    cli("grid", "sample:iris", *SMALL_GRID, *options, "-png", name)
    assert Path(name).read_bytes().startswith(start)


def test_control_characters_never_reach_the_terminal(cli):
    points, labels = blobs(30, 2)
    rows = (
        f"{row[0]},{('ok', chr(27) + '[2J')[label]}\n"
        for row, label in zip(points, labels, strict=True)
    )
    outputs = cli("train", write("d", "".join(rows)), *FIXED, "--rounds", 2, "-o", "m")
    outputs += cli("inspect", "m") + cli("predict", "m", "d", "--scores")
    assert "\x1b" not in "".join(outputs)
    assert "\\x1b[2J" in outputs[-2]


def test_means_that_print_alike_are_marked_alike():
    means = {"svm": 96.921, "bagging": 96.924, "boost": 96.91}
    methods = {name: MethodResult([], {"accuracy": Score(mean)}) for name, mean in means.items()}
    metric, columns = METRICS["accuracy"], {name: MethodColumn(name, name) for name in means}
    one = SetResult(SetRecord("set", None, {}), metric, {"accuracy": Score(50)}, methods)
    section = Section(metric, [one], columns, {}, 1, metric, {}, None)
    table = MethodTables(Manifest({}, 0, None, 2, 1, {}, columns, []), section).scores(metric)
    assert [cell.is_best for cell in table.rows[0][2:]] == [True, True, False]
