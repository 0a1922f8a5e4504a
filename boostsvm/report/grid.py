"""The rates of a search, as grid.py's lines, as a table and as a picture."""

from typing import Any

import numpy as np

from boostsvm.metrics import Metric, rate_text
from boostsvm.report.figures import drawing, shortened
from boostsvm.support.arrays import Floats
from boostsvm.tuning.grid import GridCell, Rates, better
from boostsvm.tuning.search import Tuning

# The picture's contours lie at this many quantiles of the rates.
_CONTOUR_LEVELS = 12

# The values of log₂ C, or of log₂ γ. None stands for a parameter that was not searched.
_Exponents = list[float | None]


class Lines:
    """grid.py's line for each cell, in grid.py's order, in whatever order the jobs finish."""

    def __init__(self, order: list[GridCell], metric: Metric, resumed: Rates) -> None:
        # The next cell is the last, so that it can be popped.
        self._waiting = order[::-1]
        self._metric = metric
        self._resumed = resumed
        self._best: GridCell | None = None

    def _line(self, cell: GridCell, best: GridCell, rates: Rates) -> str:
        origin = "resumed" if cell in self._resumed else "local"
        exponents = " ".join(str(exponent) for exponent in cell if exponent is not None)
        best_values = "".join(
            f"{letter}={2.0**exponent}, "
            for letter, exponent in zip("cg", best, strict=True)
            if exponent is not None
        )
        best_text = f"best {best_values}rate={rate_text(rates[best])}"
        return f"[{origin}] {exponents} {rate_text(rates[cell])} ({best_text})\n"

    def ready(self, rates: Rates, skip_missing: bool = False) -> str:
        """The new lines, up to the first cell that has no rate yet, or else skipping such cells."""
        lines = []
        while self._waiting and (skip_missing or self._waiting[-1] in rates):
            cell = self._waiting.pop()
            if cell in rates:
                self._best = better(self._metric, rates, self._best, cell)
                lines.append(self._line(cell, self._best, rates))
        return "".join(lines)


def last_line(tuning: Tuning) -> str:
    """The best C, γ and rate, as grid.py ends."""
    searched = [str(2.0**exponent) for exponent in tuning.best if exponent is not None]
    return " ".join([*searched, rate_text(tuning.rate)])


def facts(tuning: Tuning, scale: str, repeat: str) -> dict[str, object]:
    """The search as JSON. `repeat` has the command-line options that repeat its choice."""
    return {
        "cost": tuning.cost,
        "gamma": tuning.gamma,
        "rate": tuning.rate,
        "metric": tuning.metric.name,
        "scale": scale,
        "options": repeat,
        "cells": [{**cell._asdict(), "rate": rate} for cell, rate in tuning.rates.items()],
    }


def _exponents(tuning: Tuning) -> list[_Exponents]:
    """The searched values of log₂ C and of log₂ γ, ascending."""
    axes = zip(*tuning.rates, strict=True)
    return [sorted(set(axis), key=lambda exponent: exponent or 0) for axis in axes]


def rates_table(tuning: Tuning) -> str:
    from tabulate import tabulate

    def cell_text(cell: GridCell) -> str:
        rate = tuning.rates.get(cell)
        if rate is None:
            return ""
        return f"*{rate:#.3g}" if cell == tuning.best else f"{rate:#.3g}"

    def heading(exponent: float | None) -> str:
        return "fixed" if exponent is None else f"{exponent:g}"

    costs, gammas = _exponents(tuning)
    rows = [
        [heading(gamma), *(cell_text(GridCell(cost, gamma)) for cost in costs)]
        for gamma in reversed(gammas)
    ]
    headers = ["g\\c", *map(heading, costs)]
    table = tabulate(rows, headers, "plain", disable_numparse=True, stralign="right")
    return f"{tuning.metric.name} by log2g and log2c; * is the best:\n{table}"


def _draw_surface(
    figure: Any, axes: Any, costs: _Exponents, gammas: _Exponents, rates: Floats, metric: Metric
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
    costs, gammas = _exponents(tuning)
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
