"""The figures of differences and of rounds can be read, even with many long names."""

from itertools import pairwise

import numpy as np
import pytest
from helpers import blobs, curve
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import boostsvm
from boostsvm.report.plots.differences import differences_figure
from boostsvm.report.plots.rounds import rounds_figure

FIXED = {"cost": 4, "gamma": 1, "rounds": 3, "folds": 3, "jobs": 1}


@pytest.fixture
def drawn(monkeypatch):
    """Draws a figure, and returns it as it was saved."""
    figures = []
    save = Figure.savefig

    def save_and_keep(figure, *arguments, **keywords):
        figures.append(figure)
        save(figure, *arguments, **keywords)

    def draw(function, *arguments):
        function(*arguments, {"png": b""})
        return figures.pop()

    monkeypatch.setattr(Figure, "savefig", save_and_keep)
    return draw


def assert_titles_are_whole_and_apart(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [axes.title.get_window_extent(renderer) for axes in figure.axes]
    assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
    assert not any(box.overlaps(following) for box, following in pairwise(boxes))


def test_the_differences_name_each_set_once_in_the_studys_order(drawn):
    names = [f"{letter} breast-cancer-wisconsin" for letter in "cab"]
    data = {name: boostsvm.load(*blobs(30, 2, seed=seed)) for seed, name in enumerate(names)}
    variants = {f"Boosted SVM with {rows} rows": {"method": "boost"} for rows in range(5, 10)}
    summary = boostsvm.compare(data, methods={"svm": None, **variants}, **FIXED)._summary
    figure = drawn(differences_figure, summary.sections[0], summary.manifest)
    labels = [label.get_text() for axes in figure.axes for label in axes.get_yticklabels()]
    assert labels == names
    assert len(figure.axes) == 5
    assert_titles_are_whole_and_apart(figure)


def test_differences_in_several_targets_units_are_drawn_as_percentages(drawn):
    data = {f"set{seed}": boostsvm.load(*curve(30, seed), task="regression") for seed in range(2)}
    found = boostsvm.compare(data, methods="svm,bagging", **FIXED)
    figure = drawn(differences_figure, found._summary.sections[0], found._summary.manifest)
    points = [line.get_xdata()[0] for line in figure.axes[0].lines if line.get_marker() == "o"]
    errors = np.array([row["rmse"] for row in found.results]).reshape(2, 2)
    assert points == pytest.approx(100 * (errors[:, 1] / errors[:, 0] - 1))


def test_the_rounds_have_one_band_in_each_panel_and_clip_no_title(drawn):
    data = {f"breast-cancer-wisconsin-{n}": boostsvm.load(*blobs(24, 2, seed=n)) for n in range(10)}
    summary = boostsvm.compare(data, methods="svm,bagging", out="s", **FIXED)._summary
    figure = drawn(rounds_figure, summary.sections[0])
    assert {(len(axes.lines), len(axes.collections)) for axes in figure.axes} == {(2, 1)}
    assert_titles_are_whole_and_apart(figure)
