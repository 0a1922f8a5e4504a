"""The decision values of members that each have their own views, and perhaps a part of the rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from boostsvm.predictors.member import Member
from boostsvm.predictors.prepared import Prepared
from boostsvm.support.arrays import Floats, Ints, spans
from boostsvm.support.workers import Workers
from boostsvm.svm.points import Points
from boostsvm.views.partition import Partition
from boostsvm.views.view import Views, viewed

# A thread maps and evaluates at most this many rows at a time.
_ROWS_IN_A_JOB = 1024


class _Mapped:
    """Some rows after any views. Members whose views begin alike share that work."""

    def __init__(self, points: Points) -> None:
        self._after: dict[Views, Points] = {(): points}

    def after(self, views: Views) -> Points:
        if views not in self._after:
            self._after[views] = viewed(self.after(views[:-1]), views[-1:])
        return self._after[views]


class MemberDecisions:
    def __init__(self, vectors: Points) -> None:
        self._vectors = vectors
        self._support = Prepared(Points.stored_numbers)

    def _viewed_support(self, member: Member) -> Points:
        return self._support.get(
            member, lambda: viewed(self._vectors[member.svm.support], member.views)
        )

    def _decisions(self, member: Member, points: Points) -> Floats:
        svm = member.svm
        support = self._viewed_support(member)
        blocks = (svm.kernel.between(support, points[rows]) for rows in svm.row_blocks(len(points)))
        return np.hstack([svm.oriented(svm.decisions(values))[:, 0] for values in blocks])

    def of(
        self, members: Sequence[Member], points: Points, workers: Workers
    ) -> Iterator[tuple[Member, Ints, Floats]]:
        """Each member, with some of the rows that it answers for and its decisions by pair."""
        by_part: dict[tuple[Partition | None, int], list[Member]] = {}
        for member in members:
            by_part.setdefault((member.partition, member.part), []).append(member)
        cuts = {one.partition: one.partition_views for one in members if one.partition}
        parts = workers.map(lambda one: one.rows_by_part(viewed(points, cuts[one])), list(cuts))
        rows_by_part: dict[Partition | None, list[Ints]] = dict(zip(cuts, parts, strict=True))
        rows_by_part[None] = [np.arange(len(points))]
        jobs = []
        for (partition, part), alike in by_part.items():
            rows = rows_by_part[partition][part]
            jobs += [(alike, rows[block]) for block in spans(len(rows), _ROWS_IN_A_JOB)]

        def evaluate(job: tuple[list[Member], Ints]) -> list[tuple[Member, Ints, Floats]]:
            alike, rows = job
            mapped = _Mapped(points[rows])
            return [(one, rows, self._decisions(one, mapped.after(one.views))) for one in alike]

        for results in workers.map_brief(evaluate, jobs):
            yield from results
