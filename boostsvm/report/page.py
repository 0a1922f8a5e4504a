"""A whole study as one self-contained page."""

import base64
import html

from boostsvm.errors import with_flags
from boostsvm.report.escaping import html_text
from boostsvm.report.layout.html import as_html
from boostsvm.report.layout.table import ReportTable
from boostsvm.report.plots.selection import Plot
from boostsvm.study.summary import Summary
from boostsvm.study.verdict import verdict

_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>boostsvm study</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 84em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; border-bottom: 1px solid #ccc; }
h3 { font-size: 1em; margin: 2em 0 .5em; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; border-block: 2px solid; }
th, td { padding: .15em .6em; font-size: .92em; text-align: right; }
td { white-space: nowrap; }
p { max-width: 70em; }
thead { border-bottom: 1px solid; }
img { width: 100%; max-width: 54em; }
summary { cursor: pointer; margin: .4em 0; }
.left { text-align: left; }
.verdict { font-size: 1.15em; padding: .6em 1em; background: #eef3f8; }
.note { color: #555; font-size: .9em; margin: .4em 0; }
.wide, pre { overflow-x: auto; }
</style></head><body>
<h1>boostsvm study</h1>
"""


def _collapsible(title: str, content: str) -> str:
    return f"<details><summary>{html_text(title)}</summary>\n{content}</details>"


def _picture(plot: Plot) -> str:
    source = f"data:image/png;base64,{base64.b64encode(plot.files['png']).decode()}"
    return f'<h3>{html_text(plot.title)}</h3>\n<img alt="{html_text(plot.title)}" src="{source}">'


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
    parts = [f"<p class='verdict'>{html_text(verdict(summary))}</p>"]
    parts += [f"<p>{html_text(with_flags(cause))}</p>" for cause in summary.failures.values()]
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
