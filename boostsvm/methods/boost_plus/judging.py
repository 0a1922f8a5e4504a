"""Judging the candidates on held-out rows, a few folds at a time, with the weak ones dropped."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.candidates import Candidate, KernelCandidate
from boostsvm.methods.boost_plus.fitting import Fitter, FoldFit
from boostsvm.methods.boost_plus.pruning import survivors
from boostsvm.methods.boost_plus.stagewise import Stagewise, stagewise
from boostsvm.methods.boost_plus.task import Task
from boostsvm.metrics import Metric
from boostsvm.splitting.splitter import RowSplit
from boostsvm.support.arrays import Floats, Ints

_FOLDS = 5
# No candidate is dropped before this many rows have been held out.
_LEAST_EVIDENCE = 300
# By chance, a useless candidate lowers the loss by about this many rows' shares of it.
_CHANCE_GAIN = 0.5
# Screening pays only if a fold has this many times the rows of its sample.
_LEAST_SCREENING_FACTOR = 2
# The shares of the training's progress that screening and the folds stand for.
_SCREENING_PROGRESS = 0.1
JUDGING_PROGRESS = 0.7


class Judged(NamedTuple):
    splits: list[RowSplit]
    # Each candidate's fit on each split.
    fits: dict[Candidate, list[FoldFit]]

    @property
    def rows(self) -> Ints:
        """The held-out rows of one split after another."""
        return np.concatenate([split.test for split in self.splits])

    def loop(self, task: Task, metric: Metric | None = None) -> Stagewise:
        """The rounds over these candidates, before the first."""
        margins = np.array([np.hstack([fit.margins for fit in own]) for own in self.fits.values()])
        margins *= np.concatenate([_can_be_judged(task, split) for split in self.splits])
        return stagewise(task, self.rows, margins, metric)


def _can_be_judged(task: Task, split: RowSplit) -> Floats:
    """By held-out row, 1; or 0 if training lacks its class, so that it says nothing of an SVM."""
    strata = task.problem.strata
    return np.isin(strata[split.test], strata[split.training]).astype(float)


def _splits(task: Task, rows: Ints) -> list[RowSplit]:
    given = task.settings.given.get("tune_folds")
    splitter = task.problem.splitter[rows]
    strata = task.strata[rows]
    rng = task.rng("folds", rows)
    count = given or _FOLDS
    wanted = given or Budget(len(rows)).judged_folds
    drawn = [splitter.folds(strata, count, rng) for _ in range(math.ceil(wanted / count))]
    # Blocks of time, or a few groups, give the same folds again. The latest block comes first.
    splits = {split.test.tobytes(): split for folds in drawn for split in reversed(list(folds))}
    first = list(splits.values())[:wanted]
    return [RowSplit(rows[split.training], np.sort(rows[split.test])) for split in first]


def _screened(
    task: Task, fitter: Fitter, candidates: list[Candidate], split: RowSplit, budget: Budget
) -> list[Candidate]:
    """Those that do best when all are trained on a sample of the split's rows.

    Cell members gain the most from more rows and cost the least, so they always go on.
    """
    size = budget.screening_rows
    if len(split.training) < _LEAST_SCREENING_FACTOR * size:
        task.setup.on_round(_SCREENING_PROGRESS * task.settings.rounds)
        return candidates
    sampled = [RowSplit(task.sample(split.training, size), task.sample(split.test, size))]
    fits = fitter.fit(candidates, sampled, Budget(size), _SCREENING_PROGRESS)
    loop = Judged(sampled, fits).loop(task)
    kernels = [one for one in candidates if isinstance(one, KernelCandidate)]
    return survivors(candidates, loop, kernels, 0, budget.finalists)


def _first_splits(splits: Sequence[RowSplit]) -> int | None:
    """How many hold out enough rows to drop candidates by, if any do."""
    held_out = np.cumsum([len(split.test) for split in splits])
    return (
        int(held_out.searchsorted(_LEAST_EVIDENCE)) + 1 if held_out[-1] >= _LEAST_EVIDENCE else None
    )


def judged(task: Task, fitter: Fitter, candidates: list[Candidate], rows: Ints) -> Judged:
    """The candidates that are left after folds of these rows, with their fits."""
    budget = Budget(len(rows))
    splits = _splits(task, rows)
    candidates = _screened(task, fitter, candidates, splits[0], budget)
    progress = JUDGING_PROGRESS - _SCREENING_PROGRESS
    count = _first_splits(splits)
    if count is None:
        return Judged(splits, fitter.fit(candidates, splits, budget, progress))
    first = fitter.fit(candidates, splits[:count], budget, progress * count / len(splits))
    loop = Judged(splits[:count], first).loop(task)
    # Cheap candidates stay, as long as there is room: many weak ones steady a sum on few rows.
    costly = [one for one in candidates if task.is_partitioned or one.is_costly]
    least_gain = budget.least_gain + _CHANCE_GAIN / len(loop.weights)
    candidates = survivors(candidates, loop, costly, least_gain, budget.finalists)
    later = fitter.fit(candidates, splits[count:], budget, progress * (1 - count / len(splits)))
    return Judged(splits, {one: first[one] + later[one] for one in candidates})
