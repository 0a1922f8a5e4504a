"""Candidates fitted on the training rows of some folds, side by side on the workers' threads."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

import numpy as np

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.candidates import Candidate, CellCandidate, KernelCandidate
from boostsvm.methods.boost_plus.cells.axes import Axis
from boostsvm.methods.boost_plus.cells.boosting import CellRun, boost_cells, column_axes
from boostsvm.methods.boost_plus.pieces import Piece, PieceSvm, local_pieces, solve_piece
from boostsvm.methods.boost_plus.task import Task
from boostsvm.methods.boost_plus.view_learner import ViewLearner
from boostsvm.predictors.member import Member
from boostsvm.splitting.splitter import RowSplit
from boostsvm.support.arrays import Floats
from boostsvm.svm.table import table_bytes

Result = TypeVar("Result")
# A piece holds a kernel table, its distances and LIBSVM's cache: this many tables' worth.
_TABLES_IN_A_PIECE = 2.5
# Learning the views counts as this share of the progress of a fit.
_VIEW_SHARE = 0.3


@dataclass(eq=False)
class FoldFit:
    """One candidate on one fold."""

    # By rival class and held-out row.
    margins: Floats
    # A kernel candidate has members: one, or one for each part. The cell candidate has cells.
    members: list[Member] = field(default_factory=list)
    cells: CellRun | None = None
    # Only for the learned metric: each column's share of the distances.
    column_shares: Floats | None = None


class Fitter:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.learner = ViewLearner(task)

    @cached_property
    def axes(self) -> list[Axis]:
        return column_axes(self._task)

    def fit(
        self,
        candidates: Sequence[Candidate],
        splits: Sequence[RowSplit],
        budget: Budget,
        progress: float,
    ) -> dict[Candidate, list[FoldFit]]:
        """Each candidate on each split. `progress` is this work's share of the whole training."""
        task = self._task
        fits = {
            candidate: [FoldFit(np.zeros((task.rivals, len(split.test)))) for split in splits]
            for candidate in candidates
        }
        pieces = self._all_pieces(candidates, splits, budget, progress * _VIEW_SHARE)
        # Cell members start first, since they keep Python busy while other threads are in LIBSVM.
        jobs: list[Callable[[], list[PieceSvm]]] = []
        if CellCandidate() in fits:
            for split, fit in zip(splits, fits[CellCandidate()], strict=True):
                jobs.append(partial(self._fill_in_cells, self.axes, split, budget, fit))
        jobs += self._piece_jobs(pieces, budget)
        for svm in chain.from_iterable(self._run(jobs, progress * (1 - _VIEW_SHARE))):
            fit = fits[svm.candidate][svm.fold]
            fit.margins[:, splits[svm.fold].test.searchsorted(svm.held_out)] = svm.margins
            fit.members.append(svm.member)
            fit.column_shares = svm.column_shares
        return fits

    def _all_pieces(
        self,
        candidates: Sequence[Candidate],
        splits: Sequence[RowSplit],
        budget: Budget,
        progress: float,
    ) -> list[Piece]:
        """Learn the kernel candidates' views on each split, and cut the SVMs' work into pieces."""
        by_view: dict[str, list[KernelCandidate]] = {}
        for candidate in candidates:
            if isinstance(candidate, KernelCandidate):
                by_view.setdefault(candidate.view, []).append(candidate)
        # The longest job must start first. That is the learned metric, which is the last view.
        jobs = [
            partial(self._pieces_of_view, view_candidates, fold, split, budget)
            for view_candidates in reversed(by_view.values())
            for fold, split in enumerate(splits)
        ]
        return _merged(list(chain.from_iterable(self._run(jobs, progress))))

    def _run(self, jobs: Sequence[Callable[[], Result]], progress: float) -> list[Result]:
        setup = self._task.setup
        rounds = progress * setup.settings.rounds
        if not jobs:
            setup.on_round(rounds)

        def run(job: Callable[[], Result]) -> Result:
            result = job()
            setup.on_round(rounds / len(jobs))
            return result

        return setup.workers.map(run, jobs)

    def _fill_in_cells(
        self, axes: list[Axis], split: RowSplit, budget: Budget, fit: FoldFit
    ) -> list[PieceSvm]:
        """It runs among the pieces' jobs, and so returns its kernel SVMs: none."""
        task = self._task
        fit.cells = boost_cells(task, axes, split, budget)
        fit.margins = task.margins(fit.cells.held_out_decisions, split.test)
        return []

    def _pieces_of_view(
        self, candidates: list[KernelCandidate], fold: int, split: RowSplit, budget: Budget
    ) -> list[Piece]:
        view = self.learner.learn(candidates[0].view, split.training, budget)
        whole = Piece(view, candidates, {fold: split})
        part_rows = self._task.setup.sample_size
        if len(split.training) <= part_rows:
            return [whole]
        return local_pieces(self._task, self.learner, whole, part_rows)

    def _piece_jobs(
        self, pieces: list[Piece], budget: Budget
    ) -> list[Callable[[], list[PieceSvm]]]:
        """As many may run at once as half of the memory budget has tables for."""
        task = self._task
        tolerance = budget.tolerance(regression=not task.problem.classes)
        if "tolerance" in task.settings.given:
            tolerance = task.settings.tolerance / task.problem.unit
        most_rows = max((len(piece.table_rows) for piece in pieces), default=0)
        piece_bytes = _TABLES_IN_A_PIECE * table_bytes(most_rows)
        room = threading.Semaphore(max(1, int(task.setup.workers.share / 2 / piece_bytes)))

        def solve(piece: Piece) -> list[PieceSvm]:
            with room:
                return list(solve_piece(task, self.learner, piece, tolerance))

        return [partial(solve, piece) for piece in pieces]


def _merged(pieces: list[Piece]) -> list[Piece]:
    """Folds that see all their rows through the same views become one piece, and come first."""
    whole: dict[tuple[object, ...], Piece] = {}
    for piece in pieces:
        if piece.partition is None:
            first = whole.setdefault(piece.view.views, piece)
            first.splits.update(piece.splits)
    merged = sorted(whole.values(), key=lambda piece: -len(piece.splits))
    return merged + [piece for piece in pieces if piece.partition is not None]
