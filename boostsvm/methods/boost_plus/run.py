"""One training of Boost-plus: judge the candidates, run the rounds, and fit the chosen."""

from dataclasses import replace

import numpy as np

from boostsvm.methods.boost_plus.candidates import Candidate, candidates
from boostsvm.methods.boost_plus.growing import held_out_margins, local_members, whole_members
from boostsvm.methods.boost_plus.record import recorded
from boostsvm.methods.boost_plus.stagewise import Logistic, Squared, Stagewise, Step
from boostsvm.methods.boost_plus.view_learner import ViewLearner, is_wide, strata_of
from boostsvm.methods.setup import TrainingResult, TrainingSetup
from boostsvm.metrics import Metric, chosen_metric
from boostsvm.predictors.history import History
from boostsvm.predictors.member import Member
from boostsvm.predictors.weighted_sum import WeightedSum
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Floats, Ints, distinct
from boostsvm.svm.batch import SvmBatch
from boostsvm.svm.problem import rows_with_pairs_up_to

# Beyond this many rows, candidates are judged on a sample. Local members' views are learned on one.
_MANY_ROWS, _JUDGED_ROWS, _VIEWED_ROWS = 3000, 2000, 10_000
# Learning a dense view takes about ten copies of its rows.
_VIEWED_ENTRIES = 2_000_000
# A part's rows: the fewest, or the most if many classes would leave its largest pair this small.
_PART_ROWS, _SMALL_PAIR = (2000, 4600), 500
# Trial rounds share out this many partitions, and twice as many where each has few parts. Below a
# least share of the weight, a candidate gets none.
_TRIAL_ROUNDS, _CUTS, _FEW_PARTS, _LEAST_SHARE = 50, 4, 4, 0.1
# Up to so many rows: the inner folds, and the times that they are drawn.
_FOLDS = {300: (5, 3), 1000: (5, 1), np.inf: (3, 1)}
# A numeric target is in standard deviations. The sum evens out a loose solution's errors,
# and that of local members those of a still looser one.
_EPSILON, _CLASS_TOLERANCE, _NUMBER_TOLERANCE = 0.05, 0.03, 0.01
_LOOSER = 5
# The most targets at either end that may be strays.
_STRAYS = 2
_UNJUDGED = (
    "no class spans two inner folds, so no kernel could be judged and the first stands alone"
)


def part_size(strata: Ints) -> int:
    if len(strata) <= max(_PART_ROWS):
        return len(strata)
    return int(np.clip(rows_with_pairs_up_to(_SMALL_PAIR, strata), *_PART_ROWS))


def _winsorised(targets: Floats) -> Floats:
    """Squared error would chase a stray target, so it is pulled in to one range from the rest."""
    if len(targets) < 10 * _STRAYS:
        return targets
    low, high = np.sort(targets)[[_STRAYS, -1 - _STRAYS]]
    return targets.clip(2 * low - high, 2 * high - low) if low < high else targets


