"""The work on one view, cut into pieces that each need one kernel table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.methods.boost_plus.candidates import KernelCandidate
from boostsvm.methods.boost_plus.solving import Solved, solved
from boostsvm.methods.boost_plus.task import Task
from boostsvm.methods.boost_plus.view_learner import LearnedView, ViewLearner
from boostsvm.predictors.member import Member
from boostsvm.splitting.splitter import RowSplit
from boostsvm.support.arrays import Floats, Ints, distinct, is_dense
from boostsvm.svm.points import Points
from boostsvm.views.partition import Partition
from boostsvm.views.projected import Projected
from boostsvm.views.view import Views

# A partition sees dense rows along this many directions, so that all rows take little memory.
_SKETCH_DIRECTIONS = 24
# Those directions are random mixes of about this many rows.
_SKETCHED_ROWS = 1000


class Piece(NamedTuple):
    view: LearnedView
    candidates: Sequence[KernelCandidate]
    # By the fold's place: its rows. Folds share a piece if they share the view and are not cut up.
    splits: dict[int, RowSplit]
    partition: Partition | None = None
    partition_views: Views = ()
    part: int = 0

    @property
    def table_rows(self) -> Ints:
        return distinct(np.concatenate([split.training for split in self.splits.values()]))


class SolvedPiece(NamedTuple):
    candidate: KernelCandidate
    fold: int
    # Its support vectors are among the task's rows, and its outputs in the file's unit.
    member: Member
    held_out: Ints
    margins: Floats
    column_shares: Floats | None


def _sketched(learner: ViewLearner, views: Views, rows: Ints, rng: np.random.Generator) -> Views:
    values = learner.seen(views, rows[:: 1 + len(rows) // _SKETCHED_ROWS]).values
    if not is_dense(values) or values.shape[1] <= _SKETCH_DIRECTIONS:
        return views
    directions = (values - values.mean(axis=0)).T @ rng.normal(
        size=(len(values), _SKETCH_DIRECTIONS)
    )
    return (*views, Projected(np.linalg.qr(directions)[0]))


def local_pieces(task: Task, learner: ViewLearner, whole: Piece, part_rows: int) -> list[Piece]:
    """One fold's piece, cut into parts. Each held-out row goes to one part, as a new row would."""
    ((fold, split),) = whole.splits.items()
    rng = task.rng(f"partition of {whole.candidates[0].view}", split.training)
    views = _sketched(learner, whole.view.partition_views, split.training, rng)
    partition, parts = Partition.learn(learner.seen(views, split.training), part_rows, rng)
    held_out_parts = partition.rows_by_part(learner.seen(views, split.test))
    return [
        whole._replace(
            splits={fold: RowSplit(split.training[training], split.test[held_out])},
            partition=partition,
            partition_views=views,
            part=part,
        )
        for part, (training, held_out) in enumerate(zip(parts, held_out_parts, strict=True))
    ]


def solved_piece(
    task: Task, learner: ViewLearner, piece: Piece, tolerance: float
) -> Iterator[SolvedPiece]:
    problem = task.problem
    views = piece.view.views
    rows = task.by_class(piece.table_rows)
    points = learner.seen(views, rows)
    formulation = replace(problem.formulation, tolerance=tolerance)
    seen = replace(problem, points=points, targets=problem.targets[rows], formulation=formulation)
    order = np.argsort(rows)

    def places(some: Ints) -> Ints:
        return order[np.searchsorted(rows, some, sorter=order)]

    folds = list(piece.splits)
    training = [np.sort(places(split.training)) for split in piece.splits.values()]
    # Where folds share the table, it holds each one's held-out rows too.
    outside: dict[int, Points] = {
        fold: learner.seen(views, split.test)
        for fold, split in piece.splits.items()
        if not np.isin(split.test, rows).all()
    }

    def margins(one: Solved, fold: int) -> Floats:
        svm = one.svm
        held_out = piece.splits[fold].test
        found = np.empty((max(1, problem.classes - 1), len(held_out)))
        support = points[svm.support] if fold in outside else None
        for block in svm.row_blocks(len(held_out)):
            if support is None:
                values = one.table.between(svm.support, places(held_out[block]))
            else:
                values = svm.kernel.between(support, outside[fold][block])
            decisions = svm.oriented(svm.decisions(values))[:, 0]
            found[:, block] = task.margins(decisions, held_out[block])
        return found

    weights = task.row_weights[rows]
    for one in solved(seen, weights, piece.candidates, training, task.settings, piece.view.cost):
        fold = folds[one.place]
        svm = one.svm
        unit = problem.unit
        member = Member(
            replace(svm, support=rows[svm.support], coef=svm.coef * unit, rho=svm.rho * unit),
            one.cost,
            views=views,
            label=one.candidate.label(task.settings),
            partition=piece.partition,
            partition_views=piece.partition_views,
            part=piece.part,
        )
        held_out = piece.splits[fold].test
        shares = piece.view.column_shares
        yield SolvedPiece(one.candidate, fold, member, held_out, margins(one, fold), shares)
