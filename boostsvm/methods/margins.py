"""An ensemble that sums its members' decision values, and so gives probabilities."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boostsvm.methods.ensemble import OUTPUT_ENTRIES, Ensemble, Member, Prediction
from boostsvm.support.arrays import Floats, Ints, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, class_pairs
from boostsvm.svm.kernels import Points
from boostsvm.views.view import viewed

# Odds beyond e to this power are certainty, and must not overflow.
SURE = 50
_VIEWED_ROWS = 2048


def probabilities(sums: Floats, classes: int) -> Floats:
    """By row and class, from log odds by pair and row: P(c) ∝ 1 / (1 + Σ_j exp(−F_cj))."""
    first, second = class_pairs(classes)
    against = np.ones((classes, classes, sums.shape[1]))
    against[second, first] = np.exp(sums.clip(-SURE, SURE))
    against[first, second] = 1 / against[second, first]
    odds = 1 / against.sum(axis=1).T
    return odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Blend:
    """How terms add up. The members of one label are a term: one SVM, or local ones' mean."""

    # By round: each term's weight so far, and last that of the offsets.
    path: Floats
    # By class; or, alone, a regression's mean.
    offsets: Floats


@dataclass(frozen=True, eq=False)
class MarginSum(Ensemble):
    blend: Blend

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(member.label for member in self.members))

    def _terms(self, points: Points, workers: Workers, staged: bool) -> Floats:
        """Decision values by term, pair and row."""
        first, second = self.members[0].svm.pairs
        own = self.blend.offsets
        offsets = own[first] - own[second] if self.classes else own
        places = {label: place for place, label in enumerate(self.labels)}
        terms = np.zeros((len(places) + 1, len(offsets), len(points)))
        terms[-1] = offsets[:, None]
        partitions = {member.partition for member in self.members if member.partition}
        parts = {partition: partition.rows_by_part(points) for partition in partitions}

        def decisions(job: tuple[Member, Ints]) -> Floats:
            member, rows = job
            svm, own = member.svm, viewed(points[rows], member.views)
            support = viewed(self.vectors[svm.support], member.views)
            blocks = (svm.kernel.between(support, own[part]) for part in svm.row_blocks(len(rows)))
            return np.hstack([svm.oriented(svm.decisions(values))[:, 0] for values in blocks])

        jobs, every = [], np.arange(len(points))
        for member in (member for member in self.members if member.weight or staged):
            rows = parts[member.partition][member.part] if member.partition else every
            jobs += [(member, rows[block]) for block in spans(len(rows), _VIEWED_ROWS)]
        ways = Counter(member.label for member in self.members if not member.part)
        for (member, rows), values in zip(jobs, workers.map(decisions, jobs), strict=True):
            terms[places[member.label]][:, rows] += values / ways[member.label]
        return terms

    def _said(self, terms: Floats, weights: Floats) -> Prediction:
        sums = np.tensordot(weights, terms, 1)
        if not self.classes:
            return Prediction(sums[0], sums.T)
        shares = probabilities(sums, self.classes)
        return Prediction(shares.argmax(axis=1), shares, shares.T)

    def _blocks(
        self, points: Points, workers: Workers, keep: Keep, staged: bool, fading: float
    ) -> list[Prediction]:
        blocks = []
        each = self.blend.path.shape[1] * len(self.members[0].svm.rho)
        for rows in spans(len(points), OUTPUT_ENTRIES // each):
            terms = self._terms(points[rows], workers, staged)
            stages = [self._said(terms, weights).outcome for weights in self.blend.path if staged]
            said = self._said(terms, self.blend.path[-1])
            blocks.append(said._replace(stages=np.array(stages)) if staged else said)
        return blocks


def joined(vectors: Points, members: Sequence[Member], blend: Blend | None) -> Ensemble:
    """Without a blend, the members vote."""
    if blend is None:
        return Ensemble(vectors, tuple(members))
    return MarginSum(vectors, tuple(members), blend)
