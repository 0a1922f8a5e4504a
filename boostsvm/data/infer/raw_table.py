"""A table whose columns have no roles yet, with what holds for all of them."""

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import Table
from boostsvm.data.formats.numerals import respelled
from boostsvm.data.formats.tokens import number
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.number_format import NumberFormat
from boostsvm.data.infer.units import column_unit
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import Ints


class RawTable:
    """A table's columns, read in its number format. For new rows, `schema` is that of training."""

    def __init__(
        self, table: Table, source: str, options: ReadOptions, schema: Schema | None
    ) -> None:
        self.source = source
        self.lines = table.lines
        # The warnings so far. Each later step of reading adds its own.
        self.notes = list(table.notes)
        # What the file's format says of the label, the columns to ignore and the rows' weights.
        self.label = table.label
        self.unused = table.unused
        self.weights = table.weights
        self.has_label_apart = table.has_label_apart
        # The order of day, month and year, if the user gave it.
        self.date_order = options.date_order
        # The user's own markers of missing cells.
        self.missing = (*(schema.missing if schema else ()), *map(str.strip, options.missing))
        self.columns = [
            # New rows get their units from the training columns, once they are matched to them.
            RawColumn(position, field, self, None if schema else column_unit(field, self.missing))
            for position, field in enumerate(table.fields)
        ]
        evidence = [column.decimal_evidence for column in self.columns]
        trained_mark = schema.decimal if schema else None
        self.format = NumberFormat.of(evidence, table.separator, options.decimal, trained_mark)
        # A marker that is a number also matches its other spellings, as -200 does -200.0.
        numbers = (number(respelled(marker, self.format.decimal)) for marker in self.missing)
        self.missing_numbers = [value for value in numbers if value is not None]
        self.is_sparse = any(column.is_sparse for column in self.columns)
        # A label that was given apart has a name even if the table has no header.
        own_columns = self.columns[:-1] if self.has_label_apart else self.columns
        self.has_names = any(column.name for column in own_columns)

    def remove_rows(self, rows: Ints) -> None:
        """Each column is then judged anew, by the rows that are left."""
        kept = np.delete(np.arange(len(self.lines)), rows)
        self.lines = self.lines[kept]
        if self.weights is not None:
            self.weights = self.weights[kept]
        self.columns[:] = [column.of_rows(kept) for column in self.columns]

    def beside(self, column: RawColumn) -> list[RawColumn]:
        """The columns directly before and after it."""
        return [one for one in self.columns if abs(one.position - column.position) == 1]

    @property
    def filled_width(self) -> int:
        """The number of columns, less the empty ones that a trailing separator makes."""
        for column in reversed(self.columns):
            if column.name or not column.is_blank:
                return column.position + 1
        return 0
