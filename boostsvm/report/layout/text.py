"""A table as plain text for a terminal, or as Markdown."""

import textwrap
from collections.abc import Sequence

from tabulate import tabulate

from boostsvm.report.escaping import markdown, printable
from boostsvm.report.layout.table import ReportCell, ReportTable

# tabulate strips spaces, so cells are padded with this character, which no printable text holds.
_PADDING = "\ue003"
# The notes under a table are wrapped to this many characters.
_NOTE_WIDTH = 100
# A cell of words is wrapped to this many characters.
_TEXT_CELL_WIDTH = 80


def _tabulated(table: ReportTable, rows: list[list[str]], headers: list[str], style: str) -> str:
    sides = ["left" if table.is_left_aligned(column) else "right" for column in range(len(headers))]
    return tabulate(rows, headers, tablefmt=style, disable_numparse=True, colalign=sides)


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False)


def _text_cell(cell: ReportCell, column: tuple[ReportCell, ...]) -> str:
    star = "*" if cell.is_best else ""
    # What follows the value has one width all down the column, so that the values line up.
    width = max(len(other.spread_suffix + other.mark_suffix) for other in column)
    suffix = cell.spread_suffix + cell.mark_suffix
    return star + printable(cell.text) + suffix.ljust(width, _PADDING)


def _text_lines(table: ReportTable) -> list[str]:
    columns = list(zip(*table.rows, strict=True))
    rows = [list(map(_text_cell, cells, columns)) for cells in table.rows]
    for row in rows:
        for column in table.text_columns:
            row[column] = _wrapped(row[column], _TEXT_CELL_WIDTH)
    body = _tabulated(table, rows, list(map(printable, table.headers)), "simple")
    lines = [line.replace(_PADDING, " ").rstrip() for line in body.splitlines()]
    if table.has_mean_row:
        rule = lines[1]
        lines.insert(-1, rule)
    return lines


def as_text(table: ReportTable, verdict: Sequence[str] = ()) -> str:
    """The title, the rows, any sentences of a verdict on a line each, and then the notes."""
    paragraphs = [
        [printable(table.caption.title)],
        _text_lines(table),
        list(map(printable, verdict)),
        [_wrapped(printable(note), _NOTE_WIDTH) for note in table.remarks(best_marker="*")],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _markdown_cell(cell: ReportCell) -> str:
    value = markdown(cell.text) + cell.spread_suffix
    return (f"**{value}**" if cell.is_best else value) + cell.mark_suffix


def as_markdown(table: ReportTable) -> str:
    rows = [list(map(_markdown_cell, row)) for row in table.rows]
    body = _tabulated(table, rows, list(map(markdown, table.headers)), "pipe")
    remarks = map(markdown, table.remarks())
    return "\n\n".join([markdown(table.caption.title), body, *remarks]) + "\n"
