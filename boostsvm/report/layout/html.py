"""A table as HTML, with the style sheet that it needs."""

from boostsvm.report.escaping import html_text
from boostsvm.report.layout.table import ReportCell, ReportTable

# Every rule is confined to the class "boostsvm", so that it changes nothing else in a notebook.
TABLE_STYLE = """\
.boostsvm .wide { overflow-x: auto; }
.boostsvm table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
.boostsvm table { border-block: 2px solid; }
.boostsvm thead { border-bottom: 1px solid; }
.boostsvm tfoot { border-top: 1px solid; }
.boostsvm th, .boostsvm td { padding: .15em .6em; font-size: .92em; text-align: right; }
.boostsvm td { white-space: nowrap; vertical-align: top; }
.boostsvm .name, .boostsvm .words { text-align: left; }
.boostsvm .over-spreads { text-align: center; }
.boostsvm td.words { white-space: normal; max-width: 56em; }
.boostsvm .after { display: inline-block; text-align: left; white-space: pre; }
.boostsvm .title { font-weight: bold; margin: 2em 0 .5em; }
.boostsvm .note { opacity: .75; font-size: .9em; margin: .4em 0; }
"""


def _cell(cell: ReportCell, column: tuple[ReportCell, ...]) -> str:
    value = f"<strong>{html_text(cell.text)}</strong>" if cell.is_best else html_text(cell.text)
    width = max(len(other.spread + other.mark) for other in column)
    if not width:
        return value
    # What follows the value has one width all down the column, so that the values line up.
    suffix = html_text(cell.spread_suffix + cell.mark_suffix)
    return f"{value}<span class='after' style='min-width: {width + 1}ch'>{suffix}</span>"


def _row(table: ReportTable, tag: str, contents: list[str]) -> str:
    cells = []
    for column, content in enumerate(contents):
        attributes = ""
        if table.is_left_aligned(column):
            attributes = " class='words'" if column in table.text_columns else " class='name'"
        elif tag == "th" and any(row[column].spread for row in table.rows):
            attributes = " class='over-spreads'"
        cells.append(f"<{tag}{attributes}>{content}</{tag}>")
    return f"<tr>{''.join(cells)}</tr>\n"


def as_html(table: ReportTable) -> str:
    head = _row(table, "th", list(map(html_text, table.headers)))
    columns = list(zip(*table.rows, strict=True))
    rows = [_row(table, "td", list(map(_cell, cells, columns))) for cells in table.rows]
    foot = f"<tfoot>{rows.pop()}</tfoot>" if table.has_mean_row else ""
    notes = "".join(f"<p class='note'>{html_text(note)}</p>\n" for note in table.remarks())
    return (
        f"<p class='title'>{html_text(table.caption.title)}</p>\n<div class='wide'><table>\n"
        f"<thead>{head}</thead>\n"
        f"<tbody>{''.join(rows)}</tbody>{foot}</table></div>\n{notes}"
    )
