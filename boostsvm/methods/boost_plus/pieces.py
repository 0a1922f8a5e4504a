"""The work on one view, cut into pieces that each need one kernel table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.methods.boost_plus.candidates import KernelCandidate
from boostsvm.methods.boost_plus.solving import CandidateSvm, solve_candidates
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
    """One job: the candidates of one view, on some training rows."""

    view: LearnedView
    candidates: Sequence[KernelCandidate]
    # Each fold's rows, by its number. Folds share a piece if they share the view and are not cut.
    splits: dict[int, RowSplit]
    # For local SVMs: how the rows were cut, in which views, and which part this is.
    partition: Partition | None = None
    partition_views: Views = ()
    part: int = 0

    @property
    def table_rows(self) -> Ints:
        return distinct(np.concatenate([split.training for split in self.splits.values()]))


class PieceSvm(NamedTuple):
    """One candidate's SVM on one fold of a piece."""

    candidate: KernelCandidate
    fold: int
    # Its support vectors are among the task's rows, and its outputs in the file's unit.
    member: Member
    # The rows that it was judged on, and its margins by rival class and those rows.
    held_out: Ints
    margins: Floats
    column_shares: Floats | None


def _with_sketch(learner: ViewLearner, views: Views, rows: Ints, rng: np.random.Generator) -> Views:
    """The views, followed by a projection onto a few directions if they give many features."""
    values = learner.mapped(views, rows[:: 1 + len(rows) // _SKETCHED_ROWS]).values
    if not is_dense(values) or values.shape[1] <= _SKETCH_DIRECTIONS:
        return views
    mixes = rng.normal(size=(len(values), _SKETCH_DIRECTIONS))
    directions = (values - values.mean(axis=0)).T @ mixes
    return (*views, Projected(np.linalg.qr(directions)[0]))


def local_pieces(task: Task, learner: ViewLearner, whole: Piece, part_rows: int) -> list[Piece]:
    """One fold's piece, cut into parts. Each held-out row goes to one part, as a new row would."""
    ((fold, split),) = whole.splits.items()
    rng = task.rng(f"partition of {whole.candidates[0].view}", split.training)
    views = _with_sketch(learner, whole.view.partition_views, split.training, rng)
    partition, parts = Partition.learn(learner.mapped(views, split.training), part_rows, rng)
    held_out_parts = partition.rows_by_part(learner.mapped(views, split.test))
    return [
        whole._replace(
            splits={fold: RowSplit(split.training[training], split.test[held_out])},
            partition=partition,
            partition_views=views,
            part=part,
        )
        for part, (training, held_out) in enumerate(zip(parts, held_out_parts, strict=True))
    ]


def _as_member(task: Task, piece: Piece, solved: CandidateSvm, rows: Ints) -> Member:
    """`rows` are the task's rows that the piece's table holds."""
    svm = solved.svm
    unit = task.problem.unit
    return Member(
        replace(svm, support=rows[svm.support], coef=svm.coef * unit, rho=svm.rho * unit),
        solved.cost,
        views=piece.view.views,
        label=solved.candidate.label(task.settings),
        partition=piece.partition,
        partition_views=piece.partition_views,
        part=piece.part,
    )


def solve_piece(
    task: Task, learner: ViewLearner, piece: Piece, tolerance: float
) -> Iterator[PieceSvm]:
    """Each of the piece's candidates on each of its folds."""
    view = piece.view
    rows = task.by_class(piece.table_rows)
    points = learner.mapped(view.views, rows)
    problem = replace(
        task.problem,
        points=points,
        targets=task.problem.targets[rows],
        formulation=replace(task.problem.formulation, tolerance=tolerance),
    )
    order = np.argsort(rows)

    def places_in_table(task_rows: Ints) -> Ints:
        return order[np.searchsorted(rows, task_rows, sorter=order)]

    # Where folds share the table, it usually holds each one's held-out rows too. Other folds'
    # held-out rows need kernel values of their own.
    outside_table: dict[int, Points] = {
        fold: learner.mapped(view.views, split.test)
        for fold, split in piece.splits.items()
        if not np.isin(split.test, rows).all()
    }

    def held_out_margins(solved: CandidateSvm) -> Floats:
        fold = solved.fold
        svm = solved.svm
        held_out = piece.splits[fold].test
        margins = np.empty((task.rivals, len(held_out)))
        support = points[svm.support] if fold in outside_table else None
        for block in svm.row_blocks(len(held_out)):
            if support is None:
                values = solved.table.between(svm.support, places_in_table(held_out[block]))
            else:
                values = svm.kernel.between(support, outside_table[fold][block])
            decisions = svm.oriented(svm.decisions(values))[:, 0]
            margins[:, block] = task.margins(decisions, held_out[block])
        return margins

    training_by_fold = {
        fold: np.sort(places_in_table(split.training)) for fold, split in piece.splits.items()
    }
    weights = task.row_weights[rows]
    for solved in solve_candidates(
        problem, weights, piece.candidates, training_by_fold, task.settings, view.cost
    ):
        yield PieceSvm(
            solved.candidate,
            solved.fold,
            _as_member(task, piece, solved, rows),
            piece.splits[solved.fold].test,
            held_out_margins(solved),
            view.column_shares,
        )
