"""ROC and precision-recall curves, with a panel for each data set."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import line_style
from boostsvm.report.plots.panels import marker_positions, panel_grid, set_up_class_panel
from boostsvm.study.evidence import Thresholds
from boostsvm.study.summary import Section, SetResult
from boostsvm.support.arrays import Floats

# The curves of several classes are averaged at these x values.
_X_VALUES = np.linspace(0, 1, 201)
# Precision is undefined at a recall of 0, so it is read just above.
_SMALLEST_RECALL = 1e-12

# The x and y values of a line.
_Line = tuple[Floats, Floats]


def _mean_roc(curves: Iterable[Thresholds]) -> _Line:
    heights = [
        np.interp(_X_VALUES, np.r_[0, curve.false_positive_rate], np.r_[0, curve.recall])
        for curve in curves
    ]
    return np.r_[0, _X_VALUES], np.r_[0, np.mean(heights, axis=0)]


def _mean_precision(curves: Iterable[Thresholds]) -> _Line:
    recalls = np.maximum(_X_VALUES, _SMALLEST_RECALL)
    heights = [curve.precision[np.searchsorted(curve.recall, recalls)] for curve in curves]
    return _X_VALUES, np.mean(heights, axis=0)


def _draw_curves(
    axes: Any,
    legend: dict[str, Any],
    section: Section,
    dataset: SetResult,
    mean_curve: Callable[[Iterable[Thresholds]], _Line],
) -> None:
    names = featured_columns(section)
    for number, name in enumerate(names):
        if name in dataset.thresholds:
            x, y = mean_curve(dataset.thresholds[name].values())
            markers = marker_positions(x, number, len(names))
            drawn = axes.plot(x, y, markevery=markers, **line_style(number))
            legend[section.columns[name].title] = drawn[0]
    set_up_class_panel(axes, dataset, without_class="mean of classes")


def roc_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = [dataset for dataset in section.sets if dataset.thresholds]
    titles = [dataset.name for dataset in sets]
    with panel_grid(titles, "False positive rate", "True positive rate", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            _draw_curves(axes, legend, section, dataset, _mean_roc)
            # The diagonal is what guessing would score.
            axes.plot([0, 1], [0, 1], color="silver", linewidth=0.6, zorder=0)


def precision_recall_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = [dataset for dataset in section.sets if dataset.thresholds]
    titles = [dataset.name for dataset in sets]
    with panel_grid(titles, "Recall", "Precision", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            _draw_curves(axes, legend, section, dataset, _mean_precision)
