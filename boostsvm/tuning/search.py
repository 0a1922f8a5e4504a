"""The search for C and γ: every cell as grid.py does, or a race between them."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import product
from typing import NamedTuple

import numpy as np

from boostsvm.errors import option
from boostsvm.metrics import Metric, chosen_metric
from boostsvm.options.settings import Settings
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep
from boostsvm.svm.kernels import Kernel, kernel_of
from boostsvm.svm.problem import Problem
from boostsvm.tuning.effort import FIRST_SAMPLE, WORK_SHARES, guess_seconds, sample_sizes
from boostsvm.tuning.grid import Grid, GridCell, Rates, winner
from boostsvm.tuning.race import Place, race
from boostsvm.tuning.validation import FoldedProblem, Validation
from boostsvm.tuning.winners import Tuned, TunedCell

# A race on a larger sample starts from this many of the last sample's best cells.
_CARRIED_CELLS = 2
# A race returns to its values of γ, so it keeps this many kernel tables if they fit.
_RACE_TABLES = 5

# Each cell that has to be solved, with all the cells that pose the same problem as it does.
Twins = dict[GridCell, list[GridCell]]


class Tuning(NamedTuple):
    """All that a search found."""

    metric: Metric
    # The cells that were tested on every fold, in grid.py's order.
    rates: Rates
    best: GridCell
    # With nearly every α at its bound, an SVM works only while its classes are of equal size.
    # A random draw upsets that and leaves a constant vote, so members take the best other cell.
    best_for_members: GridCell
    # C and γ of the best cell.
    cost: float
    gamma: float
    # The cells in which LIBSVM gave up at its iteration cap.
    capped: tuple[GridCell, ...]
    # How many rows the rates were measured on.
    rows: int

    @property
    def rate(self) -> float | None:
        return self.rates[self.best]

    def winners(self, grid: Grid) -> Tuned:
        def tuned(cell: GridCell) -> TunedCell:
            return TunedCell(
                cost=grid.cost(cell.log2c),
                gamma=grid.gamma(cell.log2g),
                metric=self.metric.name,
                rate=self.rates[cell],
                rows=self.rows,
                capped_cells=len(self.capped),
            )

        return Tuned(tuned(self.best), tuned(self.best_for_members))


def _gamma_only_scales_cost(kernel: Kernel) -> bool:
    """(γ a·b)^d with the cost C poses the same problem as (a·b)^d with the cost C γ^d."""
    return kernel.name == "polynomial" and not kernel.coef0


def _twins(cells: list[GridCell], kernel: Kernel, is_race: bool) -> Twins:
    if kernel.name == "linear":
        gamma_power = 0
    elif is_race and _gamma_only_scales_cost(kernel):
        # A full search solves each such cell itself, to match grid.py to the last digit.
        gamma_power = kernel.degree
    else:
        return {cell: [cell] for cell in cells}
    by_effective_cost: dict[float, list[GridCell]] = {}
    for cell in cells:
        effective_log2c = (cell.log2c or 0) + gamma_power * (cell.log2g or 0)
        by_effective_cost.setdefault(effective_log2c, []).append(cell)
    return {alike[0]: alike for _, alike in sorted(by_effective_cost.items())}


def _indices(values: Iterable[float | None]) -> dict[float | None, int]:
    """Each distinct value's index in ascending order."""
    ascending = sorted(set(values), key=lambda value: value or 0)
    return {value: index for index, value in enumerate(ascending)}


def _race_places(twins: Twins, kernel: Kernel) -> dict[Place, GridCell]:
    if kernel.name == "linear" or _gamma_only_scales_cost(kernel):
        # These cells lie on one line, in the order of their effective cost.
        return {(index, 0): cell for index, cell in enumerate(twins)}
    cost_indices = _indices(cell.log2c for cell in twins)
    gamma_indices = _indices(cell.log2g for cell in twins)
    return {(cost_indices[cell.log2c], gamma_indices[cell.log2g]): cell for cell in twins}


