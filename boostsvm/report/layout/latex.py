"""Tables as LaTeX that needs only booktabs, and that fits the page of a plain article.

`page_fit` arranges a table's columns. A table that is too long continues in further floats.
"""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

from boostsvm.report.escaping import latex
from boostsvm.report.layout.page_fit import (
    PAGE_WIDTH,
    Block,
    column_blocks,
    spread_lines,
    text_width,
    wrapped,
)
from boostsvm.report.layout.table import ReportCell, ReportTable

# Beside a caption, a page holds this many of a table's lines.
_PAGE_LINES = 49
# However long its notes, a float holds at least this many lines.
_MIN_FLOAT_LINES = _PAGE_LINES // 4
# A tabular's rules and the space after it take the room of this many lines.
_RULE_LINES = 2
# The space between two rows that are set apart takes the room of this much of a line.
_GAP_LINES = 0.25
# LaTeX gives up when too many floats wait for a page, so they are flushed after this many.
_MAX_WAITING_FLOATS = 16
# The type of two LaTeX columns that hold one of ours: the values, and then what follows them.
_SPLIT = "r@{}l"
# This parts two rows, by less than booktabs would.
_GAP = r"\addlinespace[2pt]"


class _Piece(NamedTuple):
    """Some LaTeX, with how many of a table's lines it is high."""

    code: str
    lines: float


def _number(text: str) -> str:
    """A number's minus sign is longer than a hyphen."""
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", latex(text))


def _spread(text: str) -> str:
    return rf"{{\scriptsize {_number(text.replace('± ', '±'))}}}"


def _is_split(table: ReportTable, block: Block, column: int) -> bool:
    """Whether the values and what follows them are two LaTeX columns, so that each ± lines up."""
    has_suffixes = any(row[column].spread or row[column].mark for row in table.rows)
    return has_suffixes and not block.style.spread_lines


def _is_paragraph(table: ReportTable, block: Block, column: int) -> bool:
    """Whether the column holds words that LaTeX is to wrap."""
    widest = max(text_width(row[column].text) for row in table.rows)
    return column in table.text_columns and widest > block.widths[column]


def _column_type(table: ReportTable, block: Block, column: int) -> str:
    if _is_split(table, block, column):
        return _SPLIT
    if _is_paragraph(table, block, column):
        return f"p{{{math.floor(block.widths[column])}pt}}"
    return "l" if table.is_left_aligned(column) else "r"


def _value_lines(cell: ReportCell, block: Block, is_split: bool) -> list[str]:
    value = rf"\textbf{{{_number(cell.text)}}}" if cell.is_best else _number(cell.text)
    mark = f"$^{{{cell.mark}}}$" if cell.mark else ""
    if is_split:
        spread = rf"\,{_spread(cell.spread)}" if cell.spread else ""
        return [f"{value} & {spread}{mark}"]
    hanging_mark = rf"\rlap{{{mark}}}" if mark else ""
    return [value + hanging_mark, *map(_spread, spread_lines(cell, block.style))]


def _page_starts(heights: list[float], room: float) -> list[int]:
    """The first row of each page, if a page has that much room for rows."""
    starts = []
    free = 0.0
    for number, height in enumerate(heights):
        if height > free:
            starts.append(number)
            free = room
        free -= height
    return starts


