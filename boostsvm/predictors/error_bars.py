"""A regression's error bars: its prediction ± a held-out score × the row's own spread."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from boostsvm.errors import BoostSVMError
from boostsvm.support.arrays import Floats, Ints, Matrix, dense
from boostsvm.support.records import require
from boostsvm.support.stored_parts import StoredParts, require_below, require_moderate

# A stored spread is within e to this power of 1, so that no bound overflows.
_LARGEST_LOG_SPREAD = 200


@dataclass(frozen=True, eq=False)
class Spread:
    """How large a row's error tends to be: a product of step functions, each of one input.

    Input 0 is the prediction, and input j is feature j - 1 as the predictor sees it.
    """

    # By step function: its input, its ascending edges, and the logarithm of each bin's factor.
    inputs: Ints
    edges: Floats
    log_factors: Floats

    def of(self, predictions: Floats, features: Matrix) -> Floats:
        logs = np.zeros(len(predictions))
        for place, edges, log_factors in zip(
            self.inputs.tolist(), self.edges, self.log_factors, strict=True
        ):
            values = dense(features[:, [place - 1]])[:, 0] if place else predictions
            logs += log_factors[edges.searchsorted(values, "right")]
        return np.exp(logs)


@dataclass(frozen=True, eq=False)
class ErrorBars:
    spread: Spread
    # The held-out rows' absolute errors, each over its row's spread, in ascending order. Where
    # rows come in groups, there are only as many of them as groups.
    scores: Floats

    def half_width(self, level: float) -> float:
        """The conformal bound, for a spread of 1: a new row's score ranks among these at random."""
        count = len(self.scores)
        # Rounding keeps 0.9 × 10 from counting as more than 9.
        rank = max(1, math.ceil(round(level * (count + 1), 9)))
        if rank > count:
            highest = math.floor(1000 * count / (count + 1)) / 1000
            held_out = f"{count:,} held-out rows or groups"
            cause = f"the model's {held_out} are too few for a level of {level:g}"
            raise BoostSVMError(f"{cause}; ask for at most {highest:g}, or train on more of them")
        return float(self.scores[rank - 1])

    def write(self, parts: StoredParts) -> None:
        parts.add_record("spread", self.spread)
        parts.arrays["error_scores"] = self.scores

    @classmethod
    def read(cls, parts: StoredParts, features: int) -> Self:
        spread = parts.record("spread", Spread)
        scores = parts.floats("error_scores")
        require(spread.inputs.ndim == 1 and spread.edges.ndim == 2)
        require(len(spread.edges) == len(spread.inputs))
        require(spread.log_factors.shape == (len(spread.inputs), spread.edges.shape[1] + 1))
        require_below(spread.inputs, features + 1)
        require(abs(spread.log_factors).max(axis=1).sum() <= _LARGEST_LOG_SPREAD)
        require(len(scores) and scores[0] >= 0 and (np.diff(scores) >= 0).all())
        require_moderate(scores, largest=math.exp(2 * _LARGEST_LOG_SPREAD))
        return cls(spread, scores)
