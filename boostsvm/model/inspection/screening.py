"""Which of many columns deserve a shuffle of their own.

Most columns are shuffled in groups. The groups that shift the model's output most are halved and
shuffled again, until they are single columns. Of all the single ones, those that shift it most win.
"""

from typing import NamedTuple

import numpy as np

from boostsvm.model.inspection.shuffling import Shuffle, Shuffler
from boostsvm.support.arrays import Floats, Ints
from boostsvm.views.relevance import explained_shares

# More rows can tell more columns apart, so one column is found for this many rows.
_ROWS_PER_FOUND_COLUMN = 2
# At least this many columns are found.
_FEWEST_FOUND = 10
# At most this many are found.
MOST_FOUND = 40
# The search needs only rough shifts, so it takes every fifth row.
_ROW_STEP = 5
# It takes at least about this many, though.
_FEWEST_ROWS = 20
# This is added to each column's relevance, so that none is 0.
_LEAST_RELEVANCE = 1e-9


class Screening(NamedTuple):
    # The columns that were found, in ascending order.
    columns: Ints
    # For every column: its shift, as estimated from the last group that held it.
    shifts: Floats


def screened(shuffler: Shuffler, columns: Ints, donors: Ints) -> Screening:
    """Every group is shuffled by the same `donors`, so that their shifts can be compared.

    There must be at least three times as many `columns` as can be found.
    """
    wanted = min(max(len(shuffler.rows) // _ROWS_PER_FOUND_COLUMN, _FEWEST_FOUND), MOST_FOUND)
    step = int(np.clip(len(shuffler.rows) // _FEWEST_ROWS, 1, _ROW_STEP))
    shuffler = shuffler.on_rows(np.arange(0, len(shuffler.rows), step))
    donors = donors[::step]
    relevance = (
        explained_shares(shuffler.donors.features, shuffler.donors.targets) + _LEAST_RELEVANCE
    )
    ordered = columns[np.argsort(-relevance[columns], kind="stable")]
    # A plain SVM spreads its weight so widely that even its best column can hide in a group.
    # So the columns that go most with the target start alone.
    alone, others = np.split(ordered, [2 * wanted])
    groups = [*alone[:, None], *np.array_split(others, wanted)]
    # The squared shifts of independent columns add up, so a group's can be shared out.
    squared_shifts = np.zeros(len(relevance))
    singles: list[int] = []
    while groups:
        shuffles = [Shuffle(group, donors) for group in groups]
        effects = shuffler.effects(shuffles, "Shuffling groups of columns")
        for group, effect in zip(groups, effects, strict=True):
            squared_shifts[group] = effect.shift**2 * relevance[group] / relevance[group].sum()
        singles += [group.item() for group in groups if len(group) == 1]
        larger = [group for group in groups if len(group) > 1]
        larger.sort(key=lambda group: -squared_shifts[group].sum())
        groups = [half for group in larger[: wanted // 2] for half in np.array_split(group, 2)]
    singles.sort(key=lambda column: -squared_shifts[column])
    return Screening(np.sort(singles[:wanted]), np.sqrt(squared_shifts))
