"""The fast search: start on the likely ridge, drop cells that fall behind, explore by the best.

Each decision is taken between batches of work, so the outcome is the same for any number of jobs.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from boostsvm.support.arrays import Floats
from boostsvm.tuning.grid import GridCell
from boostsvm.tuning.validation import Validation

# A cell's place along the ascending values of C and of γ.
Place = tuple[int, int]

# The first cells have log₂ γ in this range around that of 1 / (the features' total variance).
_GAMMA_WINDOW = (-6, 2)
# Their C is this over the rows' variance in the kernel's own space, measured on a few rows.
_FIRST_COST = 2
_PROBED_ROWS = 64
_STAGES = 5
# A cell is dropped once finishing it is expected to gain less than this share of the rows.
# Small data is noisy and cheap, so it is searched more thoroughly.
_GAIN_PER_ROW, _MOST_GAIN = 5e-7, 1e-3
_EXPLORED_ROWS = 5000
_SMALL_ROWS = 700
# Steps in the places of C and γ: any way, or only along C and along the ridge.
_ALL_STEPS = tuple(product((-1, 0, 1), repeat=2))
_RIDGE_STEPS = ((1, 0), (-1, 0), (1, -1), (-1, 1))
# SMO's time grows with C, so a step up must follow one that cut this share of the loss.
_WORTHWHILE_CUT = 0.01
# An SVR's grows even along the ridge, so there too it must follow this gain in R².
_WORTHWHILE_R2 = 0.003
# Two cells that agree so far may still differ on about this many rows.
_UNSEEN_DISAGREEMENTS = 2


def _expected_gain(lead: float, spread: float) -> float:
    """E[max(0, X)] for a normal X of that mean and standard deviation."""
    z = lead / spread
    return (
        spread * math.exp(-z * z / 2) / math.sqrt(2 * math.pi) + lead * math.erfc(-z / 2**0.5) / 2
    )


class _Race:
    def __init__(self, validation: Validation, cells: Mapping[Place, GridCell]) -> None:
        self.validation, self.cells = validation, cells
        self.places = {cell: place for place, cell in cells.items()}
        self.problem = problem = validation.shared.problem
        self.rows = len(problem)
        # Merits and losses are both brought to a scale on which 1 is all or nothing.
        self.variance = 1.0 if problem.classes else float(problem.targets.var()) or 1.0
        self.scale = validation.metric.span or self.variance
        self.finished: dict[GridCell, float] = {}
        # The folds that each cell has run on.
        self.tried: dict[GridCell, range] = {}

    def first_cells(self) -> list[GridCell]:
        """For each likely γ, the C at which the fit is neither trivial nor slow."""
        grid, points = self.validation.grid, self.problem.points
        probe = points[:: max(1, len(points) // _PROBED_ROWS)]
        by_gamma: dict[int, list[GridCell]] = {}
        for (_, line), cell in sorted(self.cells.items()):
            by_gamma.setdefault(line, []).append(cell)
        lines = list(by_gamma.values())
        gammas = [line[0].log2g or 0.0 for line in lines]
        centre = min(max(-math.log2(points.total_variance()), min(gammas)), max(gammas))
        low, high = _GAMMA_WINDOW
        likely = [line for line, g in zip(lines, gammas, strict=True) if low <= g - centre <= high]
        spreads = {}
        for log2g in {cell.log2g for line in likely or lines for cell in line}:
            values = replace(self.validation.kernel, gamma=grid.gamma(log2g)).between(probe, probe)
            spreads[log2g] = abs(np.nan_to_num(values.diagonal().mean() - values.mean())) or 1.0

        def distance(cell: GridCell) -> float:
            cost = grid.cost(cell.log2c) / math.sqrt(self.variance)
            return abs(math.log2(cost / _FIRST_COST) + math.log2(spreads[cell.log2g]))

        return [min(line, key=distance) for line in likely or lines]

    def merit(self, cell: GridCell, folds: range) -> float:
        return self.validation.metric.merit(self.validation.rate(cell, folds)) / self.scale

    def losses(self, cell: GridCell, folds: range) -> Floats:
        truth, outputs = self.validation.pooled(cell, folds)
        if not self.problem.classes:
            return (truth - outputs.predictions) ** 2 / self.variance
        wrong = (truth != outputs.predictions).astype(float)
        weights = self.problem.metric_weights
        if not self.validation.metric.is_row_mean:
            weights = 1 / np.maximum(np.bincount(truth), 1)
        return wrong if weights is None else wrong * weights[truth] / weights[truth].mean()

    def contenders(self, live: list[GridCell], folds: range) -> list[GridCell]:
        """The cells that may yet beat the leader, judged on the same rows."""
        merits = {cell: self.merit(cell, folds) for cell in live}
        standings = self.finished or merits
        leader = max(standings, key=standings.__getitem__)
        to_beat, leader_losses = self.merit(leader, folds), self.losses(leader, folds)
        seen = len(leader_losses)
        least_gain = min(_MOST_GAIN, _GAIN_PER_ROW * self.rows)
        # A squared error is of the size of the leader's, where a wrong class counts 1.
        typical = 1.0 if self.problem.classes else leader_losses @ leader_losses / seen or 1.0

        def may_win(cell: GridCell) -> bool:
            lead = merits[cell] - to_beat
            differences = self.losses(cell, folds) - leader_losses
            squares = differences @ differences + _UNSEEN_DISAGREEMENTS * typical
            spread = math.sqrt(squares * (1 - seen / self.rows)) / seen
            # A metric that is undefined so far decides nothing.
            return not math.isfinite(lead) or _expected_gain(lead, spread) > least_gain

        return [cell for cell in live if cell == leader or may_win(cell)]

    def run_fold_by_fold(self, live: list[GridCell]) -> None:
        """Run the cells fold by fold; those that last to the end join `finished`."""
        every = self.validation.folds
        for stage in range(1, _STAGES):
            folds = range(max(1, stage * len(every) // _STAGES))
            self.run(live, folds)
            live = self.contenders(live, folds)
            if len(live) <= 1 and not self.finished:
                break
        self.run(live, every)
        self.finished.update({cell: self.merit(cell, every) for cell in live})

    def run(self, cells: list[GridCell], folds: range) -> None:
        self.tried.update(dict.fromkeys(cells, folds))
        # Large C takes longest, so it starts first.
        by_cost = sorted(cells, key=lambda cell: -self.places[cell][0])
        for _ in self.validation.run(product(by_cost, folds)):
            pass

    def wants_more_cost(self, cell: GridCell) -> bool:
        """Whether the step up to this C, along C or along the ridge, paid or was too small to."""
        c, g = self.places[cell]
        if cell in self.validation.saturated:
            return True
        for lower in (self.cells.get((c - 1, g)), self.cells.get((c - 1, g + 1))):
            if lower in self.tried:
                folds = self.tried[lower]
                gain = self.merit(cell, folds) - self.merit(lower, folds)
                least = min(_MOST_GAIN, _WORTHWHILE_CUT * self.losses(cell, folds).mean())
                return not gain <= (least if self.problem.classes else _WORTHWHILE_R2)
        return True

    def untried_neighbours(self) -> list[GridCell]:
        """The cells around the best ones: those within a standard error of the leader."""
        ranked = self.ranked()
        losses = self.losses(ranked[0], self.validation.folds)
        error = math.sqrt(losses @ losses + bool(self.problem.classes)) / self.rows
        best = [cell for cell in ranked if self.finished[cell] >= self.finished[ranked[0]] - error]
        is_small = self.rows < _SMALL_ROWS and self.problem.classes
        # Where C is fixed, the ridge is γ's own line.
        has_costs = len({c for c, _ in self.cells}) > 1
        steps = _ALL_STEPS if is_small or not has_costs else _RIDGE_STEPS
        around = set()
        for cell in best[: max(2, _EXPLORED_ROWS // self.rows) if self.problem.classes else 2]:
            (c, g), may_rise = self.places[cell], self.wants_more_cost(cell)
            around |= {
                (c + up, g + narrower)
                for up, narrower in steps
                if may_rise or up < 1 or (narrower < 0 and self.problem.classes)
            }
        return [
            cell for place, cell in self.cells.items() if place in around and cell not in self.tried
        ]

    def ranked(self) -> list[GridCell]:
        return sorted(self.finished, key=self.finished.__getitem__, reverse=True)


def race(
    validation: Validation, cells: Mapping[Place, GridCell], first: Sequence[GridCell]
) -> list[GridCell]:
    """The cells that were tested on every fold, best first. It starts from `first`, if given."""
    state = _Race(validation, cells)
    live = list(first) or state.first_cells()
    while live:
        state.run_fold_by_fold(live)
        live = state.untried_neighbours()
    return state.ranked()
