"""Candidates as SVMs: a table for each kernel, shared by its values of C and by the folds."""

from collections.abc import Iterator, Mapping, Sequence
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
# With this factor, one g means about the same for Manhattan distances as for Euclidean ones.
_MANHATTAN_FACTOR = 1.3
# A smaller variance than this share of the rows' squared norm is only their rounding errors.
_ROUNDING = 1e-13
# Unless the user names a kernel, the polynomial one has this degree.
_DEGREE = 2
# It has this offset, and so is (1 + γ x·z)².
_COEF0 = 1.0


class CandidateSvm(NamedTuple):
    candidate: KernelCandidate
    fold: int
    svm: SvmBatch
    cost: float
    # It holds only until the next kernel's SVMs are asked for, since they reuse its memory.
    table: KernelTable


def _kernel(candidate: KernelCandidate, points: Points, settings: Settings) -> Kernel:
    """The candidate's kernel, with a γ that suits these rows' spread unless the user gave one."""
    is_named = "kernel" in settings.given
    degree = settings.degree if is_named else _DEGREE
    coef0 = settings.coef0 if is_named else _COEF0
    kernel = Kernel(candidate.kernel, settings.gamma or 1.0, degree, coef0)
    has_users_gamma = settings.gamma and kernel.name != "linear"
    if has_users_gamma or kernel.name == "overlap" or candidate.relative_gamma is None:
        return kernel
    if kernel.name == "manhattan":
        probe = points[:: 1 + len(points) // _PROBED_ROWS]
        spread = float(kernel.base(probe, probe).mean()) / _MANHATTAN_FACTOR or 1.0
    else:
        variance = max(points.total_variance(), _ROUNDING * float(points.norms.mean()))
        spread = variance**0.5 if kernel.name == "laplace" else variance
    return replace(kernel, gamma=candidate.relative_gamma / spread)


def solve_candidates(
    problem: Problem,
    row_weights: Floats,
    candidates: Sequence[KernelCandidate],
    training_by_fold: Mapping[int, Ints],
    settings: Settings,
    learned_cost: float | None,
) -> Iterator[CandidateSvm]:
    """Each candidate on each fold's training rows. The problem's rows are sorted by class.

    LIBSVM takes no weight for a row. With squared slack, a row's own C is 1 / C on the kernel's
    diagonal. With the usual slack, rows are repeated by their weight.
    """
    table = None
    bases: dict[str, BaseTable] = {}
    class_weights = problem.class_weights[problem.targets] if problem.classes else 1.0
    by_kernel = [
        list(sharing)
        for _, sharing in groupby(candidates, lambda one: (one.kernel, one.relative_gamma))
    ]
    kernels = [_kernel(sharing[0], problem.points, settings) for sharing in by_kernel]
    # Other tables are computed in single precision, which is quicker.
    is_exact = settings.gamma or not is_dense(problem.points.values)
    for kernel, sharing in zip(kernels, by_kernel, strict=True):
        kernel.refuse_overflow(problem.points)
        # Kernels that measure the same distance compute it once.
        is_shared = sum(other.measure == kernel.measure for other in kernels) > 1
        base = bases.setdefault(kernel.measure, BaseTable()) if is_shared else None
        if is_exact or kernel.measure == "product":
            table = KernelTable(problem.points, kernel, base, table)
        else:
            table = RoughTable(rough(problem.points), kernel, base, table)
        table.fill()
        diagonal = table.diagonal
        for candidate in sharing:
            cost = candidate.cost or learned_cost or 1.0
            # The linear kernel has no γ to bring it to the scale of the others.
            libsvm_cost = cost * kernel.gamma if kernel.name == "linear" else cost
            if settings.cost:
                libsvm_cost = settings.cost / problem.unit
            table.diagonal = diagonal
            if candidate.squared:
                table.diagonal = diagonal + 1 / (libsvm_cost * class_weights * row_weights)
                libsvm_cost *= NO_BOUND
            for fold, rows in training_by_fold.items():
                counted = rows if candidate.squared else repeated_by_weight(rows, row_weights[rows])
                svm = fit_at_once(problem, table, counted, libsvm_cost)
                yield CandidateSvm(candidate, fold, svm, cost, table)
