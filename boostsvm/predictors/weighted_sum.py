"""A weighted sum of decision values: log odds for classes, or a regression's prediction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from boostsvm.options.settings import Settings
from boostsvm.predictors.history import History
from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import Description, Listing, ModelShape, Prediction, Wanted
from boostsvm.predictors.svm_pool import BLOCK_OUTPUTS, SvmPool
from boostsvm.support.arrays import Floats, Ints, spans
from boostsvm.support.records import require
from boostsvm.support.stored_parts import StoredParts, require_moderate
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import LARGEST_LOG_ODDS, class_pairs
from boostsvm.svm.points import Points
from boostsvm.views.view import viewed

# A thread maps and evaluates at most this many rows for one member at a time.
_ROWS_IN_A_JOB = 2048


def probabilities(log_odds: Floats, classes: int) -> Floats:
    """By row and class, from log odds F by pair and row: P(c) ∝ 1 / (1 + Σ_j exp(−F_cj))."""
    first, second = class_pairs(classes)
    odds_against = np.ones((classes, classes, log_odds.shape[1]))
    odds_against[second, first] = np.exp(log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
    odds_against[first, second] = 1 / odds_against[second, first]
    chances = 1 / odds_against.sum(axis=1).T
    return chances / chances.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class WeightedSum(SvmPool, name="sum"):
    """The sum has a term for each label among its members, and a last one for the offsets.

    A term is one SVM, or local SVMs whose outputs are averaged over their partitions.
    """

    # By round and term: the term's weight after that round.
    path: Floats
    # By class, its log size. A regression has one offset, its mean.
    offsets: Floats

    @classmethod
    def of(
        cls,
        vectors: Points,
        members: Sequence[Member],
        history: History,
        path: Floats,
        offsets: Floats,
    ) -> Self:
        """Each member gets its term's last weight, and unused vectors are dropped."""
        weights = dict(zip(_labels(members), path[-1, :-1].tolist(), strict=True))
        weighted = tuple(replace(member, weight=weights[member.label]) for member in members)
        return cls(vectors, weighted, history, path, offsets).compacted()

    @cached_property
    def labels(self) -> list[str]:
        return _labels(self.members)

    @property
    def has_probabilities(self) -> bool:
        return bool(self.classes)

    def _member_decisions(self, member: Member, points: Points) -> Floats:
        svm = member.svm
        support = viewed(self.vectors[svm.support], member.views)
        points = viewed(points, member.views)
        blocks = (svm.kernel.between(support, points[rows]) for rows in svm.row_blocks(len(points)))
        return np.hstack([svm.oriented(svm.decisions(values))[:, 0] for values in blocks])

    def _terms(self, points: Points, members: Sequence[Member], workers: Workers) -> Floats:
        """By term, pair of classes and row: those members' decision values, and the offsets."""
        offsets = self.offsets
        if self.classes:
            first, second = class_pairs(self.classes)
            offsets = offsets[first] - offsets[second]
        terms = np.zeros((len(self.labels) + 1, len(offsets), len(points)))
        terms[-1] = offsets[:, None]

        partitions = {member.partition for member in members if member.partition}
        parts = {partition: partition.rows_by_part(points) for partition in partitions}
        all_rows = np.arange(len(points))
        jobs: list[tuple[Member, Ints]] = []
        for member in members:
            rows = parts[member.partition][member.part] if member.partition else all_rows
            jobs += [(member, rows[block]) for block in spans(len(rows), _ROWS_IN_A_JOB)]
        results = workers.map(lambda job: self._member_decisions(job[0], points[job[1]]), jobs)

        # Each partition has one member for its first part, so this counts a term's partitions.
        copies = Counter(member.label for member in members if member.part == 0)
        for (member, rows), decisions in zip(jobs, results, strict=True):
            terms[self.labels.index(member.label)][:, rows] += decisions / copies[member.label]
        return terms

    def _summed(self, terms: Floats, weights: Floats) -> Prediction:
        sums = np.tensordot(weights, terms, 1)
        if not self.classes:
            return Prediction(sums[0])
        chances = probabilities(sums, self.classes)
        return Prediction(chances.argmax(axis=1), chances, chances, ranking=chances.T)

    def predict(self, points: Points, wanted: Wanted, workers: Workers) -> Prediction:
        with_stages = Wanted.STAGES in wanted
        # A later round can take a term's weight back to 0, and then only the stages need it.
        members = [member for member in self.members if member.weight or with_stages]
        numbers_per_row = self.path.shape[1] * len(self.members[0].svm.rho)
        blocks = []
        for rows in spans(len(points), BLOCK_OUTPUTS // numbers_per_row):
            terms = self._terms(points[rows], members, workers)
            block = self._summed(terms, self.path[-1])
            if with_stages:
                stages = [self._summed(terms, weights).outcome for weights in self.path]
                block = block._replace(stages=np.array(stages))
            blocks.append(block)
        return Prediction.of_blocks(blocks)

    def first_rounds(self, rounds: int) -> Self | None:
        history = self.history.first_rounds(rounds)
        chosen = {one.kernel for one in history.rounds}
        members = [member for member in self.members if member.label in chosen]
        if not members:
            return None
        is_kept = [*(label in chosen for label in self.labels), True]
        return self.of(self.vectors, members, history, self.path[:rounds, is_kept], self.offsets)

    def _kernels(self) -> list[dict[str, Any]]:
        """Each term with its weight β, the largest first."""
        kernels: dict[str, dict[str, Any]] = {}
        for member in self.members:
            empty = {"kernel": member.label, "beta": member.weight, "svms": 0, "support_vectors": 0}
            kernel = kernels.setdefault(member.label, empty)
            kernel["svms"] += 1
            kernel["support_vectors"] += len(member.svm.support)
        return sorted(kernels.values(), key=lambda kernel: -kernel["beta"])

    def description(self, settings: Settings) -> Description:
        kernels, rounds = self._kernels(), self.history.rounds
        values = {
            "kernel": None if settings.lacks("kernel") else settings.kernel,
            "kernels": kernels,
            "cost": settings.cost,
            "members": len(self.members),
            "support_vectors": len(self.vectors),
        }
        lines: dict[str, object] = {"Kernels": f"{len(kernels)}, led by {kernels[0]['kernel']}"}
        if rounds and rounds[-1].ensemble_error is not None:
            caveat = "which also chose the kernels"
            if sample := self.history.measured_rows:
                caveat = f"on a sample of {sample} rows; all rows usually do better"
            heading = "Out-of-fold error" if self.classes else "Out-of-fold MSE"
            lines[heading] = f"{rounds[-1].ensemble_error:.4g}, {caveat}"
        lines["Members kept"] = len(self.members)
        if self.members[0].partition:
            lines["Members kept"] = f"{len(self.members)}, each for a part of the rows"
        listings = [
            Listing("Kernels:", ["Kernel", "beta", "SVMs", "Support vectors"], kernels),
            Listing(
                "Rounds:",
                ["k", "E_k", "beta_k", "Support vectors", "Out-of-fold error", "Kernel"],
                self.history.numbered_rounds(),
            ),
        ]
        return Description(values, lines, listings)

    def caption_phrases(self, settings: Settings) -> dict[str, str]:
        phrases = {"kernel": "several kernels"}
        if "kernel" in settings.given or settings.gamma:
            phrases["kernel"] = f"{settings.kernel_phrase} on several views"
        folds = f"{settings.tune_folds} inner" if "tune_folds" in settings.given else "inner"
        phrases["tuning"] = f"weighted out of {folds} folds, with no grid"
        if self.members[0].partition:
            phrases["sample_size"] = "local members, each on a part of the rows"
        if settings.metric:
            phrases["metric"] = f"for {settings.metric}"
        return phrases

    def write(self, parts: StoredParts) -> None:
        super().write(parts)
        parts.arrays |= {"blend_path": self.path, "blend_offsets": self.offsets}

    @classmethod
    def read(cls, parts: StoredParts, shape: ModelShape) -> Self:
        path = parts.floats("blend_path", 2)
        offsets = parts.floats("blend_offsets")
        model = cls(*cls.read_pool(parts, shape), path, offsets)
        require(len(path) and path.shape[1] == len(model.labels) + 1)
        require(len(offsets) == max(1, shape.classes))
        require_moderate(path, offsets)
        for label, weight in zip(model.labels, path[-1, :-1].tolist(), strict=True):
            _check_term([member for member in model.members if member.label == label], weight)
        return model


def _labels(members: Sequence[Member]) -> list[str]:
    return list(dict.fromkeys(member.label for member in members))


def _check_term(members: list[Member], weight: float) -> None:
    """A term has one member for each part of each of its partitions, in order."""
    expected = [
        (partition, part, weight)
        for partition in dict.fromkeys(member.partition for member in members)
        for part in range(partition.parts if partition else 1)
    ]
    require([(member.partition, member.part, member.weight) for member in members] == expected)
