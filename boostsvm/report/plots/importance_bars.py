"""Columns' importance as horizontal bars, for `inspect` and for a study."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from boostsvm.metrics import METRICS, Metric
from boostsvm.report.figures import drawing, line_style, shortened
from boostsvm.report.model import shuffled_rows_text

# The figure of `inspect` shows this many columns.
_SHOWN_COLUMNS = 20
# It is this many inches wide.
_WIDTH = 6.5
# Each column takes this many inches of its height.
_COLUMN_HEIGHT = 0.19
# Its title and axis add this many.
_MARGIN_HEIGHT = 1.0
# A column's name is shortened to this many characters.
_NAME_CHARACTERS = 28
# The bars of one column fill this share of its place.
BARS_SHARE = 0.8


def loss_label(metric: Metric) -> str:
    change = "Rise" if metric.lower_is_better else "Fall"
    unit = " (points)" if metric.is_percentage else ""
    return f"{change} in {metric.title}{unit}"


def label_columns(axes: Any, names: Sequence[str]) -> None:
    """The first column is at the top."""
    axes.set_yticks(range(len(names)), [shortened(name, _NAME_CHARACTERS) for name in names])
    axes.set_ylim(max(1, len(names)) - 0.5, -0.5)
    axes.axvline(0, color="0.4", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)


def importance_figure(importance: Mapping[str, Any], files: dict[str, bytes]) -> None:
    """`importance` is what `inspect` reports. The losses stand beside the shifts of the output."""
    columns = importance["columns"]
    shown = [column for column in columns[:_SHOWN_COLUMNS] if column["shift"] is not None]
    losses, sds, shifts = (
        np.array([column[key] for column in shown], dtype=float) for key in ("loss", "sd", "shift")
    )
    places = np.arange(len(shown))
    with drawing(_WIDTH, _MARGIN_HEIGHT + _COLUMN_HEIGHT * len(shown), files) as figure:
        loss_axes, shift_axes = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        colour = line_style(1)["color"]
        whiskers = {"linewidth": 0.8}
        loss_axes.barh(places, losses, BARS_SHARE, xerr=sds, color=colour, error_kw=whiskers)
        loss_axes.set_xlabel(f"{loss_label(METRICS[importance['metric']])} ± SD")
        shift_axes.barh(places, shifts, BARS_SHARE, color="0.6")
        shift_axes.set_xlabel("Shift of the model's output")
        for axes in (loss_axes, shift_axes):
            label_columns(axes, [column["column"] for column in shown])
        loss_axes.set_ylabel("Column")
        title = f"When a column is shuffled, on {shuffled_rows_text(importance)}"
        if len(shown) < len(columns):
            title += f" ({len(shown)} of {len(columns):,} columns)"
        figure.suptitle(title)
