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
from boostsvm.methods.boost_plus.pieces import Piece, SolvedPiece, local_pieces, solved_piece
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
    members: list[Member] = field(default_factory=list)
    cells: CellRun | None = None
    # What the learned metric makes of each column.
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
        """Each candidate on each split. It reports that share of the training as done."""
        task = self._task
        rivals = max(1, task.problem.classes - 1)
        fits = {
            candidate: [FoldFit(np.zeros((rivals, len(split.test)))) for split in splits]
            for candidate in candidates
        }
        by_view: dict[str, list[KernelCandidate]] = {}
        for candidate in candidates:
            if isinstance(candidate, KernelCandidate):
                by_view.setdefault(candidate.view, []).append(candidate)
        # The longest jobs must start first: the learned metric, which is the last view, and then
        # the cell members, which keep Python busy while other threads are in LIBSVM.
        view_jobs = [
            partial(self._pieces, alike, fold, split, budget)
            for alike in reversed(by_view.values())
            for fold, split in enumerate(splits)
        ]
        pieces = _merged(list(chain.from_iterable(self._run(view_jobs, progress * _VIEW_SHARE))))
        cell_jobs: list[Callable[[], list[SolvedPiece]]] = [
            partial(self._fit_cells, self.axes, split, budget, fit)
            for split, fit in zip(splits, fits.get(CellCandidate(), []), strict=False)
        ]
        jobs = [*cell_jobs, *self._piece_jobs(pieces, budget)]
        for result in chain.from_iterable(self._run(jobs, progress * (1 - _VIEW_SHARE))):
            fit = fits[result.candidate][result.fold]
            fit.margins[:, splits[result.fold].test.searchsorted(result.held_out)] = result.margins
            fit.members.append(result.member)
            fit.column_shares = result.column_shares
        return fits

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

    def _fit_cells(
        self, axes: list[Axis], split: RowSplit, budget: Budget, fit: FoldFit
    ) -> list[SolvedPiece]:
        """It fills in the fit, which has no kernel SVMs."""
        task = self._task
        fit.cells = boost_cells(task, axes, split, budget)
        fit.margins = task.margins(fit.cells.held_out_decisions, split.test)
        return []

    def _pieces(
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
    ) -> list[Callable[[], list[SolvedPiece]]]:
        """As many may run at once as half of the memory budget has tables for."""
        task = self._task
        tolerance = budget.tolerance(regression=not task.problem.classes)
        if "tolerance" in task.settings.given:
            tolerance = task.settings.tolerance / task.problem.unit
        most_rows = max((len(piece.table_rows) for piece in pieces), default=0)
        piece_bytes = _TABLES_IN_A_PIECE * table_bytes(most_rows)
        room = threading.Semaphore(max(1, int(task.setup.workers.share / 2 / piece_bytes)))

        def solve(piece: Piece) -> list[SolvedPiece]:
            with room:
                return list(solved_piece(task, self.learner, piece, tolerance))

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
