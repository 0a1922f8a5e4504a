"""A forest plot of each method's difference from the reference, with its 95% interval."""

import math
import textwrap
from typing import Any, NamedTuple

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import drawing, shortened
from boostsvm.report.plots.panels import PAGE_INCHES
from boostsvm.study.results import Manifest
from boostsvm.study.summary import MethodResult, Section
from boostsvm.study.wording import reference_name

# Each difference takes this many inches of height.
_LINE_HEIGHT = 0.17
# A panel's title and ticks take this many inches of height, and so does the figure's caption.
_MARGIN_HEIGHT = 0.6


class _Panel(NamedTuple):
    title: str
    # Each line's label, with the result that it shows.
    lines: list[tuple[str, MethodResult]]


def _panels(section: Section) -> list[_Panel]:
    """A panel for each rival; or for a lone data set, one panel with all rivals."""
    if len(section.sets) == 1:
        dataset = section.sets[0]
        lines = [
            (shortened(section.columns[name].title, 50), dataset.methods[name])
            for name in section.rivals
        ]
        return [_Panel(dataset.name, lines)]
    rivals = [name for name in featured_columns(section) if name in section.rivals]
    return [
        _Panel(
            section.columns[name].title,
            [(shortened(dataset.name, 24), dataset.methods[name]) for dataset in section.sets],
        )
        for name in rivals or section.rivals[-1:]
    ]


def _draw_panel(axes: Any, panel: _Panel, lower_is_better: bool) -> None:
    lines = [
        (result.difference, label, result.is_significant)
        for label, result in panel.lines
        if result.difference
    ]
    # The largest gain goes at the top.
    lines.sort(key=lambda line: line[0].mean, reverse=lower_is_better)
    axes.axvline(0, color="grey", linewidth=0.8)
    for y, (difference, _, is_significant) in enumerate(lines):
        interval = np.array([difference.low, difference.high], float)
        axes.plot(interval, [y, y], color="black", linewidth=0.9)
        fill = "black" if is_significant else "white"
        axes.plot(difference.mean, y, "o", color="black", markerfacecolor=fill, markersize=4.5)
    axes.set_yticks(range(len(lines)), [label for _, label, _ in lines])
    axes.set_ylim(-0.7, max(1, len(lines)) - 0.3)
    axes.spines[["top", "right"]].set_visible(False)


def differences_figure(section: Section, manifest: Manifest, files: dict[str, bytes]) -> None:
    panels = _panels(section)
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    panel_height = _MARGIN_HEIGHT + _LINE_HEIGHT * len(panels[0].lines)
    with drawing(PAGE_INCHES, _MARGIN_HEIGHT + rows * panel_height, files) as figure:
        for number, panel in enumerate(panels, 1):
            first_axes = figure.axes[0] if figure.axes else None
            axes = figure.add_subplot(rows, columns, number, sharex=first_axes)
            _draw_panel(axes, panel, section.metric.lower_is_better)
            axes.set_title(textwrap.fill(shortened(panel.title, 70), 84 // columns))
        reference = shortened(reference_name(section, manifest), 70)
        subject = f"{section.metric.heading} minus that of {reference}"
        key = "Lines are 95% intervals; a filled point is significant after Holm's correction"
        figure.supxlabel(f"{subject}\n{key}")
