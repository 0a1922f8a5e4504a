"""What predictors made of SVMs share: members, and one pool of their support vectors."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from boostsvm.predictors.history import History
from boostsvm.predictors.member import Member
from boostsvm.predictors.predictor import ModelShape, Predictor, Wanted
from boostsvm.predictors.stored_members import read_members, write_members
from boostsvm.support.arrays import distinct, row_entries
from boostsvm.support.records import decoded, require
from boostsvm.support.stored_parts import StoredParts
from boostsvm.svm.points import Points

# A block of rows has about this many features in all. Its size never depends on the budget or on
# the jobs, so that the last bits of a matrix product cannot depend on them either.
BLOCK_FEATURES = 1 << 22
# A block's scores or decision values are about this many numbers.
_BLOCK_SCORES = 1 << 19
# The members' outputs are held for so few rows at a time that they are about this many numbers.
BLOCK_OUTPUTS = 1 << 22


@dataclass(frozen=True, eq=False)
class SvmPool(Predictor):
    vectors: Points
    members: tuple[Member, ...]
    history: History

    @property
    def classes(self) -> int:
        """This is 0 for a regression."""
        return self.members[0].svm.classes

    @property
    def pairs(self) -> int:
        """The pairs of classes. A regression counts as one."""
        return max(1, math.comb(self.classes, 2))

    @property
    def capped_svms(self) -> int:
        return sum(bool(member.svm.capped[0]) for member in self.members)

    @property
    def is_finite(self) -> bool:
        svms = (member.svm for member in self.members)
        return all(np.isfinite(svm.coef).all() and np.isfinite(svm.rho).all() for svm in svms)

    def most_rows_at_once(self, wanted: Wanted) -> int:
        pairs = self.pairs if Wanted.DECISIONS in wanted else 0
        by_scores = _BLOCK_SCORES // max(1, self.classes, pairs)
        return min(by_scores, BLOCK_FEATURES // row_entries(self.vectors.values))

    def compacted(self) -> Self:
        """The same model, with only those vectors that some member needs."""
        supports = [member.svm.support for member in self.members]
        kept = distinct(np.concatenate([np.arange(0), *supports]))
        if len(kept) == len(self.vectors):
            return self
        renumbered = (
            replace(member, svm=replace(member.svm, support=kept.searchsorted(member.svm.support)))
            for member in self.members
        )
        return replace(self, vectors=self.vectors[kept], members=tuple(renumbered))

    def write(self, parts: StoredParts) -> None:
        write_members(self.vectors, self.members, parts)
        parts.header["history"] = asdict(self.history)

    @staticmethod
    def read_pool(
        parts: StoredParts, shape: ModelShape, may_lack_members: bool = False
    ) -> tuple[Points, tuple[Member, ...], History]:
        """The three fields that `write` stored."""
        vectors, members = read_members(parts, shape)
        require(members or may_lack_members)
        return vectors, members, decoded(History, parts.header["history"])
