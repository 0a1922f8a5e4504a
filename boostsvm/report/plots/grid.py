"""The rates of a search as a picture."""

from typing import Any

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.report.figures import drawing, shortened
from boostsvm.report.grid import Exponents, searched_exponents
from boostsvm.support.arrays import Floats
from boostsvm.tuning.grid import GridCell
from boostsvm.tuning.search import Tuning

# The picture's contours lie at this many quantiles of the rates.
_CONTOUR_LEVELS = 12


def _draw_surface(
    figure: Any, axes: Any, costs: Exponents, gammas: Exponents, rates: Floats, metric: Metric
) -> None:
    """Contours if every cell has a rate, or else a dot for each cell that has one."""
    colours = "viridis_r" if metric.lower_is_better else "viridis"
    # Levels at quantiles put the detail where most cells are: near the best.
    levels = np.unique(np.quantile(rates, np.linspace(0, 1, _CONTOUR_LEVELS)))
    if len(levels) > 1 and np.isfinite(levels).all():
        from matplotlib.colors import BoundaryNorm

        even_steps = BoundaryNorm(levels, ncolors=256)
        drawn = axes.contourf(costs, gammas, rates, levels, cmap=colours, norm=even_steps)
    else:
        x, y = np.meshgrid(np.array(costs), np.array(gammas))
        drawn = axes.scatter(x, y, c=rates, s=200, cmap=colours)
    figure.colorbar(drawn, label=metric.name, format="%.4g")
    axes.set(xlabel="log2(C)", ylabel="log2(gamma)")


def rates_picture(tuning: Tuning, name: str, kind: str) -> bytes:
    """The rates over C and γ, or a line if only one of them matters. `kind` is the file format."""
    costs, gammas = searched_exponents(tuning)
    rates = np.array(
        [[tuning.rates.get(GridCell(cost, gamma)) for cost in costs] for gamma in gammas], float
    )
    best = tuning.best
    # The linear kernel has no γ, so its rows of the grid are all alike.
    only_c_matters = len(costs) > 1 and np.array_equal(rates[1:], rates[:-1], equal_nan=True)
    files = {kind: b""}
    with drawing(6.4, 4.8, files) as figure:
        axes = figure.subplots()
        if only_c_matters or (len(costs) == 1 and best.log2g is None):
            axes.plot(costs, rates[0], "ko-")
            axes.set(xlabel="log2(C)", ylabel=tuning.metric.name)
            star = best.log2c, tuning.rate
        elif len(costs) == 1:
            axes.plot(gammas, rates[:, 0], "ko-")
            axes.set(xlabel="log2(gamma)", ylabel=tuning.metric.name)
            star = best.log2g, tuning.rate
        else:
            _draw_surface(figure, axes, costs, gammas, rates, tuning.metric)
            star = best.log2c, best.log2g
        axes.plot(*star, "*", color="red", markeredgecolor="white", markersize=16, clip_on=False)
        rate = f"{tuning.metric.name} = {tuning.metric.text(tuning.rate)}"
        choice = f"best: C = {tuning.cost:g}, gamma = {tuning.gamma:g}, {rate}"
        axes.set_title(f"{shortened(name)}\n{choice}".strip())
    return files[kind]
