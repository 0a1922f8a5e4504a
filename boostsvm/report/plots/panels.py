"""What the figures with a panel for each data set share: their grid, legend and markers."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.report.figures import FONT_POINTS, drawing, shortened
from boostsvm.study.evidence import scored_class
from boostsvm.study.summary import Section, SetResult

# A figure is at most as wide as a page's text, in inches.
PAGE_INCHES = 6.5
# An inch of a figure holds about this many characters.
CHARACTERS_PER_INCH = 15
# A figure with one panel is this many inches wide.
_LONE_PANEL_WIDTH = 5.0
# A lone panel is this many inches high.
_LONE_PANEL_HEIGHT = 2.8
# The rows of panels share this many inches of height, within the next two limits.
_GRID_HEIGHT = 7.6
_MIN_ROW_HEIGHT = 1.0
_MAX_ROW_HEIGHT = 1.9
# The legend and the label of the x axis add this many inches of height.
_MARGIN_HEIGHT = 0.8
# With more panels abreast than this, their titles and ticks are set smaller.
_MAX_FULL_SIZE_COLUMNS = 3
# That smaller size, in points.
_SMALL_POINTS = 6.5
# The panels take this share of the width. The rest is for the end of a long title.
_PANELS_SHARE = 0.975
# A legend's sample of a line is as wide as this many characters.
_LEGEND_SAMPLE_CHARACTERS = 8
# A long line has a marker at this many of its points.
_MARKERS_PER_LINE = 5
# A class's label is shortened to this many characters, which fit the smallest panel.
_MAX_LABEL_CHARACTERS = 13


def _grid_columns(panels: int) -> int:
    if panels <= 3:
        return panels
    if panels == 4:
        return 2
    if panels <= 9:
        return 3
    # With five abreast, 40 panels still fit a page.
    return 4 if panels <= 28 else 5


def wrapped_label(text: str) -> str:
    """The text in lines that fit a figure of the page's width."""
    return textwrap.fill(text, int(PAGE_INCHES * CHARACTERS_PER_INCH))


def add_legend(figure: Any, lines: dict[str, Any]) -> None:
    if not lines:
        return
    names = [shortened(name, 60) for name in lines]
    entry_characters = max(map(len, names)) + _LEGEND_SAMPLE_CHARACTERS
    characters = int(figure.get_figwidth() * CHARACTERS_PER_INCH)
    rows = math.ceil(len(names) / max(1, characters // entry_characters))
    figure.legend(
        list(lines.values()),
        names,
        loc="outside upper center",
        ncols=math.ceil(len(names) / rows),
        handlelength=3.5,
    )


@contextmanager
def panel_grid(
    titles: list[str], x_label: str, y_label: str, files: dict[str, bytes], columns: int = 0
) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """Yield the axes of each panel, and a legend that the caller fills with lines by name."""
    columns = columns or _grid_columns(len(titles))
    rows = math.ceil(len(titles) / columns)
    if len(titles) == 1:
        width = _LONE_PANEL_WIDTH
        row_height = _LONE_PANEL_HEIGHT
    else:
        width = PAGE_INCHES
        row_height = min(_MAX_ROW_HEIGHT, max(_MIN_ROW_HEIGHT, _GRID_HEIGHT / rows))
    points = FONT_POINTS if columns <= _MAX_FULL_SIZE_COLUMNS else _SMALL_POINTS
    # The label of the y axis takes about half an inch of the width.
    title_characters = int((width - 0.5) / columns * CHARACTERS_PER_INCH * FONT_POINTS / points)
    with drawing(width, _MARGIN_HEIGHT + row_height * rows, files) as figure:
        figure.get_layout_engine().set(rect=(0, 0, _PANELS_SHARE, 1))
        panels = []
        for number, title in enumerate(titles, 1):
            axes = figure.add_subplot(rows, columns, number)
            axes.set_title(shortened(title, title_characters), pad=3, size=points)
            axes.tick_params(labelsize=points)
            axes.spines[["top", "right"]].set_visible(False)
            axes.locator_params(nbins=5)
            axes.ticklabel_format(useOffset=False)
            panels.append(axes)
        legend: dict[str, Any] = {}
        yield panels, legend
        figure.supxlabel(x_label)
        figure.supylabel(y_label)
        add_legend(figure, legend)


def set_up_class_panel(axes: Any, dataset: SetResult, without_class: str) -> None:
    """Give the panel axes from 0 to 1, and say in its corner which class it is about."""
    code = scored_class(dataset.record)
    text = without_class
    if code is not None and dataset.record.classes is not None:
        text = f"class {shortened(str(dataset.record.classes[code]), _MAX_LABEL_CHARACTERS)}"
    axes.text(1, 0.02, text, ha="right", size=axes.title.get_size(), color="0.3")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])


def metric_label(section: Section, metric: Metric) -> str:
    """The label of a y axis, which mentions error bars if there are any."""
    results = (result for dataset in section.sets for result in dataset.methods.values())
    if any(result.scores[metric.name].error for result in results):
        return f"{metric.heading} ± standard error"
    return metric.heading


def marker_positions(x_values: Any, line: int, lines: int) -> list[int]:
    """Which of a line's points get markers. They are staggered, so that no line hides another's."""
    shares = (np.arange(_MARKERS_PER_LINE) + (line + 1) / lines) / _MARKERS_PER_LINE
    positions = np.searchsorted(x_values, shares * x_values[-1])
    return np.unique(positions.clip(max=len(x_values) - 1)).tolist()
