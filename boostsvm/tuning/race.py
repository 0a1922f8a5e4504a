"""The fast search: a race between cells, in which those that fall behind are dropped early.

The good cells of a grid lie along a ridge, on which C rises as γ falls. The race starts with cells
on the likely ridge and tests them a few folds at a time. Then the untried neighbours of the best
cells race in the same way, until there are none.

Each decision is taken between batches of work, so the outcome is the same for any number of jobs.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from boostsvm.metrics import MAE, RMSE
from boostsvm.support.arrays import Floats, evenly_spaced
from boostsvm.tuning.grid import GridCell
from boostsvm.tuning.validation import Validation

# A cell's indices among the ascending values of C and of γ.
Place = tuple[int, int]

# The first cells' log₂ γ lies in this range around log₂(1 / the features' total variance).
_GAMMA_WINDOW = (-6, 2)
# Their C is this number divided by the rows' variance in the kernel's feature space.
_FIRST_COST = 2
# That variance is measured on about this many rows.
_PROBED_ROWS = 64
# The folds are run in this many batches, and cells are dropped between the batches.
_BATCHES = 5
# A cell is dropped once finishing it is expected to gain less than this for each row of the data.
# Small data is noisy and cheap, so it is searched more thoroughly.
_LEAST_GAIN_PER_ROW = 5e-7
# However large the data is, a gain of this much is worth having.
_SURE_GAIN = 1e-3
# The race explores around this many of the best cells, or more if the classified rows are few.
_LEAST_EXPLORED_CELLS = 2
# Few rows allow so many explored cells that their rows add up to this.
_EXPLORED_ROWS = 5000
# With fewer rows than this, a classification explores in all directions.
_SMALL_ROWS = 700
# These moves of a place lead to all of its neighbours.
_ALL_MOVES = tuple(product((-1, 0, 1), repeat=2))
# These lead only along C and along the ridge.
_RIDGE_MOVES = ((1, 0), (-1, 0), (1, -1), (-1, 1))
# A larger C is slower to solve. It is tried only if the last rise in C cut this share of the loss.
_WORTHWHILE_CUT = 0.01
# A regression slows down along the ridge too. Its last rise in C must have gained this much R².
_WORTHWHILE_R2 = 0.003
# Two cells that have agreed so far may still differ on about this many of the other rows.
_UNSEEN_DISAGREEMENTS = 2


def _expected_gain(lead: float, spread: float) -> float:
    """E[max(0, X)] for a normal X with the mean `lead` and the standard deviation `spread`."""
    z = lead / spread
    density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    probability = math.erfc(-z / math.sqrt(2)) / 2
    return spread * density + lead * probability


class _Race:
    """Merits and losses are scaled so that 1 is the whole way from useless to perfect."""

    def __init__(self, validation: Validation, cells: Mapping[Place, GridCell]) -> None:
        self.validation = validation
        self.cells = cells
        self.places = {cell: place for place, cell in cells.items()}
        self.problem = validation.shared.problem
        self.rows = len(self.problem)
        self.is_regression = not self.problem.classes
        self.target_variance = 1.0
        if self.is_regression:
            self.target_variance = float(self.problem.targets.var()) or 1.0
        self.merit_unit = validation.metric.span or self.target_variance
        if validation.metric == MAE:
            self.merit_unit = math.sqrt(self.target_variance)
        # The merit of each cell that has run on all folds.
        self.finished: dict[GridCell, float] = {}
        # The folds that each cell has run on.
        self.tried: dict[GridCell, range] = {}

    def merit(self, cell: GridCell, folds: range) -> float:
        """The cell's rate on those folds, such that higher is better."""
        merit = self.validation.metric.merit(self.validation.rate(cell, folds))
        if self.validation.metric == RMSE:
            # Cells race by their MSE, which is the mean of their `losses`.
            merit = -(merit**2)
        return merit / self.merit_unit

    def losses(self, cell: GridCell, folds: range) -> Floats:
        """For each row of those folds: its error as a number, or its weight if misclassified."""
        truth, outputs = self.validation.pooled(cell, folds)
        if self.validation.metric == MAE:
            return abs(truth - outputs.predictions) / self.merit_unit
        if self.is_regression:
            return (truth - outputs.predictions) ** 2 / self.target_variance
        wrong = (truth != outputs.predictions).astype(float)
        class_weights = self.problem.metric_weights
        if not self.validation.metric.is_row_mean:
            # Such a metric lets every class count alike.
            class_weights = 1 / np.maximum(np.bincount(truth), 1)
        if class_weights is None:
            return wrong
        return wrong * class_weights[truth] / class_weights[truth].mean()

    def first_cells(self) -> list[GridCell]:
        """For each likely γ, the cell whose C makes the fit neither trivial nor slow."""
        columns = self._likely_columns()
        gammas = {cell.log2g for column in columns for cell in column}
        variances = {log2g: self._variance_in_feature_space(log2g) for log2g in gammas}

        def distance_from_ridge(cell: GridCell) -> float:
            cost = self.validation.grid.cost(cell.log2c) / math.sqrt(self.target_variance)
            return abs(math.log2(cost / _FIRST_COST) + math.log2(variances[cell.log2g]))

        return [min(column, key=distance_from_ridge) for column in columns]

    def _likely_columns(self) -> list[list[GridCell]]:
        """The cells of each γ in the window, or of every γ if the window has none."""
        by_gamma: dict[int, list[GridCell]] = {}
        for (_, gamma_index), cell in sorted(self.cells.items()):
            by_gamma.setdefault(gamma_index, []).append(cell)
        columns = list(by_gamma.values())
        log2gs = [column[0].log2g or 0.0 for column in columns]
        natural_log2g = -math.log2(self.problem.points.total_variance())
        centre = min(max(natural_log2g, min(log2gs)), max(log2gs))
        low, high = _GAMMA_WINDOW
        likely = [
            column
            for column, log2g in zip(columns, log2gs, strict=True)
            if low <= log2g - centre <= high
        ]
        return likely or columns

    def _variance_in_feature_space(self, log2g: float | None) -> float:
        probe = self.problem.points[evenly_spaced(self.rows, _PROBED_ROWS)]
        kernel = replace(self.validation.kernel, gamma=self.validation.grid.gamma(log2g))
        values = kernel.between(probe, probe)
        return float(abs(np.nan_to_num(values.diagonal().mean() - values.mean()))) or 1.0

    def run_in_batches(self, live: list[GridCell]) -> None:
        """Run the cells on more and more folds. Those that last to the end join `finished`."""
        all_folds = self.validation.folds
        for batch in range(1, _BATCHES):
            folds = range(max(1, batch * len(all_folds) // _BATCHES))
            self._run(live, folds)
            live = self._contenders(live, folds)
            if len(live) <= 1 and not self.finished:
                break
        self._run(live, all_folds)
        self.finished.update({cell: self.merit(cell, all_folds) for cell in live})

    def _run(self, cells: list[GridCell], folds: range) -> None:
        self.tried.update(dict.fromkeys(cells, folds))
        # A large C takes longest, so it starts first.
        by_cost = sorted(cells, key=lambda cell: -self.places[cell][0])
        for _ in self.validation.run(product(by_cost, folds)):
            pass

    def _contenders(self, live: list[GridCell], folds: range) -> list[GridCell]:
        """The cells that may yet beat the leader, judged on the same rows."""
        merits = {cell: self.merit(cell, folds) for cell in live}
        standings = self.finished or merits
        leader = max(standings, key=lambda cell: standings[cell])
        leader_merit = self.merit(leader, folds)
        leader_losses = self.losses(leader, folds)
        seen_rows = len(leader_losses)
        unseen_share = 1 - seen_rows / self.rows
        least_gain = min(_SURE_GAIN, _LEAST_GAIN_PER_ROW * self.rows)
        # A disagreement about a class counts 1. One about a number is like the leader's errors.
        squared_disagreement = 1.0
        if self.is_regression:
            squared_disagreement = float(leader_losses @ leader_losses) / seen_rows or 1.0

        def may_win(cell: GridCell) -> bool:
            lead = merits[cell] - leader_merit
            if not math.isfinite(lead):
                # A metric that is undefined so far decides nothing.
                return True
            differences = self.losses(cell, folds) - leader_losses
            squares = differences @ differences + _UNSEEN_DISAGREEMENTS * squared_disagreement
            # This is the standard error of the lead, as an estimate of the lead on all rows.
            spread = math.sqrt(squares * unseen_share) / seen_rows
            return _expected_gain(lead, spread) > least_gain

        return [cell for cell in live if cell == leader or may_win(cell)]

    def untried_neighbours(self) -> list[GridCell]:
        """The cells around the best ones that have not run yet."""
        is_small = self.rows < _SMALL_ROWS and not self.is_regression
        # Where C is fixed, only moves along γ lead anywhere.
        is_cost_fixed = len({cost_index for cost_index, _ in self.cells}) == 1
        moves = _ALL_MOVES if is_small or is_cost_fixed else _RIDGE_MOVES
        around = set()
        for cell in self._best_cells():
            cost_index, gamma_index = self.places[cell]
            may_raise_cost = self._wants_more_cost(cell)
            for cost_move, gamma_move in moves:
                # A smaller γ makes up for the time that a larger C costs a classification.
                is_no_slower = cost_move <= 0 or (gamma_move < 0 and not self.is_regression)
                if is_no_slower or may_raise_cost:
                    around.add((cost_index + cost_move, gamma_index + gamma_move))
        return [
            cell for place, cell in self.cells.items() if place in around and cell not in self.tried
        ]

    def _best_cells(self) -> list[GridCell]:
        """The first few of the finished cells that are within a standard error of the leader."""
        ranked = self.ranked()
        losses = self.losses(ranked[0], self.validation.folds)
        squares = losses @ losses
        count = _LEAST_EXPLORED_CELLS
        if not self.is_regression:
            # With one more wrong row, even a perfect leader has a standard error.
            squares += 1
            count = max(count, _EXPLORED_ROWS // self.rows)
        least_merit = self.finished[ranked[0]] - math.sqrt(squares) / self.rows
        return [cell for cell in ranked if self.finished[cell] >= least_merit][:count]

    def _wants_more_cost(self, cell: GridCell) -> bool:
        """Whether the rise to this cell's C paid off, or C is still too small to have an effect."""
        if cell in self.validation.saturated:
            return True
        cost_index, gamma_index = self.places[cell]
        along_cost = self.cells.get((cost_index - 1, gamma_index))
        along_ridge = self.cells.get((cost_index - 1, gamma_index + 1))
        for lower in (along_cost, along_ridge):
            if lower in self.tried:
                folds = self.tried[lower]
                gain = self.merit(cell, folds) - self.merit(lower, folds)
                least_gain = _WORTHWHILE_R2
                if not self.is_regression:
                    least_gain = min(_SURE_GAIN, _WORTHWHILE_CUT * self.losses(cell, folds).mean())
                return math.isnan(gain) or gain > least_gain
        return True

    def ranked(self) -> list[GridCell]:
        """The finished cells, best first."""
        return sorted(self.finished, key=lambda cell: self.finished[cell], reverse=True)


def race(
    validation: Validation, cells: Mapping[Place, GridCell], first: Sequence[GridCell]
) -> list[GridCell]:
    """The cells that were tested on every fold, best first. It starts from `first`, if given."""
    state = _Race(validation, cells)
    live = list(first) or state.first_cells()
    while live:
        state.run_in_batches(live)
        live = state.untried_neighbours()
    return state.ranked()
