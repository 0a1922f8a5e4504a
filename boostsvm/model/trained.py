"""A trained model: how to read and prepare rows, and the ensemble that votes on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from boostsvm.data.dataset import Dataset, Label, Schema
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.methods.calibration import Calibration
from boostsvm.methods.ensemble import Ensemble, Prediction
from boostsvm.methods.margins import MarginSum
from boostsvm.methods.method import Method
from boostsvm.methods.training import History
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Floats, Ints, row_entries, spans
from boostsvm.support.memory import require_memory
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, pair_place
from boostsvm.svm.kernels import Points

# A block of rows has about this many features, and this many scores. Its size never depends on
# the budget or the jobs, so that the last bits of a product cannot either.
_BLOCK_FEATURES, _BLOCK_SCORES = 1 << 22, 1 << 19
# The numbers that go with each label.
Shown: TypeAlias = Literal["scores", "probabilities"] | None


@dataclass(frozen=True, eq=False)
class TunedCell:
    """A search's winner, as far as training needs it."""

    cost: float
    gamma: float
    metric: str
    rate: float | None
    rows: int
    capped_cells: int


@dataclass(frozen=True, eq=False)
class Tuned:
    """One search serves every method."""

    best: TunedCell
    best_for_members: TunedCell


@dataclass(frozen=True, eq=False)
class HardRow:
    line: int
    label: Label
    weight: float


@dataclass(frozen=True, eq=False)
class Origin:
    name: str
    fingerprint: str
    # 0 for LIBSVM's own model files, which say nothing of their training.
    rows: int


@dataclass(frozen=True, eq=False)
class TrainedModel:
    method: Method
    # The request, with the scaling, C and γ that were used.
    settings: Settings
    origin: Origin
    schema: Schema
    preprocessor: Preprocessor
    ensemble: Ensemble
    history: History
    tuned: TunedCell | None
    hardest: tuple[HardRow, ...]
    calibration: Calibration | None = None

    @property
    def has_probabilities(self) -> bool:
        sums_margins = isinstance(self.ensemble, MarginSum) and self.schema.classes is not None
        return sums_margins or self.calibration is not None

    @property
    def repeating(self) -> str:
        return self.method.repeating(self.settings, self.schema.classes is None)

    @property
    def capped_members(self) -> int:
        return sum(bool(member.svm.capped[0]) for member in self.ensemble.members)

    def predict_blocks(
        self,
        data: Dataset,
        workers: Workers,
        ranked: bool = False,
        scored: bool = False,
        staged: bool = False,
        with_probabilities: bool = False,
    ) -> Iterator[Prediction]:
        """Preprocess and predict one block of rows after another."""
        keep, classes = Keep.PREDICTIONS, self.ensemble.classes
        if ranked:
            keep |= Keep.RANKING
            require_memory(32 * classes * len(data), workers.memory, "ranking the rows for AUC")
        calibration = self.calibration if with_probabilities else None
        fading = float(calibration.fading[0]) if calibration else 1.0
        if calibration or (scored and not self.method.is_ensemble):
            keep |= Keep.DECISIONS
        features = max(map(row_entries, (self.ensemble.vectors.values, data.features)))
        scores = max(1, classes, classes * (classes - 1) // 2 if Keep.DECISIONS in keep else 0)
        for rows in spans(len(data), min(_BLOCK_FEATURES // features, _BLOCK_SCORES // scores)):
            points = Points.of(*self.preprocessor.apply(data[rows], workers.memory))
            said = self.ensemble.predict(points, workers, keep, staged, fading)
            if calibration and said.decisions is not None:
                found = calibration.probabilities(said.decisions, classes)
                said = said._replace(probabilities=found)
            elif with_probabilities and self.has_probabilities:
                said = said._replace(probabilities=said.shares)
            yield said

    def predict(
        self, data: Dataset, workers: Workers, ranked: bool = False, staged: bool = False
    ) -> Prediction:
        return without_scores(self.predict_blocks(data, workers, ranked, staged=staged))

    @cached_property
    def score_pairs(self) -> Ints:
        """The earlier and the later class of each pair, with the pairs in LIBSVM's order."""
        svm = self.ensemble.members[0].svm
        return np.sort(np.argsort(svm.rank[:, 0])[np.array(svm.pairs)], axis=0)

    @cached_property
    def score_columns(self) -> list[str]:
        classes = self.schema.classes or ()
        if self.method.is_ensemble or not classes:
            return list(map(str, classes))
        return [f"{classes[later]} vs {classes[earlier]}" for earlier, later in self.score_pairs.T]

    def as_scores(self, decisions: Floats) -> Floats:
        """Values by pair, put in the score columns: positive for the class that sorts last."""
        earlier, later = self.score_pairs
        return 0.0 - decisions[pair_place(earlier, later, self.ensemble.classes)].T

    def columns(self, shown: Shown) -> list[str]:
        if shown == "scores":
            return self.score_columns
        return list(map(str, self.schema.classes or ())) if shown else []

    def numbers(self, block: Prediction, shown: Shown) -> Floats:
        """By row and column. Scores are shares of the vote, or a lone SVM's decision values."""
        if shown is None or self.schema.classes is None:
            return np.empty((len(block.outcome), 0))
        if shown == "probabilities":
            assert block.probabilities is not None
            return block.probabilities
        if self.method.is_ensemble or block.decisions is None:
            return block.shares
        return self.as_scores(block.decisions)


def without_scores(blocks: Iterable[Prediction]) -> Prediction:
    """The blocks as one, less the shares and decision values, which many classes make huge."""
    parts = zip(*((block.outcome, block.ranking, block.stages) for block in blocks), strict=True)
    outcome, ranking, stages = (None if part[0] is None else np.hstack(part) for part in parts)
    assert outcome is not None
    return Prediction(outcome, np.empty((len(outcome), 0)), ranking, stages=stages)
