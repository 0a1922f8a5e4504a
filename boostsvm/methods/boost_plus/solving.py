"""Candidates as SVMs: a table for each kernel, shared by its values of C and by the folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from boostsvm.methods.boost_plus.candidates import KernelCandidate
from boostsvm.methods.boost_plus.task import repeated_by_weight
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Floats, Ints, is_dense
from boostsvm.svm.batch import SvmBatch
from boostsvm.svm.fit import NO_BOUND, fit_at_once
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Problem
from boostsvm.svm.table import BaseTable, KernelTable, RoughTable, rough

# The mean Manhattan distance is measured among about this many rows.
_PROBED_ROWS = 128
# With this factor, a width means about the same to Manhattan distances as to Euclidean ones.
_MANHATTAN_FACTOR = 1.3
# A smaller variance than this share of the rows' squared norm is only their rounding errors.
_ROUNDING = 1e-13
# Unless the user names a kernel, the polynomial one is (1 + γ x·z)².
_DEGREE = 2
_COEF0 = 1.0


class Solved(NamedTuple):
    candidate: KernelCandidate
    # Its place among the sets of training rows.
    place: int
    svm: SvmBatch
    cost: float
    # The next kernel overwrites it.
    table: KernelTable


def _kernel(candidate: KernelCandidate, points: Points, settings: Settings) -> Kernel:
    given = settings.given
    degree = settings.degree if given.keys() & {"kernel", "degree"} else _DEGREE
    coef0 = settings.coef0 if given.keys() & {"kernel", "coef0"} else _COEF0
    kernel = Kernel(candidate.kernel, settings.gamma or 1.0, degree, coef0)
    is_given = settings.gamma and kernel.name != "linear"
    if is_given or kernel.name == "overlap" or candidate.width is None:
        return kernel
    if kernel.name == "manhattan":
        probe = points[:: 1 + len(points) // _PROBED_ROWS]
        spread = float(kernel.base(probe, probe).mean()) / _MANHATTAN_FACTOR or 1.0
    else:
        variance = max(points.total_variance(), _ROUNDING * float(points.norms.mean()))
        spread = variance**0.5 if kernel.name == "laplace" else variance
    return replace(kernel, gamma=candidate.width / spread)


def solved(
    problem: Problem,
    row_weights: Floats,
    candidates: Sequence[KernelCandidate],
    training_rows: Sequence[Ints],
    settings: Settings,
    learned_cost: float | None,
) -> Iterator[Solved]:
    """Each candidate on each set of the problem's rows, which are sorted by class.

    LIBSVM takes no weight for a row. With squared slack, a row's own C is 1 / C on the kernel's
    diagonal. With the usual slack, rows are repeated by their weight.
    """
    table = None
    bases: dict[str, BaseTable] = {}
    class_weights = problem.class_weights[problem.targets] if problem.classes else 1.0
    alike = [list(run) for _, run in groupby(candidates, lambda one: (one.kernel, one.width))]
    kernels = [_kernel(run[0], problem.points, settings) for run in alike]
    is_exact = settings.gamma or not is_dense(problem.points.values)
    for kernel, run in zip(kernels, alike, strict=True):
        kernel.refuse_overflow(problem.points)
        is_shared = sum(other.measure == kernel.measure for other in kernels) > 1
        base = bases.setdefault(kernel.measure, BaseTable()) if is_shared else None
        if is_exact or kernel.measure == "product":
            table = KernelTable(problem.points, kernel, base, table)
        else:
            table = RoughTable(rough(problem.points), kernel, base, table)
        table.fill()
        diagonal = table.diagonal
        for candidate in run:
            cost = candidate.cost or learned_cost or 1.0
            # The linear kernel has no γ to bring it to the scale of the others.
            bound = cost * kernel.gamma if kernel.name == "linear" else cost
            if settings.cost:
                bound = settings.cost / problem.unit
            table.diagonal = diagonal
            if candidate.squared:
                table.diagonal = diagonal + 1 / (bound * class_weights * row_weights)
                bound *= NO_BOUND
            for place, rows in enumerate(training_rows):
                counted = rows if candidate.squared else repeated_by_weight(rows, row_weights[rows])
                svm = fit_at_once(problem, table, counted, bound)
                yield Solved(candidate, place, svm, cost, table)
