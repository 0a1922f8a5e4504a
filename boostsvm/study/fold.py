"""One split's rows, and the work on them that its learners share."""

import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.metrics import PROBABILITY_METRICS, Tally, metrics_for
from boostsvm.model.inspection.shuffling import Responder
from boostsvm.model.trained import TrainedModel
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import Settings
from boostsvm.study.handicap import Handicap
from boostsvm.study.importance import ImportanceRequest
from boostsvm.study.packed import PackedArray
from boostsvm.study.resampling import Resampling, Split
from boostsvm.study.results import Answers, FoldResult, SearchResult
from boostsvm.support.arrays import Floats, Targets
from boostsvm.support.workers import Workers
from boostsvm.version import result_key

# Scores of many classes are rounded to a multiple of this, so that they compress to under half.
_SCORE_STEP = 2.0**-34


def search_name(search: Settings, handicap: Handicap) -> str:
    """A hash that is equal for the searches that would find the same C and γ on a split."""
    return result_key("search", search.given, *handicap.identity)


class LearnerOutput(NamedTuple):
    """A learner's answer on the test rows. All but the outcome are by class and row."""

    # Each row's class code or number.
    outcome: Targets
    # What AUC sorts the rows by.
    ranking: Floats | None = None
    probabilities: Floats | None = None
    # These are stored in place of the ranking, if they order the rows alike but mean more to a
    # reader, as probabilities and decision values do.
    scores: Floats | None = None


class LongestRun(NamedTuple):
    """A trained model, from which learners of its family may cut those of fewer rounds."""

    family: str
    model: TrainedModel
    seconds: float
    # The metrics after some numbers of rounds, as far as they have been measured.
    measured: dict[int, dict[str, float | None]]


@dataclass
class Fold:
    # The training rows, with the handicap already applied.
    training: Dataset
    test: Dataset
    resampling: Resampling
    split: Split
    handicap: Handicap
    workers: Workers
    # The searches that were stored or have been run, by `search_name`.
    searches: dict[str, SearchResult]
    # Whether to measure what only a study's folder shows: each round's score, and diversity.
    with_evidence: bool
    # This is None unless the study asks for the columns' importance.
    importance: ImportanceRequest | None = None
    # The model that was trained last.
    latest: LongestRun | None = None
    _trainers: dict[tuple[str, str], Trainer] = field(default_factory=dict)

    def trainer(self, settings: Settings) -> Trainer:
        """The trainer that holds the scaled rows and the kernel table for those settings."""
        key = (settings.scale, settings.kernel)
        if key not in self._trainers:
            # Only the latest is kept, or a sweep would hold a copy of the rows for each value.
            self._trainers.clear()
            self._trainers[key] = Trainer(
                self.training, settings.scale, settings.kernel, self.workers
            )
        return self._trainers[key]

    def seeded(self, settings: Settings) -> Settings:
        """The settings with this split's own seed."""
        return settings.updated(seed=self.resampling.seed(settings.seed, self.split))

    def searched(self, search: Settings) -> SearchResult:
        """The result of that search, which runs only for the first learner that asks."""
        name = search_name(search, self.handicap)
        if name not in self.searches:
            trainer = self.trainer(search)
            started = time.perf_counter()
            tuned = trainer.tune(self.seeded(search))
            self.searches[name] = SearchResult(tuned, time.perf_counter() - started)
        return self.searches[name]

    def with_importance(self, result: FoldResult, respond: Responder) -> FoldResult:
        """The result with the columns' importance, if the study asks for it."""
        request = self.importance
        if request is None:
            return result
        seed = self.resampling.seed(request.seed, self.split)
        found = request.measured(respond, self.training, self.test, seed, self.workers)
        return replace(result, importance=found)

    def measured(self, output: LearnerOutput) -> dict[str, float | None]:
        """Every metric of that answer, by name."""
        truth = self.test.targets
        values = {
            metric.name: metric.measure(truth, output.outcome, output.ranking)
            for metric in metrics_for(self.test.is_regression)
        }
        if output.probabilities is not None:
            for metric in PROBABILITY_METRICS:
                values[metric.name] = metric.formula(truth, output.probabilities)
        return values

    def scored(self, output: LearnerOutput) -> FoldResult:
        """The record of that answer: its metrics, and its prediction for each row."""
        truth = self.test.targets
        classes = len(self.test.schema.classes or ())
        tally = None
        stored_scores = None
        if classes:
            tally = np.array(Tally.of(truth, output.outcome, classes)).tolist()
            stored_scores = _packed_scores(output, classes)
        answers = Answers(
            lines=PackedArray.of(self.test.lines),
            truth=PackedArray.of(truth),
            outcome=PackedArray.of(output.outcome),
            scores=stored_scores,
        )
        return FoldResult(len(truth), self.measured(output), tally, answers)


def _packed_scores(output: LearnerOutput, classes: int) -> PackedArray | None:
    scores = output.ranking if output.scores is None else output.scores
    if scores is None:
        return None
    if classes > 2:
        scores = (scores / _SCORE_STEP).round() * _SCORE_STEP
    return PackedArray.of(scores)
