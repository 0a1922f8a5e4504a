"""What the figures with a panel for each data set share: their grid, legend and markers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.report.figures import drawing, shortened
from boostsvm.study.summary import Section

# A figure is at most as wide as a page's text, in inches.
PAGE_INCHES = 6.5
# The style of error bars.
ERROR_BARS = {"elinewidth": 0.6, "capsize": 1.5, "capthick": 0.6}
# A figure with one panel is this many inches wide.
_LONE_PANEL_WIDTH = 5.0
# A lone panel is this many inches high.
_LONE_PANEL_HEIGHT = 2.8
# The rows of panels share this many inches of height, within the next two limits.
_GRID_HEIGHT = 7.6
_MIN_ROW_HEIGHT = 1.05
_MAX_ROW_HEIGHT = 1.9
# The legend and the label of the x axis add this many inches of height.
_MARGIN_HEIGHT = 0.8
# An inch of the legend holds about this many characters.
_LEGEND_CHARACTERS_PER_INCH = 15
# A legend's sample of a line is as wide as this many characters.
_LEGEND_SAMPLE_CHARACTERS = 8
# A long line has a marker at this many of its points.
_MARKERS_PER_LINE = 5


def _grid_columns(panels: int) -> int:
    if panels <= 3:
        return panels
    if panels == 4:
        return 2
    return 3 if panels <= 9 else 4


def _add_legend(figure: Any, lines: dict[str, Any]) -> None:
    names = [shortened(name, 60) for name in lines]
    entry_characters = max(map(len, names), default=0) + _LEGEND_SAMPLE_CHARACTERS
    characters = int(figure.get_figwidth() * _LEGEND_CHARACTERS_PER_INCH)
    figure.legend(
        list(lines.values()),
        names,
        loc="outside upper center",
        ncols=max(1, characters // entry_characters),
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
    with drawing(width, _MARGIN_HEIGHT + row_height * rows, files) as figure:
        panels = []
        for number, title in enumerate(titles, 1):
            axes = figure.add_subplot(rows, columns, number)
            axes.set_title(shortened(title, 100 // columns), pad=3)
            axes.spines[["top", "right"]].set_visible(False)
            axes.locator_params(nbins=5)
            axes.ticklabel_format(useOffset=False)
            panels.append(axes)
        legend: dict[str, Any] = {}
        yield panels, legend
        figure.supxlabel(x_label)
        figure.supylabel(y_label)
        _add_legend(figure, legend)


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
