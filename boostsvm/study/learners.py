"""The columns of a study: what learns from a fold's training rows and is tested on the rest."""

import time
from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from boostsvm.methods.recipe import Recipe
from boostsvm.model.trained import TrainedModel
from boostsvm.options.settings import Settings
from boostsvm.study.facts import model_facts
from boostsvm.study.fold import Fold, LearnerOutput, LongestRun
from boostsvm.study.handicap import Handicap
from boostsvm.study.model_testing import tested
from boostsvm.study.results import BASELINE, FoldResult, SearchResult
from boostsvm.version import result_key


class Learner(ABC):
    """What fills one column of a study, or the baseline beside them."""

    # The search that it will ask its fold for, if any.
    search: Settings | None = None
    # The rounds that were asked of it, or 0 if it has none.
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
        targets = fold.training.targets
        classes = fold.training.schema.classes
        rows = len(fold.test)
        if classes is None:
            return fold.scored(LearnerOutput(np.full(rows, targets.mean())))
        commonest = np.full(rows, np.bincount(targets).argmax())
        # It ranks all rows alike, which gives an AUC of 0.5.
        return fold.scored(LearnerOutput(commonest, ranking=np.zeros((len(classes), rows))))


def _rounds_run(model: TrainedModel) -> int:
    return max(1, len(model.predictor.history.rounds))


class MethodLearner(Learner):
    """A `Method`, ours or a user's, at some settings."""

    def __init__(self, recipe: Recipe, code_identity: list[object], handicap: Handicap) -> None:
        """`code_identity` tells the method's code apart from any other."""
        given = recipe.settings.given
        super().__init__(recipe.method.title, [*code_identity, given], handicap)
        self.recipe = recipe
        self.search = recipe.search
        self.rounds = given.get("rounds", 0)
        self.effective = recipe.effective
        self.family = result_key(*code_identity, {**given, "rounds": None}, *handicap.identity)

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
        tuning_seconds = searched.seconds if searched else 0.0
        share_of_run = _rounds_run(model) / _rounds_run(run.model)
        return replace(
            tested(model, run, fold),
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
