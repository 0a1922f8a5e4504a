"""SVMs that vote by their weights. For a regression, the vote is their weighted mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from boostsvm.options.declaration import number_text
from boostsvm.options.settings import Settings
from boostsvm.predictors.ballots import Ballots
from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import (
    Description,
    Listing,
    ModelShape,
    PlainSvms,
    Prediction,
    Wanted,
)
from boostsvm.predictors.prepared import Prepared
from boostsvm.predictors.svm_pool import BLOCK_OUTPUTS, SvmPool
from boostsvm.support.arrays import Floats, Ints, spans
from boostsvm.support.records import require
from boostsvm.support.stored_parts import StoredParts
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, Outputs, SvmBatch, join, pool, pool_size
from boostsvm.svm.points import Points
from boostsvm.views.view import viewed

# The members' own rankings break ties with this weight, too small to outweigh a share of the vote.
_TIE_BREAK = 1e-7
# With more batches of members than this, each thread takes whole batches.
_FEW_BATCHES = 8


class _Pooled(NamedTuple):
    """A batch of members as one, with its support vectors as their views see them."""

    svms: SvmBatch
    support: Points

    def stored_numbers(self) -> int:
        return self.svms.coef.size + self.support.stored_numbers()


@dataclass(frozen=True, eq=False)
class Vote(SvmPool, name="vote"):
    @cached_property
    def weights(self) -> Floats:
        return np.array([member.weight for member in self.members])

    @cached_property
    def _batches(self) -> list[list[Member]]:
        """Runs of members that can share their kernel values."""
        size = pool_size(self.members[0].svm, len(self.vectors))
        alike = groupby(self.members, key=lambda member: (member.svm.kernel, member.views))
        runs = [list(run) for _, run in alike]
        return [run[part] for run in runs for part in spans(len(run), size)]

    @cached_property
    def _pooled(self) -> Prepared[_Pooled]:
        return Prepared(_Pooled.stored_numbers)

    def _pool(self, batch: list[Member]) -> _Pooled:
        svms = pool([member.svm for member in batch])
        return _Pooled(svms, viewed(self.vectors[svms.support], batch[0].views))

    def _batch_outputs(
        self, batch: list[Member], points: Points, keep: Keep, workers: Workers
    ) -> Outputs:
        svms, support = self._pooled.get(batch[0], lambda: self._pool(batch))
        points = viewed(points, batch[0].views)
        return svms.evaluate(
            lambda rows: svms.kernel.between(support, points[rows]), len(points), keep, workers
        )

    def member_outputs(self, points: Points, keep: Keep, workers: Workers) -> Iterator[Outputs]:
        """Every member's outputs, for one block of rows after another."""
        numbers = 0
        if Keep.RANKING in keep:
            numbers += self.classes
        if Keep.DECISIONS in keep:
            numbers += self.classes**2
        if len(self._batches) > _FEW_BATCHES:
            over_batches = workers
            within_batch = workers.single()
        else:
            over_batches = workers.single()
            within_batch = workers
        for rows in spans(len(points), BLOCK_OUTPUTS // (len(self.members) * max(1, numbers))):
            outputs = partial(
                self._batch_outputs, points=points[rows], keep=keep, workers=within_batch
            )
            yield join(over_batches.map(outputs, self._batches), axis=-2)

    def predict(
        self,
        points: Points,
        wanted: Wanted,
        workers: Workers,
        decision_weights: Floats | None = None,
    ) -> Prediction:
        """The decision values are a mean by `decision_weights`, or else by the members' weights."""
        keep = Keep.PREDICTIONS
        if Wanted.RANKING in wanted:
            keep |= Keep.RANKING
        if Wanted.DECISIONS in wanted:
            keep |= Keep.DECISIONS
        if decision_weights is None:
            decision_weights = self.weights / self.weights.sum()
        blocks = self.member_outputs(points, keep, workers)
        return Prediction.of_blocks(self._counted(one, wanted, decision_weights) for one in blocks)

    def _counted(self, outputs: Outputs, wanted: Wanted, decision_weights: Floats) -> Prediction:
        ballots = Ballots(self.classes, outputs.predictions.shape[1])
        outcomes_so_far = []
        for predictions, weight in zip(outputs.predictions, self.weights, strict=True):
            ballots.add(predictions, weight)
            if Wanted.STAGES in wanted:
                outcomes_so_far.append(ballots.outcome())
        shares = ballots.shares()
        ranking = decisions = stages = None
        if outputs.ranking is not None:
            ranking = shares.T + _TIE_BREAK * self.weights / self.weights.sum() @ outputs.ranking
        if outputs.decisions is not None:
            decisions = decision_weights @ outputs.decisions
        if outcomes_so_far:
            stages = np.array(outcomes_so_far)[self._members_by_round.clip(1) - 1]
        members = outputs.predictions if Wanted.MEMBERS in wanted else None
        return Prediction(ballots.outcome(), shares, None, ranking, decisions, stages, members)

    @property
    def _members_by_round(self) -> Ints:
        """How many members there were after each round. Some rounds throw theirs away."""
        return np.cumsum([one.beta is not None for one in self.history.rounds], dtype=np.int64)

    def first_rounds(self, rounds: int) -> Self | None:
        kept = self._members_by_round[:rounds].max(initial=0)
        if not kept:
            return None
        history = self.history.first_rounds(rounds)
        return replace(self, members=self.members[:kept], history=history).compacted()

    def description(self, settings: Settings) -> Description:
        values = {
            "kernel": settings.kernel,
            "kernels": [],
            "cost": settings.cost or self.members[0].cost,
            "members": len(self.members),
            "support_vectors": len(self.vectors),
        }
        lines: dict[str, object] = {"Kernel": settings.kernel}
        lines["C"] = _range_text({member.cost for member in self.members})
        if settings.kernel != "linear":
            lines["gamma"] = _range_text({member.svm.kernel.gamma for member in self.members})
        lines["Members kept"] = f"{len(self.members)} of {max(1, len(self.history.rounds))}"
        rounds = Listing(
            "Rounds (a member without beta_k was thrown away):",
            ["k", "E_k", "beta_k", "Support vectors", "Training error"],
            self.history.numbered_rounds(),
        )
        return Description(values, lines, [rounds])

    def caption_phrases(self, settings: Settings) -> dict[str, str]:
        phrases = {}
        costs = {member.cost for member in self.members}
        if settings.svm_type != "nu-svc" and costs != {settings.cost}:
            is_constant = settings.cost is None and len(costs) == 1
            phrases["cost"] = f"C = {min(costs):g}" if is_constant else "C set by the method"
        gammas = {member.svm.kernel.gamma for member in self.members}
        if settings.kernel != "linear" and gammas != {settings.gamma}:
            phrases["gamma"] = "γ set by the method"
        return phrases

    def plain_svms(self) -> PlainSvms | None:
        if any(member.views for member in self.members):
            return None
        return PlainSvms(self.vectors, self.members)

    @classmethod
    def read(cls, parts: StoredParts, shape: ModelShape) -> Self:
        vote = cls(*cls.read_pool(parts, shape))
        require(all(member.weight > 0 and not member.partition for member in vote.members))
        return vote


def _range_text(values: set[float]) -> str:
    """One value in full, so that it can be given again; or the ends of several."""
    return number_text(min(values)) if len(values) == 1 else f"{min(values):g} to {max(values):g}"