def _folded_sample(
    problem: Problem, size: int, settings: Settings, metric: Metric, twins: Twins
) -> FoldedProblem:
    """A stratified sample of so many of the problem's rows, cut into folds."""
    sample = problem
    if size < len(problem):
        rng = np.random.default_rng(settings.seed)
        sample = problem[stratified_sample(problem.strata, size, rng)]
    class_order = sample.class_order(sample.targets) if sample.classes else []
    folds = sample.splitter.tuning_folds(
        sample.strata, class_order, settings.tune_folds, settings.seed
    )
    kernels = len({cell.log2g for cell in twins})
    return FoldedProblem(
        sample,
        folds,
        Keep.RANKING if metric.needs == "ranking" else Keep.PREDICTIONS,
        solves_per_kernel=len(twins) * len(folds) // kernels,
        kernels=kernels,
        kept_tables=1 if settings.search == "full" else _RACE_TABLES,
    )


def _progress(
    problem: Problem, settings: Settings, workers: Workers, cells: int, grid_cells: int
) -> AbstractContextManager[Callable[[float], None]]:
    """The stage that reports a search among so many of the grid's cells. A step is one SVM."""
    sizes = sample_sizes(settings, problem.strata, not problem.classes)
    steps_per_sample: float = cells * min(settings.tune_folds, sizes[-1])
    remedy = option("search", "fast")
    if settings.search != "full":
        steps_per_sample *= WORK_SHARES["fast"]
        remedy = option("tune_rows", FIRST_SAMPLE)
    seconds = guess_seconds(settings, len(problem), problem.classes) * cells / grid_cells
    steps = round(steps_per_sample * len(sizes))
    return workers.listener.stage("Tuning", steps, remedy, seconds / workers.jobs)


def search(
    problem: Problem,
    grid: Grid,
    settings: Settings,
    workers: Workers,
    known: Rates | None = None,
    on_rates: Callable[[Rates], None] = lambda rates: None,
) -> Tuning:
    """Find the best cell. `known` rates are not computed again; `on_rates` sees them grow."""
    metric = chosen_metric(settings.metric, not problem.classes)
    kernel = kernel_of(settings, 1.0)
    is_race = settings.search != "full"
    order = grid.cells()
    twins = _twins(order, kernel, is_race)
    rates = dict(known or {})
    # A race takes the same course whatever is known, so that resuming cannot change its winner.
    cells = [cell for cell in twins if is_race or any(twin not in rates for twin in twins[cell])]

    def record(validation: Validation, complete: list[GridCell]) -> None:
        for cell in complete:
            rates.update(dict.fromkeys(twins[cell], validation.rate(cell, validation.folds)))
        if complete:
            on_rates(rates)

    with _progress(problem, settings, workers, len(cells), len(order)) as advance:
        ranked: list[GridCell] = []
        # Only a growing search has several samples, and only its last one gives the rates.
        for size in sample_sizes(settings, problem.strata, not problem.classes):
            sample = _folded_sample(problem, size, settings, metric, twins)
            validation = Validation(sample, grid, kernel, metric, workers, advance)
            if is_race:
                ranked = race(validation, _race_places(twins, kernel), ranked[:_CARRIED_CELLS])
            else:
                for complete in validation.run(product(cells, validation.folds)):
                    record(validation, complete)
                    validation.forget(complete)
        record(validation, ranked)

    best = winner(metric, rates, order)
    saturated = {twin for cell in validation.saturated for twin in twins[cell]}
    unsaturated_rates = {cell: rate for cell, rate in rates.items() if cell not in saturated}
    return Tuning(
        metric=metric,
        rates={cell: rates[cell] for cell in order if cell in rates},
        best=best,
        best_for_members=winner(metric, unsaturated_rates or rates, order),
        cost=grid.cost(best.log2c),
        gamma=grid.gamma(best.log2g),
        capped=tuple(cell for cell in order if cell in validation.capped),
        rows=len(sample.problem),
    )
