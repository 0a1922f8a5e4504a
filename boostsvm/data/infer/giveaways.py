"""Features that alone give the label exactly, and so may have been made from it.

The search runs on a sample of the rows. What it finds is then checked on all of them.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import listed, option
from boostsvm.support.arrays import Flags, Floats, Ints, Matrix, dense, group_rows, is_dense, spans
from boostsvm.support.progress import Listener

# The search looks at about this many rows, shared equally among the classes.
_SAMPLE_ROWS = 400
# Of a sparse matrix, it looks at this many columns: those with the most entries.
_SPARSE_COLUMNS = 500
# Columns are sorted this many at a time, which bounds the memory.
_BLOCK_COLUMNS = 1000
# A column is coarse if it has at most this many values.
_COARSE_VALUES = 12
# At most this many coarse columns are combined.
_MOST_COMBINED = 4
# About this many combinations of each size are tried.
_COMBINATIONS = 200
# At most this many findings of each kind are checked on all the rows.
_MOST_CHECKED = 10
# A row whose values no other row has cannot bear a rule out. This share of such rows is allowed.
_LONE_SHARE = 0.01
# A finding counts if the search would make one on random labels less often than this.
_BY_CHANCE = 1e-4


def is_beyond_chance(class_sizes: Ints, log_tries: float) -> bool:
    """Whether guessing all the labels of classes of these sizes would hardly ever succeed.

    `log_tries` is the natural logarithm of the number of guesses that are allowed.
    """
    sizes = class_sizes[class_sizes > 0]
    log_chance = sizes @ np.log(sizes / sizes.sum())
    return bool(log_chance + log_tries < np.log(_BY_CHANCE))


def _ranks(values: Floats | Ints) -> Ints:
    """From 0 without gaps, and equal for equal values. Missing values share the last."""
    return np.unique(values, return_inverse=True)[1]


def _combined(columns: Sequence[Ints]) -> Ints:
    """A number for each combination of the columns' ranks, which is called a cell here."""
    cells = columns[0]
    for ranks in columns[1:]:
        cells = cells * (ranks.max() + 1) + ranks
    return cells


def _label_of_each(cells: Ints, labels: Ints) -> Ints | None:
    """By cell, the label of its rows. None if a cell has rows with different labels."""
    by_cell = np.zeros(cells.max() + 1, dtype=np.int64)
    by_cell[cells] = labels
    return by_cell if (by_cell[cells] == labels).all() else None


def _impurity(cells: Ints, labels: Ints) -> float:
    """Gini's impurity, summed over the rows. It is 0 if each cell has one class."""
    classes = labels.max() + 1
    counts = np.bincount(cells * classes + labels, minlength=(cells.max() + 1) * classes)
    counts = counts.reshape(-1, classes)
    purity = (counts**2).sum(axis=1) / np.maximum(1, counts.sum(axis=1))
    return float(len(labels) - purity.sum())


def _follow_thresholds(steps: Ints, labels: Ints, is_regression: bool) -> Flags:
    """Whether the label follows a column's order. `steps` are its changes as the column rises."""
    if is_regression:
        return np.asarray((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0))
    # Each class has one interval, or one on either side of the middle class.
    return np.asarray(np.count_nonzero(steps, axis=0) <= 2 * labels.max())


