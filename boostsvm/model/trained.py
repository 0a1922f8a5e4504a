"""A trained model: how to read and prepare rows, and the predictor that answers for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from boostsvm.data.dataset import Dataset, Label, Schema
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.errors import DataError
from boostsvm.methods.method import Method
from boostsvm.methods.recipe import repeating_options
from boostsvm.options.settings import Settings
from boostsvm.predictors.error_bars import ErrorBars
from boostsvm.predictors.predictor import Prediction, Predictor, Wanted
from boostsvm.predictors.svm_pool import BLOCK_FEATURES
from boostsvm.support.arrays import Floats, Ints, row_entries, spans
from boostsvm.support.memory import require_memory
from boostsvm.support.workers import Workers
from boostsvm.svm.points import Points
from boostsvm.tuning.winners import TunedCell

# Which numbers are shown beside each prediction.
Shown: TypeAlias = Literal["scores", "probabilities", "intervals"] | None
# Sorting the rows for AUC takes this many bytes for each row and class.
_RANKING_BYTES = 32


@dataclass(frozen=True)
class HardRow:
    line: int
    label: Label
    weight: float


@dataclass(frozen=True)
class Origin:
    """The training data."""

    name: str
    fingerprint: str
    # This is 0 for LIBSVM's own model files, which say nothing of their training.
    rows: int


@dataclass(frozen=True, eq=False)
class TrainedModel:
    # In a loaded model, a user's own method has only its name and title.
    method: Method
    # The request, with the scaling, C and γ that were used.
    settings: Settings
    origin: Origin
    schema: Schema
    preprocessor: Preprocessor
    predictor: Predictor
    tuned: TunedCell | None = None
    hardest: tuple[HardRow, ...] = ()
    # If so, a run of fewer rounds might differ from this run's first rounds.
    depends_on_rounds: bool = False
    error_bars: ErrorBars | None = None
    # Short hashes of training rows, by which importance notices that it is measured on them.
    row_hashes: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    @property
    def repeating(self) -> str:
        """The command-line options that train it again without a search."""
        settings = self.settings
        if self.preprocessor.keeps_columns:
            # No scaling was used, so none is to be named.
            settings = settings.updated(scale=None)
        return repeating_options(self.method, settings, self.schema.classes is None)

    @property
    def class_names(self) -> list[str]:
        return list(map(str, self.schema.classes or ()))

    @property
    def score_columns(self) -> list[str]:
        return self.predictor.score_columns(self.class_names)

    def first_rounds(self, rounds: int) -> "TrainedModel | None":
        predictor = self.predictor.first_rounds(rounds)
        if predictor is None:
            return None
        settings = self.settings.updated(rounds=rounds)
        return replace(self, settings=settings, predictor=predictor, error_bars=None)

    def predict_blocks(
        self, data: Dataset, wanted: Wanted, workers: Workers
    ) -> Iterator[Prediction]:
        """Preprocess and predict one block of rows after another."""
        if Wanted.RANKING in wanted:
            needed = _RANKING_BYTES * len(self.class_names) * len(data)
            require_memory(needed, workers.memory, "ranking the rows for AUC")
        most_rows = self.predictor.most_rows_at_once(wanted)
        for rows in spans(len(data), min(most_rows, BLOCK_FEATURES // row_entries(data.features))):
            block = data[rows]
            points = Points.of(*self.preprocessor.apply(block, workers.memory))
            prediction = self.predictor.predict(points, wanted, workers)
            _check_finite(prediction, block)
            if Wanted.SPREADS in wanted and self.error_bars is not None:
                spreads = self.error_bars.spread.of(prediction.outcome, points.values)
                prediction = prediction._replace(spreads=spreads)
            yield prediction

    def predict(
        self, data: Dataset, workers: Workers, wanted: Wanted = Wanted.OUTCOME
    ) -> Prediction:
        return without_scores(self.predict_blocks(data, wanted, workers))

    def columns(self, shown: Shown) -> list[str]:
        """The headings of `numbers`."""
        if shown is None:
            return []
        if shown == "intervals":
            return ["low", "high"]
        return self.score_columns if shown == "scores" else self.class_names

    def numbers(self, block: Prediction, shown: Shown) -> Floats:
        """By row and column. A regression has no scores."""
        if shown is None or (shown == "scores" and self.schema.classes is None):
            return np.empty((len(block.outcome), 0))
        return getattr(block, shown)


def _check_finite(prediction: Prediction, rows: Dataset) -> None:
    """A kernel can overflow, and NaN must never pass for an answer."""
    for numbers in (prediction.outcome[:, None], prediction.scores, prediction.probabilities):
        if numbers is not None and not np.isfinite(numbers).all():
            line = int(rows.lines[np.isfinite(numbers).all(axis=1).argmin()])
            cause = "the model's answer overflows; check the row's values, or train it again"
            raise DataError(rows.source, cause, line)


def without_scores(blocks: Iterable[Prediction]) -> Prediction:
    """The blocks as one, less the parts by class or pair that many classes make huge."""
    return Prediction.of_blocks(
        Prediction(block.outcome, ranking=block.ranking, stages=block.stages) for block in blocks
    )
