"""What `grid_search` returns, and how it shows itself at a prompt and in a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass

from boostsvm.errors import counted
from boostsvm.metrics import METRICS
from boostsvm.report.figures import can_plot
from boostsvm.report.grid import rates_table
from boostsvm.report.plots.grid import rates_picture
from boostsvm.tuning.grid import GridCell
from boostsvm.tuning.search import Tuning


@dataclass(frozen=True)
class GridResult:
    cost: float
    gamma: float
    # The scaling under which `cost` and `gamma` hold.
    scale: str
    metric: str
    rate: float | None
    # By (log2c, log2g), in grid.py's order.
    rates: Mapping[tuple[float | None, float | None], float | None]
    # The key of `rates` that `cost` and `gamma` come from.
    best: tuple[float | None, float | None]

    def __repr__(self) -> str:
        rate = METRICS[self.metric].text(self.rate)
        best = f"C = {self.cost:g}, gamma = {self.gamma:g}, {self.metric} = {rate}"
        return f"<GridResult of {counted(len(self.rates), 'cell')}: {best}, scale = {self.scale}>"

    def _as_tuning(self) -> Tuning:
        """As much of the search as its table and its picture need."""
        rates = {GridCell(*cell): rate for cell, rate in self.rates.items()}
        best = GridCell(*self.best)
        return Tuning(METRICS[self.metric], rates, best, best, self.cost, self.gamma, (), rows=0)

    def _repr_png_(self) -> bytes | None:
        """A notebook shows the picture of the rates, if matplotlib is installed."""
        return rates_picture(self._as_tuning(), "", "png") if can_plot() else None

    def _repr_html_(self) -> str | None:
        """A notebook would prefer this table to the picture, so it is only for want of one."""
        import html

        return None if can_plot() else f"<pre>{html.escape(rates_table(self._as_tuning()))}</pre>"
