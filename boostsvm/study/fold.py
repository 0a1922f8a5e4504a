"""One split's rows, the noise on its training labels, and the work that learners share."""

import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.metrics import PROBABILITY_METRICS, Tally, metrics_for
from boostsvm.model.trained import TrainedModel
from boostsvm.model.trainer import Trainer
from boostsvm.options.settings import Settings
from boostsvm.study.packed import PackedArray
from boostsvm.study.resampling import Resampling, Split
from boostsvm.study.results import Answers, FoldResult, SearchResult
from boostsvm.support.arrays import Floats, Targets
from boostsvm.support.workers import Workers
from boostsvm.version import result_key

# Scores of many classes are stored to this step, which more than halves their size.
_SCORE_STEP = 2.0**-34
# Apart from the streams of folds and rounds, which count from 0.
_NOISE_STREAM = 2**32 - 1


class Noise(NamedTuple):
    """A share of the training labels, each flipped to another class at random."""

    share: float
    seed: int

    @property
    def identity(self) -> list[object]:
        return ["noise", *self] if self.share else []

    def added(self, training: Dataset, split: Split) -> Dataset:
        if not self.share:
            return training
        rng = np.random.default_rng([self.seed, *split, _NOISE_STREAM])
        rows, classes = len(training), len(training.schema.classes or ())
        # Drawn for all rows, so that a larger share adds to the flips of a smaller one.
        is_flipped = rng.permutation(rows) < round(self.share * rows)
        steps = rng.integers(1, classes, rows) * is_flipped
        return replace(training, targets=(training.targets + steps) % classes)


def search_name(search: Settings, noise: Noise) -> str:
    return result_key("search", search.given, *noise.identity)


class LearnerOutput(NamedTuple):
    """A learner's answer on the test rows. All but the outcome are by class and row."""

    outcome: Targets
    ranking: Floats | None = None
    probabilities: Floats | None = None
    # What to store, if it reads better than the ranking and orders the rows alike.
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
    training: Dataset
    test: Dataset
    resampling: Resampling
    split: Split
    noise: Noise
    workers: Workers
    searches: dict[str, SearchResult]
    with_curves: bool
    latest: LongestRun | None = None
    _trainers: dict[tuple[str, str], Trainer] = field(default_factory=dict)

    def trainer(self, settings: Settings) -> Trainer:
        # Only the latest is kept, so that a sweep does not hold a copy of the rows for each value.
        if (key := (settings.scale, settings.kernel)) not in self._trainers:
            self._trainers.clear()
            self._trainers[key] = Trainer(self.training, *key, self.workers)
        return self._trainers[key]

    def seeded(self, settings: Settings) -> Settings:
        return settings.updated(seed=self.resampling.seed(settings.seed, self.split))

    def searched(self, search: Settings) -> SearchResult:
        if (name := search_name(search, self.noise)) not in self.searches:
            trainer, started = self.trainer(search), time.perf_counter()
            tuned = trainer.tune(self.seeded(search))
            self.searches[name] = SearchResult(tuned, time.perf_counter() - started)
        return self.searches[name]

    def measured(self, said: LearnerOutput) -> dict[str, float | None]:
        truth, metrics = self.test.targets, metrics_for(self.test.is_regression)
        values = {m.name: m.measure(truth, said.outcome, said.ranking) for m in metrics}
        if said.probabilities is not None:
            for metric in PROBABILITY_METRICS:
                values[metric.name] = metric.formula(truth, said.probabilities)
        return values

    def scored(self, said: LearnerOutput) -> FoldResult:
        truth, classes = self.test.targets, len(self.test.schema.classes or ())
        scores = said.ranking if said.scores is None else said.scores
        if scores is not None and classes > 2:
            scores = (scores / _SCORE_STEP).round() * _SCORE_STEP
        return FoldResult(
            len(truth),
            self.measured(said),
            np.array(Tally.of(truth, said.outcome, classes)).tolist() if classes else None,
            Answers(
                PackedArray.of(self.test.lines),
                PackedArray.of(truth),
                PackedArray.of(said.outcome),
                PackedArray.of(scores) if classes and scores is not None else None,
            ),
        )
