"""Write a study's report into its folder, beside its store."""

import json
from itertools import chain
from pathlib import Path

from boostsvm.report import ownership
from boostsvm.report.detail_files import DETAIL_FILES, DetailFile
from boostsvm.report.escaping import csv_blocks
from boostsvm.report.figures import can_plot
from boostsvm.report.layout.latex import as_latex
from boostsvm.report.page import page
from boostsvm.report.plots.selection import study_plots
from boostsvm.report.records import fold_rows, rows_as_csv, study_record
from boostsvm.report.render import render
from boostsvm.report.table_selection import main_tables, other_metric_tables, table_series
from boostsvm.study.store import FILE_NAME
from boostsvm.study.summary import Summary
from boostsvm.support.files import atomic, make_folder, write_file


def metric_folder(folder: Path, metric: str) -> Path:
    """Where the report goes for a metric other than the study's own."""
    return folder / f"by-{metric}"


def _write_detail_file(summary: Summary, detail: DetailFile, folder: Path) -> bool:
    """Write it block by block, to spare memory. Without rows, write nothing and return False."""
    blocks = detail.blocks(summary)
    first = next(blocks, None)
    if first is None:
        return False
    with atomic(folder / detail.name) as file:
        file.writelines(csv_blocks(detail.columns, chain([first], blocks)))
    return True


def write_folder(summary: Summary, folder: Path) -> set[str]:
    """Write the report, and return the names of the user's own files that were in its way."""
    make_folder(folder / ownership.TABLES_FOLDER)
    users_own = ownership.users_own_files(folder)
    # The ledger lists every name beforehand, so that a killed run's files still count as ours.
    ownership.write_ledger(folder, sorted(set(ownership.REPORT_NAMES) - users_own))
    fresh: set[Path] = set()

    def write(name: str, content: str | bytes) -> None:
        if name not in users_own:
            write_file(folder / name, content)
            fresh.add(folder / name)

    record = json.dumps(study_record(summary), indent=2) + "\n"
    write("study.json", record)
    write("folds.csv", rows_as_csv(fold_rows(summary)))
    for name, output_format in ownership.RESULT_FORMATS.items():
        write(name, render(summary, output_format))

    is_main_folder = (folder / FILE_NAME).exists()
    for detail in DETAIL_FILES:
        is_wanted = (is_main_folder or detail.depends_on_metric) and detail.name not in users_own
        if is_wanted and _write_detail_file(summary, detail, folder):
            fresh.add(folder / detail.name)

    tables = main_tables(summary)
    other_metrics = other_metric_tables(summary)
    all_series = table_series(summary)
    tables_by_file = {table.key: [table] for table in tables + other_metrics}
    tables_by_file |= {series.file_stem: series.tables for series in all_series}
    for stem, of_file in tables_by_file.items():
        name = f"{ownership.TABLES_FOLDER}/{stem}.tex"
        if ownership.is_users_table(folder / name):
            users_own.add(name)
        write(name, ownership.TABLE_SIGNATURE + as_latex(of_file))
    further_tables = {"The other metrics": other_metrics}
    further_tables |= {series.heading: series.tables for series in all_series}

    plots = list(study_plots(summary)) if can_plot() else []
    for plot in plots:
        for extension, picture in plot.files.items():
            write(f"{plot.stem}.{extension}", picture)
    write("report.html", page(summary, tables, plots, further_tables, record))

    ownership.remove_stale(folder, fresh)
    written = [name for name in ownership.REPORT_NAMES if folder / name in fresh]
    ownership.write_ledger(folder, written)
    return users_own
