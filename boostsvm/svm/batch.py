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
_BLOCK_ENTRIES = 1 << 18
_POOL_ENTRIES = 1 << 23


class Keep(Flag):
    """What an evaluation keeps. Predictions come at no cost."""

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
        return Outputs._make(part if part is None else part[..., *index] for part in self)


@dataclass(frozen=True, eq=False)
class SvmBatch:
    """One or more SVMs that share a kernel and a pool of support vectors.

    With K classes, `support` lists training rows class by class, from `bounds[c]` on. Against
    class d, a vector of class c has the coefficient `coef[d - (d > c), svm, vector]`. Pairs run
    (0, 1), (0, 2), ..., and a positive decision is for the class of lower `rank`, LIBSVM's
    order of classes. Classes that training lacked rank last and lose every pair. A regression
    has one group of vectors, one pair and no ranks.
    """

    kernel: Kernel
    support: Ints
    bounds: Ints
    coef: Floats
    rho: Floats
    rank: Ints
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
        return self.rank[self.pairs[0]] > self.rank[self.pairs[1]]

    @property
    def signs(self) -> Floats:
        return np.where(self.reversed_pairs, -1.0, 1.0)

    def decisions(self, kernel_values: Floats) -> Floats:
        """Decision values by pair, SVM and row, from the kernel between support and rows."""
        slots, count, _ = self.coef.shape
        rows = kernel_values.shape[1]
        flat = self.coef.reshape(slots * count, len(self.support))
        # An infeasible ν leaves LIBSVM's coefficients infinite; its votes are kept as they are.
        with np.errstate(invalid="ignore", over="ignore"):
            if self.classes <= 2:
                return (flat @ kernel_values)[None] - self.rho[..., None]
            sums = np.empty((self.classes, slots, count, rows))
            for group, out in enumerate(sums):
                part = slice(self.bounds[group], self.bounds[group + 1])
                np.matmul(flat[:, part], kernel_values[part], out=out.reshape(-1, rows))
            first, second = self.pairs
            decisions = sums[first, second - 1]
            decisions += sums[second, first]
            decisions -= self.rho[..., None]
        return decisions

    def oriented(self, decisions: Floats) -> Floats:
        """Turned in place, so that a positive value is for the pair's first class."""
        if self.classes:
            decisions *= self.signs[..., None]
        return decisions

    def outputs(self, kernel_values: Floats, keep: Keep) -> Outputs:
        decisions = self.decisions(kernel_values)
        if not self.classes:
            return Outputs(decisions[0], None, decisions if Keep.DECISIONS in keep else None)
        first_wins = (decisions > 0) ^ self.reversed_pairs[..., None]
        if self.classes == 2 and not keep:
            return Outputs((~first_wins[0]).astype(np.int16))
        # Counting a loss as -1 shifts each class's total by the pairs in which it comes second.
        wins = self._net_by_class(first_wins.astype(np.int16))
        wins += np.arange(self.classes, dtype=np.int16)[:, None, None]
        # As in LIBSVM, tied votes go to the class of lowest rank.
        keys = wins * np.int32(self.classes) - self.rank.astype(np.int32)[..., None]
        winners, ranking = keys.argmax(axis=0).astype(np.int16), None
        decisions = self.oriented(decisions) if keep else decisions
        if Keep.RANKING in keep:
            strength = self._net_by_class(np.nan_to_num(decisions, posinf=0, neginf=0))
            ranking = wins + strength / (2 * (1 + abs(strength)))
        return Outputs(winners, ranking, decisions if Keep.DECISIONS in keep else None)

    def _net_by_class(self, by_pair: Targets) -> Targets:
        """Each pair's value added to its first class and taken from its second."""
        totals = np.zeros((self.classes, *by_pair.shape[1:]), dtype=by_pair.dtype)
        start = 0
        for first in range(self.classes - 1):
            run = by_pair[start : start + self.classes - 1 - first]
            totals[first] += run.sum(axis=0, dtype=run.dtype)
            totals[first + 1 :] -= run
            start += len(run)
        return totals

    def row_blocks(self, rows: int) -> list[slice]:
        """Blocks of rows whose kernel values and decisions take little memory."""
        for_decisions = 8 * _BLOCK_ENTRIES // (len(self) * max(1, self.classes) ** 2)
        for_kernel = max(96, _BLOCK_ENTRIES // (len(self.support) + 1))
        return list(spans(rows, min(for_decisions, for_kernel)))

    def evaluate(
        self, kernel_to: Callable[[slice], Floats], rows: int, keep: Keep, workers: Workers
    ) -> Outputs:
        """Outputs for `rows` rows, given the kernel between the support and any block of them."""
        blocks = self.row_blocks(rows)
        # One block takes less time than handing it to a thread.
        parts = (workers if len(blocks) > 1 else workers.single()).map(
            lambda block: self.outputs(kernel_to(block), keep), blocks
        )
        return join(parts, axis=-1)


@cache
def class_pairs(classes: int) -> tuple[Ints, Ints]:
    first, second = np.triu_indices(classes, 1)
    return first, second


def pair_place(low: Any, high: Any, classes: int) -> Any:
    """Where a pair of classes comes in (0, 1), (0, 2), ..., (1, 2), ..."""
    return low * (2 * classes - low - 3) // 2 + high - 1


def own_pairs(labels: Ints, classes: int) -> tuple[Ints, Ints]:
    """By rival and row: the rival class, and the place of its pair with the row's own."""
    slots = np.arange(classes - 1)[:, None]
    rivals = slots + (slots >= labels)
    return rivals, pair_place(np.minimum(rivals, labels), np.maximum(rivals, labels), classes)


def join(parts: Sequence[Outputs], axis: int) -> Outputs:
    if len(parts) == 1:
        return parts[0]
    return Outputs._make(
        None if arrays[0] is None else np.concatenate(arrays, axis=axis)
        for arrays in zip(*parts, strict=True)
    )


def pool_size(svms: SvmBatch, vectors: int) -> int:
    """How many such SVMs to pool over `vectors` support vectors, within a bounded array."""
    return max(1, _POOL_ENTRIES // (len(svms.coef) * (vectors + 1)))


def pool(singles: Sequence[SvmBatch]) -> SvmBatch:
    """Single SVMs with one kernel as one stack, so that each shared vector is evaluated once."""
    if len(singles) == 1:
        return singles[0]
    support, first, places = np.unique(
        np.concatenate([single.support for single in singles]),
        return_index=True,
        return_inverse=True,
    )
    classes = np.concatenate([single.support_classes for single in singles])[first]
    order, bounds = group_rows(classes, len(singles[0].bounds) - 1)
    owners = np.repeat(np.arange(len(singles)), [len(single.support) for single in singles])
    coef = np.zeros((len(singles[0].coef), len(singles), len(support)))
    coef[:, owners, np.argsort(order)[places]] = np.hstack([one.coef[:, 0] for one in singles])
    return SvmBatch(
        singles[0].kernel,
        support[order],
        bounds,
        coef,
        np.hstack([single.rho for single in singles]),
        np.hstack([single.rank for single in singles]),
        np.concatenate([single.capped for single in singles]),
    )
