"""Columns that are the label again, or a part of it, and so must not be features.

These are checked while a table is read. `giveaways` finds the less certain cases, in any data.
"""

import re
from collections.abc import Iterable

import numpy as np

from boostsvm.data.formats.categories import categorise
from boostsvm.data.infer.column_options import option_for
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.giveaways import is_beyond_chance, label_again_warning
from boostsvm.data.infer.label import says_yes_or_no
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.subjects import is_label_again
from boostsvm.errors import DataError, listed
from boostsvm.support.arrays import Flags, Ints

# With fewer rows than this, columns can look one-hot by chance.
_FEWEST_ROWS = 10
# The pairs of numbers that stand for off and on.
_FLAG_NUMBERS = ([0, 1], [-1, 1], [1, 2])


def _rows_switched_on(column: RawColumn, label: RawColumn, on_value: int) -> Flags | None:
    """The rows in which the column is "on", or None unless it has just the label's two values.

    `on_value` is 0 if the first of those values means "on", and 1 if the second does.
    """
    if column.is_text != label.is_text:
        return None
    if not label.is_text:
        is_on = column.values == label.levels[on_value]
        is_off = column.values == label.levels[1 - on_value]
        return is_on if (is_on | is_off).all() else None
    if set(column.words) != set(label.words):
        return None
    return (np.array(column.tokens.words) == label.words[on_value])[column.tokens.codes]


def _name_prefix(column: RawColumn) -> str:
    """Such as "kind_" for "kind_a"."""
    return re.sub(r"[^_=:.]*$", "", column.name or "")


def _one_hot_siblings(table: RawTable, label: RawColumn, on_value: int) -> list[RawColumn]:
    """The columns that, with the label's own, spell one label in one-hot form.

    `on_value` says which of the label's two values means "on".
    """
    if len(table.lines) < _FEWEST_ROWS or label.distinct != 2:
        return []
    label_is_on = _rows_switched_on(label, label, on_value)
    if label_is_on is None:
        return []
    # For each column that is never on together with the label, the rows in which it is on.
    rows_on: dict[RawColumn, Ints] = {}
    for column in table.columns:
        is_on = _rows_switched_on(column, label, on_value)
        if is_on is not None and is_on.any() and not (is_on & label_is_on).any():
            rows_on[column] = np.flatnonzero(is_on)

    def times_on(columns: Iterable[RawColumn]) -> Ints:
        """For each row, in how many of those columns and the label's it is on."""
        rows = np.concatenate([np.flatnonzero(label_is_on), *(rows_on[one] for one in columns)])
        return np.bincount(rows, minlength=len(table.lines))

    # Siblings usually stand side by side, and exactly one of them is on in each row.
    neighbours = []
    is_covered = label_is_on.copy()
    leftwards = table.columns[: label.position][::-1]
    rightwards = table.columns[label.position + 1 :]
    for side in (leftwards, rightwards):
        for column in side:
            if column not in rows_on or is_covered[rows_on[column]].any():
                break
            neighbours.append(column)
            is_covered[rows_on[column]] = True
    if is_covered.all():
        return neighbours
    # They may also be spread over the table.
    if rows_on and (times_on(rows_on) == 1).all():
        return list(rows_on)
    # Names such as kind_a and kind_b tell even if a class has no column.
    prefix = _name_prefix(label)
    named_alike = [column for column in rows_on if prefix and _name_prefix(column) == prefix]
    return named_alike if (times_on(named_alike) <= 1).all() else []


def _is_flag(column: RawColumn) -> bool:
    if column.distinct != 2:
        return False
    return says_yes_or_no(column) if column.is_text else column.levels.tolist() in _FLAG_NUMBERS


def _indicated_class(flag: RawColumn, classes: Ints, class_sizes: Ints) -> int | None:
    """The class whose rows, and no others, have one of the flag's two values."""
    if flag.is_text:
        is_on = np.array(flag.tokens.words)[flag.tokens.codes] == max(flag.words)
    else:
        is_on = flag.values == flag.levels[1]
    # With two classes, each value marks one of them, so only the greater counts: 1, true or yes.
    markings = [is_on] if len(class_sizes) == 2 else [is_on, ~is_on]
    for is_marked in markings:
        marked = classes[is_marked & (classes >= 0)]
        if len(marked) and len(marked) == class_sizes[marked[0]] and (marked == marked[0]).all():
            return int(marked[0])
    return None


def _one_hot_copy(label: RawColumn, features: list[RawColumn]) -> list[RawColumn]:
    """The features that repeat the label with a column for each class."""
    flags = list(filter(_is_flag, features))
    if len(flags) < max(2, label.distinct - 1):
        return []
    classes = categorise(label.tokens, is_label=True).codes
    class_sizes = np.bincount(classes[classes >= 0])
    indicated = {column: _indicated_class(column, classes, class_sizes) for column in flags}
    copy = [column for column in flags if indicated[column] is not None]
    covered = len({indicated[column] for column in copy})
    if covered < 2 or not is_beyond_chance(class_sizes, covered * np.log(len(flags))):
        return []
    # Dummy coding leaves out one class, but keeps its columns together.
    are_adjacent = copy[-1].position - copy[0].position < len(copy)
    needed = len(class_sizes) - 1 if are_adjacent else len(class_sizes)
    return copy if covered >= needed else []


def _check_label_is_whole(table: RawTable, label: RawColumn, features: list[RawColumn]) -> None:
    """Refuse a label that is one of several one-hot columns, if the others are features."""
    siblings = _one_hot_siblings(table, label, 1) or _one_hot_siblings(table, label, 0)
    used = [column for column in siblings if column in features]
    if not used:
        return
    all_parts = listed(sorted(column.position + 1 for column in [*siblings, label]), 30)
    cause = f"columns {all_parts} spell one label, so the others give away {label.title}"
    remedy = f"merge them into one column, or add {option_for('drop', *used)} to predict it alone"
    raise DataError(table.source, f"{cause}; {remedy} ({option_for('keep', *used)} uses them)")


def _check_no_one_hot_copy(table: RawTable, label: RawColumn, features: list[RawColumn]) -> None:
    copy = _one_hot_copy(label, features)
    if not copy:
        return
    titles = listed(column.title for column in copy)
    cause = f"{titles} are the label, {label.title}, in one-hot form"
    remedy = f"add {option_for('drop', *copy)} ({option_for('keep', *copy)} uses them)"
    raise DataError(table.source, f"{cause}; {remedy}")


def check_label_copies(table: RawTable, label: RawColumn, features: list[RawColumn]) -> None:
    """Stop at the label in one-hot form, and warn of a column that may be the label renamed."""
    _check_label_is_whole(table, label, features)
    _check_no_one_hot_copy(table, label, features)
    for column in features:
        if column.distinct == label.distinct and is_label_again(column.codes, label.codes):
            table.notes.append(label_again_warning(column.title, column.position))
