"""The reliability diagram: how often a class is right, against the probability that it is given."""

from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import line_style
from boostsvm.report.plots.panels import panel_grid, set_up_class_panel
from boostsvm.study.evidence import Reliability
from boostsvm.study.summary import Section, SetResult
from boostsvm.support.arrays import Floats

# Neighbouring bins are joined until they have this many rows, as a share of fewer is mostly noise.
_LEAST_ROWS_PER_POINT = 15


def _points(bins: Reliability, least_rows: int) -> tuple[Floats, Floats]:
    """The mean probability and the observed share of each run of bins that has enough rows."""
    starts = [0]
    for place in range(1, len(bins.rows)):
        if min(bins.rows[starts[-1] : place].sum(), bins.rows[place:].sum()) >= least_rows:
            starts.append(place)
    rows = np.add.reduceat(bins.rows, starts)
    probabilities = np.add.reduceat(bins.rows * bins.probability, starts) / rows
    return probabilities, np.add.reduceat(bins.rows * bins.observed, starts) / rows


def _draw_panel(axes: Any, legend: dict[str, Any], section: Section, dataset: SetResult) -> None:
    repeats = len({repeat for repeat, _ in dataset.record.splits})
    for number, name in enumerate(featured_columns(section)):
        if name in dataset.reliabilities:
            x, y = _points(dataset.reliabilities[name], _LEAST_ROWS_PER_POINT * repeats)
            legend[section.columns[name].title] = axes.plot(x, y, **line_style(number))[0]
    # The diagonal is where honest probabilities lie.
    axes.plot([0, 1], [0, 1], color="silver", linewidth=0.6, zorder=0)
    set_up_class_panel(axes, dataset, without_class="likeliest class")


def sets_with_probabilities(section: Section) -> list[SetResult]:
    names = set(featured_columns(section))
    return [dataset for dataset in section.sets if names & dataset.reliabilities.keys()]


def reliability_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = sets_with_probabilities(section)
    titles = [dataset.name for dataset in sets]
    with panel_grid(titles, "Predicted probability", "Observed share", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            _draw_panel(axes, legend, section, dataset)
