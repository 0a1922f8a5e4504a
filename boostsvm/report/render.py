"""Which tables a report has, and the report in each format."""

import json
from dataclasses import replace

from boostsvm.metrics import LOG_LOSS, POSITIVE_METRICS
from boostsvm.report import escaping
from boostsvm.report.captions import brief_setup_text
from boostsvm.report.latex import as_latex
from boostsvm.report.layout import ReportTable, as_markdown, as_text
from boostsvm.report.records import as_json, result_rows, rows_as_csv
from boostsvm.report.set_tables import datasets_table, failures_table
from boostsvm.report.tables import Tables
from boostsvm.study.summary import Summary
from boostsvm.study.verdict import verdict


def main_tables(summary: Summary, brief: bool = False) -> list[ReportTable]:
    """If `brief`, only what a terminal has room for, with the methods described once."""
    tables, manifest = [], summary.manifest
    for section in summary.sections:
        whole, more = Tables(manifest, section), []
        if POSITIVE_METRICS[0] in section.metrics:
            more.append(whole.positive_class())
        if section.ranked_sets > 1 and len(section.methods) > 1 and not (brief and manifest.sweep):
            more.append(whole.standings())
        if whole.is_averaged and not brief:
            more += [Tables(manifest, section, one).scores(section.metric) for one in section.sets]
        if LOG_LOSS in section.metrics and section.metric != LOG_LOSS and not brief:
            more.append(whole.scores(LOG_LOSS))
        own = [whole.scores(whole.metric), *more]
        if brief:
            setups = [brief_setup_text(section, manifest), *[""] * len(more)]
            tables += [replace(one, setup=setup) for one, setup in zip(own, setups, strict=True)]
        else:
            tables += own + whole.costs()
    if summary.sections and not brief:
        tables.append(datasets_table(summary))
    tables += [failures_table(summary)] if summary.failures else []
    return [table for table in tables if table.rows]


def other_metric_tables(summary: Summary) -> list[ReportTable]:
    tables = []
    for section in summary.sections:
        whole = Tables(summary.manifest, section)
        # A metric in the target's unit has no mean over data sets.
        others = (m for m in section.metrics if m.span or not whole.is_averaged)
        tables += [
            whole.scores(metric) for metric in others if metric not in (whole.metric, LOG_LOSS)
        ]
    return tables


def render(summary: Summary, output_format: str) -> str:
    """CSV and LaTeX have no place for the verdict, and leave it out."""
    if output_format == "json":
        return json.dumps(as_json(summary), indent=2) + "\n"
    if output_format == "csv":
        return rows_as_csv(result_rows(summary))
    if output_format == "latex":
        return "\n".join(map(as_latex, main_tables(summary)))
    if output_format == "markdown":
        parts = [*map(as_markdown, main_tables(summary)), escaping.markdown(verdict(summary))]
        return "\n".join(parts) + "\n"
    first, *others = main_tables(summary, brief=True)
    return "\n".join([as_text(first, verdict(summary)), *map(as_text, others)])
