"""Cross-validation of grid cells, in jobs that each try one γ on one fold."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boostsvm.metrics import Metric
from boostsvm.splitting.splitter import Folds
from boostsvm.support.arrays import Flags, Ints, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, Outputs, SvmBatch, join
from boostsvm.svm.fit import fit
from boostsvm.svm.gram import GramCache, Workload
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Problem
from boostsvm.tuning.grid import Grid, GridCell

# A job holds an SVM for each of its Cs, so a longer axis is cut into several jobs.
_MOST_COSTS_IN_A_JOB = 32
# An SVM is called saturated if its αs add up to more than this share of their upper bounds.
_SATURATED_SHARE = 0.9
_creating_grams = threading.Lock()


class FoldJob(NamedTuple):
    """One kernel and some ascending Cs, to be trained without one fold and tested on it."""

    kernel: Kernel
    costs: tuple[float, ...]
    fold: int


class FoldJobResult(NamedTuple):
    outputs: Outputs
    # For each C: whether LIBSVM gave up at its iteration cap.
    capped: Flags
    # For each C: whether nearly every α is at its bound.
    saturated: Flags


class FoldedProblem:
    """What all the jobs of a search share. Its kernel tables never leave the process."""

    def __init__(
        self,
        problem: Problem,
        folds: Folds,
        keep: Keep,
        solves_per_kernel: int,
        kernels: int,
        kept_tables: int,
    ) -> None:
        self.problem = problem
        self.folds = folds
        self.keep = keep
        self._solves_per_kernel = solves_per_kernel
        self._kernels = kernels
        self._kept_tables = kept_tables
        self._grams: GramCache | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_grams": None}

    def grams(self, workers: Workers) -> GramCache:
        """The first call's workers decide how much memory the tables may take."""
        with _creating_grams:
            if self._grams is None:
                rows = np.concatenate(self.folds.tests)
                # The table is laid out by class and then by fold, as the solver reads it.
                layout = rows[np.argsort(self.problem.strata[rows], kind="stable")]
                training_rows = len(rows) - len(self.folds.tests[0])
                workload = Workload(self._solves_per_kernel, training_rows)
                self._grams = GramCache(
                    self.problem, workload, workers, layout, self._kernels, self._kept_tables
                )
            return self._grams


def _saturated(problem: Problem, rows: Ints, svms: SvmBatch, costs: tuple[float, ...]) -> Flags:
    if problem.formulation.svm_type != "c-svc":
        return np.zeros(len(costs), dtype=bool)
    # Each row has an α against every other class, of at most C times its class's weight.
    total_weight = problem.class_weights[problem.targets[rows]].sum() * len(svms.coef)
    total_alphas = abs(svms.coef).sum(axis=(0, 2))
    return total_alphas > _SATURATED_SHARE * total_weight * np.array(costs)


def run_fold_job(shared: FoldedProblem, job: FoldJob, workers: Workers) -> FoldJobResult:
    training = shared.folds.others_joined(job.fold)
    with shared.grams(workers).open(job.kernel, workers) as gram:
        svms = fit(gram, training, job.costs, workers)
        outputs = gram.evaluate(svms, shared.folds.tests[job.fold], workers, shared.keep)
    saturated = _saturated(shared.problem, training, svms, job.costs)
    return FoldJobResult(outputs, svms.capped, saturated)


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
        """Each cell replaces the γ of `kernel`. `on_solved` is told how many SVMs a job made."""
        self.shared = shared
        self.grid = grid
        self.kernel = kernel
        self.metric = metric
        self.folds = range(len(shared.folds))
        # These hold the cells that were so on any fold.
        self.capped: set[GridCell] = set()
        self.saturated: set[GridCell] = set()
        self._workers = workers
        self._on_solved = on_solved
        self._outputs: dict[GridCell, dict[int, Outputs]] = defaultdict(dict)
        # Results that idle cores computed before anyone asked. They count only once asked for.
        self._ahead: dict[FoldJob, FoldJobResult] = {}
        # Made here, the tables get all of this machine's share rather than one job's.
        shared.grams(workers)

    def run(self, wanted: Iterable[tuple[GridCell, int]]) -> Iterator[list[GridCell]]:
        """Test cells on folds. After each job, yield those of its cells that now have all folds."""
        jobs = self._jobs_for(wanted)
        for job, result in self._results(list(jobs)):
            for index, cell in enumerate(jobs[job]):
                self._outputs[cell][job.fold] = result.outputs.at(index, slice(None))
                if result.capped[index]:
                    self.capped.add(cell)
                if result.saturated[index]:
                    self.saturated.add(cell)
            self._on_solved(len(job.costs))
            yield [cell for cell in jobs[job] if len(self._outputs[cell]) == len(self.folds)]

    def _results(self, jobs: list[FoldJob]) -> Iterator[tuple[FoldJob, FoldJobResult]]:
        """Each job with its result, as they finish."""
        to_run = []
        for job in jobs:
            if job in self._ahead:
                yield job, self._ahead.pop(job)
            else:
                to_run.append(job)
        spare = self._for_idle_cores(to_run)
        for job, result in self._workers.run(run_fold_job, self.shared, to_run + spare):
            if job in spare:
                self._ahead[job] = result
            else:
                yield job, result

    def _for_idle_cores(self, jobs: list[FoldJob]) -> list[FoldJob]:
        """The same jobs on the next folds, which a race is likely to ask for next."""
        idle_cores = self._workers.idle_cores(len(jobs))
        # Without a shared table, they might make the jobs wait for memory.
        if not jobs or not idle_cores or not self.shared.grams(self._workers).shares_table:
            return []
        later_folds = self.folds[max(job.fold for job in jobs) + 1 :]
        later = dict.fromkeys(job._replace(fold=fold) for fold in later_folds for job in jobs)
        return [job for job in later if job not in self._ahead][:idle_cores]

    def _jobs_for(self, wanted: Iterable[tuple[GridCell, int]]) -> dict[FoldJob, list[GridCell]]:
        """The jobs still to do, with their cells. Jobs that share a kernel's table are adjacent."""
        by_gamma: dict[float | None, dict[int, list[GridCell]]] = {}
        for cell, fold in wanted:
            if fold not in self._outputs[cell]:
                by_fold = by_gamma.setdefault(cell.log2g, {})
                by_fold.setdefault(fold, []).append(cell)
        jobs: dict[FoldJob, list[GridCell]] = {}
        for log2g, by_fold in by_gamma.items():
            kernel = replace(self.kernel, gamma=self.grid.gamma(log2g))
            for fold, cells in by_fold.items():
                cells.sort(key=lambda cell: cell.log2c or 0)
                for part in spans(len(cells), _MOST_COSTS_IN_A_JOB):
                    costs = tuple(self.grid.cost(cell.log2c) for cell in cells[part])
                    jobs[FoldJob(kernel, costs, fold)] = cells[part]
        return jobs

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
        """Free the outputs of cells whose rates have been recorded."""
        for cell in cells:
            del self._outputs[cell]
