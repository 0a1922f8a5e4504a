"""Cells from Python's values, as workbooks and DataFrames hold them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np

from boostsvm.data.formats.cells import JOINT
from boostsvm.data.formats.text import plain_text
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Floats

# The types of a numeric column's values. None is an empty cell, and bool is a category.
_NUMBER_TYPES = {float, int, type(None)}


def _duration_text(duration: timedelta) -> str:
    """As H:MM:SS, with any number of hours, and with a sign for the whole."""
    sign = "-" if duration < timedelta(0) else ""
    hours, rest = divmod(abs(duration), timedelta(hours=1))
    minutes, seconds = divmod(rest.seconds, 60)
    fraction = f".{rest.microseconds:06}".rstrip("0").rstrip(".")
    return f"{sign}{hours}:{minutes:02}:{seconds:02}{fraction}"


def cell_text(value: Any) -> str:
    """The value as a CSV file would have it."""
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, timedelta):
        return _duration_text(value)
    return "" if value is None else str(value).replace(JOINT, "\ufffd")


def name_text(name: object) -> str:
    """A column's name as a CSV file's header would have it."""
    return plain_text(str(name)).strip()


def as_numbers(values: Sequence[Any]) -> Floats | None:
    """The values as an array with NaN for each None. The result is None if any is no number."""
    with suppress(OverflowError):
        if _NUMBER_TYPES.issuperset(map(type, values)):
            return np.array(values, dtype=float)
    return None


def texts_of(values: Sequence[Any]) -> list[str]:
    """Each value as the text of a cell."""
    # Most columns of text hold only plain strings. Joining fails for any other.
    with suppress(TypeError):
        text = "".join(values)
        if JOINT not in text and plain_text(text) == text:
            return list(values)
    return plain_text(JOINT.join(map(cell_text, values))).split(JOINT)


def cells_of(values: Sequence[Any]) -> Floats | list[str]:
    """A column's cells. Numbers stay numbers, so that no decimal mark can change them."""
    numbers = as_numbers(values)
    return texts_of(values) if numbers is None else numbers
