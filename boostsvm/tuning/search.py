"""The search for C and γ: every cell as grid.py does, or a race between them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from boostsvm.errors import option
from boostsvm.metrics import Metric, chosen_metric
from boostsvm.options.settings import Settings
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Problem
from boostsvm.tuning.effort import FIRST_SAMPLE, SHARES, guess_seconds, sample_sizes
from boostsvm.tuning.grid import Grid, GridCell, Rates, winner
from boostsvm.tuning.race import Place, race
from boostsvm.tuning.validation import FoldedProblem, Validation

_CARRIED_CELLS = 2
_RACE_TABLES = 5


@dataclass(frozen=True)
class TunedCell:
    """A search's winner, as far as training needs it."""

    cost: float
    gamma: float
    metric: str
    rate: float | None
    # How many rows it was tested on.
    rows: int
    # In how many of the search's cells LIBSVM gave up at its iteration cap.
    capped_cells: int


@dataclass(frozen=True)
class Tuned:
    """The two winners of a `Tuning`. With them, one search serves every method."""

    best: TunedCell
    best_for_members: TunedCell


@dataclass(frozen=True, eq=False)
class Tuning:
    metric: Metric
    # The cells that were tested on every fold, in grid.py's order.
    rates: Rates
    best: GridCell
    # With nearly every α at its bound, an SVM works only while its classes are of equal size.
    # A random draw upsets that and leaves a constant vote, so members take the best other cell.
    best_for_members: GridCell
    cost: float
    gamma: float
    # The cells in which LIBSVM gave up at its iteration cap.
    capped: tuple[GridCell, ...]
    rows: int

    @property
    def rate(self) -> float | None:
        return self.rates[self.best]

    def winners(self, grid: Grid) -> Tuned:
        def tuned(cell: GridCell) -> TunedCell:
            cost, gamma = grid.cost(cell.log2c), grid.gamma(cell.log2g)
            rate = self.rates[cell]
            return TunedCell(cost, gamma, self.metric.name, rate, self.rows, len(self.capped))

        return Tuned(tuned(self.best), tuned(self.best_for_members))


def kernel_of(settings: Settings, gamma: float) -> Kernel:
    return Kernel(settings.kernel, gamma, settings.degree, settings.coef0)


def _twins(order: list[GridCell], kernel: Kernel, is_race: bool) -> dict[GridCell, list[GridCell]]:
    """Cells that pose one problem, under the first of them. Without an offset, γ only scales C."""
    power = {"linear": 0, "polynomial": kernel.degree if is_race and not kernel.coef0 else None}
    if (degree := power.get(kernel.name)) is None:
        return {cell: [cell] for cell in order}
    alike: dict[float, list[GridCell]] = {}
    for cell in order:
        alike.setdefault((cell.log2c or 0) + degree * (cell.log2g or 0), []).append(cell)
    return {alike[cost][0]: alike[cost] for cost in sorted(alike)}


def _lattice(twins: dict[GridCell, list[GridCell]], kernel: Kernel) -> dict[Place, GridCell]:
    if kernel.name == "linear" or (kernel.name == "polynomial" and not kernel.coef0):
        return {(place, 0): cell for place, cell in enumerate(twins)}
    axes = (sorted(set(values), key=lambda v: v or 0) for values in zip(*twins, strict=True))
    costs, gammas = ({value: place for place, value in enumerate(axis)} for axis in axes)
    return {(costs[cell.log2c], gammas[cell.log2g]): cell for cell in twins}


def search(
    problem: Problem,
    grid: Grid,
    settings: Settings,
    workers: Workers,
    known: Rates | None = None,
    on_rates: Callable[[Rates], None] = lambda rates: None,
) -> Tuning:
    """Find the best cell. `known` rates are not computed again; `on_rates` sees them grow."""
    metric, kernel = chosen_metric(settings.metric, not problem.classes), kernel_of(settings, 1.0)
    order, rates, is_race = grid.cells(), dict(known or {}), settings.search != "full"
    twins = _twins(order, kernel, is_race)
    sizes = sample_sizes(settings, problem.strata, not problem.classes)
    # A race takes the same course whatever is known, so that resuming cannot change its winner.
    cells = [cell for cell in twins if is_race or not rates.keys() >= set(twins[cell])]

    def validation_on(size: int) -> Validation:
        sample = problem
        if size < len(problem):
            rng = np.random.default_rng(settings.seed)
            sample = problem[stratified_sample(problem.strata, size, rng)]
        class_order = sample.class_order(sample.targets) if sample.classes else []
        folds = sample.splitter.tuning_folds(
            sample.strata, class_order, settings.tune_folds, settings.seed
        )
        keep = Keep.RANKING if metric.needs == "ranking" else Keep.PREDICTIONS
        kernels = len({cell.log2g for cell in twins})
        solves, tables = len(twins) * len(folds) // kernels, _RACE_TABLES if is_race else 1
        shared = FoldedProblem(sample, folds, keep, solves, kernels, tables)
        return Validation(shared, grid, kernel, metric, workers, advance)

    def record(complete: list[GridCell]) -> None:
        for cell in complete:
            rates.update(dict.fromkeys(twins[cell], validation.rate(cell, validation.folds)))
        if complete:
            on_rates(rates)

    steps = len(cells) * min(settings.tune_folds, sizes[-1]) * (SHARES["fast"] if is_race else 1)
    seconds = guess_seconds(settings, len(problem), problem.classes) * len(cells) / len(order)
    remedy = option("tune_rows", FIRST_SAMPLE) if is_race else option("search", "fast")
    stage = workers.listener.stage(
        "Tuning", round(steps * len(sizes)), remedy, seconds / workers.jobs
    )
    with stage as advance:
        ranked: list[GridCell] = []
        for size in sizes:
            validation = validation_on(size)
            if is_race:
                ranked = race(validation, _lattice(twins, kernel), ranked[:_CARRIED_CELLS])
            else:
                for done in validation.run(product(cells, validation.folds)):
                    record(done)
                    validation.forget(done)
        record(ranked)
    best = winner(metric, rates, order)
    saturated = {twin for cell in validation.saturated for twin in twins[cell]}
    unsaturated = {cell: rate for cell, rate in rates.items() if cell not in saturated}
    return Tuning(
        metric,
        {cell: rates[cell] for cell in order if cell in rates},
        best,
        winner(metric, unsaturated or rates, order),
        grid.cost(best.log2c),
        grid.gamma(best.log2g),
        tuple(cell for cell in order if cell in validation.capped),
        len(validation.shared.problem),
    )
