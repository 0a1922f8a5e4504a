"""The cells of records: a dict from column names to one row's values, or a list of such dicts."""

from collections.abc import Mapping, Sequence, Sized
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from boostsvm.data.formats.cells import RECORDS_SOURCE, Field, Table
from boostsvm.data.formats.tokens import FIRST_INEXACT_INTEGER
from boostsvm.data.formats.values import cells_of, name_text, texts_of
from boostsvm.errors import DataError, quoted

Records: TypeAlias = Sequence[Mapping[Any, Any]]
# Values of these types are cells as they are.
_PLAIN_TYPES = {float, str, bool, type(None)}


def _plain_value(value: Any, name: str) -> Any:
    """NumPy's numbers become Python's, and pandas' missing time becomes None."""
    if isinstance(value, Sized) and not isinstance(value, str | bytes):
        remedy = "give a dict for each row, or a DataFrame"
        raise DataError(RECORDS_SOURCE, f"{quoted(name)} holds several values; {remedy}")
    if isinstance(value, np.timedelta64):
        # In nanoseconds, as pandas keeps it, it would become a bare count.
        return value.astype("timedelta64[us]").item()
    if isinstance(value, np.number | np.bool):
        return value.item()
    return None if str(value) == "NaT" else value


def _field(key: Any, values: list[Any]) -> Field:
    name = name_text(key)
    if _PLAIN_TYPES.issuperset(map(type, values)):
        return Field(name, cells_of(values))
    values = [_plain_value(value, name) for value in values]
    if any(isinstance(value, int) and abs(value) >= FIRST_INEXACT_INTEGER for value in values):
        # As digits, long IDs stay distinct, as they do in a CSV file.
        return Field(name, texts_of(values))
    return Field(name, cells_of(values))


def record_list(given: Any) -> Records:
    records = [given] if isinstance(given, Mapping) else given
    if not all(isinstance(record, Mapping) for record in records):
        raise DataError(RECORDS_SOURCE, "some are not dicts; give a dict for each row")
    if not any(records):
        raise DataError(RECORDS_SOURCE, "they are empty; give each a value for every column")
    return records


def record_keys(records: Records) -> list[Any]:
    """The keys of all the records, in the order in which they first appear."""
    return list(dict.fromkeys(chain.from_iterable(records)))


def read_records(records: Records) -> Table:
    """A record that lacks another's key has a gap there. The lines number the records from 1."""
    fields = [_field(key, [one.get(key) for one in records]) for key in record_keys(records)]
    return Table(fields, np.arange(1, len(records) + 1))