class Run:
    def __init__(self, setup: TrainingSetup) -> None:
        self.setup, self.settings, problem = setup, setup.settings, setup.problem
        # Scaled so that equal weights are exactly 1.
        weights = setup.row_weights / setup.row_weights.max()
        weights /= weights.mean()
        if problem.classes:
            self.unit, targets, tolerance = 1.0, problem.targets, _CLASS_TOLERANCE
            self.offsets = np.log(np.bincount(targets, weights, problem.classes).clip(0.5))
        else:
            targets = _winsorised(problem.targets)
            self.unit, tolerance = float(targets.std()) or 1.0, _NUMBER_TOLERANCE
            self.offsets = np.average(targets, weights=weights, keepdims=True)
            # Rounded, targets tie alike in any unit.
            targets = ((targets - self.offsets) / self.unit).round(6)
        given = self.settings.given
        tolerance *= _LOOSER if len(problem) > _MANY_ROWS else 1
        formulation = replace(
            problem.formulation,
            tolerance=given.get("tolerance", tolerance * self.unit) / self.unit,
            epsilon=given.get("epsilon", _EPSILON * self.unit) / self.unit,
            shrinking=given.get("shrinking", False),
        )
        self.problem = replace(problem, targets=targets, formulation=formulation, unit=self.unit)
        self.is_wide = is_wide(problem.points, _VIEWED_ROWS)

    def rows(self, most: int) -> Ints:
        """All rows or a stratified sample, sorted by class, as the solver reads them."""
        rows = np.arange(len(self.problem))
        if most < len(rows):
            rows = stratified_sample(strata_of(self.problem), most, self.setup.rng(1))
        return rows[np.argsort(self.problem.strata[rows], kind="stable")]

    def view_learner(self, rows: Ints) -> ViewLearner:
        return ViewLearner(
            self.problem[rows], self.is_wide, bool(self.settings.gamma), self.settings.seed
        )

    def loop(self, rows: Ints, margins: Floats, metric: Metric | None = None) -> Stagewise:
        problem, weights = self.problem[rows], self.setup.row_weights[rows]
        # Each row counts once in all, however often it was judged.
        weights = weights / weights.sum() * len(distinct(rows))
        if problem.classes:
            return Logistic(problem, margins, weights, self.offsets, metric)
        return Squared(problem, margins, weights, self.unit)

    def partitions_earned(self, rows: Ints, margins: Floats) -> Ints:
        """For each candidate, how many ways it gets to cut the rows."""
        trial = self.loop(rows, margins)
        for _ in range(_TRIAL_ROUNDS):
            trial.step()
        betas = trial.betas[: len(margins)]
        shares = betas / betas.sum() if betas.any() else np.eye(len(betas))[0]
        cuts = _CUTS * (2 if len(self.problem) <= _FEW_PARTS * self.setup.sample_size else 1)
        return np.maximum(1, cuts * shares).round().astype(np.int64) * (
            shares >= min(_LEAST_SHARE, shares.max())
        )

    def boosted(self, loop: Stagewise) -> tuple[list[Step], str]:
        if self.problem.classes and not loop.outputs[:-2].any():
            return [Step(0, 1.0, 1.0, 1.0)], _UNJUDGED
        steps = []
        for step in iter(loop.step, None):
            steps.append(step)
            if stopped := self.setup.stop_after(len(steps), step.ensemble_error):
                return steps, stopped
        return steps, f"no kernel could add anything after round {len(steps)}"

    def members(self, chosen: dict[Candidate, int], judged: ViewLearner) -> list[Member]:
        """With their support among the training rows, and their outputs in the target's unit."""
        rows = self.rows(len(self.problem))
        if len(rows) <= self.setup.sample_size:
            view_learner = judged if len(judged.problem) == len(rows) else self.view_learner(rows)
            members = whole_members(self.setup, view_learner, list(chosen))
        else:
            width = self.problem.points.values.shape[1]
            fitting = max(_JUDGED_ROWS, _VIEWED_ENTRIES // max(1, width))
            viewed = _VIEWED_ROWS if self.is_wide else min(_VIEWED_ROWS, fitting)
            view_learner = self.view_learner(self.rows(viewed))
            members = local_members(self.setup, self.problem, rows, view_learner, chosen)

        def restored(svm: SvmBatch) -> SvmBatch:
            coef, rho = svm.coef * self.unit, svm.rho * self.unit
            return replace(svm, support=rows[svm.support], coef=coef, rho=rho)

        return [replace(member, svm=restored(member.svm)) for member in members]

    def judged(self) -> tuple[ViewLearner, Ints, dict[Candidate, int], Floats]:
        """The candidates worth a round, with their numbers of cuts; and their margins on rows."""
        settings, count = self.settings, len(self.problem)
        sample = self.rows(settings.tune_rows or (_JUDGED_ROWS if count > _MANY_ROWS else count))
        folds, repeats = next(way for most, way in _FOLDS.items() if len(sample) <= most)
        folds, rows = settings.given.get("tune_folds", folds), np.tile(sample, repeats)
        view_learner = self.view_learner(sample)
        pool = candidates(
            settings, not self.problem.classes, view_learner.names, count > _MANY_ROWS
        )
        margins = held_out_margins(self.setup, view_learner, pool, folds, repeats)
        earned = (
            self.partitions_earned(rows, margins) if count > _MANY_ROWS else np.ones(len(pool), int)
        )
        cuts = {one: int(own) for one, own in zip(pool, earned, strict=True) if own}
        return view_learner, rows, cuts, margins[earned > 0]

    def result(self) -> TrainingResult:
        settings, count = self.settings, len(self.problem)
        view_learner, rows, cuts, margins = self.judged()
        pool, judged = list(cuts), view_learner.problem
        metric = chosen_metric(settings.metric, not self.problem.classes)
        steps, stopped = self.boosted(loop := self.loop(rows, margins, metric))
        used = sorted({step.candidate for step in steps if step.candidate < len(pool)}) or [0]
        members = self.members({pool[place]: cuts[pool[place]] for place in used}, view_learner)

        labels = [one.label(settings) for one in pool]
        rounds, path = recorded(steps, labels, members, not self.problem.classes)
        history = History(stopped, rounds, None, len(judged) if len(judged) < count else None)
        row_weights = np.bincount(rows, loop.row_weights(), count)
        model = WeightedSum.of(self.problem.points, members, history, path, self.offsets)
        return TrainingResult(model, row_weights / (row_weights.sum() or 1.0))
