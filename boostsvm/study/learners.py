"""The columns of a study: what learns from a fold's training rows and is tested on the rest."""

import time
from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from boostsvm.methods.recipe import Recipe
from boostsvm.metrics import MAE, MSE, STUDY_METRICS, Tally
from boostsvm.model.inspection.shuffling import model_responder
from boostsvm.model.trained import TrainedModel
from boostsvm.options.settings import Settings
from boostsvm.predictors.predictor import Prediction, Wanted
from boostsvm.study.diversity import measure_diversity
from boostsvm.study.facts import model_facts
from boostsvm.study.fold import Fold, LearnerOutput, LongestRun
from boostsvm.study.handicap import Handicap
from boostsvm.study.packed import PackedArray
from boostsvm.study.results import BASELINE, FoldResult, SearchResult
from boostsvm.support.arrays import Targets
from boostsvm.version import result_key

# AUC and log loss need a prediction of their own for each point of a curve, so they are measured
# only after 1, 2, 5, 10, 20, ... rounds.
_SCORED_ROUNDS = [step * 10**power for power in range(4) for step in (1, 2, 5)]


class Learner(ABC):
    # The search that it will ask its fold for, if any.
    search: Settings | None = None
    rounds = 0
    # The names of the options that can change its results.
    effective: frozenset[str] = frozenset()

    def __init__(self, title: str, identity: list[object], handicap: Handicap) -> None:
        self.title = title
        self.handicap = handicap
        # A hash of all that its results depend on besides the rows.
        self.identity = result_key(*identity, *handicap.identity)
        # Learners of one family differ in their rounds alone.
        self.family = self.identity

    @abstractmethod
    def fit(self, fold: Fold) -> FoldResult: ...


class Majority(Learner):
    """Always predicts the commonest training class, or the mean target."""

    def __init__(self, handicap: Handicap) -> None:
        super().__init__("Majority", [BASELINE], handicap)

    def fit(self, fold: Fold) -> FoldResult:
        targets, classes = fold.training.targets, fold.training.schema.classes
        rows = len(fold.test)
        if classes is None:
            return fold.scored(LearnerOutput(np.full(rows, targets.mean())))
        commonest = np.full(rows, np.bincount(targets).argmax())
        return fold.scored(LearnerOutput(commonest, np.zeros((len(classes), rows))))


def _predicted(model: TrainedModel, fold: Fold, with_evidence: bool = False) -> Prediction:
    wanted = Wanted.RANKING | Wanted.PROBABILITIES
    if with_evidence:
        wanted |= Wanted.STAGES | Wanted.MEMBERS
    if len(model.class_names) == 2:
        # A lone SVM's scores are its decision values, which read better than its ranking.
        wanted |= Wanted.SCORES
    blocks = model.predict_blocks(fold.test, wanted, fold.workers)
    if model.predictor.has_probabilities:
        blocks = (block._replace(decisions=None) for block in blocks)
    return Prediction.of_blocks(block._replace(scores=None) for block in blocks)


def _output(prediction: Prediction) -> LearnerOutput:
    probabilities = scores = None
    if prediction.probabilities is not None:
        probabilities = scores = prediction.probabilities.T
    elif prediction.decisions is not None:
        scores = np.vstack([prediction.decisions, -prediction.decisions])
    return LearnerOutput(prediction.outcome, prediction.ranking, probabilities, scores)


def _regression_curves(stages: Targets, truth: Targets) -> dict[str, PackedArray]:
    """The curves of RMSE and R² are not stored, since they follow from that of MSE."""
    return {
        metric.name: PackedArray.of(np.array([metric.measure(truth, s) for s in stages], float))
        for metric in (MSE, MAE)
    }


