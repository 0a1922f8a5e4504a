"""A table as HTML, for the style sheet of report/page.py."""

from boostsvm.report.escaping import html_text
from boostsvm.report.layout.table import ReportCell, ReportTable

# This space is as wide as a digit, and browsers do not collapse it.
_FIGURE_SPACE = "\u2007"


def _cell(cell: ReportCell, padded_mark: str) -> str:
    # Only the value is bold. Bold digits are wider, and after the ± they would push it out of line.
    value = f"<strong>{html_text(cell.text)}</strong>" if cell.is_best else html_text(cell.text)
    return value + html_text(cell.spread_suffix) + padded_mark


def _row(table: ReportTable, tag: str, contents: list[str]) -> str:
    cells = []
    for column, content in enumerate(contents):
        attributes = " class='left'" if table.is_left_aligned(column) else ""
        cells.append(f"<{tag}{attributes}>{content}</{tag}>")
    return f"<tr>{''.join(cells)}</tr>\n"


def as_html(table: ReportTable) -> str:
    head = _row(table, "th", list(map(html_text, table.headers)))
    body = "".join(
        _row(table, "td", list(map(_cell, cells, marks)))
        for cells, marks in zip(table.rows, table.padded_marks(_FIGURE_SPACE), strict=True)
    )
    notes = "".join(f"<p class='note'>{html_text(note)}</p>\n" for note in table.notes())
    return (
        f"<h3>{html_text(table.title)}</h3>\n<div class='wide'><table>\n"
        f"<thead>{head}</thead>\n"
        f"<tbody>{body}</tbody></table></div>\n{notes}"
    )
