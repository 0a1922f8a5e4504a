"""The rates of a search, as grid.py's lines, as JSON and as a table."""

from boostsvm.metrics import Metric, rate_text
from boostsvm.tuning.grid import GridCell, Rates, better
from boostsvm.tuning.search import Tuning

# The values of log₂ C, or of log₂ γ. None stands for a parameter that was not searched.
Exponents = list[float | None]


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


def searched_exponents(tuning: Tuning) -> list[Exponents]:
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

    costs, gammas = searched_exponents(tuning)
    rows = [
        [heading(gamma), *(cell_text(GridCell(cost, gamma)) for cost in costs)]
        for gamma in reversed(gammas)
    ]
    headers = ["g\\c", *map(heading, costs)]
    table = tabulate(rows, headers, "plain", disable_numparse=True, stralign="right")
    return f"{tuning.metric.name} by log2g and log2c; * is the best:\n{table}"
