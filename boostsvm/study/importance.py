"""Each column's importance on a study's held-out rows: measured in each fold, and then pooled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.metrics import METRICS, Metric
from boostsvm.model.inspection.importance import column_names, fold_importance, ranking_order
from boostsvm.model.inspection.shuffling import Responder
from boostsvm.study.packed import PackedArray
from boostsvm.study.results import FoldImportance, FoldResult
from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.workers import Workers
from boostsvm.version import result_key


class ImportanceRequest(NamedTuple):
    """What a study asks of every method on one data set."""

    metric: str
    seed: int
    # A hash of all that the stored figures depend on, besides the fold and the method.
    key: str

    @classmethod
    def of(cls, data: Dataset, metric: Metric, seed: int) -> "ImportanceRequest":
        return cls(metric.name, seed, result_key(metric.name, seed, column_names(data.schema)))

    def is_met_by(self, result: FoldResult) -> bool:
        return result.importance is not None and result.importance.key == self.key

    def measured(
        self, respond: Responder, training: Dataset, test: Dataset, seed: int, workers: Workers
    ) -> FoldImportance:
        """`seed` is the fold's own."""
        found = fold_importance(respond, training, test, METRICS[self.metric], seed, workers)
        names = column_names(training.schema)
        return FoldImportance(
            key=self.key,
            metric=self.metric,
            names=[names[column] for column in found.columns.tolist()],
            columns=PackedArray.of(found.columns),
            losses=PackedArray.of(found.losses.mean(axis=1)),
            shifts=PackedArray.of(found.shifts[found.columns]),
        )


class PooledImportance(NamedTuple):
    """The arrays are by column, the most important first.

    On wide data, a fold has figures for only a few columns. The others count as 0 in it.
    """

    metric: Metric
    columns: Ints
    names: list[str]
    # The mean and the SD over the folds that define the metric. They are NaN if too few do.
    losses: Floats
    sds: Floats
    shifts: Floats
    # In how many folds the column was shuffled by itself.
    folds: Ints


def _mean_and_sd(by_fold: Floats) -> tuple[Floats, Floats]:
    counts = (~np.isnan(by_fold)).sum(axis=0)
    with np.errstate(invalid="ignore"):
        means = np.nansum(by_fold, axis=0) / counts
        variances = np.nansum((by_fold - means) ** 2, axis=0) / np.maximum(counts - 1, 0)
    return means, np.sqrt(variances)


def pooled_importance(folds: Sequence[FoldResult], width: int) -> PooledImportance | None:
    """None unless all folds have figures for the same request. `width` counts all columns."""
    parts = [fold.importance for fold in folds if fold.importance is not None]
    if len(parts) < len(folds) or len({part.key for part in parts}) != 1:
        return None
    name_of: dict[int, str] = {}
    for part in parts:
        name_of.update(zip(part.columns.array().tolist(), part.names, strict=True))
    columns = np.array(sorted(name_of), dtype=np.int64)
    losses = np.zeros((len(parts), len(columns)))
    shifts = np.zeros(len(columns))
    counts = np.zeros(len(columns), dtype=np.int64)
    for fold_losses, part in zip(losses, parts, strict=True):
        places = columns.searchsorted(part.columns.array())
        fold_losses[places] = part.losses.array()
        shifts[places] += part.shifts.array() / len(parts)
        counts[places] += 1
    means, sds = _mean_and_sd(losses)
    order = ranking_order(means, shifts, is_wide=len(parts[0].names) < width)
    names = [name_of[column] for column in columns[order].tolist()]
    metric = METRICS[parts[0].metric]
    return PooledImportance(
        metric, columns[order], names, means[order], sds[order], shifts[order], counts[order]
    )
