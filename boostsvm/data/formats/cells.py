"""What a table's format yields: a Sheet, or a Table if the format itself names its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.formats.tokens import MISSING, Tokens
from boostsvm.support.arrays import Flags, Floats, Ints, spans

Row = list[str]
Item = TypeVar("Item")
Kind = Literal["numbers", "categories", "text", "dates", "times"]
# What may start a comment. A spreadsheet's #N/A and #DIV/0! are cells.
MARKER = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)+")
# A guess looks at about this many rows.
SAMPLE_ROWS = 200
# A Python string for every cell would take ten times the file's size, so cells are kept joined
# by this character, which no file's text holds, and are split a block or a column at a time.
JOINT = "\0"
_BLOCK_CELLS = 1 << 15


class JoinedRows(Sequence[Row]):
    """Each row's cells as one text, split when the row is asked for."""

    def __init__(self, texts: list[str], joint: str) -> None:
        self.texts, self.joint = texts, joint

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
        """Every row must have that width."""
        blocks = []
        for block in spans(len(self), max(16, _BLOCK_CELLS // width)):
            cells = self.joint.join(self.texts[block]).split(self.joint)
            blocks.append([JOINT.join(cells[place::width]) for place in range(width)])
        return [JoinedCells(JOINT.join(parts)) for parts in zip(*blocks, strict=True)]


class JoinedCells(NamedTuple):
    """A column's cells as one text."""

    text: str

    def unpacked(self) -> list[str]:
        return self.text.split(JOINT)

    def blocks(self) -> Iterator[list[str]]:
        start = 0
        while (end := self.text.find(JOINT, start + _BLOCK_CELLS)) >= 0:
            yield self.text[start:end].split(JOINT)
            start = end + 1
        yield self.text[start:].split(JOINT)


class Sparse(NamedTuple):
    """A column's cells in some `rows`. Every other row has the cell at `usual` among them."""

    rows: Ints
    cells: JoinedCells | Floats | Tokens
    usual: int
    length: int

    def _spread(self, values: NDArray[Any]) -> NDArray[Any]:
        spread = np.full(self.length, values[self.usual], values.dtype)
        spread[self.rows] = values
        return spread

    def unpacked(self) -> list[str] | Floats | Tokens:
        if isinstance(cells := self.cells, Tokens):
            return Tokens(cells.words, self._spread(cells.codes), cells.exact)
        if isinstance(cells, JoinedCells):
            return self._spread(np.array(cells.unpacked(), dtype=object)).tolist()
        return self._spread(cells)


class Sheet(NamedTuple):
    """Rows of cells, titles and the header among them, with the line of each."""

    rows: JoinedRows
    lines: Ints
    separator: str = ","
    # The lines that start with a quoted comment mark, and those that hold nothing but separators.
    quoted: Sequence[int] = ()
    blank: Sequence[int] = ()
    # Warnings about how the rows were split.
    notes: Sequence[str] = ()


class Field(NamedTuple):
    name: str | None
    cells: JoinedCells | Sparse | Tokens | Floats | list[str]
    # What the cells are, where the format says so.
    declared: Kind | None = None

    def unpacked(self) -> list[str] | Floats | Tokens:
        return self.cells.unpacked() if isinstance(self.cells, JoinedCells | Sparse) else self.cells

    def texts(self) -> Iterator[str]:
        """The cells as they were written, without the blanks around them."""
        if isinstance(self.cells, JoinedCells):
            return map(str.strip, chain.from_iterable(self.cells.blocks()))
        if isinstance(cells := self.unpacked(), Tokens):
            words = [word.replace(MISSING, "") for word in cells.words]
            return map(words.__getitem__, cells.codes)
        if isinstance(cells, list):
            return iter(cells)
        spelled = map(str.removesuffix, map(repr, cells.tolist()), repeat(".0"))
        return map(str.removesuffix, spelled, repeat("nan"))


class Table(NamedTuple):
    fields: list[Field]
    lines: Ints
    notes: Sequence[str] = ()
    # It hints at the decimal mark.
    separator: str = ","
    # Where the format itself puts the label, and the columns that it leaves out.
    label: int | None = None
    unused: Sequence[int] = ()
    # The rows' weights, where the format has them.
    weights: Floats | None = None
    # Whether the last column is the label, and came from elsewhere.
    has_label_apart: bool = False

    def with_labels(self, labels: Field) -> "Table":
        fields = [*self.fields, labels]
        return self._replace(fields=fields, label=len(self.fields), has_label_apart=True)


def sampled(items: Sequence[Item], count: int = SAMPLE_ROWS) -> Sequence[Item]:
    return items[:: max(1, len(items) // count)]


def commonest_width(widths: Iterable[int]) -> tuple[int, int]:
    """The width of most rows, and their number. Titles are narrow, so a tie goes to the wider."""
    return max(Counter(widths).items(), key=lambda item: (item[1] * min(item[0], 2), item[0]))


def table_width(rows: JoinedRows) -> int:
    last = rows[-5000:]
    unmarked = last.where(np.array([not MARKER.match(cell) for cell in last.first_cells()]))
    return commonest_width((unmarked or rows).widths().tolist())[0]
