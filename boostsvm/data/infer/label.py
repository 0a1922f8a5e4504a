"""Which of a table's columns is the label, and whether it may be taken for classes."""

import re

import numpy as np

from boostsvm.data.infer import names
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.target import (
    CLASSIFICATION_OPTION,
    REGRESSION_OPTION,
    check_not_continuous,
    continuous_target_error,
)
from boostsvm.errors import DataError

# A column with more whole numbers than this holds classes only if its name says so.
_MOST_NUMBERED_CLASSES = 30
# A column with fractions may hold this many classes, such as 0, 0.5 and 1.
_MOST_FRACTIONAL_CLASSES = 3
# Three or more distinct numbers are classes only if there are this many rows for each.
_ROWS_PER_NUMBERED_CLASS = 3
# Text in the last column is taken as the label if it has at most this many classes.
_FEW_CLASSES_LAST = 10
# It may have more, if there are this many rows for each.
_ROWS_PER_CLASS_LAST = 5
# The first column is less often the label, so it may have only this many classes.
_FEW_CLASSES_FIRST = 3
# It may have more, if there are this many rows for each.
_ROWS_PER_CLASS_FIRST = 10
# Two last columns that are correlated this closely could each be the target.
_TWIN_CORRELATION = 0.95
# Fewer rows than this say nothing of a correlation.
_FEWEST_ROWS_TO_CORRELATE = 10
# The words of a column that says yes or no.
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "t", "f"}
# The values of a column that marks a split.
_SPLIT_PART = re.compile(r"(train|test|learn)(ing)?|val(id(ation)?)?|dev|eval|hold[ _-]?out", re.I)
# A split has at most this many parts or folds.
_MOST_SPLIT_PARTS = 20


def is_named_as_label(column: RawColumn) -> bool:
    name = loose_name(column.name)
    return bool(names.LABEL_NAME.fullmatch(name) or names.LIKELY_LABEL_NAME.fullmatch(name))


def is_named_as_outcome(column: RawColumn) -> bool:
    return is_named_as_label(column) or bool(names.OUTCOME_NAME.fullmatch(loose_name(column.name)))


def says_yes_or_no(column: RawColumn) -> bool:
    return {word.lower() for word in column.words} <= _YES_OR_NO


