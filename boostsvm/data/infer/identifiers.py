"""Columns that surely name a record or a subject, and so are left out of the features."""

import re

import numpy as np

from boostsvm.data.formats.cells import sampled
from boostsvm.data.infer import names
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.subjects import FEWEST_SUBJECTS, come_in_runs, have_digits
from boostsvm.support.arrays import Ints

# With fewer rows or values than this, no column stands out as an ID.
FEWEST_IDS = 10
# Nearly every row has its own value if the distinct ones number this share of the rows.
_NEARLY_ALL = 0.9
# Most rows have their own value if the distinct ones number over this share of the rows.
_MOST = 0.5
# Up to this many words may be categories, even if most rows have their own.
_MOST_RARE_CATEGORIES = 20
# The reason for leaving out IDs that repeat. Classes can look the same, so callers check for it.
REPEATED_IDS = "it holds IDs"


def has_subject_name(column: RawColumn) -> bool:
    return names.SUBJECT_NAME.fullmatch(loose_name(column.name)) is not None


def has_id_name(column: RawColumn) -> bool:
    return names.ID_NAME.fullmatch(column.name or "") is not None or has_subject_name(column)


def has_row_name(column: RawColumn) -> bool:
    return names.ROW_NAME.fullmatch(loose_name(column.name)) is not None


def has_serial_codes(column: RawColumn) -> bool:
    """Whether it holds many words like P1 and P2, or codes with a letter and four digits."""
    if column.kind != "text" or column.distinct <= FEWEST_IDS:
        return False
    sample = sampled(column.words)
    prefix = sample[0].rstrip("0123456789")
    pattern = rf"{re.escape(prefix)}\d+|(?=.*[A-Za-z])(?=(\D*\d){{4}})\S+"
    return all(re.fullmatch(pattern, word) for word in sample)


def is_lopsided(codes: Ints) -> bool:
    """Whether most rows have one value, as with counts of the word 'patient', but not with IDs."""
    return bool(2 * np.bincount(codes).max() > len(codes))


def _names_subjects(column: RawColumn) -> bool:
    """Whether the values, which may repeat, tell whom or what each row is about."""
    has_codes_of_one_length = has_serial_codes(column) and len(set(map(len, column.words))) == 1
    if has_codes_of_one_length and come_in_runs(column.codes):
        return True
    if not has_id_name(column) or not (column.is_whole or column.kind in ("text", "categories")):
        return False
    # A few words under "subject" are more likely school subjects, but a few numbers are people.
    is_numbered = has_subject_name(column) and (column.is_whole or have_digits(column.words))
    fewest = FEWEST_SUBJECTS if is_numbered else FEWEST_IDS + 1
    return column.distinct >= fewest and not is_lopsided(column.codes)


def identifier_reason(column: RawColumn, is_first: bool) -> str | None:
    """Why the column is surely an identifier, if it is. `is_first` says that it leads the table."""
    rows = len(column.values)
    is_named = has_id_name(column) or has_row_name(column)
    if column.declared == "numbers" and not (is_first or is_named):
        return None
    if column.kind in ("text", "categories"):
        if column.distinct >= max(FEWEST_IDS, _NEARLY_ALL * rows):
            return "nearly every row has its own text"
        if column.kind == "text" and column.distinct > max(_MOST_RARE_CATEGORIES, _MOST * rows):
            return "most rows have their own text"
    elif column.is_whole:
        if is_named and column.distinct > _MOST * rows:
            return "its name and values are those of an ID"
        if column.distinct == rows >= FEWEST_IDS and np.ptp(column.levels) == rows - 1:
            return "it numbers the rows"
    return REPEATED_IDS if _names_subjects(column) else None
