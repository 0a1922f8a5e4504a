"""Candidates as SVMs: a table for each kernel, shared by its values of C and by the folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from boostsvm.methods.boost_plus.candidates import Candidate
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Ints, is_dense
from boostsvm.svm.batch import SvmBatch
from boostsvm.svm.fit import fit_at_once
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Problem
from boostsvm.svm.table import BaseTable, KernelTable, RoughTable, rough

# Squared slack is 1/C on the kernel's diagonal, with no bound on α.
_NO_BOUND = 1e6
_PROBED_ROWS = 128
# So that a width means about the same to Manhattan distances as to Euclidean ones.
_MANHATTAN_MEAN = 1.3


def _kernel(candidate: Candidate, points: Points, settings: Settings) -> Kernel:
    degree, coef0 = (settings.degree, settings.coef0) if "kernel" in settings.given else (2, 1.0)
    shape = settings.given.get("degree", degree), settings.given.get("coef0", coef0)
    kernel = Kernel(candidate.kernel, settings.gamma or 1.0, *shape)
    if (settings.gamma and kernel.name != "linear") or kernel.name == "overlap":
        return kernel
    if kernel.name == "manhattan":
        probe = points[:: 1 + len(points) // _PROBED_ROWS]
        spread = float(kernel.base(probe, probe).mean()) / _MANHATTAN_MEAN or 1.0
    else:
        spread = points.total_variance() ** (0.5 if kernel.name == "laplace" else 1)
    return replace(kernel, gamma=candidate.width / spread)


def solved(
    problem: Problem, candidates: Sequence[Candidate], parts: Sequence[Ints], settings: Settings
) -> Iterator[tuple[Candidate, int, SvmBatch, KernelTable]]:
    """Each candidate on each part of the rows, which are sorted by class. The table is reused."""
    table = None
    bases: dict[str, BaseTable] = {}
    weights = problem.class_weights[problem.targets] if problem.classes else np.ones(len(problem))
    shapes = [(shape, list(run)) for shape, run in groupby(candidates, lambda one: one[:3])]
    kernels = [_kernel(run[0], problem.points, settings) for _, run in shapes]
    is_exact = settings.gamma or not is_dense(problem.points.values)
    for kernel, (_, run) in zip(kernels, shapes, strict=True):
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
            # The linear kernel has no γ to bring it to the scale of the others.
            cost = candidate.cost * (kernel.gamma if kernel.name == "linear" else 1)
            cost = settings.cost / problem.unit if settings.cost else cost
            table.diagonal = diagonal + candidate.squared / (cost * weights)
            for place, rows in enumerate(parts):
                svm = fit_at_once(
                    problem, table, rows, _NO_BOUND * cost if candidate.squared else cost
                )
                yield candidate, place, svm, table
