"""The columns of a study: what learns from a fold's training rows and is tested on the rest."""

import time
from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from boostsvm.methods.facts import Fit
from boostsvm.methods.method import Recipe
from boostsvm.metrics import STUDY_METRICS, Tally, metrics_for
from boostsvm.model.trained import TrainedModel, without_scores
from boostsvm.options.settings import Settings
from boostsvm.study.fold import Fold, LearnerOutput, LongestRun, Noise
from boostsvm.study.packed import PackedArray
from boostsvm.study.results import BASELINE, FoldResult, SearchResult
from boostsvm.support.arrays import Targets
from boostsvm.version import result_key

# Metrics of scores need a prediction of their own for each point of a curve, so they get few.
_SCORED_ROUNDS = [step * 10**power for power in range(4) for step in (1, 2, 5)]


class Learner(ABC):
    # The search that it will ask its fold for, if any.
    search: Settings | None = None
    # Learners of one family differ in their rounds alone.
    rounds = 0

    def __init__(self, title: str, identity: list[object], noise: Noise) -> None:
        self.title, self.noise = title, noise
        # A hash of all that its results depend on besides the rows.
        self.identity = self.family = result_key(*identity, *noise.identity)

    @abstractmethod
    def fit(self, fold: Fold) -> FoldResult: ...


class Majority(Learner):
    """Always predicts the commonest training class, or the mean target."""

    def __init__(self, noise: Noise) -> None:
        super().__init__("Majority", [BASELINE], noise)

    def fit(self, fold: Fold) -> FoldResult:
        targets, classes, rows = fold.training.targets, fold.training.schema.classes, len(fold.test)
        if classes is None:
            return fold.scored(LearnerOutput(np.full(rows, targets.mean())))
        commonest = np.full(rows, np.bincount(targets).argmax())
        return fold.scored(LearnerOutput(commonest, np.zeros((len(classes), rows))))


def _cut(model: TrainedModel, rounds: int) -> TrainedModel | None:
    if (first := model.method.first_rounds(model.ensemble, model.history, rounds)) is None:
        return None
    settings = model.settings.updated(rounds=rounds)
    return replace(model, settings=settings, ensemble=first[0], history=first[1], calibration=None)


def _asked(
    model: TrainedModel, fold: Fold, staged: bool = False
) -> tuple[LearnerOutput, Targets | None]:
    """The model's answer, and if asked for, its outcome by round and row."""
    classes = len(model.schema.classes or ())
    blocks = list(
        model.predict_blocks(
            fold.test, fold.workers, True, classes == 2, staged, with_probabilities=True
        )
    )
    said, probabilities, scores = without_scores(blocks), None, None
    if found := [block.probabilities for block in blocks if block.probabilities is not None]:
        scores = probabilities = np.vstack(found).T
    elif decisions := [block.decisions for block in blocks if block.decisions is not None]:
        scores = np.hstack(decisions) * [[1], [-1]]
    stages = None if said.stages is None else said.stages[model.history.stages]
    return LearnerOutput(said.outcome, said.ranking, probabilities, scores), stages


def _with_curves(result: FoldResult, stages: Targets, run: LongestRun, fold: Fold) -> FoldResult:
    truth, classes = fold.test.targets, fold.test.schema.classes
    if classes is None:
        values = {m.name: [m.measure(truth, one) for one in stages] for m in metrics_for(True)}
        return replace(
            result, curves={k: PackedArray.of(np.array(v, float)) for k, v in values.items()}
        )
    for rounds in (n for n in _SCORED_ROUNDS if n < len(stages) and n not in run.measured):
        shorter = _cut(run.model, rounds)
        run.measured[rounds] = fold.measured(_asked(shorter, fold)[0]) if shorter else {}
    earlier = (
        run.measured.get(n, {}) if n in _SCORED_ROUNDS else {} for n in range(1, len(stages))
    )
    by_round = [*earlier, result.metrics]
    return replace(
        result,
        tallies=PackedArray.of(
            np.array([Tally.of(truth, one, len(classes)) for one in stages], "i4")
        ),
        curves={
            name: PackedArray.of(np.array([values.get(name) for values in by_round], float))
            for name in result.metrics
            if STUDY_METRICS[name].needs != "tally"
        },
    )


class MethodLearner(Learner):
    def __init__(self, recipe: Recipe, noise: Noise) -> None:
        method, given = recipe.method, recipe.settings.given
        super().__init__(method.title, [method.name, method.version, given], noise)
        self._recipe, self.search, self.rounds = recipe, recipe.search, given.get("rounds", 0)
        self.family = result_key(method.name, {**given, "rounds": None}, *noise.identity)

    def _trained(self, fold: Fold, found: SearchResult | None) -> tuple[LongestRun, TrainedModel]:
        """The run that its model comes from, and the model."""
        run, recipe = fold.latest, self._recipe
        is_longer = run and run.family == self.family and run.model.settings.rounds > self.rounds
        # A calibration holds only for the rounds that it was made for.
        can_cut = self.rounds and not recipe.settings.probabilities
        if run and is_longer and can_cut and (model := _cut(run.model, self.rounds)):
            return run, model
        trainer, started = fold.trainer(recipe.settings), time.perf_counter()
        seeded = replace(recipe, settings=fold.seeded(recipe.settings))
        model = trainer.fit(seeded, found.tuned if found else None)
        fold.latest = LongestRun(self.family, model, time.perf_counter() - started, {})
        return fold.latest, model

    def _facts(self, model: TrainedModel, fold: Fold) -> dict[str, str]:
        settings, training = self._recipe.settings, fold.training
        size = model.method.draw_size(settings, training.strata)
        fit = Fit(settings, self.search, model.settings, model.ensemble, size, len(training))
        return model.method.facts(fit)

    def fit(self, fold: Fold) -> FoldResult:
        found = fold.searched(self.search) if self.search else None
        run, model = self._trained(fold, found)
        said, stages = _asked(model, fold, staged=model.method.is_ensemble and fold.with_curves)
        result, tuning_seconds = fold.scored(said), found.seconds if found else 0.0
        share = len(model.history.stages) / len(run.model.history.stages)
        return replace(
            result if stages is None else _with_curves(result, stages, run, fold),
            facts=self._facts(model, fold),
            members=len(model.ensemble.members),
            cost=model.settings.cost,
            gamma=model.settings.gamma,
            scale=model.settings.scale,
            options=model.repeating if found else None,
            capped=model.capped_members + (model.tuned.capped_cells if model.tuned else 0),
            seconds=tuning_seconds + share * run.seconds,
            tuning_seconds=tuning_seconds,
            is_cut=model is not run.model,
        )
