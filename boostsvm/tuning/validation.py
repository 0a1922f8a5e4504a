"""Cross-validation of grid cells, in jobs of one γ on one fold."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.splitting.splitter import Folds
from boostsvm.support.arrays import Flags, Ints, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, Outputs, join
from boostsvm.svm.fit import fit
from boostsvm.svm.gram import GramCache, Workload
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Problem
from boostsvm.tuning.grid import Grid, GridCell

_COSTS_IN_A_JOB = 32
_SATURATED = 0.9
_creating_cache = threading.Lock()


class Walk(NamedTuple):
    """A job: one γ and ascending Cs, trained without one fold and tested on it."""

    kernel: Kernel
    costs: tuple[float, ...]
    fold: int


class WalkResult(NamedTuple):
    outputs: Outputs
    # For each C: whether LIBSVM gave up, and whether nearly every α is at its bound.
    capped: Flags
    saturated: Flags


@dataclass
class FoldedProblem:
    """What all the jobs of a search share. Its kernel tables never leave the process."""

    problem: Problem
    folds: Folds
    keep: Keep
    # The solves that each kernel will serve, the number of kernels, and how many tables to keep.
    solves: int
    kernels: int
    tables: int
    _grams: GramCache | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_grams": None}

    def grams(self, workers: Workers) -> GramCache:
        with _creating_cache:
            if self._grams is None:
                rows = np.concatenate(self.folds.tests)
                layout = rows[np.argsort(self.problem.strata[rows], kind="stable")]
                workload = Workload(self.solves, len(rows) - len(self.folds.tests[0]))
                self._grams = GramCache(
                    self.problem, workload, workers, layout, self.kernels, self.tables
                )
            return self._grams


def run_walk(shared: FoldedProblem, walk: Walk, workers: Workers) -> WalkResult:
    training = shared.folds.others_joined(walk.fold)
    with shared.grams(workers).open(walk.kernel, workers) as gram:
        svms = fit(gram, training, walk.costs, workers)
        outputs = gram.evaluate(svms, shared.folds.tests[walk.fold], workers, shared.keep)
    problem, saturated = shared.problem, np.zeros(len(walk.costs), dtype=bool)
    if problem.formulation.svm_type == "c-svc":
        bounds = problem.class_weights[problem.targets[training]].sum() * len(svms.coef)
        saturated = abs(svms.coef).sum(axis=(0, 2)) > _SATURATED * bounds * np.array(walk.costs)
    return WalkResult(outputs, svms.capped, saturated)


class Validation:
    """The held-out predictions gathered so far, by cell and fold."""

    def __init__(
        self,
        shared: FoldedProblem,
        grid: Grid,
        kernel: Kernel,
        metric: Metric,
        workers: Workers,
        on_solved: Callable[[float], None],
    ) -> None:
        self.shared, self.grid, self.metric = shared, grid, metric
        self.folds = range(len(shared.folds))
        self.capped: set[GridCell] = set()
        self.saturated: set[GridCell] = set()
        self.kernel, self._workers, self._on_solved = kernel, workers, on_solved
        self._outputs: dict[GridCell, dict[int, Outputs]] = defaultdict(dict)
        # Made here, the tables get all of this machine's share rather than one job's.
        shared.grams(workers)

    def run(self, wanted: Iterable[tuple[GridCell, int]]) -> Iterator[list[GridCell]]:
        """Test cells on folds. After each job, yield the cells that it has made complete."""
        by_gamma: dict[float | None, dict[int, list[GridCell]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for cell, fold in wanted:
            if fold not in self._outputs[cell]:
                by_gamma[cell.log2g][fold].append(cell)
        walks: dict[Walk, list[GridCell]] = {}
        for log2g, by_fold in by_gamma.items():
            kernel = replace(self.kernel, gamma=self.grid.gamma(log2g))
            for fold, cells in by_fold.items():
                cells.sort(key=lambda cell: cell.log2c or 0)
                for part in spans(len(cells), _COSTS_IN_A_JOB):
                    costs = tuple(self.grid.cost(cell.log2c) for cell in cells[part])
                    walks[Walk(kernel, costs, fold)] = cells[part]
        for walk, (outputs, capped, saturated) in self._workers.run(
            run_walk, self.shared, list(walks)
        ):
            for index, cell in enumerate(walks[walk]):
                self._outputs[cell][walk.fold] = outputs.at(index, slice(None))
                if capped[index]:
                    self.capped.add(cell)
                if saturated[index]:
                    self.saturated.add(cell)
            self._on_solved(len(walk.costs))
            yield [cell for cell in walks[walk] if len(self._outputs[cell]) == len(self.folds)]

    def pooled(self, cell: GridCell, folds: range) -> tuple[Ints, Outputs]:
        """The true targets of those folds, and the cell's outputs for them."""
        rows = np.concatenate([self.shared.folds.tests[fold] for fold in folds])
        outputs = join([self._outputs[cell][fold] for fold in folds], axis=-1)
        return self.shared.problem.targets[rows], outputs

    def rate(self, cell: GridCell, folds: range) -> float | None:
        """The metric over the folds' rows together, to the six digits that svm-train prints."""
        truth, outputs = self.pooled(cell, folds)
        weights = self.shared.problem.metric_weights
        value = self.metric.measure(truth, outputs.predictions, outputs.ranking, weights)
        return None if value is None else float(f"{value:g}")

    def forget(self, cells: Iterable[GridCell]) -> None:
        for cell in cells:
            del self._outputs[cell]
