"""From probabilities to labels: the likeliest class, or a threshold for one class."""

from typing import NamedTuple

import numpy as np

from boostsvm.data.formats.categories import class_code
from boostsvm.errors import BoostSVMError, listed, option, quoted
from boostsvm.model.trained import TrainedModel
from boostsvm.options.settings import DecisionOptions
from boostsvm.predictors.predictor import Prediction


class DecisionRule(NamedTuple):
    """Without a threshold, the likeliest class wins."""

    threshold: float | None = None
    # The code of the class that the threshold is about.
    positive: int = 0

    def decided(self, block: Prediction) -> Prediction:
        merits = block.probabilities
        assert merits is not None
        if self.threshold is not None:
            # The positive class wins outright from the threshold on, and never below it.
            reaches = merits[:, self.positive] >= self.threshold
            merits = merits.copy()
            merits[:, self.positive] = np.where(reaches, np.inf, -np.inf)
        return block._replace(outcome=merits.argmax(axis=1))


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
        raise BoostSVMError("a regression has no probabilities; ask only for its predictions")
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
