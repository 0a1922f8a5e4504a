"""A table as plain text for a terminal, or as Markdown."""

import shutil
import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from boostsvm.report.escaping import markdown, printable
from boostsvm.report.layout.table import ReportCell, ReportTable

# tabulate strips spaces, so cells are padded with this character, which no printable text holds.
_PADDING = "\ue003"
# Output that goes to no terminal is this many characters wide. Notes are never wider.
_PAGE_WIDTH = 100
# A cell of words is wrapped to the room that is left for it, within these two limits.
_MIN_TEXT_CELL_WIDTH = 30
_MAX_TEXT_CELL_WIDTH = 80
# tabulate parts the columns by this many spaces.
_COLUMN_GAP = 2


def _tabulated(
    table: ReportTable, cells_by_column: dict[int, list[str]], headers: list[str], style: str
) -> str:
    """Those of the table's columns that have cells, by their positions."""
    return tabulate(
        list(zip(*cells_by_column.values(), strict=True)),
        [headers[column] for column in cells_by_column],
        tablefmt=style,
        disable_numparse=True,
        colalign=["left" if table.is_left_aligned(one) else "right" for one in cells_by_column],
    )


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False)


def _text_cells(cells: Sequence[ReportCell], is_stacked: bool) -> list[str]:
    """One column's cells. If it `is_stacked`, each spread stands under its value."""
    suffixes = [
        cell.mark_suffix if is_stacked else cell.spread_suffix + cell.mark_suffix for cell in cells
    ]
    # What follows the value has one width all down the column, so that the values line up.
    width = max(map(len, suffixes))
    texts = []
    for cell, suffix in zip(cells, suffixes, strict=True):
        star = "*" if cell.is_best else ""
        text = star + printable(cell.text) + suffix.ljust(width, _PADDING)
        if is_stacked and cell.spread:
            text += f"\n{cell.spread}{_PADDING * width}"
        texts.append(text)
    return texts


def _block_lines(table: ReportTable, cells_by_column: dict[int, list[str]]) -> list[str]:
    body = _tabulated(table, cells_by_column, list(map(printable, table.headers)), "simple")
    lines = [line.replace(_PADDING, " ").rstrip() for line in body.splitlines()]
    if table.has_mean_row:
        rule = lines[1]
        lines.insert(-1, rule)
    return lines


def _block_width(table: ReportTable, cells_by_column: dict[int, list[str]]) -> int:
    return max(map(len, _block_lines(table, cells_by_column)))


def _blocks(table: ReportTable, width: int, is_stacked: bool) -> list[list[str]]:
    """The lines of each run of columns that fits the width. Every run repeats the rows' names."""
    columns = [_text_cells(cells, is_stacked) for cells in zip(*table.rows, strict=True)]
    names = dict(enumerate(columns[: table.name_columns]))
    room = width - _block_width(table, names) - _COLUMN_GAP
    text_width = min(_MAX_TEXT_CELL_WIDTH, max(_MIN_TEXT_CELL_WIDTH, room))
    runs: list[dict[int, list[str]]] = []
    for column in range(table.name_columns, len(columns)):
        cells = columns[column]
        if column in table.text_columns:
            cells = [_wrapped(cell, text_width) for cell in cells]
        if not runs or _block_width(table, runs[-1] | {column: cells}) > width:
            runs.append(dict(names))
        runs[-1][column] = cells
    return [_block_lines(table, run) for run in runs]


def as_text(table: ReportTable, verdict: Sequence[str] = ()) -> str:
    """The title, the rows, any sentences of a verdict on a line each, and then the notes.

    A table that is wider than the terminal gets each spread under its value, if that folds it into
    fewer blocks of columns.
    """
    width = shutil.get_terminal_size(fallback=(_PAGE_WIDTH, 0)).columns
    blocks = _blocks(table, width, is_stacked=False)
    if len(blocks) > 1:
        blocks = min(blocks, _blocks(table, width, is_stacked=True), key=len)
    notes = map(printable, table.remarks(best_marker="*"))
    paragraphs = [
        [printable(table.caption.title)],
        *blocks,
        list(map(printable, verdict)),
        [_wrapped(note, min(width, _PAGE_WIDTH)) for note in notes],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _markdown_cell(cell: ReportCell) -> str:
    value = markdown(cell.text) + cell.spread_suffix
    return (f"**{value}**" if cell.is_best else value) + cell.mark_suffix


def as_markdown(table: ReportTable) -> str:
    columns = [list(map(_markdown_cell, cells)) for cells in zip(*table.rows, strict=True)]
    body = _tabulated(table, dict(enumerate(columns)), list(map(markdown, table.headers)), "pipe")
    remarks = map(markdown, table.remarks())
    return "\n\n".join([markdown(table.caption.title), body, *remarks]) + "\n"
