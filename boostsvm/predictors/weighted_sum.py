"""A weighted sum of decision values: log odds for classes, or a regression's prediction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from boostsvm.options.settings import Settings
from boostsvm.predictors.cell_sum import CELLS, CellSum, pair_decisions
from boostsvm.predictors.column_use import ColumnUse
from boostsvm.predictors.member import Member
from boostsvm.predictors.member_decisions import MemberDecisions
from boostsvm.predictors.predictor import Description, Listing, ModelShape, Prediction, Wanted
from boostsvm.predictors.svm_pool import BLOCK_OUTPUTS, SvmPool
from boostsvm.support.arrays import Floats, dense, spans
from boostsvm.support.records import decoded, require
from boostsvm.support.stored_parts import StoredParts, require_moderate
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import LARGEST_LOG_ODDS, class_pairs
from boostsvm.svm.points import Points
from boostsvm.views.partition import Partition

# A thread looks up the cell members for at most this many rows at a time.
_CELL_ROWS_IN_A_JOB = 1024
# Up to this many rows take less time than starting a thread.
_FEW_ROWS = 16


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
    """The sum has a term for each label among its members, one for any cell members, and a last
    one for the offsets.

    A term is the mean of some fits. A fit is one SVM, the local SVMs of a partition, or a run of
    cell members.
    """

    # By round and term: the term's weight after that round.
    path: Floats
    # By class, its log size. A regression has one offset, its mean.
    offsets: Floats
    cells: tuple[CellSum, ...]
    column_use: ColumnUse

    def settled(self) -> Self:
        """With each member's weight that of its term, and without unused vectors."""
        members = tuple(replace(one, weight=self._weights[one.label]) for one in self.members)
        return replace(self, members=members).compacted()

    @cached_property
    def labels(self) -> list[str]:
        labels = list(dict.fromkeys(member.label for member in self.members))
        return [*labels, CELLS] if self.cells else labels

    @cached_property
    def _weights(self) -> dict[str, float]:
        return dict(zip(self.labels, self.path[-1, :-1].tolist(), strict=True))

    @cached_property
    def _fits(self) -> Counter[str]:
        """By label. A fit has one member for its first part."""
        return Counter(member.label for member in self.members if member.part == 0)

    @cached_property
    def _member_decisions(self) -> MemberDecisions:
        return MemberDecisions(self.vectors)

    @cached_property
    def _cell_sum(self) -> CellSum:
        return CellSum.mean_of(self.cells)

    @property
    def classes(self) -> int:
        return len(self.offsets) if len(self.offsets) > 1 else 0

    @property
    def has_probabilities(self) -> bool:
        return bool(self.classes)

    def _cell_decisions(self, points: Points, workers: Workers) -> Floats:
        cell_sum = self._cell_sum

        def decisions(rows: slice) -> Floats:
            return cell_sum.decisions(dense(points.values[rows]))

        blocks = list(spans(len(points), _CELL_ROWS_IN_A_JOB))
        return np.hstack(workers.map_brief(decisions, blocks))

    def _terms(self, points: Points, labels: set[str], workers: Workers) -> Floats:
        """By term, pair of classes and row. Terms without one of these labels are left at 0."""
        offsets = pair_decisions(self.offsets[:, None])
        terms = np.zeros((len(self.labels) + 1, len(offsets), len(points)))
        terms[-1] = offsets
        members = [member for member in self.members if member.label in labels]
        for member, rows, decisions in self._member_decisions.of(members, points, workers):
            terms[self.labels.index(member.label)][:, rows] += decisions / self._fits[member.label]
        if self.cells and CELLS in labels:
            terms[-2] = self._cell_decisions(points, workers)
        return terms

    def _summed(self, terms: Floats, weights: Floats) -> Prediction:
        sums = (weights @ terms.reshape(len(terms), -1)).reshape(terms.shape[1:])
        if not self.classes:
            return Prediction(sums[0])
        chances = probabilities(sums, self.classes)
        return Prediction(chances.argmax(axis=1), chances, chances, ranking=chances.T)

    def predict(self, points: Points, wanted: Wanted, workers: Workers) -> Prediction:
        with_stages = Wanted.STAGES in wanted
        # A later round can take a term's weight back to 0, and then only the stages need it.
        labels = {label for label, weight in self._weights.items() if weight or with_stages}
        if len(points) <= _FEW_ROWS:
            workers = workers.single()
        numbers_per_row = self.path.shape[1] * self.pairs
        blocks = []
        for rows in spans(len(points), BLOCK_OUTPUTS // numbers_per_row):
            terms = self._terms(points[rows], labels, workers)
            block = self._summed(terms, self.path[-1])
            if with_stages:
                stages = [self._summed(terms, weights).outcome for weights in self.path]
                block = block._replace(stages=np.array(stages))
            blocks.append(block)
        return Prediction.of_blocks(blocks)

    def first_rounds(self, rounds: int) -> Self | None:
        history = self.history.first_rounds(rounds)
        chosen = {one.kernel for one in history.rounds}
        if chosen.isdisjoint(self.labels):
            return None
        is_kept = [*(label in chosen for label in self.labels), True]
        return replace(
            self,
            members=tuple(member for member in self.members if member.label in chosen),
            history=history,
            path=self.path[:rounds, is_kept],
            cells=self.cells if CELLS in chosen else (),
        ).settled()

    def _kernels(self) -> list[dict[str, Any]]:
        """Each term with its weight β, the largest first."""
        kernels: dict[str, dict[str, Any]] = {
            label: {"kernel": label, "beta": weight, "svms": 0, "support_vectors": 0}
            for label, weight in self._weights.items()
        }
        for member in self.members:
            kernels[member.label]["svms"] += 1
            kernels[member.label]["support_vectors"] += len(member.svm.support)
        if self.cells:
            kernels[CELLS]["svms"] = sum(map(len, self.cells))
        return sorted(kernels.values(), key=lambda kernel: -kernel["beta"])

    def _member_counts(self) -> str:
        local = sum(member.partition is not None for member in self.members)
        counts = {
            "on all rows": len(self.members) - local,
            "each for a part of the rows": local,
            "on cells": sum(map(len, self.cells)),
        }
        return ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)

    def description(self, settings: Settings) -> Description:
        kernels = self._kernels()
        members = sum(kernel["svms"] for kernel in kernels)
        values = {
            "kernel": None if settings.lacks("kernel") else settings.kernel,
            "kernels": kernels,
            "cost": settings.cost,
            "members": members,
            "support_vectors": len(self.vectors),
            **self.column_use.values(),
        }
        lines: dict[str, object] = {"Kernels": f"{len(kernels)}, led by {kernels[0]['kernel']}"}
        if self.out_of_fold_error is not None:
            caveat = "which also chose the kernels"
            if self.history.measured_rows:
                caveat = f"on {self.history.measured_rows} rows, {caveat}"
            heading = "Out-of-fold error" if self.classes else "Out-of-fold MSE"
            lines[heading] = f"{self.out_of_fold_error:.4g}, {caveat}"
        lines["Members kept"] = self._member_counts()
        listings = [
            Listing("Kernels:", ["Kernel", "beta", "SVMs", "Support vectors"], kernels),
            *self.column_use.listings(),
            Listing(
                "Rounds:",
                ["k", "E_k", "beta_k", "Support vectors", "Out-of-fold error", "Kernel"],
                self.history.numbered_rounds(),
            ),
        ]
        return Description(values, lines, listings)

    @property
    def out_of_fold_error(self) -> float | None:
        rounds = self.history.rounds
        return rounds[-1].ensemble_error if rounds else None

    def caption_phrases(self, settings: Settings) -> dict[str, str]:
        phrases = {"kernel": "several kernels"}
        if "kernel" in settings.given or settings.gamma:
            phrases["kernel"] = f"{settings.kernel_phrase} on several views"
        folds = f"{settings.tune_folds} inner" if "tune_folds" in settings.given else "inner"
        phrases["tuning"] = f"weighted out of {folds} folds, with no grid"
        if any(member.partition for member in self.members):
            phrases["sample_size"] = "local members, each on a part of the rows"
        if settings.metric:
            phrases["metric"] = f"for {settings.metric}"
        return phrases

    def write(self, parts: StoredParts) -> None:
        super().write(parts)
        parts.arrays |= {"blend_path": self.path, "blend_offsets": self.offsets}
        parts.header |= {"cell_runs": len(self.cells), "column_use": asdict(self.column_use)}
        for place, run in enumerate(self.cells):
            parts.add_record(f"cells{place}", run.narrowed())

    @classmethod
    def read(cls, parts: StoredParts, shape: ModelShape) -> Self:
        path = parts.floats("blend_path", 2)
        offsets = parts.floats("blend_offsets")
        runs = decoded(int, parts.header["cell_runs"])
        cells = tuple(parts.record(f"cells{place}", CellSum) for place in range(runs))
        for run in cells:
            run.check(shape.features, shape.classes)
        pool = cls.read_pool(parts, shape, may_lack_members=bool(cells))
        model = cls(*pool, path, offsets, cells, decoded(ColumnUse, parts.header["column_use"]))
        require(len(path) and path.shape[1] == len(model.labels) + 1 == len(model._weights) + 1)
        require(len(offsets) and model.classes == shape.classes)
        require_moderate(path, offsets)
        require(all(member.weight == model._weights[member.label] for member in model.members))
        _check_fits(model.members)
        return model


def _check_fits(members: Sequence[Member]) -> None:
    """A term's members on a partition must be one for each part, in order."""
    parts: dict[tuple[str, Partition], list[int]] = {}
    for member in members:
        if member.partition is None:
            require(member.part == 0)
        else:
            parts.setdefault((member.label, member.partition), []).append(member.part)
    require(all(found == list(range(partition.parts)) for (_, partition), found in parts.items()))
