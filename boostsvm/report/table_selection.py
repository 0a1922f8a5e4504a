"""Which tables a report has, and in which files."""

from dataclasses import replace
from typing import NamedTuple

from boostsvm.errors import counted
from boostsvm.metrics import LOG_LOSS, MAE, SENSITIVITY, Metric
from boostsvm.report.class_tables import confusion_table, has_class_tables, rates_table
from boostsvm.report.datasets_table import datasets_table
from boostsvm.report.layout.table import ReportTable
from boostsvm.report.method_tables import MethodTables
from boostsvm.report.settings_table import own_settings_notes, settings_table
from boostsvm.report.standings_table import standings_table
from boostsvm.study.results import FoldResult, Manifest
from boostsvm.study.significance import sets_needed
from boostsvm.study.summary import Section, Summary

# A time below this many seconds prints as 0.00.
_SHORTEST_SECONDS = 0.005


class TableSeries(NamedTuple):
    """Tables of one kind, one for each data set. They share a file."""

    file_stem: str
    heading: str
    tables: list[ReportTable]


def _with_rows(tables: list[ReportTable]) -> list[ReportTable]:
    return [table for table in tables if table.rows]


def _leading_tables(manifest: Manifest, section: Section) -> list[ReportTable]:
    """The tables that every format starts with: the scores, and those of the positive class."""
    maker = MethodTables(manifest, section)
    tables = [maker.scores(maker.metric)]
    if SENSITIVITY in section.metrics:
        tables.append(maker.positive_class())
    return tables


def terminal_tables(summary: Summary) -> list[ReportTable]:
    """Only what a terminal has room for. It has the ranks if the sets are enough to test them."""
    manifest = summary.manifest
    tables = []
    for section in summary.sections:
        tables += _leading_tables(manifest, section)
        maker = MethodTables(manifest, section)
        if MAE in _further_metrics(maker, section):
            tables.append(maker.scores(MAE))
        can_test = section.rivals and section.ranked_sets >= sets_needed(len(section.rivals))
        if can_test and not manifest.sweep:
            tables.append(standings_table(manifest, section))
    if tables:
        tables.append(settings_table(summary, beside=tables[0].caption))
    return _with_rows(tables)


def _further_metrics(maker: MethodTables, section: Section) -> list[Metric]:
    """The metrics besides the main table's that can be tabulated."""
    return [
        metric
        for metric in section.metrics
        # A metric in the target's unit has no mean over data sets.
        if metric != maker.metric and (metric.is_unitless or not maker.is_averaged)
    ]


def _is_main(metric: Metric, section: Section) -> bool:
    """The MAE and the log loss are among the main tables, if they can compare any methods."""
    needed = min(2, len(section.methods))
    can_compare = any(len(dataset.measured_methods(metric)) >= needed for dataset in section.sets)
    return metric in (MAE, LOG_LOSS) and can_compare


def _kept_a_member_each_round(fold: FoldResult) -> bool:
    """A fold stores its rounds only as a phrase. The plain SVM has none, and one member."""
    rounds_phrase = fold.facts.get("rounds", "1 round")
    return not fold.members or counted(fold.members, "round") == rounds_phrase


def _cost_tables(maker: MethodTables, section: Section) -> list[ReportTable]:
    """The tables of seconds and of members, unless their figures would tell nothing."""
    results = (result for dataset in section.sets for result in dataset.methods.values())
    folds = [fold for result in results for fold in result.folds]
    tables = []
    if any(fold.seconds >= _SHORTEST_SECONDS for fold in folds):
        tables.append(maker.seconds())
    if not all(map(_kept_a_member_each_round, folds)):
        tables.append(maker.members())
    return tables


def main_tables(summary: Summary) -> list[ReportTable]:
    """The tables of results.md and results.tex. Each has a file of its own too."""
    manifest = summary.manifest
    tables = []
    for section in summary.sections:
        maker = MethodTables(manifest, section)
        tables += _leading_tables(manifest, section)
        if section.ranked_sets > 1 and len(section.methods) > 1:
            tables.append(standings_table(manifest, section))
        metrics = _further_metrics(maker, section)
        tables += [maker.scores(metric) for metric in metrics if _is_main(metric, section)]
        tables += _cost_tables(maker, section)
    tables.append(settings_table(summary))
    if summary.sections:
        tables.append(datasets_table(summary))
    return _with_rows(tables)


def other_metric_tables(summary: Summary) -> list[ReportTable]:
    """A table for each metric that the main tables lack. Each has a file of its own."""
    tables = []
    for section in summary.sections:
        maker = MethodTables(summary.manifest, section)
        metrics = _further_metrics(maker, section)
        tables += [maker.scores(metric) for metric in metrics if not _is_main(metric, section)]
    return _with_rows(tables)


def _with_note(table: ReportTable, note: str | None) -> ReportTable:
    return replace(table, notes=(*table.notes, note)) if note else table


def table_series(summary: Summary) -> list[TableSeries]:
    manifest = summary.manifest
    sweeps = []
    rates = []
    confusions = []
    for section in summary.sections:
        notes = own_settings_notes(section)
        for dataset in section.sets:
            note = notes.get(dataset.name)
            if MethodTables(manifest, section).is_averaged:
                scores = MethodTables(manifest, section, dataset).scores(section.metric)
                sweeps.append(_with_note(scores, note))
            if has_class_tables(dataset):
                rates.append(_with_note(rates_table(manifest, section, dataset), note))
                confusions.append(confusion_table(manifest, section, dataset))
    all_series = [
        TableSeries("sweep-by-set", "The sweep on each data set", _with_rows(sweeps)),
        TableSeries("classes", "Each class's recall and precision", rates),
        TableSeries("confusion", "Confusion matrices", _with_rows(confusions)),
    ]
    return [series for series in all_series if series.tables]
