"""The rates of a search, as grid.py's lines, as a table and as a picture."""

import numpy as np

from boostsvm.metrics import Metric, rate_text
from boostsvm.report.figures import drawing, label
from boostsvm.tuning.grid import GridCell, Rates, better
from boostsvm.tuning.search import Tuning


class Lines:
    """grid.py's line for each cell, in its order, however the jobs finish."""

    def __init__(self, order: list[GridCell], metric: Metric, resumed: Rates) -> None:
        self._waiting, self._metric, self._resumed = order[::-1], metric, resumed
        self._best: GridCell | None = None

    def ready(self, rates: Rates, skip_missing: bool = False) -> str:
        lines = []
        while self._waiting and (skip_missing or self._waiting[-1] in rates):
            if (cell := self._waiting.pop()) in rates:
                best = self._best = better(self._metric, rates, self._best, cell)
                place = " ".join(str(value) for value in cell if value is not None)
                leader = "".join(
                    f"{n}={2.0**v}, " for n, v in zip("cg", best, strict=True) if v is not None
                )
                lines.append(
                    f"[{'resumed' if cell in self._resumed else 'local'}] {place} "
                    f"{rate_text(rates[cell])} (best {leader}rate={rate_text(rates[best])})\n"
                )
        return "".join(lines)


def last_line(tuning: Tuning) -> str:
    searched = [str(2.0**exponent) for exponent in tuning.best if exponent is not None]
    return " ".join([*searched, rate_text(tuning.rate)])


def facts(tuning: Tuning, scale: str, repeat: str) -> dict[str, object]:
    best = {"cost": tuning.cost, "gamma": tuning.gamma, "rate": tuning.rate}
    cells = [{**cell._asdict(), "rate": rate} for cell, rate in tuning.rates.items()]
    return {**best, "metric": tuning.metric.name, "scale": scale, "options": repeat, "cells": cells}


def _axes(tuning: Tuning) -> list[list[float | None]]:
    """The searched values of log₂ C and of log₂ γ, ascending."""
    return [sorted(set(axis), key=lambda v: v or 0) for axis in zip(*tuning.rates, strict=True)]


def rates_table(tuning: Tuning) -> str:
    from tabulate import tabulate

    def cell_text(cell: GridCell) -> str:
        rate = tuning.rates.get(cell)
        return "" if rate is None else f"{'*' * (cell == tuning.best)}{rate:#.3g}"

    def heading(exponent: float | None) -> str:
        return "fixed" if exponent is None else f"{exponent:g}"

    costs, gammas = _axes(tuning)
    rows = [
        [heading(gamma), *(cell_text(GridCell(cost, gamma)) for cost in costs)] for gamma in gammas
    ]
    headers = ["g\\c", *map(heading, costs)]
    table = tabulate(rows[::-1], headers, "plain", disable_numparse=True, stralign="right")
    return f"{tuning.metric.name} by log2g and log2c; * is the best:\n{table}"


def rates_picture(tuning: Tuning, name: str, kind: str) -> bytes:
    """Contours where the grid is whole, points after a race, and a line for a single axis."""
    costs, gammas = _axes(tuning)
    rates = np.array(
        [[tuning.rates.get(GridCell(c, g)) for c in costs] for g in gammas], dtype=float
    )
    best, titles = tuning.best, ("log2(C)", "log2(gamma)")
    # The linear kernel has no γ, so its rows of the grid are all alike.
    is_along_c = len(costs) > 1 and np.array_equal(rates[1:], rates[:-1], equal_nan=True)
    files = {kind: b""}
    with drawing(6.4, 4.8, files) as figure:
        axes = figure.subplots()
        if is_along_c or len(costs) == 1:
            searched = int(not is_along_c and best.log2g is not None)
            axes.plot((costs, gammas)[searched], (rates[0], rates[:, 0])[searched], "ko-")
            axes.set(xlabel=titles[searched], ylabel=tuning.metric.name)
            star = best[searched], tuning.rate
        else:
            colours = "viridis_r" if tuning.metric.lower_is_better else "viridis"
            # Levels at quantiles put the detail where most cells are: near the best.
            levels = np.unique(np.quantile(rates, np.linspace(0, 1, 12)))
            if len(levels) > 1 and np.isfinite(levels).all():
                from matplotlib.colors import BoundaryNorm

                even = BoundaryNorm(levels, 256)
                shown = axes.contourf(costs, gammas, rates, levels, cmap=colours, norm=even)
            else:
                places = np.meshgrid(np.array(costs), np.array(gammas))
                shown = axes.scatter(*places, c=rates, s=200, cmap=colours)
            figure.colorbar(shown, label=tuning.metric.name, format="%.4g")
            axes.set(xlabel=titles[0], ylabel=titles[1])
            star = best.log2c, best.log2g
        axes.plot(*star, "*", color="red", markeredgecolor="white", markersize=16, clip_on=False)
        axes.set_title(
            f"{label(name)}\nbest: C = {tuning.cost:g}, gamma = {tuning.gamma:g}, "
            f"{tuning.metric.name} = {tuning.rate}"
        )
    return files[kind]