class _Tabular:
    """Writes the rows of one block of a table's columns."""

    def __init__(self, table: ReportTable, block: Block) -> None:
        self._table = table
        self._block = block
        self._types = {column: _column_type(table, block, column) for column in block.widths}
        self._header = self._header_row()
        self._has_tall_rows = any(self._row(cells).lines > 1 for cells in table.rows)

    def _header_row(self) -> _Piece:
        headers = []
        height = 1
        for column, width in self._block.widths.items():
            lines = list(map(latex, wrapped(self._table.headers[column], width)))
            height = max(height, len(lines))
            is_split = self._types[column] == _SPLIT
            side = "l" if self._table.is_left_aligned(column) else "r"
            header = r"\\".join(lines)
            if len(lines) > 1:
                alignment = "c" if is_split else side
                header = rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{header}\end{{tabular}}"
            headers.append(rf"\multicolumn{{2}}{{c}}{{{header}}}" if is_split else header)
        return _Piece(" & ".join(headers) + r" \\", height)

    def _row(self, cells: list[ReportCell]) -> _Piece:
        """A row takes several of LaTeX's rows if a name wraps, or a spread is under its value."""
        by_column = []
        height = 1
        for column, width in self._block.widths.items():
            cell = cells[column]
            column_type = self._types[column]
            if column_type.startswith("p"):
                # This sets the text ragged right, without the package that \raggedright needs.
                lines = [rf"\rightskip 0pt plus 1fil {latex(cell.text)}"]
                height = max(height, len(wrapped(cell.text, width)))
            elif column_type == "l":
                lines = list(map(latex, wrapped(cell.text, width)))
            else:
                lines = _value_lines(cell, self._block, is_split=column_type == _SPLIT)
            by_column.append(lines)
        blanks = ["&" if column_type == _SPLIT else "" for column_type in self._types.values()]
        code = []
        for texts in zip_longest(*by_column):
            filled = (text or blank for text, blank in zip(texts, blanks, strict=True))
            code.append(" & ".join(filled) + r" \\")
        return _Piece("\n".join(code), height + len(code) - 1)

    def _row_after_another(self, number: int) -> _Piece:
        """That row of the table, with what parts it from the row above."""
        table = self._table
        cells = table.rows[number]
        is_grouped = table.name_columns > 1
        if is_grouped and cells[0] == table.rows[number - 1][0]:
            # Rows with the same first name form a group, which says that name once.
            cells = [ReportCell(""), *cells[1:]]
            is_grouped = False
        row = self._row(cells)
        if table.has_mean_row and number == len(table.rows) - 1:
            return _Piece(f"\\midrule\n{row.code}", row.lines + 1)
        if is_grouped or self._has_tall_rows:
            return _Piece(f"{_GAP}\n{row.code}", row.lines + _GAP_LINES)
        return row

    def _enclosed(self, rows: list[_Piece]) -> _Piece:
        opening = rf"\begin{{tabular}}{{{''.join(self._types.values())}}}"
        head = [opening, r"\toprule", self._header.code, r"\midrule"]
        code = "\n".join([*head, *(row.code for row in rows), r"\bottomrule", r"\end{tabular}"])
        return _Piece(code, _RULE_LINES + self._header.lines + sum(row.lines for row in rows))

    def pages(self, most_lines: float) -> Iterator[_Piece]:
        """All rows, in tabulars of at most that many lines."""
        all_cells = self._table.rows
        rows = [self._row(all_cells[0]), *map(self._row_after_another, range(1, len(all_cells)))]
        heights = [row.lines for row in rows]
        room = most_lines - _RULE_LINES - self._header.lines
        page_count = len(_page_starts(heights, room))
        # The pages are filled evenly, so that the last is not left with a row or two.
        starts = _page_starts(heights, min(room, sum(heights) / page_count + max(heights)))
        for start, end in pairwise([*starts, len(rows)]):
            yield self._enclosed([self._row(all_cells[start]), *rows[start + 1 : end]])


def _tabulars_by_float(table: ReportTable, blocks: list[Block]) -> list[list[str]]:
    """A float takes one page at most."""
    note_lines = sum(len(wrapped(note, PAGE_WIDTH)) for note in table.notes)
    float_lines = max(_MIN_FLOAT_LINES, _PAGE_LINES - note_lines)
    floats: list[list[str]] = []
    free_lines = 0.0
    for block in blocks:
        for tabular in _Tabular(table, block).pages(float_lines):
            if tabular.lines > free_lines:
                floats.append([])
                free_lines = float_lines
            floats[-1].append(tabular.code)
            free_lines -= tabular.lines
    return floats


def _floats(table: ReportTable) -> Iterator[str]:
    title = latex(table.caption.title)
    first_label = f"tab:{table.key}"
    blocks = column_blocks(table)
    padding = min(block.padding for block in blocks)
    for number, parts in enumerate(_tabulars_by_float(table, blocks), 1):
        if number == 1:
            legend = latex(table.legend()).replace("+ or - ", "$+$ or $-$ ")
            caption = f"{title} {legend}".strip()
            label = first_label
            parts += map(latex, table.notes)
        else:
            caption = rf"{title} Continued from Table~\ref{{{first_label}}}."
            label = f"{first_label}:{number}"
        body = "\n\\par\\medskip\n".join(parts)
        yield (
            "\\begin{table}[htbp]\n"
            f"\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{{padding}pt}}\n"
            f"\\caption[{{{title}}}]{{{caption}}}\n\\label{{{label}}}\n\\smallskip\n"
            f"{body}\n\\end{{table}}\n"
        )


def as_latex(tables: Iterable[ReportTable]) -> str:
    parts = []
    floats = (environment for table in tables for environment in _floats(table))
    for number, environment in enumerate(floats):
        if number and number % _MAX_WAITING_FLOATS == 0:
            parts.append("\\clearpage\n")
        parts.append(environment)
    return "\n".join(parts)
