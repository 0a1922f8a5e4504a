"""Permutation importance: how much worse the model does when one column is shuffled."""

from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.metrics import Metric
from boostsvm.model.evaluation import wanted_for
from boostsvm.model.trained import TrainedModel
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Ints, Matrix, columns_of, entries, is_dense, sparse
from boostsvm.support.workers import Workers

_MOST_ROWS, _SHUFFLES = 2000, 5


def column_names(schema: Schema) -> list[str]:
    names = [column.feature_name for column in schema.columns]
    return names or list(map(str, schema.indices.tolist()))


def _shuffled(features: Matrix, column: int, places: Ints) -> Matrix:
    """With each row's value in that column moved to the row that `places` gives."""
    if is_dense(features):
        moved = features.copy()
        moved[places, column] = features[:, column]
        return moved
    rows, columns, values = entries(features)
    return sparse(np.where(columns == column, places[rows], rows), columns, values, features.shape)


def importance(
    model: TrainedModel, data: Dataset, metric: Metric, seed: int, workers: Workers
) -> dict[str, Any]:
    """By column of the file, the largest loss first. All columns get the same shuffles."""
    rng, count = np.random.default_rng(seed), min(len(data), _MOST_ROWS)
    data = data[stratified_sample(data.strata, count, rng)]
    shuffles = [rng.permutation(len(data)) for _ in range(_SHUFFLES)]
    inner = workers.single()

    def measured(features: Matrix) -> float | None:
        said = model.predict(replace(data, features=features), inner, wanted_for(metric))
        return metric.measure(data.targets, said.outcome, said.ranking)

    unshuffled, names = measured(data.features), column_names(data.schema)
    varying = [n for n, cells in enumerate(columns_of(data.features)) if (cells != cells[0]).any()]
    with workers.listener.stage("Shuffling columns", len(varying)) as advance:

        def values_without(column: int) -> list[float | None]:
            values = [measured(_shuffled(data.features, column, one)) for one in shuffles]
            advance(1)
            return values

        values = np.array(workers.map(values_without, varying), dtype=float).reshape(-1, _SHUFFLES)
    losses = np.zeros((len(names), _SHUFFLES))
    losses[varying] = np.array(unshuffled, dtype=float) - values
    means = losses.mean(axis=1) * (-1 if metric.lower_is_better else 1) + 0.0
    # A metric that is undefined, as MCC is for a constant answer, gives no figure.
    figures = np.array([means, losses.std(axis=1, ddof=1)]).T
    listed = np.where(np.isnan(figures), np.array(None), figures).tolist()
    return {
        "metric": metric.name,
        "unshuffled": unshuffled,
        "rows": len(data),
        "columns": [
            {"column": names[n], "loss": listed[n][0], "sd": listed[n][1]}
            for n in np.argsort(-means, kind="stable").tolist()
        ],
    }
