"""The metric against a setting that a study varies."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.report.figures import line_style
from boostsvm.report.plots.panels import metric_label, panel_grid
from boostsvm.study.results import Manifest, point_text
from boostsvm.study.summary import Section, SetResult, comparable_sets
from boostsvm.support.arrays import Floats

# With more panels than this, the data sets are averaged.
_MAX_PANELS = 32
# Up to this many panels of one data set stand in one row.
_MAX_PANELS_ABREAST = 4
# Neighbouring lines are shifted sideways by this share of the axis, so that no bar hides another.
_LINE_SHIFT = 0.015
# Values that span this factor get a logarithmic axis.
_LOG_AXIS_RATIO = 10
# Error bars are thin and pale, so that the lines stand out.
_BAR_STYLE = {"linewidth": 0.7, "alpha": 0.4}
# The x axis has at most this many ticks.
_MAX_TICKS = 5


def numeric_settings(manifest: Manifest) -> Iterator[str]:
    """The varied settings that can be an x axis."""
    for setting, values in manifest.sweep.items():
        try:
            if len({float(value) for value in values}) > 1:
                yield setting
        except ValueError:
            continue


def _slices(manifest: Manifest, setting: str) -> dict[str, list[int]]:
    """For each combination of the other settings, the sweep's points, sorted by this setting."""
    points = manifest.points
    slices: dict[str, list[int]] = {}
    for position in sorted(range(len(points)), key=lambda each: float(points[each][setting])):
        others = {name: value for name, value in points[position].items() if name != setting}
        # A kernel's name speaks for itself, and panels have little room.
        title = others["kernel"] if others.keys() == {"kernel"} else point_text(others)
        slices.setdefault(title, []).append(position)
    return slices


def _mean_and_error(
    sets: list[SetResult], names: list[str], metric: Metric
) -> tuple[Floats, Floats]:
    """Each named column's mean over the data sets, and the standard error of that mean."""
    scores = [[dataset.methods[name].scores[metric.name] for name in names] for dataset in sets]
    means = np.array([[score.mean for score in row] for row in scores], float)
    errors = np.array([[score.error for score in row] for row in scores], float)
    return means.mean(axis=0), np.linalg.norm(errors, axis=0) / len(sets)


def _set_up_x_axis(axes: Any, values: Floats, lines: int) -> Floats:
    """Set the axis's scale and ticks, and return the x coordinates of each line."""
    shifts = _LINE_SHIFT * (np.arange(lines)[:, None] - (lines - 1) / 2)
    if values[0] > 0 and values[-1] >= _LOG_AXIS_RATIO * values[0]:
        axes.set_xscale("log")
        axes.minorticks_off()
        coordinates = values * (values[-1] / values[0]) ** shifts
    else:
        coordinates = values + shifts * np.ptp(values)
    ticks = values[:: math.ceil(len(values) / _MAX_TICKS)]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    return coordinates


def sweep_figure(
    section: Section, manifest: Manifest, setting: str, files: dict[str, bytes]
) -> None:
    """A line for each variant, in a panel for each data set and values of the other settings."""
    slices = _slices(manifest, setting)
    metric = section.metric
    groups = {dataset.name: [dataset] for dataset in section.sets}
    if len(groups) * len(slices) > _MAX_PANELS and len(slices) > 1 and len(groups) > 1:
        metric = section.ranked_by
        averaged = comparable_sets(section.sets, metric)
        groups = {f"mean of {len(averaged)} sets": averaged}
    contents = [(group, others) for group in groups for others in slices]
    titles = [", ".join(filter(None, content)) for content in contents]
    values = np.array(sorted(map(float, manifest.sweep[setting])))
    x_label = setting.replace("_", " ").capitalize()
    y_label = metric_label(section, metric)
    has_row_per_group = 1 < len(slices) <= _MAX_PANELS_ABREAST and len(groups) > 1
    columns = len(slices) if has_row_per_group else 0
    with panel_grid(titles, x_label, y_label, files, columns) as (panels, legend):
        for number, (axes, (group, others)) in enumerate(zip(panels, contents, strict=True)):
            first_of_group = number - number % len(slices)
            if number != first_of_group:
                axes.sharey(panels[first_of_group])
            x_by_line = _set_up_x_axis(axes, values, len(section.variants))
            columns_by_point = [section.columns_at(point) for point in slices[others]]
            for line, title in enumerate(section.variants):
                names = [at_point[line] for at_point in columns_by_point]
                mean, error = _mean_and_error(groups[group], names, metric)
                style = line_style(line)
                x = x_by_line[line]
                axes.vlines(x, mean - error, mean + error, color=style["color"], **_BAR_STYLE)
                legend[title] = axes.plot(x, mean, **style)[0]
