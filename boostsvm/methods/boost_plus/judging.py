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

# The rows are cut into this many folds, unless --tune-folds is given.
_FOLDS = 5
# No candidate is dropped before this many rows have been held out.
_ROWS_BEFORE_DROPPING = 300
# By chance alone, a useless candidate lowers the loss by about this many times one row's share.
_CHANCE_GAIN = 0.5
# Screening pays only if a fold has this many times the rows of its sample.
_LEAST_SCREENING_FACTOR = 2
# This share of the training counts as done after screening.
_SCREENING_PROGRESS = 0.1
# This share counts as done after all the judging.
JUDGING_PROGRESS = 0.7


class Judgement(NamedTuple):
    splits: list[RowSplit]
    # Each candidate's fit on each split.
    fits: dict[Candidate, list[FoldFit]]

    @property
    def rows(self) -> Ints:
        """The held-out rows of one split after another."""
        return np.concatenate([split.test for split in self.splits])

    def rounds(self, task: Task, metric: Metric | None = None) -> Stagewise:
        """The rounds over these candidates' held-out margins, ready for the first step."""
        margins = np.array([np.hstack([fit.margins for fit in own]) for own in self.fits.values()])
        margins *= np.concatenate([_can_be_judged(task, split) for split in self.splits])
        return stagewise(task, self.rows, margins, metric)


def _can_be_judged(task: Task, split: RowSplit) -> Floats:
    """By held-out row, 1; or 0 if training lacks its class, so that it says nothing of an SVM."""
    strata = task.problem.strata
    return np.isin(strata[split.test], strata[split.training]).astype(float)


def _splits(task: Task, rows: Ints) -> list[RowSplit]:
    """As many folds of these rows as the user or the budget wants judged."""
    given = task.settings.given.get("tune_folds")
    splitter = task.problem.splitter[rows]
    strata = task.strata[rows]
    rng = task.rng("folds", rows)
    count = given or _FOLDS
    wanted = given or Budget(len(rows)).judged_folds
    drawn = [splitter.folds(strata, count, rng) for _ in range(math.ceil(wanted / count))]
    # Blocks of time, or a few groups, give the same folds in each draw, and those count once.
    # Reversing them puts the latest block of time first.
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
    rounds = Judgement(sampled, fits).rounds(task)
    kernels = [one for one in candidates if isinstance(one, KernelCandidate)]
    return survivors(candidates, rounds, kernels, least_gain=0, most_kernels=budget.finalists)


def _folds_before_dropping(splits: Sequence[RowSplit]) -> int | None:
    """How many folds hold out enough rows to drop candidates by, or None if even all do not."""
    held_out = np.cumsum([len(split.test) for split in splits])
    if held_out[-1] < _ROWS_BEFORE_DROPPING:
        return None
    return int(held_out.searchsorted(_ROWS_BEFORE_DROPPING)) + 1


def judge(task: Task, fitter: Fitter, candidates: list[Candidate], rows: Ints) -> Judgement:
    """The candidates that are left after folds of these rows, with their fits."""
    budget = Budget(len(rows))
    splits = _splits(task, rows)
    candidates = _screened(task, fitter, candidates, splits[0], budget)
    progress = JUDGING_PROGRESS - _SCREENING_PROGRESS
    count = _folds_before_dropping(splits)
    if count is None:
        return Judgement(splits, fitter.fit(candidates, splits, budget, progress))
    first = fitter.fit(candidates, splits[:count], budget, progress * count / len(splits))
    rounds = Judgement(splits[:count], first).rounds(task)
    # Cheap candidates stay, as long as there is room: many weak ones steady a sum on few rows.
    costly = [one for one in candidates if task.is_partitioned or one.is_costly]
    least_gain = budget.least_gain + _CHANCE_GAIN / len(rounds.weights)
    candidates = survivors(candidates, rounds, costly, least_gain, budget.finalists)
    later = fitter.fit(candidates, splits[count:], budget, progress * (1 - count / len(splits)))
    return Judgement(splits, {one: first[one] + later[one] for one in candidates})
