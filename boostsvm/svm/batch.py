"""Fitted SVMs as arrays, and their predictions as matrix products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from boostsvm.support.arrays import Flags, Floats, Ints, Targets, group_rows, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.kernels import Kernel

# Log odds beyond this are certainty, and are clipped so that they cannot overflow.
LARGEST_LOG_ODDS = 50
# A block of rows has about this many kernel values, which stay in the processor's cache.
_BLOCK_KERNEL_VALUES = 1 << 18
# With fewer rows than this in a block, the matrix products would be slow.
_LEAST_BLOCK_ROWS = 96
# A block's partial decision values are at most this many numbers, which bounds its memory.
_BLOCK_DECISIONS = 1 << 21
# The two parts of the decision values are added this many at a time.
_BLOCK_ADDED_VALUES = 1 << 14
# Pooled SVMs have at most this many coefficients.
_POOL_COEFFICIENTS = 1 << 23


class Keep(Flag):
    """Which `Outputs` an evaluation keeps. It always keeps the predictions."""

    PREDICTIONS = 0
    RANKING = 1
    DECISIONS = 2


class Outputs(NamedTuple):
    """What several SVMs say of some rows. The last axis is the row, the one before it the SVM."""

    predictions: Targets
    # For each class: its pairwise wins, with ties broken by the decision values.
    ranking: Floats | None = None
    # For each pair: the decision value, positive for the pair's first class.
    decisions: Floats | None = None

    def at(self, *index: Any) -> "Outputs":
        """Some rows; or, given two indices, some SVMs and rows."""
        return Outputs._make(None if part is None else part[..., *index] for part in self)


@dataclass(frozen=True, eq=False)
class SvmBatch:
    """One or more SVMs that share a kernel and a pool of support vectors.

    As in LIBSVM, an SVM of K classes has a decision function for each pair of classes. The pairs
    are in the order (0, 1), (0, 2), ..., (1, 2), ... A regression has no classes and one function.
    """

    kernel: Kernel
    # The training rows that are support vectors, class by class.
    support: Ints
    # Class c's vectors are support[bounds[c] : bounds[c + 1]]. A regression has one such run.
    bounds: Ints
    # αy, by slot, SVM and vector. A vector has a slot for each other class, in ascending order.
    coef: Floats
    # What is subtracted from the decision value, by pair and SVM.
    rho: Floats
    # By class and SVM: the class's place in LIBSVM's order. A positive decision value is for the
    # class of lower rank. Classes that training lacked rank last and lose every pair.
    rank: Ints
    # For each SVM: whether LIBSVM gave up at its iteration cap.
    capped: Flags

    def __len__(self) -> int:
        return self.rho.shape[1]

    @property
    def classes(self) -> int:
        return len(self.rank)

    @property
    def support_classes(self) -> Ints:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        return class_pairs(self.classes)

    @cached_property
    def reversed_pairs(self) -> Flags:
        """For each pair and SVM, whether a positive decision is for the pair's second class."""
        first, second = self.pairs
        return self.rank[first] > self.rank[second]

    @property
    def signs(self) -> Floats:
        return np.where(self.reversed_pairs, -1.0, 1.0)

    def decisions(self, kernel_values: Floats) -> Floats:
        """Decision values by pair, SVM and row, from the kernel between support and rows."""
        slots, svms, vectors = self.coef.shape
        rows = kernel_values.shape[1]
        coef = self.coef.reshape(slots * svms, vectors)
        # An infeasible ν leaves LIBSVM's coefficients infinite; its votes are kept as they are.
        with np.errstate(invalid="ignore", over="ignore"):
            if self.classes <= 2:
                return (coef @ kernel_values)[None] - self.rho[..., None]
            # A pair's decision value has one part from the vectors of each of its two classes.
            parts = np.empty((self.classes, slots, svms, rows))
            for code, part in enumerate(parts):
                own = slice(self.bounds[code], self.bounds[code + 1])
                np.matmul(coef[:, own], kernel_values[own], out=part.reshape(-1, rows))
            first, second = self.pairs
            decisions = parts[first, second - 1]
            # A third array of this size would make malloc return its pages after every call.
            for block in spans(len(first), _BLOCK_ADDED_VALUES // max(1, svms * rows)):
                decisions[block] += parts[second[block], first[block]]
            decisions -= self.rho[..., None]
        return decisions

    def oriented(self, decisions: Floats) -> Floats:
        """The decisions, changed in place so that a positive one is for a pair's first class."""
        if self.classes:
            decisions *= self.signs[..., None]
        return decisions

    def outputs(self, kernel_values: Floats, keep: Keep) -> Outputs:
        decisions = self.decisions(kernel_values)
        kept_decisions = decisions if Keep.DECISIONS in keep else None
        if not self.classes:
            return Outputs(decisions[0], None, kept_decisions)
        first_wins = (decisions > 0) ^ self.reversed_pairs[..., None]
        if self.classes == 2 and keep == Keep.PREDICTIONS:
            return Outputs((~first_wins[0]).astype(np.int16))
        # Class c comes second in c pairs. It has won all of those but the ones subtracted here.
        wins = self._net_by_class(first_wins.astype(np.int16))
        wins += np.arange(self.classes, dtype=np.int16)[:, None, None]
        # As in LIBSVM, tied votes go to the class of lowest rank.
        standings = wins * np.int32(self.classes) - self.rank.astype(np.int32)[..., None]
        predictions = standings.argmax(axis=0).astype(np.int16)
        if keep != Keep.PREDICTIONS:
            self.oriented(decisions)
        ranking = None
        if Keep.RANKING in keep:
            strength = self._net_by_class(np.nan_to_num(decisions, posinf=0, neginf=0))
            # The strength is squeezed between −½ and ½, so that it only breaks ties.
            ranking = wins + strength / (2 * (1 + abs(strength)))
        return Outputs(predictions, ranking, kept_decisions)

    def _net_by_class(self, by_pair: Targets) -> Targets:
        """Each pair's value added to its first class and subtracted from its second."""
        totals = np.zeros((self.classes, *by_pair.shape[1:]), dtype=by_pair.dtype)
        start = 0
        for first in range(self.classes - 1):
            # The pairs with this first class are consecutive, one for each later class.
            run = by_pair[start : start + self.classes - 1 - first]
            totals[first] += run.sum(axis=0, dtype=run.dtype)
            totals[first + 1 :] -= run
            start += len(run)
        return totals

    def row_blocks(self, rows: int) -> list[slice]:
        """Blocks of rows whose kernel values and decisions take little memory."""
        most_for_decisions = _BLOCK_DECISIONS // (len(self) * max(1, self.classes) ** 2)
        most_for_kernel = max(_LEAST_BLOCK_ROWS, _BLOCK_KERNEL_VALUES // (len(self.support) + 1))
        return list(spans(rows, min(most_for_decisions, most_for_kernel)))

    def evaluate(
        self, kernel_to: Callable[[slice], Floats], rows: int, keep: Keep, workers: Workers
    ) -> Outputs:
        """Outputs for `rows` rows. `kernel_to` gives the kernel from the support to a block."""
        blocks = self.row_blocks(rows)
        parts = workers.map_brief(lambda block: self.outputs(kernel_to(block), keep), blocks)
        return join(parts, axis=-1)


@cache
def class_pairs(classes: int) -> tuple[Ints, Ints]:
    """The first and the second class of each pair, in the order (0, 1), (0, 2), ..., (1, 2), ..."""
    first, second = np.triu_indices(classes, 1)
    return first, second


def pair_place(low: Any, high: Any, classes: int) -> Any:
    """Where the pair of a lower and a higher class comes in that order. They may be arrays."""
    return low * (2 * classes - low - 3) // 2 + high - 1


@cache
def pair_places(classes: int) -> Ints:
    """`pair_place` as a table by two different classes, in either order."""
    codes = np.arange(classes)
    return pair_place(np.minimum.outer(codes, codes), np.maximum.outer(codes, codes), classes)


def rival_classes(labels: Ints, classes: int) -> Ints:
    """By slot and row: the classes other than the row's own, in ascending order."""
    slots = np.arange(classes - 1)[:, None]
    return slots + (slots >= labels)


def rival_slot(rival: Any, own: Any) -> Any:
    """Where a rival comes among the classes other than a row's own. They may be arrays."""
    return rival - (rival > own)


def own_pairs(labels: Ints, classes: int) -> tuple[Ints, Ints]:
    """By slot and row: the rival class, and the place of its pair with the row's own class."""
    rivals = rival_classes(labels, classes)
    return rivals, pair_place(np.minimum(rivals, labels), np.maximum(rivals, labels), classes)


def join(parts: Sequence[Outputs], axis: int) -> Outputs:
    """The outputs concatenated along the rows (axis -1) or along the SVMs (axis -2)."""
    if len(parts) == 1:
        return parts[0]
    return Outputs._make(
        None if arrays[0] is None else np.concatenate(arrays, axis=axis)
        for arrays in zip(*parts, strict=True)
    )


def pool_size(svms: SvmBatch, vectors: int) -> int:
    """How many SVMs like these may be pooled, if they have up to so many support vectors in all."""
    slots = len(svms.coef)
    return max(1, _POOL_COEFFICIENTS // (slots * (vectors + 1)))


def pool(singles: Sequence[SvmBatch]) -> SvmBatch:
    """Single SVMs with one kernel as one batch, so that each shared vector is evaluated once."""
    if len(singles) == 1:
        return singles[0]
    all_vectors = np.concatenate([single.support for single in singles])
    all_classes = np.concatenate([single.support_classes for single in singles])
    owners = np.repeat(np.arange(len(singles)), [len(single.support) for single in singles])
    support, first_seen, places = np.unique(all_vectors, return_index=True, return_inverse=True)
    by_class, bounds = group_rows(all_classes[first_seen], len(singles[0].bounds) - 1)
    places = np.argsort(by_class)[places]
    coef = np.zeros((len(singles[0].coef), len(singles), len(support)))
    coef[:, owners, places] = np.hstack([single.coef[:, 0] for single in singles])
    return SvmBatch(
        kernel=singles[0].kernel,
        support=support[by_class],
        bounds=bounds,
        coef=coef,
        rho=np.hstack([single.rho for single in singles]),
        rank=np.hstack([single.rank for single in singles]),
        capped=np.concatenate([single.capped for single in singles]),
    )
