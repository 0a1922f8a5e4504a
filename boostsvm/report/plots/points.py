"""Clouds of points, in the colour and with the marker that a method's lines have."""

from typing import Any

import numpy as np

from boostsvm.report.figures import line_style
from boostsvm.support.arrays import Floats

# A method has about this many points in all the panels of a figure, so that its file stays small.
_POINTS_PER_FIGURE = 2400
# But it may have this many in each panel.
_LEAST_POINTS_PER_PANEL = 100
# And more than this many in one panel would only hide each other.
_MOST_POINTS_PER_PANEL = 600
# A cloud of up to this many points is drawn boldly, and a larger one faintly.
_FEW_POINTS = 150
# With more panels than this, points are drawn smaller.
_FEW_PANELS = 4


def add_cloud(axes: Any, x: Floats, y: Floats, number: int, panels: int) -> None:
    """Draw a fair sample of the points of the figure's n-th method."""
    limit = np.clip(_POINTS_PER_FIGURE // panels, _LEAST_POINTS_PER_PANEL, _MOST_POINTS_PER_PANEL)
    shown = np.random.default_rng(0).permutation(len(x))[:limit]
    style = line_style(number)
    axes.plot(
        x[shown],
        y[shown],
        linestyle="none",
        color=style["color"],
        marker=style["marker"],
        markersize=3 if panels <= _FEW_PANELS else 2.2,
        markeredgewidth=0,
        alpha=0.55 if len(shown) <= _FEW_POINTS else 0.4,
    )


def add_mean(axes: Any, x: float | None, y: float, number: int) -> Any:
    """Draw one large mark for the figure's n-th method, and return it for the legend."""
    style = line_style(number)
    (mark,) = axes.plot(
        x,
        y,
        linestyle="none",
        color=style["color"],
        marker=style["marker"],
        markersize=6,
        markeredgecolor="white",
        markeredgewidth=0.7,
        zorder=3,
    )
    return mark
