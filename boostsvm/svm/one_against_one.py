"""The pairs of an SVM's classes, which LIBSVM gets one at a time, or together if they are small."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from boostsvm.support.arrays import Ints
from boostsvm.svm.batch import class_pairs, pair_places, rival_slot
from boostsvm.svm.cost_walk import Walk, walk_costs
from boostsvm.svm.gram import Gram

# LIBSVM solves two classes of this many rows in about 0.1 ms. Python's work for a call takes half
# as long and holds the GIL, so threads could gain little from solving smaller pairs one by one.
_SMALL_CLASS_ROWS = 64


class OneAgainstOne:
    """The class pairs of one SVM at several costs. Threads may solve different groups at once.

    A group is a list of classes in LIBSVM's order. One call to LIBSVM solves all of its pairs, and
    each pair's solution is the same as if it were solved alone.
    """

    def __init__(self, gram: Gram, rows: Ints, bounds: Ints, costs: Sequence[float]) -> None:
        """The rows are sorted by class, and class c's are rows[bounds[c] : bounds[c + 1]]."""
        self._gram = gram
        self._problem = gram.problem
        self._rows = rows
        self._costs = costs
        self._runs = [slice(start, stop) for start, stop in pairwise(bounds.tolist())]
        self._sizes = [run.stop - run.start for run in self._runs]
        self._weights: list[float] = self._problem.class_weights.tolist()
        classes = self._problem.classes
        self.coef = np.zeros((classes - 1, len(costs), len(rows)))
        # A pair that lacks a class keeps the decision +1, for the class of lower rank.
        self.rho = np.full((math.comb(classes, 2), len(costs)), -1.0)
        self.capped = np.zeros(len(costs), dtype=bool)

    def groups(self, present: list[int]) -> list[list[int]]:
        """Groups that have each pair of the classes once.

        The small classes are one group, which spares their pairs Python's overhead. Every other
        pair is a group of its own, so that it can have its own core and stop at its own C.
        """
        small = [code for code in present if self._sizes[code] <= _SMALL_CLASS_ROWS]
        small_rows = sum(self._sizes[code] for code in small)
        # A call has only one ν. Without a table, even small pairs are worth a core each.
        if self._problem.formulation.adapts_nu or not self._gram.can_table(small_rows):
            small = []
        if len(small) == len(present):
            return [small] if len(small) > 1 else []
        is_small = set(small)
        groups = [list(pair) for pair in combinations(present, 2) if not is_small.issuperset(pair)]
        if len(small) > 1:
            groups.append(small)
        # The largest go first, so that no core is left with one at the end.
        return sorted(groups, key=lambda group: -sum(self._sizes[code] for code in group))

    def solve(self, group: list[int], threads: int) -> None:
        """Solve the group at every cost. A class leaves it once all of its pairs have settled."""
        first_cost = 0
        while group and first_cost < len(self._costs):
            walk = self._walk(group, self._costs[first_cost:], threads)
            self._store(walk, group, first_cost)
            first_cost += walk.solved
            group = [group[place] for place in walk.unsettled]

    def _walk(self, group: list[int], costs: Sequence[float], threads: int) -> Walk:
        sizes = [self._sizes[code] for code in group]
        rows = np.concatenate([self._rows[self._runs[code]] for code in group])
        targets = np.arange(len(group), dtype=float).repeat(sizes)
        formulation = self._problem.formulation.for_pair(min(sizes), max(sizes))
        weights = [self._weights[code] for code in group]
        # Small pairs ask for nearly all of their kernel values, so a table always pays for them.
        has_small_pairs = len(group) > 2
        with self._gram.solver_input(rows, len(costs), threads, has_small_pairs) as given:
            walk = walk_costs(given, targets, costs, formulation, weights)
        if formulation.adapts_nu and not np.isfinite(np.append(walk.coef, walk.rho)).all():
            # ν-SVC finds no margin where a draw's classes overlap. The larger class then wins.
            walk.coef[:] = 0.0
            walk.rho[:] = -1.0 if sizes[0] >= sizes[1] else 1.0
        return walk

    def _store(self, walk: Walk, group: list[int], first_cost: int) -> None:
        """Copy the group's solutions to their places among all the classes."""
        codes = np.array(group)
        first, second = class_pairs(len(group))
        places = pair_places(self._problem.classes)[codes[first], codes[second]]
        self.rho[places, first_cost:] = walk.rho
        start = 0
        for code in group:
            stop = start + self._sizes[code]
            slots = rival_slot(codes[codes != code], code)
            self.coef[slots, first_cost:, self._runs[code]] = walk.coef[:, :, start:stop]
            start = stop
        self.capped[first_cost:][walk.capped] = True
