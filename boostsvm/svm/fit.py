"""Train SVMs on row indices, as svm-train would on those rows, one class pair at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from boostsvm.support.arrays import Flags, Floats, Ints, group_rows
from boostsvm.support.memory import require_memory
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import SvmBatch, class_pairs, pair_place
from boostsvm.svm.gram import Gram
from boostsvm.svm.problem import Problem
from boostsvm.svm.solver import Formulation, SolverInput, solutions, solve
from boostsvm.svm.table import KernelTable, table_bytes

# At its very limit, ν leaves no α free and so no margin.
_NU_HEADROOM = 0.99


def _feasible(formulation: Formulation, split: int, rows: int) -> Formulation:
    most = 2 * min(split, rows - split) / rows
    if formulation.on_draws and formulation.svm_type == "nu-svc" and formulation.nu >= most:
        return replace(formulation, nu=_NU_HEADROOM * most)
    return formulation


def fit(gram: Gram, rows: Ints, costs: Sequence[float], workers: Workers) -> SvmBatch:
    """One SVM for each of the ascending `costs`. Copies of a row must be neighbours in `rows`."""
    problem = gram.problem
    classes, strata = problem.classes, problem.strata[rows]
    order, bounds = group_rows(strata, max(1, classes))
    grouped = rows[order]
    shape = (max(1, classes - 1), len(costs), len(rows))
    require_memory(8 * math.prod(shape), workers.memory, f"an SVM of {classes} classes")
    coef = np.zeros(shape)
    # A pair that lacks a class keeps the decision +1, for the class of lower rank.
    rho = np.full((max(1, classes * (classes - 1) // 2), len(costs)), -1.0)
    capped = np.zeros(len(costs), dtype=bool)
    present = problem.class_order(strata) if classes else []
    runs = [slice(*ends) for ends in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)]
    pairs = list(combinations(present, 2))
    # A lone solve on LIBSVM's own kernel can use every core, through OpenMP.
    threads = workers.jobs if len(pairs) <= 1 else 1

    def solve_regression(_: None) -> None:
        with gram.solver_input(rows, len(costs), threads) as given:
            coef[0], rho[0], capped[:] = solve(
                given, problem.targets[rows], costs, problem.formulation
            )

    def solve_pair(pair: tuple[int, int]) -> None:
        plus, minus = pair
        both = np.concatenate((grouped[runs[plus]], grouped[runs[minus]]))
        split = runs[plus].stop - runs[plus].start
        signs = np.ones(len(both))
        signs[split:] = -1.0
        weights = (problem.class_weights[plus], problem.class_weights[minus])
        low, high = sorted(pair)
        with gram.solver_input(both, len(costs), threads) as given:
            found, offset, gave_up = solve(
                given, signs, costs, _feasible(problem.formulation, split, len(both)), weights
            )
        if problem.formulation.on_draws and not np.isfinite(np.append(found, offset)).all():
            # ν-SVC finds no margin where a draw's classes overlap; the larger class wins.
            found[:], offset[:] = 0.0, -1.0 if 2 * split >= len(both) else 1.0
        rho[pair_place(low, high, classes)] = offset
        coef[minus - (minus > plus), :, runs[plus]] = found[:, :split]
        coef[plus - (plus > minus), :, runs[minus]] = found[:, split:]
        capped[gave_up] = True

    if classes:
        # The largest pairs go first, so that no core is left with one at the end.
        sizes = np.diff(bounds).tolist()
        workers.map(solve_pair, sorted(pairs, key=lambda pair: -sizes[pair[0]] - sizes[pair[1]]))
    else:
        workers.map(solve_regression, [None])

    starts = np.flatnonzero(np.diff(grouped, prepend=-1))
    if len(starts) < len(rows):
        coef = np.add.reduceat(coef, starts, axis=2)
    used = np.flatnonzero(coef.any(axis=(0, 1)))
    rank = np.argsort(present + sorted(set(range(classes)) - set(present)))
    return SvmBatch(
        gram.kernel,
        grouped[starts[used]],
        np.searchsorted(starts[used], bounds),
        coef.take(used, axis=2),
        rho,
        np.repeat(rank[:, None], len(costs), axis=1),
        capped,
    )


def fit_at_once(problem: Problem, table: KernelTable, rows: Ints, cost: float) -> SvmBatch:
    """One SVM in one call to LIBSVM, which spares many small pairs Python's overhead.

    The table is of all the problem's rows. `rows` are sorted by class.
    """
    classes, strata = problem.classes, problem.strata[rows]
    counts = np.bincount(strata, minlength=max(1, classes))
    present, least = np.flatnonzero(counts), counts[counts > 0].min()
    formulation = _feasible(problem.lenient.formulation, least, least + counts.max())
    given = SolverInput(table.addresses[rows], table.kernel, True, table_bytes(len(rows)) / 2**20)
    weights = {code: problem.class_weights[code] for code in present.tolist()} if classes else {}
    targets = problem.targets[rows].astype(float)
    ((support, found, offsets, capped),) = solutions(given, targets, [cost], formulation, weights)
    # ν-SVC finds no margin where classes overlap.
    coef, rho = (np.where(np.isfinite(part), part, 0.0) for part in (found, offsets))
    if len(present) < classes:
        coef, rho = _among_all_classes(coef, rho, strata[support], counts > 0)
    return SvmBatch(
        table.kernel,
        rows[support],
        strata[support].searchsorted(np.arange(len(counts) + 1)),
        coef[:, None],
        rho[:, None],
        np.arange(classes)[:, None],
        np.array([capped]),
    )


def _among_all_classes(
    found: Floats, offsets: Floats, owners: Ints, is_present: Flags
) -> tuple[Floats, Floats]:
    """Coefficients and ρ with places for the classes that the rows lack. Those lose by 1."""
    present, (first, second) = np.flatnonzero(is_present), class_pairs(len(is_present))
    rho = is_present[second] - 1.0 * is_present[first]
    rho[is_present[first] & is_present[second]] = offsets
    slots = np.arange(len(found))[:, None]
    others = present[slots + (slots >= present.searchsorted(owners))]
    coef = np.zeros((len(is_present) - 1, len(owners)))
    coef[others - (others > owners), np.arange(len(owners))] = found
    return coef, rho
