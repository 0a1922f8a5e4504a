"""One problem solved at ascending values of C, only for as long as C makes a difference.

C is the upper bound of the αs. Once all of a class pair's αs stay well below it, the pair has
settled: every larger C has the same solution.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from boostsvm.support.arrays import Flags, Floats
from boostsvm.svm.batch import rival_classes
from boostsvm.svm.problem import Formulation
from boostsvm.svm.solver import Solution, SolverInput, solutions

# The solver can overshoot on its way, so an α counts as free only below this share of its bound.
_FREE_SHARE = 0.5


class Walk(NamedTuple):
    """The solutions at all the costs. Those that were not solved repeat the last one that was."""

    # αy by slot, cost and row, as in an SvmBatch but for all the rows.
    coef: Floats
    # By pair and cost.
    rho: Floats
    # For each cost: whether LIBSVM gave up at its iteration cap.
    capped: Flags
    # How many of the costs were solved.
    solved: int
    # At the other costs, the pairs among these classes have yet to be solved.
    unsettled: list[int]


def _unsettled_classes(solution: Solution, targets: Floats, bounds: Floats | float) -> list[int]:
    """The classes of the pairs that have an α near its bound. A regression counts as one pair."""
    is_near_bound = abs(solution.coef) >= _FREE_SHARE * bounds
    classes = len(solution.coef) + 1
    # LIBSVM does not tell at which pair it gave up, so then all pairs go on or stop together.
    if classes == 2 or solution.capped:
        return list(range(classes)) if np.count_nonzero(is_near_bound) else []
    own = targets[solution.support].astype(np.int64)
    is_unsettled = np.zeros(classes, dtype=bool)
    is_unsettled[own[is_near_bound.any(axis=0)]] = True
    is_unsettled[rival_classes(own, classes)[is_near_bound]] = True
    return np.flatnonzero(is_unsettled).tolist()


def walk_costs(
    rows: SolverInput,
    targets: Floats,
    costs: Sequence[float],
    formulation: Formulation,
    class_weights: Sequence[float] = (1.0, 1.0),
) -> Walk:
    """Solve at each of the ascending `costs`, until a class has settled against all the others.

    The classes are numbered from 0, in the order of their first rows, and `class_weights` multiply
    C for each. A regression leaves them out.
    """
    classes = len(class_weights)
    coef = np.zeros((classes - 1, len(costs), len(targets)))
    rho = np.empty((classes * (classes - 1) // 2, len(costs)))
    capped = np.zeros(len(costs), dtype=bool)
    # In ν-SVR, C is more than a bound. Without convexity, the bound decides where the solver ends.
    can_settle = formulation.svm_type in ("c-svc", "epsilon-svr") and rows.kernel.is_convex
    row_weights = None
    if any(weight != 1 for weight in class_weights):
        row_weights = np.take(class_weights, targets.astype(np.int64))
    unsettled = list(range(classes))
    solved = 0
    by_class = dict(enumerate(class_weights))
    with closing(solutions(rows, targets, costs, formulation, by_class)) as in_turn:
        for step, solution in enumerate(in_turn):
            coef[:, step, solution.support] = solution.coef
            rho[:, step] = solution.rho
            capped[step] = solution.capped
            solved += 1
            if solved == len(costs):
                break
            if formulation.svm_type == "nu-svc":
                # ν-SVC has no C.
                unsettled = []
            elif can_settle:
                weights = 1.0 if row_weights is None else row_weights[solution.support]
                unsettled = _unsettled_classes(solution, targets, costs[step] * weights)
            if len(unsettled) < classes:
                coef[:, solved:] = coef[:, step, None]
                rho[:, solved:] = rho[:, step, None]
                capped[solved:] = capped[step]
                break
    return Walk(coef, rho, capped, solved, unsettled)
