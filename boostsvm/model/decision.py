"""What is decided only when a model is used: a threshold for a class, or an interval's level."""

from typing import NamedTuple, TypeAlias

import numpy as np

from boostsvm.data.formats.categories import class_code
from boostsvm.errors import BoostSVMError, listed, option, quoted
from boostsvm.model.trained import TrainedModel
from boostsvm.options.settings import DEFAULT_METHOD, DecisionOptions
from boostsvm.predictors.predictor import Prediction, Wanted

# Error bars hold this share of the true values, unless another is asked for.
DEFAULT_LEVEL = 0.9


class DecisionRule(NamedTuple):
    """Without a threshold, the likeliest class wins."""

    threshold: float | None = None
    # The code of the class that the threshold is about.
    positive: int = 0

    @property
    def wanted(self) -> Wanted:
        return Wanted.PROBABILITIES

    def decided(self, block: Prediction) -> Prediction:
        merits = block.probabilities
        assert merits is not None
        if self.threshold is not None:
            # The positive class wins outright from the threshold on, and never below it.
            reaches = merits[:, self.positive] >= self.threshold
            merits = merits.copy()
            merits[:, self.positive] = np.where(reaches, np.inf, -np.inf)
        return block._replace(outcome=merits.argmax(axis=1))


class IntervalRule(NamedTuple):
    # For a row whose spread is 1.
    half_width: float

    @property
    def wanted(self) -> Wanted:
        return Wanted.SPREADS

    def decided(self, block: Prediction) -> Prediction:
        assert block.spreads is not None
        margins = self.half_width * block.spreads
        ends = np.column_stack([block.outcome - margins, block.outcome + margins])
        return block._replace(intervals=ends)


Rule: TypeAlias = DecisionRule | IntervalRule


def interval_rule(model: TrainedModel, level: float) -> IntervalRule:
    if model.schema.classes is not None:
        raise BoostSVMError("intervals are for a regression; for classes, ask for probabilities")
    if model.error_bars is None:
        how = f"{option('method', DEFAULT_METHOD)}, or with {option('probabilities', True)}"
        raise BoostSVMError(f"the model has no error bars; train it again with {how}")
    return IntervalRule(model.error_bars.half_width(level))


def rule_for(model: TrainedModel, asked: DecisionOptions) -> DecisionRule | None:
    """None leaves the labels to the SVMs' own vote."""
    if (asked.threshold is None) != (asked.positive is None):
        raise BoostSVMError(
            f"{option('threshold')} and {option('positive')} go together; give both"
        )
    if asked.positive is None and not asked.probabilities:
        return None
    classes = model.schema.classes
    if classes is None:
        raise BoostSVMError("a regression has no probabilities; ask for an interval instead")
    if not model.predictor.has_probabilities:
        how = option("probabilities", True) if model.origin.rows else "svm-train -b 1"
        raise BoostSVMError(f"the model has no probabilities; train it again with {how}")
    if asked.positive is None:
        return DecisionRule()
    code = class_code(asked.positive, classes)
    if code is None:
        cause = f"the model has no class {quoted(asked.positive)}"
        raise BoostSVMError(f"{cause}; give {option('positive')} one of {listed(classes)}")
    return DecisionRule(asked.threshold, code)
