"""Which tables a report has, and the report in each format."""

import json
from dataclasses import replace

from boostsvm.metrics import LOG_LOSS, SENSITIVITY
from boostsvm.report import escaping
from boostsvm.report.captions import brief_setup_text
from boostsvm.report.layout.latex import as_latex
from boostsvm.report.layout.table import ReportTable
from boostsvm.report.layout.text import as_markdown, as_text
from boostsvm.report.records import as_json, result_rows, rows_as_csv
from boostsvm.report.set_tables import datasets_table, failures_table
from boostsvm.report.standings_table import standings_table
from boostsvm.report.tables import Tables
from boostsvm.study.results import Manifest
from boostsvm.study.summary import Section, Summary
from boostsvm.study.verdict import verdict


def _leading_tables(manifest: Manifest, section: Section, with_ranks: bool) -> list[ReportTable]:
    """The tables that every format starts with: the scores, the positive class and the ranks."""
    maker = Tables(manifest, section)
    tables = [maker.scores(maker.metric)]
    if SENSITIVITY in section.metrics:
        tables.append(maker.positive_class())
    if with_ranks and section.ranked_sets > 1 and len(section.methods) > 1:
        tables.append(standings_table(manifest, section))
    return tables


def _finished(tables: list[ReportTable], summary: Summary) -> list[ReportTable]:
    """With the table of failures, and without any table that has no rows."""
    return [table for table in [*tables, failures_table(summary)] if table.rows]


def _terminal_tables(summary: Summary) -> list[ReportTable]:
    """Only what a terminal has room for, with the methods described once."""
    manifest = summary.manifest
    tables = []
    for section in summary.sections:
        first, *others = _leading_tables(manifest, section, with_ranks=not manifest.sweep)
        tables.append(replace(first, setup=brief_setup_text(section, manifest)))
        tables += [replace(table, setup="") for table in others]
    return _finished(tables, summary)


def main_tables(summary: Summary) -> list[ReportTable]:
    """The tables of results.md and results.tex."""
    manifest = summary.manifest
    tables = []
    for section in summary.sections:
        maker = Tables(manifest, section)
        tables += _leading_tables(manifest, section, with_ranks=True)
        if maker.is_averaged:
            for dataset in section.sets:
                tables.append(Tables(manifest, section, dataset).scores(section.metric))
        if LOG_LOSS in section.metrics and section.metric != LOG_LOSS:
            tables.append(maker.scores(LOG_LOSS))
        tables += maker.costs()
    if summary.sections:
        tables.append(datasets_table(summary))
    return _finished(tables, summary)


def other_metric_tables(summary: Summary) -> list[ReportTable]:
    """A table for each metric that the main tables lack."""
    tables = []
    for section in summary.sections:
        maker = Tables(summary.manifest, section)
        for metric in section.metrics:
            # A metric in the target's unit has no mean over data sets.
            has_values = metric.is_unitless or not maker.is_averaged
            if has_values and metric not in (maker.metric, LOG_LOSS):
                tables.append(maker.scores(metric))
    return tables


def render(summary: Summary, output_format: str) -> str:
    """The report as text. CSV and LaTeX have no place for the verdict, and leave it out."""
    if output_format == "json":
        return json.dumps(as_json(summary), indent=2) + "\n"
    if output_format == "csv":
        return rows_as_csv(result_rows(summary))
    if output_format == "latex":
        return "\n".join(map(as_latex, main_tables(summary)))
    if output_format == "markdown":
        parts = [*map(as_markdown, main_tables(summary)), escaping.markdown(verdict(summary))]
        return "\n".join(parts) + "\n"
    first, *others = _terminal_tables(summary)
    return "\n".join([as_text(first, verdict(summary)), *map(as_text, others)])
