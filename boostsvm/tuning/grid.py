"""grid.py's grid: its cells, their order, and its rule for the winner."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from boostsvm.errors import BoostSVMError
from boostsvm.metrics import Metric
from boostsvm.options.kinds import Axis
from boostsvm.support import limits


class GridCell(NamedTuple):
    """Exponents of C and γ. None stands for a parameter that is not searched."""

    log2c: float | None
    log2g: float | None


# Each cell's cross-validated metric, which is None where the metric is undefined.
Rates = Mapping[GridCell, float | None]


def exponents(axis: tuple[float, float, float]) -> list[float]:
    """The axis's values. Decimal steps keep the end of a range such as 0,0.3,0.1."""
    # Most commands search nothing, and are spared this import.
    from decimal import Decimal

    begin, end, step = (Decimal(repr(part)) for part in axis)
    count = 1 if begin == end else int((end - begin) / step) + 1
    kind = int if all(isinstance(part, int) for part in axis) else float
    return [kind(begin + index * step) for index in range(count)]


def _middle_first(values: list[float]) -> list[float]:
    """grid.py's order: the middle value, and then the two halves in turn, each in this order."""
    if len(values) <= 1:
        return values
    middle = len(values) // 2
    lower = _middle_first(values[:middle])
    upper = _middle_first(values[middle + 1 :])
    in_turn = [value for pair in zip_longest(lower, upper) for value in pair if value is not None]
    return [values[middle], *in_turn]


def _values_in_order(axis: Axis) -> list[float | None]:
    return [None] if axis is None else list(_middle_first(exponents(axis)))


class Grid(NamedTuple):
    """The cells to search, and the C and γ that stand in for an axis that is not searched."""

    log2c: Axis
    log2g: Axis
    fixed_cost: float
    fixed_gamma: float
    # What each searched C is multiplied by, to suit the scale of a regression's target.
    cost_unit: float = 1.0

    def cost(self, log2c: float | None) -> float:
        return self.fixed_cost if log2c is None else self.cost_unit * 2.0**log2c

    def gamma(self, log2g: float | None) -> float:
        return self.fixed_gamma if log2g is None else 2.0**log2g

    def cells(self) -> list[GridCell]:
        """In the order of grid.py with one worker: coarse first, refining each axis in turn."""
        costs = _values_in_order(self.log2c)
        gammas = _values_in_order(self.log2g)
        if len(costs) * len(gammas) > limits.GRID_CELLS:
            raise BoostSVMError(f"the grid has over {limits.GRID_CELLS:,} cells; use larger steps")
        cells: list[GridCell] = []
        used_costs = 0
        used_gammas = 0
        while used_costs < len(costs) or used_gammas < len(gammas):
            # The axis with the smaller share used gets its next value, which is paired with the
            # other axis's values so far.
            if used_costs * len(gammas) < used_gammas * len(costs):
                cells += [GridCell(costs[used_costs], gamma) for gamma in gammas[:used_gammas]]
                used_costs += 1
            else:
                cells += [GridCell(cost, gammas[used_gammas]) for cost in costs[:used_costs]]
                used_gammas += 1
        return cells

    def edges(self, cell: GridCell) -> list[str]:
        """The names of the axes at whose end the cell lies."""
        found = []
        for name, axis, value in zip(GridCell._fields, (self.log2c, self.log2g), cell, strict=True):
            values = [] if axis is None else exponents(axis)
            if len(values) > 1 and value in (values[0], values[-1]):
                found.append(name)
        return found


def better(metric: Metric, rates: Rates, best: GridCell | None, cell: GridCell) -> GridCell:
    """The better of the best so far and a later cell, by grid.py's rule.

    The later cell wins by a better rate, or by an equal one at the same γ and a smaller C.
    """
    if best is None:
        return cell
    merit = metric.merit(rates[cell])
    best_merit = metric.merit(rates[best])
    has_smaller_cost = cell.log2g == best.log2g and (cell.log2c or 0) < (best.log2c or 0)
    return cell if merit > best_merit or (merit == best_merit and has_smaller_cost) else best


def winner(metric: Metric, rates: Rates, order: Iterable[GridCell]) -> GridCell:
    """The best of the cells that have a rate. Their order settles ties."""
    best = None
    for cell in order:
        if cell in rates:
            best = better(metric, rates, best, cell)
    assert best is not None
    return best
