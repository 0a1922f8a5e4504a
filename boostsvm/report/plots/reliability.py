"""The reliability diagram: how often a class is right, against the probability that it is given."""

from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import line_style, shortened
from boostsvm.report.plots.panels import panel_grid
from boostsvm.study.evidence import Reliability, scored_class
from boostsvm.study.summary import Section, SetResult
from boostsvm.support.arrays import Floats

# Neighbouring bins are joined until they have this many rows, as a share of fewer is mostly noise.
_LEAST_ROWS_PER_POINT = 15
# A class's label is shortened to this many characters, which fit the smallest panel.
_MAX_LABEL_CHARACTERS = 13


def _points(bins: Reliability, least_rows: int) -> tuple[Floats, Floats]:
    """The mean probability and the observed share of each run of bins that has enough rows."""
    starts = [0]
    for place in range(1, len(bins.rows)):
        if min(bins.rows[starts[-1] : place].sum(), bins.rows[place:].sum()) >= least_rows:
            starts.append(place)
    rows = np.add.reduceat(bins.rows, starts)
    probabilities = np.add.reduceat(bins.rows * bins.probability, starts) / rows
    return probabilities, np.add.reduceat(bins.rows * bins.observed, starts) / rows


def _class_text(dataset: SetResult) -> str:
    code = scored_class(dataset.record)
    if code is None or dataset.record.classes is None:
        return "likeliest class"
    return f"class {shortened(str(dataset.record.classes[code]), _MAX_LABEL_CHARACTERS)}"


def _draw_panel(axes: Any, legend: dict[str, Any], section: Section, dataset: SetResult) -> None:
    repeats = len({repeat for repeat, _ in dataset.record.splits})
    for number, name in enumerate(featured_columns(section)):
        if name in dataset.reliabilities:
            x, y = _points(dataset.reliabilities[name], _LEAST_ROWS_PER_POINT * repeats)
            legend[section.columns[name].title] = axes.plot(x, y, **line_style(number))[0]
    # The diagonal is where honest probabilities lie.
    axes.plot([0, 1], [0, 1], color="silver", linewidth=0.6, zorder=0)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    corner = {"transform": axes.transAxes, "ha": "right", "va": "bottom"}
    axes.text(1, 0.03, _class_text(dataset), size="x-small", color="dimgray", **corner)


def sets_with_probabilities(section: Section) -> list[SetResult]:
    names = set(featured_columns(section))
    return [dataset for dataset in section.sets if names & dataset.reliabilities.keys()]


def reliability_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = sets_with_probabilities(section)
    titles = [dataset.name for dataset in sets]
    with panel_grid(titles, "Predicted probability", "Observed share", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            _draw_panel(axes, legend, section, dataset)