def _score_curves(
    result: FoldResult, rounds: int, run: LongestRun, fold: Fold
) -> dict[str, PackedArray]:
    """The metrics that no tally gives, with NaN after the rounds at which they are not measured."""
    by_round: list[dict[str, float | None]] = [{}] * (rounds - 1) + [result.metrics]
    for count in (count for count in _SCORED_ROUNDS if count < rounds):
        if count not in run.measured:
            shorter = run.model.first_rounds(count)
            run.measured[count] = (
                fold.measured(_output(_predicted(shorter, fold))) if shorter else {}
            )
        by_round[count - 1] = run.measured[count]
    return {
        name: PackedArray.of(np.array([values.get(name) for values in by_round], float))
        for name in result.metrics
        if STUDY_METRICS[name].needs != "tally"
    }


def _with_curves(result: FoldResult, stages: Targets, run: LongestRun, fold: Fold) -> FoldResult:
    truth, classes = fold.test.targets, fold.test.schema.classes
    if classes is None:
        return replace(result, curves=_regression_curves(stages, truth))
    tallies = np.array([Tally.of(truth, outcome, len(classes)) for outcome in stages], np.int32)
    curves = _score_curves(result, len(stages), run, fold)
    return replace(result, tallies=PackedArray.of(tallies), curves=curves)


def _rounds_run(model: TrainedModel) -> int:
    return max(1, len(model.predictor.history.rounds))


class MethodLearner(Learner):
    def __init__(self, recipe: Recipe, source: list[object], handicap: Handicap) -> None:
        """`source` tells the method's code apart from any other."""
        given = recipe.settings.given
        super().__init__(recipe.method.title, [*source, given], handicap)
        self.recipe = recipe
        self.search = recipe.search
        self.rounds = given.get("rounds", 0)
        self.effective = recipe.effective
        self.family = result_key(*source, {**given, "rounds": None}, *handicap.identity)

    def _cut_from(self, run: LongestRun) -> TrainedModel | None:
        """Its model as the first rounds of a longer run, if that is exactly what it would train."""
        is_longer = run.family == self.family and run.model.settings.rounds > self.rounds > 0
        # A calibration holds only for the rounds that it was made for.
        if not is_longer or run.model.depends_on_rounds or self.recipe.settings.probabilities:
            return None
        return run.model.first_rounds(self.rounds)

    def _trained(
        self, fold: Fold, searched: SearchResult | None
    ) -> tuple[LongestRun, TrainedModel]:
        """The run that its model comes from, and the model."""
        if fold.latest and (model := self._cut_from(fold.latest)):
            return fold.latest, model
        recipe = self.recipe
        trainer = fold.trainer(recipe.settings)
        started = time.perf_counter()
        seeded = replace(recipe, settings=fold.seeded(recipe.settings))
        model = trainer.fit(seeded, searched.tuned if searched else None)
        fold.latest = LongestRun(self.family, model, time.perf_counter() - started, {})
        return fold.latest, model

    def fit(self, fold: Fold) -> FoldResult:
        searched = fold.searched(self.search) if self.search else None
        run, model = self._trained(fold, searched)
        prediction = _predicted(model, fold, fold.with_evidence)
        result = fold.scored(_output(prediction))
        if prediction.stages is not None:
            result = _with_curves(result, prediction.stages, run, fold)
        if prediction.members is not None:
            classes = len(model.class_names)
            diversity = measure_diversity(prediction.members, fold.test.targets, classes)
            result = replace(result, diversity=diversity)
        result = fold.with_importance(result, model_responder(model, fold.workers))
        tuning_seconds = searched.seconds if searched else 0.0
        share_of_run = _rounds_run(model) / _rounds_run(run.model)
        return replace(
            result,
            facts=model_facts(self.recipe, model, fold.training.strata),
            members=model.predictor.description(model.settings).values["members"],
            cost=model.settings.cost,
            gamma=model.settings.gamma,
            scale=model.settings.scale,
            options=model.repeating if searched else None,
            capped=model.predictor.capped_svms + (model.tuned.capped_cells if model.tuned else 0),
            seconds=tuning_seconds + share_of_run * run.seconds,
            tuning_seconds=tuning_seconds,
            is_cut=model is not run.model,
        )
