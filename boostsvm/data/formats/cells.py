"""What a table's format yields.

A Sheet is rows of text, among which the header is still to be found, as in a CSV file. A Table is
named columns: a Sheet after that step, or what a format such as ARFF declares itself.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.formats.tokens import MISSING, Tokens
from boostsvm.support.arrays import Flags, Floats, Ints, evenly_spaced, spans

Row = list[str]
Item = TypeVar("Item")
# What the cells of a column are.
Kind = Literal["numbers", "categories", "text", "dates", "times"]
# What may start a comment. A spreadsheet's #N/A and #DIV/0! are cells.
COMMENT_MARK = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)+")
# What messages call a frame and records, which have no file name.
FRAME_SOURCE = "the DataFrame"
RECORDS_SOURCE = "the records"
# A guess looks at about this many rows.
SAMPLE_ROWS = 200
# A Python string for every cell would take ten times the file's size, so cells are kept joined
# by this character, which no file's text holds, and are split a block or a column at a time.
JOINT = "\0"
# Such a block has about this many cells.
_BLOCK_CELLS = 1 << 15
# A block of a very wide table still has this many rows.
_MIN_BLOCK_ROWS = 16
# A table's width is judged by this many of its last rows, which lie far below any titles.
_WIDTH_ROWS = 5000


class JoinedRows(Sequence[Row]):
    """Each row's cells as one text, split when the row is asked for."""

    def __init__(self, texts: list[str], joint: str) -> None:
        self.texts = texts
        # The character between the cells: JOINT, or the separator of a file without quotes.
        self.joint = joint

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return JoinedRows(self.texts[place], self.joint)
        return self.texts[place].split(self.joint)

    def where(self, keep: Flags) -> "JoinedRows":
        return JoinedRows(list(compress(self.texts, keep.tolist())), self.joint)

    def widths(self) -> Ints:
        return 1 + np.fromiter(map(str.count, self.texts, repeat(self.joint)), np.int64, len(self))

    def first_cells(self) -> Iterator[str]:
        return map(itemgetter(0), map(str.partition, self.texts, repeat(self.joint)))

    def columns(self, width: int) -> list["JoinedCells"]:
        """The cells by column. Every row must have `width` cells."""
        blocks = []
        for block in spans(len(self), max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // width)):
            cells = self.joint.join(self.texts[block]).split(self.joint)
            blocks.append([JOINT.join(cells[place::width]) for place in range(width)])
        return [JoinedCells(JOINT.join(parts)) for parts in zip(*blocks, strict=True)]


class JoinedCells(NamedTuple):
    """A column's cells as one text."""

    text: str

    def unpacked(self) -> list[str]:
        return self.text.split(JOINT)

    def blocks(self) -> Iterator[list[str]]:
        """The cells, a few thousand at a time."""
        start = 0
        while (end := self.text.find(JOINT, start + _BLOCK_CELLS)) >= 0:
            yield self.text[start:end].split(JOINT)
            start = end + 1
        yield self.text[start:].split(JOINT)


class Sparse(NamedTuple):
    """A column in which most rows have the same cell, as in a sparse ARFF file."""

    # The rows whose cells are stored.
    rows: Ints
    cells: JoinedCells | Floats | Tokens
    # The position in `cells` of the cell that every other row has.
    usual: int
    # The number of all rows.
    length: int

    def _spread(self, values: NDArray[Any]) -> NDArray[Any]:
        spread = np.full(self.length, values[self.usual], values.dtype)
        spread[self.rows] = values
        return spread

    def unpacked(self) -> list[str] | Floats | Tokens:
        cells = self.cells
        if isinstance(cells, Tokens):
            return Tokens(cells.words, self._spread(cells.codes), cells.exact)
        if isinstance(cells, JoinedCells):
            return self._spread(np.array(cells.unpacked(), dtype=object)).tolist()
        return self._spread(cells)


class Sheet(NamedTuple):
    """Rows of cells, titles and the header among them, with the line of each."""

    rows: JoinedRows
    lines: Ints
    separator: str = ","
    # The lines that start with a comment mark in quotes, and so are no comments.
    quoted: Sequence[int] = ()
    # The lines that hold nothing but separators. They are not among the rows.
    blank: Sequence[int] = ()
    # Warnings about how the rows were split.
    notes: Sequence[str] = ()


class Field(NamedTuple):
    """One column of a Table."""

    name: str | None
    cells: JoinedCells | Sparse | Tokens | Floats | list[str]
    # What the cells are, where the format says so.
    declared: Kind | None = None

    def unpacked(self) -> list[str] | Floats | Tokens:
        return self.cells.unpacked() if isinstance(self.cells, JoinedCells | Sparse) else self.cells

    def of_rows(self, rows: Ints) -> "Field":
        """With the cells of those rows only."""
        cells = self.unpacked()
        if isinstance(cells, Tokens):
            words = [cells.words[code] for code in cells.codes[rows]]
            return self._replace(cells=Tokens.of(words, cells.exact))
        if isinstance(cells, list):
            return self._replace(cells=[cells[row] for row in rows])
        return self._replace(cells=cells[rows])

    def texts(self) -> Iterator[str]:
        """The cells as they were written, without the blanks around them."""
        if isinstance(self.cells, JoinedCells):
            return map(str.strip, chain.from_iterable(self.cells.blocks()))
        cells = self.unpacked()
        if isinstance(cells, Tokens):
            words = [word.replace(MISSING, "") for word in cells.words]
            return map(words.__getitem__, cells.codes)
        if isinstance(cells, list):
            return iter(cells)
        # Numbers are spelled as a file would have them: 3 for 3.0, and nothing for NaN.
        spelled = map(str.removesuffix, map(repr, cells.tolist()), repeat(".0"))
        return map(str.removesuffix, spelled, repeat("nan"))


class Table(NamedTuple):
    """Columns of cells, whose meaning is still to be inferred."""

    fields: list[Field]
    # Each row's line in the file, for messages.
    lines: Ints
    # Warnings about how the file was read.
    notes: Sequence[str] = ()
    # What separated the cells. It hints at the decimal mark.
    separator: str = ","
    # The label's column, where the format itself names it.
    label: int | None = None
    # The columns that the format marks as no features.
    unused: Sequence[int] = ()
    # The rows' weights, where the format has them.
    weights: Floats | None = None
    # Whether the last column is a label that was given apart, as `y` or in a file of labels.
    has_label_apart: bool = False

    def with_labels(self, labels: Field) -> "Table":
        fields = [*self.fields, labels]
        return self._replace(fields=fields, label=len(self.fields), has_label_apart=True)


def sampled(items: Sequence[Item], count: int = SAMPLE_ROWS) -> Sequence[Item]:
    """About `count` items from all over the sequence."""
    return items[evenly_spaced(len(items), count)]


def commonest_width(widths: Iterable[int]) -> tuple[int, int]:
    """The width that most rows have, and the number of those rows."""
    counts = Counter(widths)

    def rank(width: int) -> tuple[float, int]:
        # A row of one cell may be a title, so it counts half. A tie goes to the wider rows.
        votes = counts[width] / 2 if width == 1 else counts[width]
        return votes, width

    width = max(counts, key=rank)
    return width, counts[width]


def table_width(rows: JoinedRows) -> int:
    """The number of columns, judged without the comments."""
    last_rows = rows[-_WIDTH_ROWS:]
    is_data = np.array([not COMMENT_MARK.match(cell) for cell in last_rows.first_cells()])
    width, _ = commonest_width((last_rows.where(is_data) or rows).widths().tolist())
    return width
