"""Columns that name a record or a subject, and so must not be features."""

import re
from enum import IntEnum

import numpy as np

from boostsvm.data.formats.cells import sampled
from boostsvm.data.infer.columns import RawColumn, loose_name
from boostsvm.data.infer.subjects import FEWEST_SUBJECTS, come_in_runs, decides, have_digits
from boostsvm.support.arrays import Ints

_ROW_NAME = re.compile(r"idx|index|unnamed: 0|row[ _.]?(names?|id|number)?|no\.?|#")
_ID_NAME = re.compile(
    r"(?i:#?(.*[ _.-])?id|id[ _.-].*|.*(code|serial|sample|case|record)[ _.-]?(number|no\.?))"
    r"|.*[a-z]I[Dd]"
)
_SUBJECT_NAME = re.compile(
    r"(subj(ect)?|patient|participant|person|individual|respondent|speaker|writer|user|customer"
    r"|client|student|donor|animal)[ _.-]?(id|no\.?|nr|num(ber)?|code|name|#)?|[ps]?id"
)
_CODE_NAME = re.compile(r"(num[bm]?ero?|num|no\.?|nr|code|key)$")
_QUANTITY_NAME = re.compile(
    r"income|salary|wage|price|cost|amount|value|revenue|sales|profit|balance|total|count(?![ry])"
    r"|population|area|volume|size|weight|distance|mile|pressure|\(.+\)"
)
# Below this many rows or values, no column stands out as an identifier.
_FEWEST_ROWS, _MANY_NAMES = 10, 20
# Shares of distinct values: in text, in whole numbers, and in either with another sign of an ID.
_UNIQUE_TEXT, _UNIQUE_NUMBERS, _MOSTLY_UNIQUE = 0.9, 0.85, 0.5
_SHORT_CODE, _LONG_CODE, _LEADING_CODE = 1_000, 10_000, 100_000
# Measurements in this range would have met so often by chance; codes never do.
_EXPECTED_TIES = 4
# Codes that repeat leave at least this many numbers unused for each that they use.
_CODE_SPACING = 20
REPEATED_IDS = "it holds IDs"


class Doubt(IntEnum):
    """How much a feature looks like an ID. One weak sign gets a warning, and two a question."""

    NONE = 0
    WARN = 1
    ASK = 2


def _has_id_name(column: RawColumn) -> bool:
    return bool(_ID_NAME.fullmatch(column.name or "") or has_subject_name(column))


def _has_row_name(column: RawColumn) -> bool:
    return _ROW_NAME.fullmatch(loose_name(column.name)) is not None


def has_subject_name(column: RawColumn) -> bool:
    return _SUBJECT_NAME.fullmatch(loose_name(column.name)) is not None


def _has_serial_codes(column: RawColumn) -> bool:
    """Many words like P1 and P2, or longer codes of letters and digits."""
    if column.kind != "text" or column.distinct <= _FEWEST_ROWS:
        return False
    sample = sampled(column.words)
    prefix = sample[0].rstrip("0123456789")
    pattern = rf"{re.escape(prefix)}\d+|(?=.*[A-Za-z])(?=(\D*\d){{4}})\S+"
    return all(re.fullmatch(pattern, word) for word in sample)


def _is_lopsided(codes: Ints) -> bool:
    """Whether most rows have one value, as with counts of the word 'patient', but not with IDs."""
    return bool(2 * np.bincount(codes).max() > len(codes))


def _names_subjects(column: RawColumn) -> bool:
    """Whether the values, which may repeat, tell whom or what each row is about."""
    is_padded = _has_serial_codes(column) and len(set(map(len, column.words))) == 1
    if is_padded and come_in_runs(column.codes):
        return True
    if not _has_id_name(column) or not (column.is_whole or column.kind in ("text", "categories")):
        return False
    is_coded = has_subject_name(column) and (column.is_whole or have_digits(column.words))
    least = FEWEST_SUBJECTS if is_coded else _FEWEST_ROWS + 1
    return column.distinct >= least and not _is_lopsided(column.codes)


def identifier(column: RawColumn, is_first: bool) -> str | None:
    """Why the column is surely an identifier, if it is."""
    rows = len(column.values)
    is_named = _has_id_name(column) or _has_row_name(column)
    if column.declared == "numbers" and not (is_first or is_named):
        return None
    if column.kind in ("text", "categories"):
        if column.distinct >= max(_FEWEST_ROWS, _UNIQUE_TEXT * rows):
            return "nearly every row has its own text"
        if column.kind == "text" and column.distinct > max(_MANY_NAMES, _MOSTLY_UNIQUE * rows):
            return "most rows have their own text"
    elif column.is_whole:
        if is_named and column.distinct > _MOSTLY_UNIQUE * rows:
            return "its name and values are those of an ID"
        if column.distinct == rows >= _FEWEST_ROWS and np.ptp(column.levels) == rows - 1:
            return "it numbers the rows"
    return REPEATED_IDS if _names_subjects(column) else None


