"""From the rows of an ARFF file, dense or sparse, to the cells of each attribute."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from boostsvm.data.formats.arff.syntax import QUOTED, Attribute, split_cells, unquoted
from boostsvm.data.formats.categories import categorise, match
from boostsvm.data.formats.cells import JOINT, JoinedCells, JoinedRows, Sparse
from boostsvm.data.formats.libsvm.reader import sorted_entries
from boostsvm.data.formats.tokens import MISSING, Tokens
from boostsvm.errors import DataError, quoted
from boostsvm.support.arrays import Floats, Ints, group_rows, spans
from boostsvm.support.memory import require_memory

# An entry of a sparse row. The groups are its index and its cell, or else what cannot be read.
_ENTRY = re.compile(rf"\s*(\d{{1,9}})\s+({QUOTED}|[^\s,]+)\s*(?:,|$)|(.+)")
# These cells are missing values unless they are quoted. <null> is KEEL's.
_MISSING_CELLS = ("?", "<null>", "")
# Sparse rows are turned into arrays this many at a time, as Python's tuples take far more room.
_BLOCK_ROWS = 256
# What a cell takes on its way into the matrix, if it is omitted but does not count as zero.
_FILLED_CELL_BYTES = 48


def _declared_spellings(
    attribute: Attribute, words: list[str], written: Tokens, lines: Ints, source: str
) -> list[str]:
    """Each word as the nominal attribute declares it. A word that it does not is refused."""
    values = list(map(unquoted, attribute.values))
    places, unknown = match(Tokens(words, np.arange(len(words)), exact=True), values)
    if unknown:
        cause = f"{quoted(unknown[0])} is not a value of {quoted(attribute.name)}"
        row = written.first_row(words.index(unknown[0]))
        raise DataError(source, f"{cause}; correct or declare it", int(lines[row]))
    return [MISSING if place < 0 else values[place] for place in places.tolist()]


def _typed_cells(
    attribute: Attribute, cells: JoinedCells, lines: Ints, source: str
) -> JoinedCells | Tokens:
    """The attribute's cells without their quotes. Numbers stay text, to be parsed later."""
    if attribute.kind == "numbers":
        if '"' not in cells.text:
            return cells
        numbers = (unquoted(cell).replace(JOINT, "\ufffd") for cell in cells.unpacked())
        return JoinedCells(JOINT.join(numbers))
    written = Tokens.of(cells.unpacked(), exact=True)
    words = [
        MISSING if word.strip() in _MISSING_CELLS else unquoted(word) for word in written.words
    ]
    if attribute.kind == "categories":
        words = _declared_spellings(attribute, words, written, lines, source)
    return Tokens(words, written.codes, exact=True)


def _dense_row(row: str, width: int, source: str, line: int) -> list[str]:
    cells = split_cells(row)
    if len(cells) < width or "".join(cells[width:]).strip():
        cause = f"the row has {len(cells)} values for {width} attributes"
        raise DataError(source, f"{cause}; write ? for a missing value", line)
    return cells[:width]


def dense_columns(
    rows: list[str], attributes: list[Attribute], lines: Ints, source: str
) -> Iterator[JoinedCells | Tokens]:
    width = len(attributes)
    texts = [
        JOINT.join(_dense_row(row, width, source, line))
        for row, line in zip(rows, lines.tolist(), strict=True)
    ]
    for attribute, cells in zip(attributes, JoinedRows(texts, JOINT).columns(width), strict=True):
        yield _typed_cells(attribute, cells, lines, source)


def _row_entries(row: str, width: int, source: str, line: int) -> list[Any]:
    """The index and the cell of each of a row's entries. Dense rows may stand among sparse ones."""
    if row[0] != "{":
        return list(enumerate(_dense_row(row, width, source, line)))
    entries = _ENTRY.findall(row[1:-1].strip())
    unreadable_rest = entries[-1][2] if entries else ""
    if row[-1] != "}" or unreadable_rest:
        raise DataError(source, "a sparse row must look like {0 1.5, 3 yes}", line)
    return entries


def _entry_blocks(
    rows: list[str], width: int, lines: Ints, source: str
) -> Iterator[tuple[Ints, Ints, Any]]:
    """The row, index and cell of each entry, for a block of rows at a time."""
    for block in spans(len(rows), _BLOCK_ROWS):
        numbered_rows = zip(rows[block], lines[block].tolist(), strict=True)
        by_row = [_row_entries(row, width, source, line) for row, line in numbered_rows]
        entries = [entry for row_entries in by_row for entry in row_entries]
        yield (
            np.repeat(np.arange(block.start, block.stop), list(map(len, by_row))),
            np.array([entry[0] for entry in entries], dtype=np.int64),
            np.array([entry[1] for entry in entries], dtype=object),
        )


def _omitted_cell(attribute: Attribute) -> str:
    """What a sparse row means by leaving the attribute out: 0, or the first declared value."""
    if attribute.kind == "numbers":
        return "0"
    return attribute.values[0] if attribute.values else "?"


def _omitted_is_zero(attribute: Attribute) -> bool:
    """Whether an omitted cell is 0 in the matrix: a number, or the category that sorts first."""
    if attribute.kind == "numbers":
        return True
    if not attribute.values:
        return False
    declared = Tokens.of(list(map(unquoted, attribute.values)), exact=True)
    return categorise(declared).codes[0] == 0


def _sparse_column(
    attribute: Attribute, rows: Ints, texts: list[str], lines: Ints, source: str
) -> Sparse:
    """From the attribute's `texts` in the `rows` that give it."""
    first_omitting = 0
    if len(rows) < len(lines):
        # The first row that omits the value gets a cell, which stands for all rows that do.
        # The rows ascend, so those before it are the ones that equal their own position.
        first_omitting = int(np.count_nonzero(rows == np.arange(len(rows))))
        rows = np.concatenate([rows[:first_omitting], [first_omitting], rows[first_omitting:]])
        texts.insert(first_omitting, _omitted_cell(attribute))
    cells: JoinedCells | Tokens | Floats
    cells = _typed_cells(attribute, JoinedCells(JOINT.join(texts)), lines[rows], source)
    if attribute.kind == "numbers":
        # A column with a ? or a fault stays text.
        with suppress(ValueError):
            cells = np.array(list(map(float, texts)))
    return Sparse(rows, cells, first_omitting, len(lines))


def sparse_columns(
    rows: list[str], attributes: list[Attribute], lines: Ints, source: str, memory: int
) -> Iterator[Sparse]:
    filled_cells = len(rows) * sum(not _omitted_is_zero(attribute) for attribute in attributes)
    what = f"filling in the values that {source} omits"
    require_memory(_FILLED_CELL_BYTES * filled_cells, memory, what)

    blocks = _entry_blocks(rows, len(attributes), lines, source)
    entry_rows, indices, cells = map(np.concatenate, zip(*blocks, strict=True))
    indices, cells = sorted_entries(entry_rows, indices, cells, lines, source)
    is_past_the_end = indices >= len(attributes)
    if is_past_the_end.any():
        entry = is_past_the_end.argmax()
        cause = f"index {indices[entry]} is past the last attribute; indices count from 0"
        raise DataError(source, cause, int(lines[entry_rows[entry]]))

    order, bounds = group_rows(indices, len(attributes))
    for place, attribute in enumerate(attributes):
        entries = order[bounds[place] : bounds[place + 1]]
        yield _sparse_column(attribute, entry_rows[entries], cells[entries].tolist(), lines, source)
