"""How well predictions match a file's labels."""

from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset, Label
from boostsvm.metrics import MSE, R2, Metric
from boostsvm.model.trained import TrainedModel
from boostsvm.predictors.predictor import Prediction, Wanted
from boostsvm.support.arrays import Floats, distinct, group_rows
from boostsvm.support.workers import Workers

# To see whether a class is ever predicted, this many of its rows are tried before the others.
_FIRST_ROWS = 5


def wanted_for(metric: Metric) -> Wanted:
    return Wanted.RANKING if metric.needs == "ranking" else Wanted.OUTCOME


def measured(metric: Metric, data: Dataset, prediction: Prediction) -> float | None:
    """The metric over the rows that have a label, or None where it is undefined."""
    rows = data.labelled
    ranking = None if prediction.ranking is None else prediction.ranking[:, rows]
    return metric.measure(data.targets[rows], prediction.outcome[rows], ranking)


def why_undefined(metric: Metric, data: Dataset) -> str:
    """The message for a metric that `measured` gave no value."""
    if data.is_regression:
        reason = "the file has one value of the target"
    elif len(distinct(data.targets[data.labelled])) == 1:
        reason = "the file has one class"
    elif metric.needs == "ranking":
        reason = "the model knows none of the file's classes"
    else:
        reason = "the model predicts one class for all its rows"
    return f"{metric.title} is undefined on {data.source} because {reason}"


def figures(data: Dataset, prediction: Prediction, metric: Metric) -> dict[str, Any] | None:
    """svm-predict's figures, and the metric, over the rows that have a label, if any do."""
    rows = int(data.labelled.sum())
    if not rows:
        return None
    if data.is_regression:
        values = {one.key: measured(one, data, prediction) for one in (MSE, R2, metric)}
        return {**values, "rows": rows}
    correct = int((data.targets == prediction.outcome).sum())
    # svm-predict divides first, which can round differently from 100 * correct / rows.
    usual = {"accuracy": correct / rows * 100, "correct": correct, "rows": rows}
    return {metric.key: measured(metric, data, prediction), **usual}


def coverage(data: Dataset, intervals: Floats) -> float:
    """The percentage of the labelled rows whose value lies within their interval."""
    low, high = intervals.T
    is_inside = (low <= data.targets) & (data.targets <= high)
    return float(100 * is_inside[data.labelled].mean())


def never_predicted(model: TrainedModel, training: Dataset, workers: Workers) -> list[Label]:
    """The classes that the model gives to none of their own training rows."""
    classes = model.schema.classes
    if not classes:
        return []
    targets = training.targets
    order, bounds = group_rows(targets, len(classes))
    place_in_class = np.arange(len(order)) - bounds[targets[order]]
    # By class: it has rows, and no row has been given it so far.
    is_missed = np.diff(bounds) > 0
    # A few rows of each class settle it for nearly all, at a fraction of the cost.
    for is_tried in (place_in_class < _FIRST_ROWS, place_in_class >= _FIRST_ROWS):
        rows = order[is_tried & is_missed[targets[order]]]
        if len(rows):
            is_missed[model.predict(training[rows], workers).outcome] = False
    return [classes[code] for code in np.flatnonzero(is_missed)]