def _could_be_codes(column: RawColumn, least: int) -> bool:
    """Many whole numbers, of some size, that are neither rounded nor named as a quantity."""
    if column.declared or column.unit or not column.is_whole or column.distinct < _FEWEST_ROWS:
        return False
    levels = column.levels
    is_large = levels[0] >= 0 and levels[len(levels) // 2] >= least and np.isfinite(levels[-1])
    if not is_large or _QUANTITY_NAME.search(loose_name(column.name)):
        return False
    return bool(np.mean(levels % 10 == 0) < 0.5)


def _has_long_codes(column: RawColumn, least: int) -> bool:
    levels = column.levels
    return _could_be_codes(column, least) and len(f"{levels[0]:.0f}") == len(f"{levels[-1]:.0f}")


def _record_doubt(column: RawColumn, is_first: bool) -> Doubt:
    """For whole numbers that seldom repeat. Their size alone is as much a measurement's."""
    rows, levels = len(column.values), column.levels
    never_ties, spread = len(levels) == rows, levels[-1] - levels[0]
    is_faint = never_ties and _could_be_codes(column, _SHORT_CODE)
    is_named = bool(_CODE_NAME.search(loose_name(column.name))) or (is_first and not column.name)
    if (
        (is_named and levels[len(levels) // 2] >= _LONG_CODE)
        or (is_faint and rows**2 > 2 * _EXPECTED_TIES * spread)
        or (is_first and never_ties and spread < 2 * rows)
        or (is_first and _has_long_codes(column, _LEADING_CODE))
    ):
        return Doubt.ASK
    return Doubt(is_faint or _has_row_name(column))


def _subject_doubt(column: RawColumn, is_first: bool, label: RawColumn | None) -> Doubt:
    """For values that repeat. The signs are a name or form, runs, and one label for each value."""
    is_named = has_subject_name(column)
    if is_named and not (column.is_whole or column.is_text):
        # In 3.1 and 3.2, the subject is 3.
        codes = np.unique(np.floor(column.values), return_inverse=True)[1]
    else:
        codes = column.codes
    count, rows = int(codes.max()) + 1, len(codes)
    if _is_lopsided(codes):
        return Doubt.NONE
    if count < (FEWEST_SUBJECTS if is_named else _FEWEST_ROWS):
        return Doubt(is_named and column.is_whole and count > 2)
    has_form = _has_serial_codes(column) or (
        _has_long_codes(column, _LONG_CODE) and np.ptp(column.levels) > _CODE_SPACING * count
    )
    signs = [
        is_named or has_form,
        is_first and has_form and column.is_whole,
        2 * count <= rows and come_in_runs(codes),
        label is not None and decides(codes, label.codes),
    ]
    return Doubt(min(Doubt.ASK, sum(signs)) or _has_row_name(column))


def doubt(column: RawColumn, is_first: bool, label: RawColumn | None) -> Doubt:
    """How much a column that is not surely an identifier looks like one."""
    rows, is_named = len(column.values), has_subject_name(column)
    if rows < _FEWEST_ROWS or (column.distinct < _FEWEST_ROWS and not is_named):
        return Doubt.NONE
    if not column.is_whole:
        could_name = is_named or column.kind in ("text", "categories")
        return _subject_doubt(column, is_first, label) if could_name else Doubt.NONE
    always_rises = (column.values[1:] > column.values[:-1]).all()
    if (always_rises and not column.unit) or column.is_zero_padded:
        return Doubt.ASK
    if column.distinct < _UNIQUE_NUMBERS * rows:
        return _subject_doubt(column, is_first, label)
    return Doubt.NONE if column.declared and not is_first else _record_doubt(column, is_first)


def about_subjects(ids: list[RawColumn]) -> list[RawColumn]:
    """The identifiers that may hold rows together, the likeliest subjects first."""

    def is_about_subjects(column: RawColumn) -> bool:
        if column.is_text:
            is_name = loose_name(column.name) == "name"
            return is_name or _has_id_name(column) or have_digits(column.words)
        repeats = column.distinct < len(column.values) or not column.is_whole
        return repeats and not _has_row_name(column)

    return sorted(filter(is_about_subjects, ids), key=lambda c: not has_subject_name(c))
