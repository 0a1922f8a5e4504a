"""How good a new model probably is, by what its training has measured anyway."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.metrics import METRICS, Metric, chosen_metric
from boostsvm.model.checks import class_weights
from boostsvm.model.trained import TrainedModel
from boostsvm.support.arrays import Floats

Source = Literal["out of fold", "out of bag", "search", "cross-validation"]


class Estimate(NamedTuple):
    source: Source
    metric: Metric
    value: float
    # The metric for always answering the commonest class, or the mean.
    baseline: float | None
    # Whether both figures weigh the classes.
    is_weighted: bool


def _baseline(metric: Metric, data: Dataset, weights: Floats | None) -> float | None:
    targets = data.targets
    if data.schema.classes is None:
        return metric.measure(targets, np.full(len(data), targets.mean()))
    commonest = np.bincount(targets, None if weights is None else weights[targets]).argmax()
    ranking = np.zeros((len(data.schema.classes), len(data)))
    return metric.measure(targets, np.full(len(data), commonest), ranking, weights)


def estimate(
    model: TrainedModel, training: Dataset, validated: Mapping[str, Any] | None
) -> Estimate | None:
    """None if nothing was measured. `validated` is the metric and rate that -v asked for."""

    def with_baseline(
        source: Source, metric: Metric, value: float, weights: Floats | None = None
    ) -> Estimate:
        baseline = _baseline(metric, training, weights)
        return Estimate(source, metric, value, baseline, weights is not None)

    usual_metric = chosen_metric(None, training.is_regression)
    error = model.predictor.out_of_fold_error
    if error is not None:
        value = error if training.is_regression else 100 * (1 - error)
        return with_baseline("out of fold", usual_metric, value)
    if model.predictor.history.out_of_bag is not None:
        return with_baseline("out of bag", usual_metric, model.predictor.history.out_of_bag)
    if model.tuned is not None and model.tuned.rate is not None:
        settings = model.settings
        is_weighted = bool(settings.class_weight or settings.balance)
        weights = class_weights(training, settings) if is_weighted else None
        return with_baseline("search", METRICS[model.tuned.metric], model.tuned.rate, weights)
    if validated is not None and validated["rate"] is not None:
        return with_baseline("cross-validation", METRICS[validated["metric"]], validated["rate"])
    return None
