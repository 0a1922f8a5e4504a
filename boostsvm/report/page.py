"""A whole study as one self-contained page."""

import base64
import html

from boostsvm.errors import with_flags
from boostsvm.report.escaping import html_text
from boostsvm.report.layout.html import TABLE_STYLE, as_html
from boostsvm.report.layout.table import ReportTable
from boostsvm.report.plots.selection import Plot
from boostsvm.report.table_selection import terminal_tables
from boostsvm.study.summary import Summary
from boostsvm.study.verdict import verdict_sentences

_PAGE_STYLE = """\
body { font: 15px/1.5 system-ui, sans-serif; max-width: 84em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; border-bottom: 1px solid #ccc; }
p { max-width: 70em; }
img { max-width: min(100%, 54em); }
summary { cursor: pointer; margin: .4em 0; }
pre { overflow-x: auto; }
.verdict { font-size: 1.1em; padding: .6em 1em; background: #eef3f8; }
"""
_HEAD = f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>boostsvm study</title>
<style>
{_PAGE_STYLE}{TABLE_STYLE}</style></head><body class="boostsvm">
<h1>boostsvm study</h1>
"""


def _collapsible(title: str, content: str) -> str:
    return f"<details><summary>{html_text(title)}</summary>\n{content}</details>"


def _picture(plot: Plot) -> str:
    source = f"data:image/png;base64,{base64.b64encode(plot.files['png']).decode()}"
    title = html_text(plot.title)
    return f'<p class="title">{title}</p>\n<img alt="{title}" src="{source}">'


def _answer(summary: Summary) -> list[str]:
    """The verdict, and why any data set failed."""
    sentences = "<br>\n".join(map(html_text, verdict_sentences(summary)))
    causes = (f"<p>{html_text(with_flags(cause))}</p>" for cause in summary.failures.values())
    return [f"<p class='verdict'>{sentences}</p>", *causes]


def notebook_view(summary: Summary) -> str:
    """What the terminal would show, as a part of a page."""
    parts = [*_answer(summary), *map(as_html, terminal_tables(summary))]
    return f"<style>\n{TABLE_STYLE}</style>\n<div class='boostsvm'>{''.join(parts)}</div>"


def page(
    summary: Summary,
    tables: list[ReportTable],
    plots: list[Plot],
    further_tables: dict[str, list[ReportTable]],
    record: str,
) -> str:
    """The answer comes first: the verdict, the first table and the figures.

    The `further_tables`, by heading, and the study's `record` in JSON start out collapsed.
    """
    parts = _answer(summary)
    if tables:
        parts.append(as_html(tables[0]))
    if plots:
        parts += ["<h2>Figures</h2>", *map(_picture, plots)]
    if len(tables) > 1:
        parts += ["<h2>Tables</h2>", *map(as_html, tables[1:])]
    parts.append("<h2>More</h2>")
    for heading, group in further_tables.items():
        if group:
            parts.append(_collapsible(heading, "".join(map(as_html, group))))
    versions = "Versions, seeds, data hashes and settings"
    parts.append(_collapsible(versions, f"<pre>{html.escape(record)}</pre>"))
    return _HEAD + "\n".join(parts) + "\n</body></html>\n"
