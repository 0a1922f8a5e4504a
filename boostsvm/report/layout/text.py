"""A table as plain text for a terminal, or as Markdown."""

import textwrap

from tabulate import tabulate

from boostsvm.report.escaping import markdown, printable
from boostsvm.report.layout.table import ReportCell, ReportTable

# tabulate strips spaces, so cells are padded with this character, which no printable text holds.
_PADDING = "\ue003"
# The notes under a table are wrapped to this many characters.
_NOTE_WIDTH = 100


def _tabulated(table: ReportTable, rows: list[list[str]], headers: list[str], style: str) -> str:
    sides = ["left" if table.is_left_aligned(column) else "right" for column in range(len(headers))]
    return tabulate(rows, headers, tablefmt=style, disable_numparse=True, colalign=sides)


def _text_cell(cell: ReportCell, padded_mark: str) -> str:
    star = "*" if cell.is_best else ""
    return star + printable(cell.text + cell.spread_suffix) + padded_mark


def as_text(table: ReportTable, verdict: str = "") -> str:
    """The title, the rows, the verdict if there is one, and then the notes."""
    rows = [
        list(map(_text_cell, cells, marks))
        for cells, marks in zip(table.rows, table.padded_marks(_PADDING), strict=True)
    ]
    body = _tabulated(table, rows, list(map(printable, table.headers)), "simple")
    lines = [line.replace(_PADDING, " ").rstrip() for line in body.splitlines()]
    notes = [
        textwrap.fill(printable(note), _NOTE_WIDTH, break_on_hyphens=False)
        for note in table.notes(best_marker="*")
    ]
    paragraphs = [printable(table.title), "\n".join(lines)]
    if verdict:
        paragraphs.append(printable(verdict))
    if notes:
        paragraphs.append("\n".join(notes))
    return "\n\n".join(paragraphs) + "\n"


def _markdown_cell(cell: ReportCell) -> str:
    value = markdown(cell.text + cell.spread_suffix)
    return (f"**{value}**" if cell.is_best else value) + cell.mark_suffix


def as_markdown(table: ReportTable) -> str:
    rows = [list(map(_markdown_cell, row)) for row in table.rows]
    body = _tabulated(table, rows, list(map(markdown, table.headers)), "pipe")
    return "\n\n".join([markdown(table.title), body, *map(markdown, table.notes())]) + "\n"
