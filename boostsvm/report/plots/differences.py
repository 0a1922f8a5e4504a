"""A forest plot of each method's difference from the reference, with its 95% interval."""

import math
import textwrap
from typing import Any, NamedTuple

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import drawing, shortened
from boostsvm.report.plots.panels import CHARACTERS_PER_INCH, PAGE_INCHES, wrapped_label
from boostsvm.study.contest import is_relative
from boostsvm.study.opponents import reference_name
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, SetResult

# Each difference takes this many inches of height.
_LINE_HEIGHT = 0.17
# A panel's ticks take this many inches of height, and the figure's key about twice as many.
_MARGIN_HEIGHT = 0.35
# At most this many panels stand side by side.
_MAX_PANELS_ABREAST = 5
# The names of the data sets are shortened to this many characters.
_MAX_SET_CHARACTERS = 26
# A column's title is shortened to this many characters.
_MAX_TITLE_CHARACTERS = 60


class _Panel(NamedTuple):
    title: str
    # For each line, the data set and the column whose difference it shows.
    lines: list[tuple[SetResult, str]]


def _labels_and_panels(section: Section) -> tuple[list[str], list[_Panel]]:
    """A panel for each rival, with a line for each data set; or for a lone set, the reverse."""
    titles = {
        name: shortened(section.columns[name].title, _MAX_TITLE_CHARACTERS)
        for name in section.rivals
    }
    if len(section.sets) == 1:
        (dataset,) = section.sets
        panel = _Panel(shortened(dataset.name), [(dataset, name) for name in titles])
        return list(titles.values()), [panel]
    rivals = [name for name in featured_columns(section) if name in titles] or section.rivals[-1:]
    labels = [shortened(dataset.name, _MAX_SET_CHARACTERS) for dataset in section.sets]
    return labels, [
        _Panel(titles[name], [(dataset, name) for dataset in section.sets]) for name in rivals
    ]


def _draw_panel(axes: Any, panel: _Panel, section: Section) -> None:
    axes.axvline(0, color="grey", linewidth=0.8)
    for y, (dataset, name) in enumerate(panel.lines):
        if y % 2 == 0:
            # Stripes lead the eye from a name across the panels.
            axes.axhspan(y - 0.5, y + 0.5, color="0.95", linewidth=0, zorder=0)
        result = dataset.methods[name]
        difference = result.difference
        if difference is None:
            continue
        values = np.array([difference.mean, difference.low, difference.high], float)
        if is_relative(section.metric, len(section.sets)):
            reference = dataset.methods[section.references[name]].scores[section.metric.name]
            values *= 100 / (reference.mean or np.nan)
        mean, low, high = values
        axes.plot([low, high], [y, y], color="black", linewidth=0.9)
        fill = "black" if result.is_significant else "white"
        axes.plot(mean, y, "o", color="black", markerfacecolor=fill, markersize=4.5)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _key(section: Section, manifest: Manifest) -> str:
    metric = section.metric
    subject = f"{metric.heading} minus that of {shortened(reference_name(section, manifest), 70)}"
    if is_relative(section.metric, len(section.sets)):
        subject += ", in % of the latter"
    side = "left" if metric.lower_is_better else "right"
    key = "Lines are 95% intervals; a filled point is significant after Holm's correction"
    return f"{wrapped_label(f'{subject}; {side} is better')}\n{key}"


def differences_figure(section: Section, manifest: Manifest, files: dict[str, bytes]) -> None:
    labels, panels = _labels_and_panels(section)
    rows = math.ceil(len(panels) / _MAX_PANELS_ABREAST)
    columns = math.ceil(len(panels) / rows)
    title_characters = int(PAGE_INCHES * CHARACTERS_PER_INCH - max(map(len, labels))) // columns
    titles = [textwrap.wrap(panel.title, title_characters - 1) for panel in panels]
    panel_height = _MARGIN_HEIGHT + _LINE_HEIGHT * (len(labels) + max(map(len, titles)))
    with drawing(PAGE_INCHES, _MARGIN_HEIGHT + rows * panel_height, files) as figure:
        for number, (panel, title) in enumerate(zip(panels, titles, strict=True)):
            first_axes = figure.axes[0] if figure.axes else None
            axes = figure.add_subplot(rows, columns, number + 1, sharex=first_axes)
            _draw_panel(axes, panel, section)
            axes.set_title("\n".join(title))
            axes.locator_params(axis="x", nbins=3 if columns > 2 else 6)
            # Only the leftmost panel names the lines. The first is at the top, as in the tables.
            shown = labels if number % columns == 0 else []
            axes.set_yticks(range(len(shown)), shown)
            axes.set_ylim(len(labels) - 0.5, -0.5)
        figure.supxlabel(_key(section, manifest))
