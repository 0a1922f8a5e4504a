"""The most important columns of each data set, with a bar for each method."""

import math
from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import drawing, line_style, shortened
from boostsvm.report.plots.importance_bars import BARS_SHARE, label_columns, loss_label
from boostsvm.report.plots.panels import PAGE_INCHES, add_legend
from boostsvm.study.importance import PooledImportance
from boostsvm.study.summary import Section, SetResult

# A lone data set shows this many columns.
_COLUMNS_OF_LONE_SET = 12
# Each of several shows this many.
_COLUMNS_OF_SEVERAL_SETS = 6
# Each column takes this many inches of a panel's height.
_COLUMN_HEIGHT = 0.27
# A panel's title and axis add this many.
_PANEL_MARGIN = 0.7
# The legend adds this many to the figure.
_LEGEND_HEIGHT = 0.4


def sets_with_importance(section: Section) -> list[SetResult]:
    featured = set(featured_columns(section))
    return [dataset for dataset in section.sets if featured & dataset.importances.keys()]


def _leading_columns(methods: list[PooledImportance], count: int) -> list[int]:
    """By the mean over the methods of 1 / place, so that each method's first column counts much."""
    merits: dict[int, float] = {}
    for method in methods:
        for place, column in enumerate(method.columns.tolist(), 1):
            merits[column] = merits.get(column, 0.0) + 1 / place
    return sorted(merits, key=lambda column: -merits[column])[:count]


def _draw_panel(
    axes: Any, legend: dict[str, Any], section: Section, dataset: SetResult, count: int
) -> None:
    featured = featured_columns(section)
    methods = {name: dataset.importances[name] for name in featured if name in dataset.importances}
    shown = _leading_columns(list(methods.values()), count)
    height = BARS_SHARE / len(methods)
    name_of: dict[int, str] = {}
    for place, (name, method) in enumerate(methods.items()):
        columns = method.columns.tolist()
        name_of.update(zip(columns, method.names, strict=True))
        loss_of = dict(zip(columns, method.losses.tolist(), strict=True))
        losses = [loss_of.get(column, 0.0) for column in shown]
        centres = np.arange(len(shown)) - BARS_SHARE / 2 + (place + 0.5) * height
        colour = line_style(featured.index(name))["color"]
        legend[section.columns[name].title] = axes.barh(centres, losses, height, color=colour)
        axes.set_xlabel(loss_label(method.metric))
    label_columns(axes, [name_of[column] for column in shown])
    axes.set_title(shortened(dataset.name))


def importance_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = sets_with_importance(section)
    count = _COLUMNS_OF_LONE_SET if len(sets) == 1 else _COLUMNS_OF_SEVERAL_SETS
    count = min(count, max(dataset.record.features or 1 for dataset in sets))
    abreast = min(2, len(sets))
    rows = math.ceil(len(sets) / abreast)
    height = _LEGEND_HEIGHT + rows * (_PANEL_MARGIN + count * _COLUMN_HEIGHT)
    with drawing(PAGE_INCHES, height, files) as figure:
        legend: dict[str, Any] = {}
        for number, dataset in enumerate(sets, 1):
            _draw_panel(figure.add_subplot(rows, abreast, number), legend, section, dataset, count)
        figure.supylabel("Column")
        add_legend(figure, legend)
