"""How well predictions match a file's labels."""

from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset, Label
from boostsvm.metrics import MSE, R2, Metric
from boostsvm.model.trained import TrainedModel
from boostsvm.predictors.predictor import Prediction, Wanted
from boostsvm.support.arrays import group_rows
from boostsvm.support.workers import Workers

_FIRST_ROWS = 5


def wanted_for(metric: Metric) -> Wanted:
    return Wanted.RANKING if metric.needs == "ranking" else Wanted.OUTCOME


def measured(metric: Metric, data: Dataset, said: Prediction) -> float | None:
    rows = data.labelled
    ranking = None if said.ranking is None else said.ranking[:, rows]
    return metric.measure(data.targets[rows], said.outcome[rows], ranking)


def figures(data: Dataset, said: Prediction, metric: Metric) -> dict[str, Any] | None:
    """svm-predict's figures, and the metric, over the rows that have a label, if any do."""
    if not (rows := int(data.labelled.sum())):
        return None
    if data.is_regression:
        return {one.key: measured(one, data, said) for one in (MSE, R2, metric)} | {"rows": rows}
    correct = int((data.targets == said.outcome).sum())
    # svm-predict divides first, which can round differently from 100 * correct / rows.
    usual = {"accuracy": correct / rows * 100, "correct": correct, "rows": rows}
    return {metric.key: measured(metric, data, said), **usual}


def never_predicted(model: TrainedModel, training: Dataset, workers: Workers) -> list[Label]:
    """The classes that the model gives to none of their own training rows."""
    classes, targets = model.schema.classes or (), training.targets
    if not classes:
        return []
    order, bounds = group_rows(targets, len(classes))
    place_in_class = np.arange(len(order)) - bounds[targets[order]]
    unseen = np.diff(bounds) > 0
    # A few rows of each class settle it for nearly all, at a fraction of the cost.
    for tried in (place_in_class < _FIRST_ROWS, place_in_class >= _FIRST_ROWS):
        if len(rows := order[tried & unseen[targets[order]]]):
            unseen[model.predict(training[rows], workers).outcome] = False
    return [classes[code] for code in np.flatnonzero(unseen)]
