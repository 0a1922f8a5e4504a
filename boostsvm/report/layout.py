"""A table, and how it is written as text, Markdown or HTML."""

import html
import textwrap
from dataclasses import dataclass
from typing import NamedTuple

from tabulate import tabulate

from boostsvm.report import escaping

# tabulate strips spaces, so padding is this character, which no printable text holds.
_PAD = "\ue003"
_TEXT_WIDTH = 100
_FIGURE_SPACE = "\u2007"


class ReportCell(NamedTuple):
    text: str
    # What follows the ±.
    spread: str = ""
    is_best: bool = False
    # "+" or "-" for a significant win or loss.
    mark: str = ""


@dataclass(frozen=True)
class ReportTable:
    # Its LaTeX label and file name: letters, digits and hyphens.
    key: str
    title: str
    headers: list[str]
    rows: list[list[ReportCell]]
    # How to read it, and what the methods were.
    legend: str = ""
    setup: str = ""
    # How many columns name the rows, and which further ones hold words rather than numbers.
    stubs: int = 1
    worded: tuple[int, ...] = ()

    def is_left(self, column: int) -> bool:
        return column < self.stubs or column in self.worded

    def notes(self, best: str = "Bold") -> list[str]:
        has_best = any(cell.is_best for row in self.rows for cell in row)
        legend = f"{best} marks each row's best. " * has_best + self.legend
        return [note.strip() for note in (legend, self.setup) if note]


def _value(cell: ReportCell) -> str:
    return cell.text + f" ± {cell.spread}" * bool(cell.spread)


def _tails(table: ReportTable, pad: str) -> list[list[str]]:
    """What follows each value: its mark, and padding that puts each column's ± in line."""
    by_column = []
    for cells in zip(*table.rows, strict=True):
        spreads = [len(_value(cell)) - len(cell.text) for cell in cells]
        marks = [f" {cell.mark}" * bool(cell.mark) for cell in cells]
        width = max(spreads) + max(map(len, marks))
        by_column.append([m.ljust(width - n, pad) for n, m in zip(spreads, marks, strict=True)])
    return [list(row) for row in zip(*by_column, strict=True)]


def _tabulated(table: ReportTable, rows: list[list[str]], headers: list[str], style: str) -> str:
    sides = ["left" if table.is_left(place) else "right" for place in range(len(headers))]
    return tabulate(rows, headers, tablefmt=style, disable_numparse=True, colalign=sides)


def as_text(table: ReportTable, verdict: str = "") -> str:
    """A verdict comes straight after the rows, before the notes."""
    rows = [
        [
            "*" * c.is_best + escaping.printable(_value(c)) + tail
            for c, tail in zip(*row, strict=True)
        ]
        for row in zip(table.rows, _tails(table, _PAD), strict=True)
    ]
    body = _tabulated(table, rows, list(map(escaping.printable, table.headers)), "simple")
    lines = [line.replace(_PAD, " ").rstrip() for line in body.splitlines()]
    lines += ["", escaping.printable(verdict)] * bool(verdict)
    notes = [
        textwrap.fill(escaping.printable(note), _TEXT_WIDTH, break_on_hyphens=False)
        for note in table.notes("*")
    ]
    return "\n".join([escaping.printable(table.title), "", *lines, *[""] * bool(notes), *notes, ""])


def as_markdown(table: ReportTable) -> str:
    def text(cell: ReportCell) -> str:
        bold = "**" * cell.is_best
        return bold + escaping.markdown(_value(cell)) + bold + f" {cell.mark}" * bool(cell.mark)

    rows = [list(map(text, row)) for row in table.rows]
    body = _tabulated(table, rows, list(map(escaping.markdown, table.headers)), "pipe")
    title, *notes = map(escaping.markdown, [table.title, *table.notes()])
    return "\n\n".join([title, body, *notes]) + "\n"


def html_text(text: str) -> str:
    return html.escape(escaping.printable(text))


def as_html(table: ReportTable) -> str:
    def line(tag: str, texts: list[str]) -> str:
        sides = (" class='left'" * table.is_left(place) for place in range(len(texts)))
        cells = (f"<{tag}{side}>{text}</{tag}>" for side, text in zip(sides, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    def text(cell: ReportCell, tail: str) -> str:
        # Bold digits are wider, and after the ± they would push it out of line.
        value = f"<strong>{html_text(cell.text)}</strong>" if cell.is_best else html_text(cell.text)
        return value + html_text(_value(cell).removeprefix(cell.text)) + tail

    tails = _tails(table, _FIGURE_SPACE)
    body = (line("td", list(map(text, *row))) for row in zip(table.rows, tails, strict=True))
    notes = (f"<p class='note'>{html_text(note)}</p>\n" for note in table.notes())
    return (
        f"<h3>{html_text(table.title)}</h3>\n<div class='wide'><table>\n"
        f"<thead>{line('th', list(map(html_text, table.headers)))}</thead>\n"
        f"<tbody>{''.join(body)}</tbody></table></div>\n{''.join(notes)}"
    )