def _sample_rows(strata: Ints) -> Ints:
    classes = int(strata.max()) + 1
    order, bounds = group_rows(strata, classes)
    quota = max(4, _SAMPLE_ROWS // classes)
    parts = np.split(order, bounds[1:-1])
    return np.concatenate([rows[:: 1 + len(rows) // quota] for rows in parts])


def _searched_columns(features: Matrix) -> Ints:
    if is_dense(features):
        return np.arange(features.shape[1])
    entries = np.bincount(features.indices, minlength=features.shape[1])
    return np.sort(np.argsort(-entries, kind="stable")[:_SPARSE_COLUMNS])


def _screened(sample: Floats, labels: Ints, is_regression: bool) -> tuple[list[int], list[int]]:
    """The columns that may give the label alone, and the coarse ones, which may do so together."""
    alone: list[int] = []
    coarse: list[int] = []
    for block in spans(sample.shape[1], _BLOCK_COLUMNS):
        values = np.where(np.isnan(sample[:, block]), np.inf, sample[:, block])
        order = values.argsort(axis=0)
        values = np.take_along_axis(values, order, axis=0)
        is_tie = values[1:] == values[:-1]
        steps = np.diff(labels[order], axis=0)
        distinct = len(labels) - is_tie.sum(axis=0)
        is_pure = ~(is_tie & (steps != 0)).any(axis=0)
        has_repeats = 2 * distinct <= len(labels)
        is_likely = is_pure & (has_repeats | _follow_thresholds(steps, labels, is_regression))
        is_coarse = (distinct > 1) & (distinct <= _COARSE_VALUES)
        alone += (block.start + np.flatnonzero(is_likely)).tolist()
        coarse += (block.start + np.flatnonzero(is_coarse)).tolist()
    return alone, coarse


def _pure_combinations(sample: Floats, labels: Ints, coarse: list[int]) -> Iterator[list[int]]:
    """Sets of coarse columns whose cells each have one class, the smallest sets first.

    This is a beam search. It tries every set of a few columns, and is greedy among many.
    """
    if len(coarse) > _COMBINATIONS:
        # Columns that describe a row, rather than measure it, stand at a wide table's ends.
        coarse = coarse[: _COMBINATIONS // 2] + coarse[-_COMBINATIONS // 2 :]
    ranks = {column: _ranks(sample[:, column]) for column in coarse}
    # If all the columns together leave two classes in one cell, so does every set of them.
    finest_cells = reduce(lambda cells, more: _ranks(_combined([cells, more])), ranks.values())
    if _label_of_each(finest_cells, labels) is None:
        return
    beam: list[tuple[int, ...]] = [()]
    for size in range(1, _MOST_COMBINED + 1):
        grown = {tuple(sorted({*chosen, column})) for chosen in beam for column in coarse}
        impurities = {}
        for chosen in sorted(one for one in grown if len(one) == size):
            cells = _combined([ranks[column] for column in chosen])
            # With more cells than rows, most cells would be pure for want of a second row.
            if cells.max() < len(labels):
                impurities[chosen] = _impurity(cells, labels)
        best_first = sorted(impurities, key=impurities.__getitem__)
        if size > 1:
            yield from (list(one) for one in best_first[:_MOST_CHECKED] if impurities[one] == 0)
        beam = best_first[: _COMBINATIONS // len(coarse)]


def _independent_rows(data: Dataset) -> Ints:
    """One row of each group, since a subject's rows, or a row's copies, agree anyway."""
    grouping = data.grouping()
    if grouping is None:
        return np.arange(len(data))
    return np.unique(grouping.codes, return_index=True)[1]


def _gives_label(data: Dataset, columns: list[int], labels: Ints) -> bool:
    """Whether a row's label can be read off the other rows, by these columns alone."""
    values = dense(data.features[:, columns])
    cells = _ranks(_combined([_ranks(column) for column in values.T]))
    by_cell = _label_of_each(cells, labels)
    if by_cell is None:
        return False
    rows = _independent_rows(data)
    log_tries = len(columns) * np.log(data.features.shape[1])
    steps = np.diff(by_cell)
    if len(columns) == 1 and _follow_thresholds(steps, labels, data.is_regression):
        # Each threshold between classes could have lain at any row.
        thresholds = 1 if data.is_regression else np.count_nonzero(steps)
        choices = thresholds * np.log(min(len(by_cell), len(rows)))
        return is_beyond_chance(np.bincount(labels[rows]), log_tries + choices)
    _, firsts, sizes = np.unique(cells[rows], return_index=True, return_counts=True)
    if np.count_nonzero(sizes == 1) > _LONE_SHARE * len(rows):
        return False
    # The first row of each cell sets its label, and only the others test it.
    return is_beyond_chance(np.bincount(np.delete(labels[rows], firsts)), log_tries)


def _giveaway_columns(data: Dataset) -> list[int]:
    labels = _ranks(data.targets)
    if not labels.any():
        return []
    rows = _sample_rows(data.strata)
    searched = _searched_columns(data.features)
    sample = dense(data.features[rows][:, searched])
    alone, coarse = _screened(sample, labels[rows], data.is_regression)
    for column in searched[alone[:_MOST_CHECKED]].tolist():
        if _gives_label(data, [column], labels):
            return [column]
    if len(coarse) > 1 and not data.is_regression:
        for chosen in _pure_combinations(sample, labels[rows], coarse):
            if _gives_label(data, searched[chosen].tolist(), labels):
                return searched[chosen].tolist()
    return []


def label_again_warning(title: str, position: int) -> str:
    """What a table's reader says of a column that may be the label under other names."""
    doubt = f"{title} has one value for each label, as if it were the label again"
    return f"{doubt}; if so, add {option('drop', position + 1)}"


def _is_warned_of(data: Dataset, columns: list[int]) -> bool:
    """Whether the reader has said already that this one column may be the label again."""
    if data.schema.kind != "table" or len(columns) != 1:
        return False
    column = data.schema.columns[columns[0]]
    return label_again_warning(column.title, column.position) in data.messages


def _note(data: Dataset, columns: list[int]) -> str:
    names = list(map(data.schema.feature_title, columns))
    if len(names) == 1:
        finding = f"{names[0]} alone gives the label exactly"
    else:
        finding = f"{listed(names[:-1])} and {names[-1]} alone give the label exactly"
    return f"{finding}, so the scores mean little if that is by construction"


def warn_of_giveaway(data: Dataset, listener: Listener) -> str | None:
    """Name the features which give the label exactly, if there are any.

    The sentence is also returned, so that a study can show it beside its scores.
    """
    columns = _giveaway_columns(data)
    if not columns:
        return None
    note = _note(data, columns)
    if not _is_warned_of(data, columns):
        listener.warn(f"{data.source}: {note}")
    return note
