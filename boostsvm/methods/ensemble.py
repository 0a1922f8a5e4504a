"""Weighted SVMs over one pool of support vectors. A plain SVM is an ensemble of one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from boostsvm.methods.vote import Vote
from boostsvm.support.arrays import Floats, Targets, distinct, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, Outputs, SvmBatch, join, pool, pool_size
from boostsvm.svm.kernels import Points
from boostsvm.views.partition import Partition
from boostsvm.views.view import View, viewed

# Small enough never to outweigh a real difference between shares of the vote.
_TIE_BREAK = 1e-7
OUTPUT_ENTRIES = 1 << 22


@dataclass(frozen=True, eq=False)
class Member:
    svm: SvmBatch
    cost: float
    weight: float = 1.0
    # Applied in turn, before the kernel.
    views: tuple[View, ...] = ()
    # Where members differ in kind, which kind it is.
    label: str = ""
    # A local member answers only for the rows in its part.
    partition: Partition | None = None
    part: int = 0


class Prediction(NamedTuple):
    outcome: Targets
    # Each row's share of the vote for each class, or its probability.
    shares: Floats
    # If kept: for AUC, by class and row, the shares with ties broken by the decision values;
    ranking: Floats | None = None
    # and by pair and row, the weighted mean of the members' decision values.
    decisions: Floats | None = None
    # If asked for: by member and row, the outcome of the members so far.
    stages: Targets | None = None
    # If asked of a model: by row and class.
    probabilities: Floats | None = None


@dataclass(frozen=True, eq=False)
class Ensemble:
    vectors: Points
    members: tuple[Member, ...]

    def compacted(self) -> Self:
        """With only those vectors that some member needs."""
        kept = distinct(np.concatenate([member.svm.support for member in self.members]))
        renumbered = (
            replace(member, svm=replace(member.svm, support=kept.searchsorted(member.svm.support)))
            for member in self.members
        )
        vectors = self.vectors if len(kept) == len(self.vectors) else self.vectors[kept]
        return replace(self, vectors=vectors, members=tuple(renumbered))

    @property
    def classes(self) -> int:
        return self.members[0].svm.classes

    def faded(self, fading: float) -> Floats:
        """The members' shares, if each one's weight fades by that for each member before it."""
        weights = np.array([one.weight * fading**place for place, one in enumerate(self.members)])
        return weights / weights.sum()

    @cached_property
    def _batches(self) -> list[list[Member]]:
        """Runs of members that can share their kernel values."""
        size = pool_size(self.members[0].svm, len(self.vectors))
        alike = groupby(self.members, key=lambda member: (member.svm.kernel, member.views))
        runs = [list(run) for _, run in alike]
        return [run[part] for run in runs for part in spans(len(run), size)]

    def _evaluate(
        self, batch: list[Member], points: Points, keep: Keep, workers: Workers
    ) -> Outputs:
        svms, views = pool([member.svm for member in batch]), batch[0].views
        support, points = viewed(self.vectors[svms.support], views), viewed(points, views)
        return svms.evaluate(
            lambda rows: svms.kernel.between(support, points[rows]), len(points), keep, workers
        )

    def outputs(self, points: Points, keep: Keep, workers: Workers) -> Iterator[Outputs]:
        """Every member's outputs, for one block of rows after another."""
        kept = self.classes * (Keep.RANKING in keep) + self.classes**2 * (Keep.DECISIONS in keep)
        # Work is spread over the batches if there are many, and otherwise within each.
        many = len(self._batches) > 8
        outer, inner = (workers, workers.single()) if many else (workers.single(), workers)
        for rows in spans(len(points), OUTPUT_ENTRIES // (len(self.members) * max(1, kept))):
            evaluate = partial(self._evaluate, points=points[rows], keep=keep, workers=inner)
            yield join(outer.map(evaluate, self._batches), axis=-2)

    def _combined(self, outputs: Outputs, staged: bool, fading: float) -> Prediction:
        weights = np.array([member.weight for member in self.members])
        vote, stages = Vote(self.classes, outputs.predictions.shape[1]), []
        for predictions, weight in zip(outputs.predictions, weights, strict=True):
            vote.add(predictions, weight)
            stages += [vote.outcome()] if staged else []
        shares, (_, ranking, decisions) = vote.shares(), outputs
        return Prediction(
            vote.outcome(),
            shares,
            None if ranking is None else shares.T + _TIE_BREAK * weights / weights.sum() @ ranking,
            None if decisions is None else self.faded(fading) @ decisions,
            np.array(stages) if staged else None,
        )

    def _blocks(
        self, points: Points, workers: Workers, keep: Keep, staged: bool, fading: float
    ) -> list[Prediction]:
        return [
            self._combined(part, staged, fading) for part in self.outputs(points, keep, workers)
        ]

    def predict(
        self,
        points: Points,
        workers: Workers,
        keep: Keep = Keep.PREDICTIONS,
        staged: bool = False,
        fading: float = 1.0,
    ) -> Prediction:
        outcomes, shares, *others = zip(
            *self._blocks(points, workers, keep, staged, fading), strict=True
        )
        joined = (None if blocks[0] is None else np.hstack(blocks) for blocks in others)
        return Prediction(np.concatenate(outcomes), np.vstack(shares), *joined)
