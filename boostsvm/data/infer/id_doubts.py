"""Features that may be IDs. One weak sign of that gets a warning, and two stop the run."""

from enum import IntEnum

import numpy as np

from boostsvm.data.infer import names
from boostsvm.data.infer.column_options import option_for
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.identifiers import (
    FEWEST_IDS,
    has_row_name,
    has_serial_codes,
    has_subject_name,
    is_lopsided,
)
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.subjects import FEWEST_SUBJECTS, come_in_runs, decides_label
from boostsvm.errors import DataError, listed, quoted

# Whole numbers may name records, rather than subjects, if they number this share of the rows.
_RECORD_SHARE = 0.85
# Numbers that never repeat may be codes if their median is at least this.
_SHORT_CODE = 1_000
# Numbers with another sign of a code, such as the column's name, must reach this.
_LONG_CODE = 10_000
# Numbers of one length in the first column need no other sign if they reach this.
_LEADING_CODE = 100_000
# Numbers that never repeat are codes if measurements in their range would have tied this often.
_EXPECTED_TIES = 4
# Codes that repeat leave at least this many numbers unused for each that they use.
_CODE_SPACING = 20
# Quantities are often rounded. Codes have a last digit of 0 in less than this share of values.
_ROUND_SHARE = 0.5
# At most this many doubtful columns are named.
_MOST_NAMED = 8


class Doubt(IntEnum):
    """How much a feature looks like an ID. The value counts the weak signs."""

    NONE = 0
    WARN = 1
    ASK = 2


def _could_be_codes(column: RawColumn, least_median: int) -> bool:
    """Whether it has many large whole numbers that are neither rounded nor named as a quantity."""
    if column.declared or column.unit or not column.is_whole or column.distinct < FEWEST_IDS:
        return False
    levels = column.levels
    if levels[0] < 0 or levels[len(levels) // 2] < least_median or not np.isfinite(levels[-1]):
        return False
    if names.QUANTITY_WORD.search(loose_name(column.name)):
        return False
    return bool(np.mean(levels % 10 == 0) < _ROUND_SHARE)


def _has_codes_of_one_length(column: RawColumn, least_median: int) -> bool:
    if not _could_be_codes(column, least_median):
        return False
    return len(f"{column.levels[0]:.0f}") == len(f"{column.levels[-1]:.0f}")


def _has_scattered_codes(column: RawColumn, subjects: int) -> bool:
    """Whether it has long numbers of one length, with wide gaps between them."""
    if not _has_codes_of_one_length(column, _LONG_CODE):
        return False
    return bool(np.ptp(column.levels) > _CODE_SPACING * subjects)


def _record_doubt(column: RawColumn, is_first: bool) -> Doubt:
    """For whole numbers that seldom repeat. Large ones alone could as well be measurements."""
    rows = len(column.values)
    levels = column.levels
    spread = levels[-1] - levels[0]
    never_ties = len(levels) == rows
    could_be_codes = never_ties and _could_be_codes(column, _SHORT_CODE)
    # R and pandas write a row's number first, under no name.
    is_unnamed_first = is_first and not column.name
    has_code_name = is_unnamed_first or names.CODE_ENDING.search(loose_name(column.name))
    strong_signs = [
        has_code_name and levels[len(levels) // 2] >= _LONG_CODE,
        # Random numbers would tie about rows² / (2 spread) times.
        could_be_codes and rows**2 > 2 * _EXPECTED_TIES * spread,
        # Row numbers, from which some rows were removed.
        is_first and never_ties and spread < 2 * rows,
        is_first and _has_codes_of_one_length(column, _LEADING_CODE),
    ]
    if any(strong_signs):
        return Doubt.ASK
    return Doubt.WARN if could_be_codes or has_row_name(column) else Doubt.NONE


def _subject_doubt(column: RawColumn, is_first: bool, label: RawColumn | None) -> Doubt:
    """For values that repeat. The signs are a name or form, runs, and one label for each value."""
    is_named = has_subject_name(column)
    if is_named and not (column.is_whole or column.is_text):
        # In 3.1 and 3.2, the subject is 3.
        codes = np.unique(np.floor(column.values), return_inverse=True)[1]
    else:
        codes = column.codes
    if is_lopsided(codes):
        return Doubt.NONE
    subjects = int(codes.max()) + 1
    if subjects < (FEWEST_SUBJECTS if is_named else FEWEST_IDS):
        return Doubt.WARN if is_named and column.is_whole and subjects > 2 else Doubt.NONE
    has_code_form = has_serial_codes(column) or _has_scattered_codes(column, subjects)
    signs = [
        is_named or has_code_form,
        # Such numbers count twice in the first column, where IDs usually stand.
        is_first and has_code_form and column.is_whole,
        2 * subjects <= len(codes) and come_in_runs(codes),
        label is not None and decides_label(codes, label.codes),
    ]
    if not any(signs):
        return Doubt.WARN if has_row_name(column) else Doubt.NONE
    return Doubt.WARN if sum(signs) == 1 else Doubt.ASK


def id_doubt(column: RawColumn, is_first: bool, label: RawColumn | None) -> Doubt:
    """How much a column that is not surely an identifier looks like one."""
    rows = len(column.values)
    is_named = has_subject_name(column)
    if rows < FEWEST_IDS or (column.distinct < FEWEST_IDS and not is_named):
        return Doubt.NONE
    if not column.is_whole:
        could_name_subjects = is_named or column.kind in ("text", "categories")
        return _subject_doubt(column, is_first, label) if could_name_subjects else Doubt.NONE
    always_rises = (column.values[1:] > column.values[:-1]).all()
    if (always_rises and not column.unit) or column.is_zero_padded:
        return Doubt.ASK
    if column.distinct < _RECORD_SHARE * rows:
        return _subject_doubt(column, is_first, label)
    return Doubt.NONE if column.declared and not is_first else _record_doubt(column, is_first)


def _id_question(table: RawTable, columns: list[RawColumn]) -> DataError:
    cause = "; ".join(
        f"{column.title} looks like an ID ({listed(map(quoted, column.words[:3]))}, ...)"
        for column in columns[:_MOST_NAMED]
    )
    rows = len(table.lines)
    # An ID that repeats, or whose stems may, can name subjects. Any other only numbers the rows.
    repeated = [one for one in columns if 2 * one.distinct <= rows or not one.is_whole]
    # Only one column can hold the rows together.
    to_group = repeated[:1]
    to_drop = [column for column in columns if column not in to_group]
    remedies = []
    if to_group:
        remedies.append(option_for("group", *to_group))
    if to_drop:
        remedies.append(option_for("drop", *to_drop))
    keep = option_for("keep", *columns)
    return DataError(table.source, f"{cause}; add {' and '.join(remedies)}, or {keep} if not")


def check_doubts(table: RawTable, doubts: dict[RawColumn, Doubt]) -> None:
    """Stop at the columns with two signs of an ID, and warn of those with one."""
    to_ask = [column for column, doubt in doubts.items() if doubt is Doubt.ASK]
    if to_ask:
        raise _id_question(table, to_ask)
    to_warn = [column for column, doubt in doubts.items() if doubt is Doubt.WARN]
    for column in to_warn[:_MOST_NAMED]:
        remedy = f"{option_for('drop', column)} or {option_for('group', column)}"
        table.notes.append(f"{column.title} is a feature; if it is an ID, add {remedy}")
