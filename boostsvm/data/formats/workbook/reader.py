"""From a workbook's sheet to a table whose numbers stay numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, islice, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from boostsvm.data.formats.cells import JOINT, JoinedRows, Sheet, Table
from boostsvm.data.formats.values import as_numbers, texts_of
from boostsvm.data.formats.workbook.book import OpenSheet, open_sheet
from boostsvm.data.formats.workbook.survey import require_room
from boostsvm.support.arrays import Flags, Floats, Ints

# Titles and the header lie within this many rows, so their numbers are spelled out in full.
_HEAD_ROWS = 100
# Later rows are converted in blocks of about this many cells, which fit the processor's cache.
_BLOCK_CELLS = 1 << 13

# One row's values, with None for an empty cell.
_Values: TypeAlias = list[Any]
# One column's values in a block of rows. It is an array if they are all numbers or empty.
_Segment: TypeAlias = tuple[Any, ...] | Floats


class SheetTable(NamedTuple):
    table: Table
    # For each column of the table with a formula that has no saved value: the first such line.
    uncomputed: dict[int, int]


def _with_merged_values(
    rows: Iterator[_Values], sheet: OpenSheet, source: str, memory: int
) -> Iterator[_Values]:
    """The rows, with the value of each merged range copied down to all rows of that range."""
    top, left = sheet.cells.start or (0, 0)
    starting_at = defaultdict(list)
    for merged in sheet.survey.merged:
        if merged.last_row > merged.first_row and 0 <= merged.column - left < sheet.cells.width:
            starting_at[merged.first_row].append(merged)
    if not starting_at:
        yield from rows
        return
    # The copied text is counted in a copy of the survey, and held against the budget at the end.
    survey = replace(sheet.survey)
    # For each column: the last row of its latest range, and the range's value.
    open_ranges: dict[int, tuple[int, Any]] = {}
    for number, row in enumerate(rows, top):
        # A new range ends the one above it. In .ods files, pandas writes ranges that overlap.
        for merged in starting_at.get(number, ()):
            value = row[merged.column - left]
            open_ranges[merged.column - left] = (merged.last_row, value)
            if isinstance(value, str):
                survey.repeated_text += len(value) * (min(merged.last_row, survey.rows) - number)
        # A row with nothing of its own is the lower part of a tall title, header or record.
        if row.count(None) < len(row):
            for column, (last_row, value) in open_ranges.items():
                if number <= last_row:
                    row[column] = value
        yield row
    require_room([survey], source, memory)


def _column_blocks(rows: Iterator[_Values], width: int) -> Iterator[list[_Segment]]:
    """For each block of rows, a segment of each column. The first block is left as it is."""
    yield list(zip(*islice(rows, _HEAD_ROWS), strict=True))
    block_rows = max(_HEAD_ROWS, _BLOCK_CELLS // width)
    while block := list(islice(rows, block_rows)):
        segments: list[_Segment] = []
        for values in zip(*block, strict=True):
            numbers = as_numbers(values)
            segments.append(values if numbers is None else numbers)
        yield segments


def _outline(segment: _Segment) -> list[str]:
    """The cells as text, but with 0 for each number of an array, since spelling numbers is slow."""
    if isinstance(segment, tuple):
        return texts_of(segment)
    is_empty = np.isnan(segment)
    return np.where(is_empty, "", "0").tolist() if is_empty.any() else ["0"] * len(segment)


def _outline_sheet(blocks: list[list[_Segment]], lines: Ints) -> Sheet:
    """Enough of the sheet, as text, to tell its header, titles and footnotes from its data."""
    outlines = (zip(*map(_outline, block), strict=True) for block in blocks)
    texts = list(map(JOINT.join, chain.from_iterable(outlines)))
    contents = map(str.strip, texts, repeat(JOINT + " "))
    is_filled = np.fromiter(map(bool, contents), bool, len(texts))
    rows = JoinedRows(texts, JOINT).where(is_filled)
    return Sheet(rows, lines[is_filled], blank=lines[~is_filled].tolist())


def _data_cells(segments: Sequence[_Segment], is_data: list[Flags]) -> Floats | list[str]:
    """One column's cells in the rows of data: as numbers if they all are, and else as text."""
    kept: list[_Values | Floats] = []
    for segment, flags in zip(segments, is_data, strict=True):
        if isinstance(segment, tuple):
            values = list(compress(segment, flags.tolist()))
            numbers = as_numbers(values)
            kept.append(values if numbers is None else numbers)
        else:
            kept.append(segment[flags])
    if not any(isinstance(part, list) for part in kept):
        return np.concatenate(kept)
    values = []
    for part in kept:
        values.extend(
            part if isinstance(part, list) else np.where(np.isnan(part), np.array(None), part)
        )
    return texts_of(values)


def _uncomputed_columns(sheet: OpenSheet, table: Table) -> dict[int, int]:
    """For each column whose data has a formula without a saved value, the first such line."""
    left = (sheet.cells.start or (0, 0))[1]
    found = {}
    for column, rows in sorted(sheet.survey.uncomputed.items()):
        lines = np.intersect1d(np.array(rows) + 1, table.lines)
        if len(lines) and 0 <= column - left < len(table.fields):
            found[column - left] = int(lines[0])
    return found


def read_workbook(
    data: bytes, wanted: str | None, source: str, memory: int, find_table: Callable[[Sheet], Table]
) -> SheetTable:
    """The sheet named `wanted`, or else the only table.

    `find_table` picks the header and the rows of data out of a sheet of text, as for a CSV file.
    The cells of those rows then get their own types back.
    """
    sheet = open_sheet(data, wanted, source, memory)
    top = (sheet.cells.start or (0, 0))[0]
    # calamine yields the empty rows above the first cell, but not the empty columns before it.
    rows = islice(sheet.cells.iter_rows(preserve_errors=True, empty_as_none=True), top, None)
    filled_rows = _with_merged_values(rows, sheet, source, memory)
    blocks = list(_column_blocks(filled_rows, sheet.cells.width))

    block_ends = np.cumsum([len(block[0]) for block in blocks])
    lines = top + 1 + np.arange(block_ends[-1])
    table = find_table(_outline_sheet(blocks, lines))

    is_data = np.split(np.isin(lines, table.lines, kind="table"), block_ends[:-1])
    columns = zip(*blocks, strict=True)
    fields = [
        field._replace(cells=_data_cells(segments, is_data))
        for field, segments in zip(table.fields, columns, strict=False)
    ]
    return SheetTable(table._replace(fields=fields), _uncomputed_columns(sheet, table))
