"""A vote or a single SVM with probabilities: a sigmoid for each pair of classes, then coupling."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from boostsvm.options.settings import Settings
from boostsvm.predictors.history import History
from boostsvm.predictors.predictor import (
    PREDICTORS,
    Description,
    LinearWeights,
    ModelShape,
    PlainSvms,
    Prediction,
    Predictor,
    Sigmoids,
    Wanted,
)
from boostsvm.predictors.vote import Vote
from boostsvm.support.arrays import Floats, spans
from boostsvm.support.records import decoded, require
from boostsvm.support.stored_parts import StoredParts
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import LARGEST_LOG_ODDS, class_pairs
from boostsvm.svm.points import Points

# As in LIBSVM, no class of a pair gets less than this chance.
_LEAST_CHANCE = 1e-7
# Rows are coupled in blocks whose systems of equations have about this many entries in all.
_BLOCK_ENTRIES = 1 << 18


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS)))


def faded_weights(vote: Vote, fading: float) -> Floats:
    """The members' shares, if the weight of member k is multiplied by fading^k."""
    weights = vote.weights * fading ** np.arange(len(vote.weights))
    return weights / weights.sum()


def _coupled(chances: Floats, classes: int) -> Floats:
    """By row and class, from the chance of each pair's first class, by row and pair.

    This is Wu, Lin and Weng's second method. LIBSVM iterates towards what is solved exactly here.
    """
    first, second = class_pairs(classes)
    rows = len(chances)
    wins = np.zeros((rows, classes, classes))
    wins[:, first, second] = chances
    wins[:, second, first] = 1 - chances
    # Adding 1 to every entry builds in that the probabilities sum to 1, and keeps it solvable.
    system = 1 - wins * wins.transpose(0, 2, 1)
    diagonal = np.arange(classes)
    system[:, diagonal, diagonal] += (wins**2).sum(axis=1)
    solved = np.linalg.solve(system, np.ones((rows, classes, 1)))[..., 0].clip(_LEAST_CHANCE**2)
    return solved / solved.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Calibrated(Predictor, name="calibrated"):
    """It adds probabilities, and leaves every other answer to the vote."""

    vote: Vote
    sigmoids: Sigmoids
    # The sigmoids take the members' mean decision value, by their `faded_weights`.
    fading: float = 1.0
    history: History = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "history", self.vote.history)

    @property
    def has_probabilities(self) -> bool:
        return True

    def most_rows_at_once(self, wanted: Wanted) -> int:
        return self.vote.most_rows_at_once(_with_decisions(wanted))

    def predict(self, points: Points, wanted: Wanted, workers: Workers) -> Prediction:
        weights = faded_weights(self.vote, self.fading)
        prediction = self.vote.predict(points, _with_decisions(wanted), workers, weights)
        if Wanted.PROBABILITIES not in wanted:
            return prediction
        assert prediction.decisions is not None
        return prediction._replace(probabilities=self._probabilities(prediction.decisions))

    def _probabilities(self, decisions: Floats) -> Floats:
        slopes, offsets = self.sigmoids
        chances = sigmoid(decisions.T * slopes + offsets).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        classes = self.vote.classes
        if classes == 2:
            return np.hstack([chances, 1 - chances])
        blocks = spans(len(chances), _BLOCK_ENTRIES // classes**2)
        return np.vstack([_coupled(chances[rows], classes) for rows in blocks])

    def score_columns(self, class_names: Sequence[str]) -> list[str]:
        return self.vote.score_columns(class_names)

    def first_rounds(self, rounds: int) -> Predictor | None:
        """The sigmoids fit only the whole vote, so the shorter one has no probabilities."""
        return self.vote.first_rounds(rounds)

    def description(self, settings: Settings) -> Description:
        description = self.vote.description(settings)
        return description._replace(lines={**description.lines, "Probabilities": "calibrated"})

    def caption_phrases(self, settings: Settings) -> dict[str, str]:
        return self.vote.caption_phrases(settings)

    @property
    def capped_svms(self) -> int:
        return self.vote.capped_svms

    @property
    def is_finite(self) -> bool:
        return self.vote.is_finite

    def margin(self) -> float | None:
        return self.vote.margin()

    def linear_weights(self) -> LinearWeights | None:
        return self.vote.linear_weights()

    def plain_svms(self) -> PlainSvms | None:
        svms = self.vote.plain_svms()
        if svms is None or len(svms.members) > 1:
            return svms
        return svms._replace(sigmoids=self.sigmoids)

    def write(self, parts: StoredParts) -> None:
        self.vote.write(parts)
        parts.header["calibrates"] = self.vote.name
        parts.arrays |= {
            "calibration_slopes": self.sigmoids.slopes,
            "calibration_offsets": self.sigmoids.offsets,
            "calibration_fading": np.array([self.fading]),
        }

    @classmethod
    def read(cls, parts: StoredParts, shape: ModelShape) -> Self:
        kind = PREDICTORS.named(decoded(str, parts.header["calibrates"]))
        if not issubclass(kind, Vote):
            raise ValueError
        slopes = parts.floats("calibration_slopes")
        offsets = parts.floats("calibration_offsets")
        fading = parts.floats("calibration_fading").item()
        require(shape.classes and len(slopes) == len(offsets) == len(class_pairs(shape.classes)[0]))
        require(0 < fading <= 1)
        return cls(kind.read(parts, shape), Sigmoids(slopes, offsets), fading)


def _with_decisions(wanted: Wanted) -> Wanted:
    return wanted | Wanted.DECISIONS if Wanted.PROBABILITIES in wanted else wanted