def could_be_classes(column: RawColumn) -> bool:
    if column.is_text:
        return column.distinct >= 2 and column.kind in ("text", "categories")
    most = _MOST_NUMBERED_CLASSES if column.is_whole or column.unit else _MOST_FRACTIONAL_CLASSES
    most_for_rows = max(2, len(column.values) // _ROWS_PER_NUMBERED_CLASS)
    return 2 <= column.distinct <= min(most, most_for_rows)


def _could_be_binary_outcome(column: RawColumn) -> bool:
    """Whether it says yes or no. Two other words, or a sex, are as a rule a feature."""
    if column.distinct != 2 or loose_name(column.name) in ("sex", "gender"):
        return False
    return not column.is_text or says_yes_or_no(column)


def marks_split(column: RawColumn) -> bool:
    """Whether the column says which rows are for training and which for testing."""
    if not 2 <= column.distinct <= _MOST_SPLIT_PARTS:
        return False
    if names.SPLIT_NAME.fullmatch(loose_name(column.name)):
        return True
    return column.is_text and all(map(_SPLIT_PART.fullmatch, column.words))


def _shares_its_name(column: RawColumn, columns: list[RawColumn]) -> bool:
    """Whether it is one of a series, as where each sample has a column of flags."""
    if not column.name:
        return False
    # pandas renames the repeats of "flag" to "flag.1" and "flag.2".
    spellings = {column.name, re.sub(r"\.\d+$", "", column.name)}
    return any(other.name in spellings for other in columns if other is not column)


def _label_by_name(columns: list[RawColumn]) -> RawColumn | None:
    """The one column with the plainest name of a label, if there is one."""
    name_of = {column: loose_name(column.name) for column in columns}
    plainly_named = [column for column in columns if names.LABEL_NAME.fullmatch(name_of[column])]
    # A column named y beside one named x is a coordinate.
    has_x = "x" in name_of.values()
    named_y = [column for column in columns if name_of[column] == "y" and not has_x]
    likely = [column for column in columns if names.LIKELY_LABEL_NAME.fullmatch(name_of[column])]
    for named in (plainly_named, named_y, likely):
        if len(named) == 1:
            return named[0]
    return None


def _are_twins(one: RawColumn, other: RawColumn) -> bool:
    """Whether they are so alike that both may be targets, or one an estimate of the other."""
    known = np.isfinite(one.values) & np.isfinite(other.values)
    if known.sum() < _FEWEST_ROWS_TO_CORRELATE:
        return False
    with np.errstate(all="ignore"):
        return bool(np.corrcoef(one.values[known], other.values[known])[0, 1] > _TWIN_CORRELATION)


def _has_rival(last: RawColumn, columns: list[RawColumn]) -> bool:
    """Whether the header suggests that another column than the last may be the label."""
    if last.name is None:
        return False
    if any(map(is_named_as_outcome, columns[:-1])):
        # If the last is named so too, only classes right before it make a second target likely.
        return not is_named_as_outcome(last) or could_be_classes(columns[-2])
    if is_named_as_outcome(last) or names.CATEGORY_NAME.fullmatch(loose_name(last.name)):
        return False
    # No name tells, but a yes-or-no column is as likely a label as a last one with more classes.
    return last.distinct > 2 and any(map(_could_be_binary_outcome, columns))


def _label_by_place(columns: list[RawColumn], task: str) -> RawColumn | None:
    """The first or the last column, if the values leave little doubt that it is the label."""
    first = columns[0]
    last = columns[-1]
    rows = len(first.values)
    if task == "regression":
        # Text cannot be the target, which leaves the other end.
        return last if first.is_text and not _are_twins(columns[-2], last) else None
    text_columns = [column for column in columns if column.is_text and could_be_classes(column)]
    possible_ends = [column for column in (first, last) if could_be_classes(column)]
    # The only text among numbers is as likely the label, wherever it stands.
    if len(text_columns) == 1 and text_columns[0] not in possible_ends:
        return None
    # Without a header, text in the last column wins even if the first could be classes too.
    if possible_ends == [last] or (text_columns == [last] and last.name is None):
        if last.is_text and last.distinct > max(_FEW_CLASSES_LAST, rows / _ROWS_PER_CLASS_LAST):
            return None
        return None if _has_rival(last, columns) else last
    if possible_ends == [first] and first.name is None:
        most_classes = max(_FEW_CLASSES_FIRST, rows / _ROWS_PER_CLASS_FIRST)
        if first.is_text and last.name is None:
            # Several words in front are as often a maker or a site, with a numeric target behind.
            most_classes = 2
        return first if first.distinct <= most_classes else None
    return None


def label_candidates(
    columns: list[RawColumn], repeated_ids: list[RawColumn], last: RawColumn
) -> list[RawColumn]:
    """The usable columns, and the repeated IDs that stand or are named as a label would be."""
    rivals = [column for column in repeated_ids if column is last or is_named_as_outcome(column)]
    return sorted([*columns, *rivals], key=lambda column: column.position)


def guessed_label(
    candidates: list[RawColumn], repeated_ids: list[RawColumn], task: str, ends_in_text: bool
) -> RawColumn | None:
    """None if the user must say which column it is.

    `ends_in_text` says that the table's last column is text that was left out. The last candidate
    then stands inside the table, so its place says nothing.
    """
    label = _label_by_name(candidates)
    if label is None and not ends_in_text:
        label = _label_by_place(candidates, task)
    if label is None or marks_split(label) or _shares_its_name(label, candidates):
        return None
    if label in repeated_ids and not is_named_as_outcome(label):
        # A column that looks like an ID is the label only if no other could be.
        others = (column for column in candidates if column is not label)
        return None if any(map(could_be_classes, others)) else label
    return label


def check_not_measured(label: RawColumn, source: str) -> None:
    """Where the user has not named the task, refuse a label that is more likely a measurement."""
    if label.declared == "numbers" and label.distinct > 2:
        cause = f"the label, {label.title}, is declared numeric"
        raise DataError(source, f"{cause}; add {REGRESSION_OPTION} or {CLASSIFICATION_OPTION}")
    has_many_numbers = label.kind == "numbers" and len(label.levels) > _MOST_NUMBERED_CLASSES
    if has_many_numbers and not names.CLASS_NAME.fullmatch(loose_name(label.name)):
        raise continuous_target_error(source, label.levels)
    if label.kind == "times":
        check_not_continuous(source, label.hours("correct it"))
    if label.unit is not None:
        check_not_continuous(source, label.values)
