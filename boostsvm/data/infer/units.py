"""Whether a column's cells are numbers in one unit, rather than codes or text."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import filterfalse, islice

import numpy as np

from boostsvm.data.formats.cells import Field
from boostsvm.data.formats.numerals import is_number
from boostsvm.data.formats.quantities import Quantity, quantity
from boostsvm.data.formats.tokens import Tokens, is_missing
from boostsvm.data.infer.durations import is_surely_time
from boostsvm.data.infer.stray_text import MANY_NUMBERS, is_stray_text

# 007 is a code, whatever follows it.
_LEADING_ZERO = re.compile(r"0\d")
# The endings of 4th and 21st.
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th"}
# These common cells say nothing of their column's unit.
_UNINFORMATIVE_CELLS = {"", "0", "?", "NA", "N/A", "NaN", "nan", "null", "NULL"}
# This many of the other cells are looked at before a whole column is searched for a unit.
_FIRST_CELLS = 10
# Cells that hold only these characters have no unit.
_PLAIN_NUMBERS = re.compile(r"[-+.,\deE ]*")
# A column holds codes if cells of other forms, some with another unit, exceed this share of its
# numbers.
_OTHER_FORMS_SHARE = 0.25


def _are_codes(quantities: list[Quantity]) -> bool:
    """Whether cells of one form name things, as "Room 12", "4G", "5th" and "007A" do."""
    example = quantities[0]
    numbers = {one.number for one in quantities}
    if example.unit in _ORDINAL_ENDINGS or any(map(_LEADING_ZERO.match, numbers)):
        return True
    are_whole = all(map(str.isdigit, numbers))
    are_few = len(numbers) <= MANY_NUMBERS
    if example.starts_with_word:
        return are_whole or are_few
    return example.ends_in_letters and are_whole and are_few


def _likely_unit(cells: Iterable[str]) -> str | None:
    """The unit of most of the first cells. It spares other columns a search of all their cells."""
    first_cells = list(islice(filterfalse(_UNINFORMATIVE_CELLS.__contains__, cells), _FIRST_CELLS))
    if _PLAIN_NUMBERS.fullmatch("".join(first_cells)):
        return None
    units = Counter(found.unit for found in map(quantity, first_cells) if found)
    return max(units, key=units.__getitem__, default=None)


def column_unit(field: Field, stated_missing: Container[str]) -> str | None:
    """The unit of a training column, if its cells are numbers in one unit, but for stray text."""
    if field.declared is not None or isinstance(field.cells, np.ndarray | Tokens):
        return None
    unit = _likely_unit(field.texts())
    if unit is None:
        return None
    counts = Counter(map(str.strip, field.texts()))
    in_unit: dict[str, Quantity] = {}
    plain_numbers = []
    others = []
    for cell in counts:
        found = quantity(cell)
        if found is not None and found.unit == unit:
            in_unit[cell] = found
        elif is_number(cell):
            plain_numbers.append(cell)
        elif not is_missing(cell) and cell not in stated_missing:
            others.append(cell)
    # "2h" beside "2h 30m" is a duration. One "5more" among plain numbers has no unit.
    if any(map(is_surely_time, others)) or len(in_unit) < len(plain_numbers):
        return None
    if _are_codes(list(in_unit.values())):
        return None
    number_rows = sum(counts[cell] for cell in [*in_unit, *plain_numbers])
    other_rows = sum(counts[cell] for cell in others)
    # "12a" beside "12b" is a code, if both are common.
    if other_rows > _OTHER_FORMS_SHARE * number_rows and any(map(quantity, others)):
        return None
    if others and not is_stray_text(others, other_rows, len(in_unit), number_rows):
        return None
    return unit


def without_unit(cells: Sequence[str], unit: str, stated_missing: Container[str] = ()) -> list[str]:
    """Each cell in that unit as its bare number. Other cells stay as they are."""
    quantities = {cell: quantity(cell) for cell in set(cells) if cell not in stated_missing}
    numbers = {cell: one.number for cell, one in quantities.items() if one and one.unit == unit}
    return list(map(numbers.get, cells, cells))
