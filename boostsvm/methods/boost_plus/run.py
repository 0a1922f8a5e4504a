"""One training of Boost-plus: judge the candidates, run the rounds, and fit the chosen."""

from statistics import mean

import numpy as np

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.candidates import (
    Candidate,
    CellCandidate,
    kernel_candidates,
    names_slack,
)
from boostsvm.methods.boost_plus.fitting import Fitter, FoldFit
from boostsvm.methods.boost_plus.judging import JUDGING_PROGRESS, Judgement, judge
from boostsvm.methods.boost_plus.record import weighted_sum
from boostsvm.methods.boost_plus.stagewise import Stagewise, Step
from boostsvm.methods.boost_plus.task import Task
from boostsvm.methods.setup import HeldOutSums, TrainingResult, TrainingSetup
from boostsvm.metrics import chosen_metric
from boostsvm.splitting.splitter import RowSplit
from boostsvm.support.arrays import distinct

# Cell members are tried only if their learning rates can add up to this for each class's score.
_LEAST_CELL_STEPS = 12
# The final run of cell members is longer than the folds' by this power of its gain in rows.
_CELL_GROWTH_POWER = 0.5
_UNJUDGED = (
    "no class spans two inner folds, so no kernel could be judged and the first stands alone"
)


def _candidates(task: Task, fitter: Fitter, budget: Budget) -> list[Candidate]:
    settings = task.settings
    found: list[Candidate] = []
    found += kernel_candidates(
        settings, not task.problem.classes, fitter.learner.names, task.is_partitioned
    )
    has_budget = budget.cell_members * budget.cell_rate >= _LEAST_CELL_STEPS * task.learned_scores
    if task.columns is not None and has_budget and not names_slack(settings) and fitter.axes:
        found.append(CellCandidate())
    return found


def _run_rounds(task: Task, rounds: Stagewise, candidate_count: int) -> tuple[list[Step], str]:
    """Each round's step, and why they ended."""
    if task.problem.classes and not rounds.outputs[:candidate_count].any():
        return [Step(candidate=0, beta=1.0, error=1.0, ensemble_error=1.0)], _UNJUDGED
    steps = []
    for step in iter(rounds.step, None):
        steps.append(step)
        if stopped := task.setup.stop_after(len(steps), step.ensemble_error):
            return steps, stopped
    if not steps:
        return steps, "no kernel did better than a constant, so the model ignores the features"
    return steps, f"no kernel could add anything after round {len(steps)}"


def _final_budget(task: Task, judgement: Judgement) -> Budget:
    """The final run of cell members holds no rows out, so the folds' runs tell it its length."""
    runs = [fit.cells for fit in judgement.fits.get(CellCandidate(), []) if fit.cells]
    if not runs:
        return Budget(len(task))
    growth = len(task) / mean(len(split.training) for split in judgement.splits)
    members = mean(len(run.model) for run in runs) * growth**_CELL_GROWTH_POWER
    return Budget(len(task), known_cell_members=round(members))


def _final_fits(
    task: Task, fitter: Fitter, judgement: Judgement, chosen: list[Candidate], keeps_folds: bool
) -> dict[Candidate, list[FoldFit]]:
    """For each chosen candidate, the fits whose mean is its term. The last is on all the rows.

    Cell members and local SVMs are random and rough, so the folds' fits stay and smooth them.
    """
    all_rows = RowSplit(np.arange(len(task)), np.arange(0))
    fits = fitter.fit(chosen, [all_rows], _final_budget(task, judgement), 1 - JUDGING_PROGRESS)
    for candidate in chosen:
        if keeps_folds and (task.is_partitioned or isinstance(candidate, CellCandidate)):
            fits[candidate] = judgement.fits[candidate] + fits[candidate]
    return fits


def train(setup: TrainingSetup) -> TrainingResult:
    task = Task(setup)
    fitter = Fitter(task)
    rows = task.sample(np.arange(len(task)), setup.settings.tune_rows or len(task))
    judgement = judge(task, fitter, _candidates(task, fitter, Budget(len(rows))), rows)
    candidates = list(judgement.fits)

    rounds = judgement.rounds(task, chosen_metric(setup.settings.metric, not task.problem.classes))
    steps, stopped = _run_rounds(task, rounds, len(candidates))
    # A model needs a member even if no round chose one.
    places = sorted({step.candidate for step in steps if step.candidate < len(candidates)}) or [0]
    chosen = [candidates[place] for place in places]
    fits = _final_fits(task, fitter, judgement, chosen, keeps_folds=len(rows) == len(task))

    held_out_rows = len(distinct(judgement.rows))
    model = weighted_sum(task, candidates, fits, steps, stopped, held_out_rows)
    row_weights = np.bincount(judgement.rows, rounds.row_weights(), len(task))
    final_weights = row_weights / (row_weights.sum() or 1.0)
    sums = rounds.sums
    if not task.problem.classes:
        sums = sums[0] * task.problem.unit + task.offsets
    return TrainingResult(model, final_weights, held_out=HeldOutSums(judgement.rows, sums))
