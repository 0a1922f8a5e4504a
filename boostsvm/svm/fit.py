"""Train SVMs on some of a problem's rows, as svm-train would on those rows."""

from collections.abc import Sequence

import numpy as np

from boostsvm.support.arrays import Flags, Floats, Ints, group_rows, starts_run
from boostsvm.support.memory import require_memory
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import SvmBatch, class_pairs, rival_classes, rival_slot
from boostsvm.svm.cost_walk import Walk, walk_costs
from boostsvm.svm.gram import Gram
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.one_against_one import OneAgainstOne
from boostsvm.svm.problem import Formulation, Problem
from boostsvm.svm.solver import NODE, SolverInput, solutions
from boostsvm.svm.table import KernelTable, table_bytes

# Squared slack is 1 / C on the kernel's diagonal, with no bound on α. This one is never reached.
NO_BOUND = 1e6


def fit(gram: Gram, rows: Ints, costs: Sequence[float], workers: Workers) -> SvmBatch:
    """One SVM for each of the ascending `costs`. Copies of a row must be neighbours in `rows`."""
    problem = gram.problem
    classes = problem.classes
    needed_bytes = 8 * max(1, classes - 1) * len(costs) * len(rows)
    require_memory(needed_bytes, workers.memory, f"an SVM of {classes} classes")
    strata = problem.strata[rows]
    order, bounds = group_rows(strata, max(1, classes))
    rows = rows[order]
    present = problem.class_order(strata) if classes else []

    def solve_regression(threads: int) -> Walk:
        with gram.solver_input(rows, len(costs), threads) as given:
            return walk_costs(given, problem.targets[rows], costs, problem.formulation)

    solved: OneAgainstOne | Walk
    if classes:
        pairs = OneAgainstOne(gram, rows, bounds, costs)
        # A lone solve on LIBSVM's own kernel can use every core, through OpenMP.
        threads = workers.jobs if len(present) <= 2 else 1
        workers.map(lambda group: pairs.solve(group, threads), pairs.groups(present))
        solved = pairs
    else:
        # It runs on a worker too, which leaves this thread free to see Ctrl-C.
        (solved,) = workers.map(solve_regression, [workers.jobs])

    # The copies of a row become one support vector, with the sum of their coefficients.
    coef = solved.coef
    first_copies = np.flatnonzero(starts_run(rows))
    if len(first_copies) < len(rows):
        coef = np.add.reduceat(coef, first_copies, axis=2)
    used = np.flatnonzero(coef.any(axis=(0, 1)))
    absent = sorted(set(range(classes)) - set(present))
    rank = np.argsort(present + absent)
    return SvmBatch(
        kernel=gram.kernel,
        support=rows[first_copies[used]],
        bounds=np.searchsorted(first_copies[used], bounds),
        coef=coef.take(used, axis=2),
        rho=solved.rho,
        rank=np.repeat(rank[:, None], len(costs), axis=1),
        capped=solved.capped,
    )


def fit_at_once(problem: Problem, table: KernelTable, rows: Ints, cost: float) -> SvmBatch:
    """One SVM in one call to LIBSVM, on a table of all the problem's rows that the caller made.

    `rows` are sorted by class. All pairs have one ν, which is lowered until it suits every pair.
    """
    classes = problem.classes
    strata = problem.strata[rows]
    sizes = np.bincount(strata, minlength=max(1, classes))
    present = np.flatnonzero(sizes)
    formulation = problem.lenient.formulation.for_pair(sizes[present].min(), sizes.max())
    megabytes = table_bytes(len(rows)) / 2**20
    given = SolverInput(table.addresses[rows], table.kernel, tabled=True, cache_megabytes=megabytes)
    weights = {code: problem.class_weights[code] for code in present.tolist()} if classes else {}
    targets = problem.targets[rows].astype(float)
    (solution,) = solutions(given, targets, [cost], formulation, weights)
    # Where classes overlap, ν-SVC finds no margin and gives infinite values.
    coef = np.where(np.isfinite(solution.coef), solution.coef, 0.0)
    rho = np.where(np.isfinite(solution.rho), solution.rho, 0.0)
    support_classes = strata[solution.support]
    if len(present) < classes:
        coef, rho = _among_all_classes(coef, rho, support_classes, sizes > 0)
    return SvmBatch(
        kernel=table.kernel,
        support=rows[solution.support],
        bounds=support_classes.searchsorted(np.arange(len(sizes) + 1)),
        coef=coef[:, None],
        rho=rho[:, None],
        rank=np.arange(classes)[:, None],
        capped=np.array([solution.capped]),
    )


def fit_squared_svr(
    kernel: Floats, targets: Floats, costs: Floats, tolerance: float
) -> tuple[Floats, float]:
    """Each point's coefficient and ρ, for an SVR with ε = 0, squared slack and a C for each point.

    It is for a few hundred points, whose kernel is given whole.
    """
    count = len(targets)
    nodes = np.empty((count, count + 1), NODE)
    serials = np.arange(1, count + 1)
    values = nodes["value"]
    values[:, 0] = serials
    values[:, 1:] = kernel
    values[serials - 1, serials] += 1 / costs
    addresses = (nodes.ctypes.data + (serials - 1) * nodes.strides[0]).astype(np.uintp)
    given = SolverInput(addresses, Kernel("linear", 1.0), True, table_bytes(count) / 2**20)
    formulation = Formulation("epsilon-svr", tolerance, epsilon=0.0, shrinking=False)
    (solution,) = solutions(given, targets, [NO_BOUND], formulation, {})
    coefficients = np.zeros(count)
    coefficients[solution.support] = solution.coef[0]
    return coefficients, float(solution.rho[0])


def _among_all_classes(
    coef: Floats, rho: Floats, support_classes: Ints, is_present: Flags
) -> tuple[Floats, Floats]:
    """The coefficients and ρ, with places for the classes that the rows lack. Those lose by 1."""
    first, second = class_pairs(len(is_present))
    all_rho = is_present[second] - 1.0 * is_present[first]
    all_rho[is_present[first] & is_present[second]] = rho
    present = np.flatnonzero(is_present)
    rivals = present[rival_classes(present.searchsorted(support_classes), len(present))]
    vectors = np.arange(len(support_classes))
    all_coef = np.zeros((len(is_present) - 1, len(vectors)))
    all_coef[rival_slot(rivals, support_classes), vectors] = coef
    return all_coef, all_rho
