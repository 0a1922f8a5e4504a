"""A study's report in each format."""

import json

from boostsvm.report import escaping
from boostsvm.report.layout.latex import as_latex
from boostsvm.report.layout.text import as_markdown, as_text
from boostsvm.report.records import as_json, result_rows, rows_as_csv
from boostsvm.report.table_selection import main_tables, terminal_tables
from boostsvm.study.summary import Summary
from boostsvm.study.verdict import verdict, verdict_sentences


def _for_terminal(summary: Summary) -> str:
    if not summary.sections:
        return escaping.printable(verdict(summary)) + "\n"
    first, *others = terminal_tables(summary)
    return "\n".join([as_text(first, verdict_sentences(summary)), *map(as_text, others)])


def render(summary: Summary, output_format: str) -> str:
    """The report as text. CSV and LaTeX have no place for the verdict, and leave it out."""
    if output_format == "json":
        return json.dumps(as_json(summary), indent=2) + "\n"
    if output_format == "csv":
        return rows_as_csv(result_rows(summary))
    if output_format == "latex":
        return as_latex(main_tables(summary))
    if output_format == "markdown":
        parts = [*map(as_markdown, main_tables(summary)), escaping.markdown(verdict(summary))]
        return "\n".join(parts) + "\n"
    return _for_terminal(summary)
