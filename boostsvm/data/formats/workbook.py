"""A sheet of an Excel or OpenDocument workbook."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, repeat
from typing import Any, TypeAlias

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from boostsvm.data.formats.cells import JOINT, JoinedRows, Sheet, Table
from boostsvm.data.formats.values import as_numbers, texts_of
from boostsvm.errors import DataError, listed, option, quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Flags, Floats
from boostsvm.support.memory import require_memory

_BYTES_PER_CELL = 120
# Titles and the header lie within this many rows.
_HEAD = 100
_BLOCK_CELLS = 1 << 13

# A column's values in a block of rows.
_Run: TypeAlias = tuple[Any, ...] | Floats


def _chosen(book: CalamineWorkbook, wanted: str | None, source: str) -> CalamineSheet:
    names, sheet_named = book.sheet_names, partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if wanted in names or wanted in numbered:
            return sheet_named(wanted if wanted in names else numbered[wanted])
        cause = f"it has no sheet {quoted(wanted)}; choose from {listed(map(quoted, names), 30)}"
        raise DataError(source, cause)
    shown = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
    # A sheet of one column or one row holds notes, unless there is nothing else.
    best: CalamineSheet | None = None
    tables = []
    for sheet in map(sheet_named, shown):
        tables += [sheet.name] * (min(sheet.height, sheet.width) > 1)
        if tables == [sheet.name] or (sheet.height and best is None):
            best = sheet
    if len(tables) > 1:
        cause = f"it has the sheets {listed(map(quoted, tables), 30)}"
        raise DataError(source, f"{cause}; choose one, as with {option('sheet', tables[0])}")
    if best is None:
        raise DataError(source, "it has no rows; check the file")
    return best


def _opened(data: bytes, wanted: str | None, source: str, memory: int) -> CalamineSheet:
    try:
        sheet = _chosen(CalamineWorkbook.from_filelike(io.BytesIO(data)), wanted, source)
    except CalamineError as error:
        cause = f"it cannot be read as a workbook ({error}); save it again, or as CSV"
        raise DataError(source, cause) from None
    if not sheet.height:
        raise DataError(source, f"the sheet {quoted(sheet.name)} is empty; choose another")
    if sheet.height > limits.ROWS:
        raise DataError(source, f"it has over {limits.ROWS:,} rows; use a sample of them")
    require_memory(_BYTES_PER_CELL * sheet.height * sheet.width, memory, f"reading {source}")
    return sheet


def _blocks(sheet: CalamineSheet, skipped: int) -> Iterator[list[_Run]]:
    """The head as it is; then blocks that fit the processor's cache, with numbers as arrays."""
    rows = islice(sheet.iter_rows(preserve_errors=True, empty_as_none=True), skipped, None)
    yield list(zip(*islice(rows, _HEAD), strict=True))
    while block := list(islice(rows, max(_HEAD, _BLOCK_CELLS // sheet.width))):
        runs = zip(*block, strict=True)
        yield [run if (numbers := as_numbers(run)) is None else numbers for run in runs]


def _outline(run: _Run) -> list[str]:
    """As text, but with 0 for each number of an array, where only its kind matters."""
    if isinstance(run, tuple):
        return texts_of(run)
    return np.where(np.isnan(run), "", "0").tolist() if np.isnan(run).any() else ["0"] * len(run)


def _kept_cells(runs: Sequence[_Run], kept: list[Flags]) -> Floats | list[str]:
    parts = [
        list(compress(run, own.tolist())) if isinstance(run, tuple) else run[own]
        for run, own in zip(runs, kept, strict=True)
    ]
    numbers = [as_numbers(part) if isinstance(part, list) else part for part in parts]
    if len(found := [part for part in numbers if part is not None]) == len(parts):
        return np.concatenate(found)
    values = (p if isinstance(p, list) else np.where(np.isnan(p), np.array(None), p) for p in parts)
    return texts_of(list(chain.from_iterable(values)))


def read_workbook(
    data: bytes, wanted: str | None, source: str, memory: int, laid_out: Callable[[Sheet], Table]
) -> Table:
    """`laid_out` finds the header and the rows of data, whose cells then keep their types."""
    sheet = _opened(data, wanted, source, memory)
    blocks = list(_blocks(sheet, skipped := (sheet.start or (0, 0))[0]))
    outlines = (zip(*map(_outline, block), strict=True) for block in blocks)
    texts = list(map(JOINT.join, chain.from_iterable(outlines)))
    is_filled = np.fromiter(map(bool, map(str.strip, texts, repeat(JOINT + " "))), bool, len(texts))
    lines = skipped + 1 + np.arange(len(texts))
    rows = JoinedRows(texts, JOINT).where(is_filled)
    table = laid_out(Sheet(rows, lines[is_filled], blank=lines[~is_filled].tolist()))
    ends = np.cumsum([len(block[0]) for block in blocks])
    kept = np.split(np.isin(lines, table.lines, kind="table"), ends[:-1])
    pairs = zip(table.fields, zip(*blocks, strict=True), strict=False)
    return table._replace(
        fields=[one._replace(cells=_kept_cells(runs, kept)) for one, runs in pairs]
    )
