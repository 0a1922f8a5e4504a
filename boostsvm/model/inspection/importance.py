"""Permutation importance: how much worse the model does when one column is shuffled."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.metrics import Metric
from boostsvm.model.inspection.screening import MOST_FOUND, screened
from boostsvm.model.inspection.shuffling import Responder, Shuffle, Shuffler
from boostsvm.splitting.stratified import stratified_sample
from boostsvm.support.arrays import Floats, Ints, column_blocks, row_entries
from boostsvm.support.workers import Workers

# Importance is measured on a sample of at most this many rows.
_MOST_ROWS = 2000
# Of wide data it takes at most this many, since its columns are ranked by shift, which needs fewer.
_MOST_ROWS_IF_WIDE = 400
# The sample shrinks until its shuffled copies hold about this many numbers, which takes seconds.
_MOST_NUMBERS = 60_000_000
# It does not shrink below this many rows.
_FEWEST_ROWS = 30
# For a metric such as F1, it grows again until it has this many rows of the rarest class.
_RARE_ROWS = 20
# It grows by at most this factor, or a class of one row would undo the bound on the work.
_MOST_GROWTH = 5
# Besides its features and its pairs of classes, a row's kernel values count as this many numbers.
_KERNEL_NUMBERS = 100
# Each column is shuffled this many times.
_SHUFFLES = 5
# Up to this many columns are all shuffled one by one. More are first screened in groups.
_MOST_UNSCREENED = 3 * MOST_FOUND


class Importance(NamedTuple):
    # The metric before any shuffle, and the number of rows that it was measured on.
    unshuffled: float | None
    rows: int
    # The columns that have figures, in ascending order. Of wide data, these are only a few.
    columns: Ints
    # By those columns and by shuffle: how much worse the metric got, or NaN if it is undefined.
    losses: Floats
    # For every column: the mean absolute change of the model's continuous output. For one
    # without figures, this is only an estimate from its group.
    shifts: Floats


def column_names(schema: Schema) -> list[str]:
    names = [column.feature_name for column in schema.columns]
    return names or list(map(str, schema.indices.tolist()))


def sampled(data: Dataset, most_rows: int, rng: np.random.Generator) -> Dataset:
    return data[stratified_sample(data.strata, min(len(data), most_rows), rng)]


def _affordable_rows(data: Dataset) -> int:
    width = data.features.shape[1]
    is_wide = width > _MOST_UNSCREENED
    shuffles = _SHUFFLES * (MOST_FOUND if is_wide else width)
    classes = len(data.schema.classes or ())
    numbers_per_row = row_entries(data.features) + classes**2 + _KERNEL_NUMBERS
    affordable = max(_FEWEST_ROWS, _MOST_NUMBERS // max(1, shuffles * numbers_per_row))
    return min(affordable, _MOST_ROWS_IF_WIDE if is_wide else _MOST_ROWS)


def _sample_size(data: Dataset, metric: Metric) -> int:
    affordable = _affordable_rows(data)
    if metric.is_row_mean:
        return affordable
    sizes = np.bincount(data.strata)
    for_rarest = _RARE_ROWS * len(data) // int(sizes[sizes > 0].min())
    return max(affordable, min(for_rarest, _MOST_GROWTH * affordable, _MOST_ROWS))


def _varying_columns(data: Dataset) -> Ints:
    by_block = [(values != values[0]).any(axis=0) for _, values in column_blocks(data.features)]
    return np.flatnonzero(np.concatenate(by_block))


def _measured(shuffler: Shuffler, draws: Sequence[Ints]) -> Importance:
    """Each of the `draws` gives a donor for each row. All columns get the same draws."""
    width = shuffler.rows.features.shape[1]
    shuffled = _varying_columns(shuffler.donors)
    shifts = np.zeros(width)
    if len(shuffled) > _MOST_UNSCREENED:
        shuffled, shifts = screened(shuffler, shuffled, draws[0])
    shuffles = [Shuffle(column, donors) for column in shuffled[:, None] for donors in draws]
    effects = np.array(shuffler.effects(shuffles, "Shuffling columns"), dtype=float)
    values, shift_by_draw = effects.reshape(-1, len(draws), 2).transpose(2, 0, 1)
    shifts[shuffled] = shift_by_draw.mean(axis=1)

    # A constant column loses nothing. Narrow data lists it; wide data may have thousands of them.
    columns = np.arange(width) if width <= _MOST_UNSCREENED else shuffled
    losses = np.zeros((len(columns), len(draws)))
    falls = np.array(shuffler.unshuffled, dtype=float) - values
    losses[columns.searchsorted(shuffled)] = -falls if shuffler.metric.lower_is_better else falls
    rows = len(shuffler.rows)
    return Importance(shuffler.unshuffled, rows, columns, losses, shifts)


def importance(
    respond: Responder,
    data: Dataset,
    metric: Metric,
    seed: int,
    workers: Workers,
    shuffles: int = _SHUFFLES,
) -> Importance:
    """The rows exchange their values among themselves."""
    rng = np.random.default_rng(seed)
    rows = sampled(data, _sample_size(data, metric), rng)
    draws = [rng.permutation(len(rows)).argsort() for _ in range(shuffles)]
    return _measured(Shuffler(respond, rows, rows, metric, workers), draws)


def fold_importance(
    respond: Responder,
    training: Dataset,
    test: Dataset,
    metric: Metric,
    seed: int,
    workers: Workers,
) -> Importance:
    """The test rows get values of training rows, since a fold may be one row, or one subject."""
    rng = np.random.default_rng(seed)
    rows = sampled(test, _sample_size(test, metric), rng)
    donors = sampled(training, _MOST_ROWS, rng)
    draws = [rng.integers(len(donors), size=len(rows)) for _ in range(_SHUFFLES)]
    return _measured(Shuffler(respond, rows, donors, metric, workers), draws)


def figure_or_none(value: float) -> float | None:
    """A metric that is undefined, as MCC is for a constant answer, gives no figure."""
    # Adding 0 turns -0 into 0.
    return None if np.isnan(value) else float(value) + 0.0


def ranking_order(losses: Floats, shifts: Floats, is_wide: bool) -> list[int]:
    """The largest loss comes first, and the shift breaks ties.

    Wide data goes by the shift. One column among so many changes hardly a label, so the order of
    the losses is mostly chance.
    """
    keys = (-shifts,) if is_wide else (-shifts, -losses)
    return np.lexsort(keys).tolist()


def importance_facts(found: Importance, schema: Schema, metric: Metric) -> dict[str, Any]:
    """As plain values, with every column of the file. Those without figures come last."""
    names = column_names(schema)
    means = found.losses.mean(axis=1)
    sds = found.losses.std(axis=1, ddof=1)
    shifts = found.shifts[found.columns]
    with_figures = [
        {
            "column": names[found.columns[place]],
            "loss": figure_or_none(means[place]),
            "sd": figure_or_none(sds[place]),
            # Its last digits depend on whether the rows are stored sparse.
            "shift": float(f"{shifts[place]:.6g}"),
        }
        for place in ranking_order(means, shifts, is_wide=len(means) < len(names))
    ]
    others = [
        {"column": names[column], "loss": None, "sd": None, "shift": None}
        for column in np.delete(np.arange(len(names)), found.columns).tolist()
    ]
    return {
        "metric": metric.name,
        "unshuffled": found.unshuffled,
        "rows": found.rows,
        "columns": with_figures + others,
        "not_shuffled": len(others),
    }
