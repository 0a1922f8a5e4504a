"""The files that a study's folder gets beside its store."""

import json
import re
from itertools import chain, filterfalse
from pathlib import Path

from boostsvm.errors import DataError, listed
from boostsvm.options.settings import variable_options
from boostsvm.report import evidence
from boostsvm.report.escaping import csv_blocks
from boostsvm.report.figures import can_plot
from boostsvm.report.latex import as_latex
from boostsvm.report.layout import ReportTable
from boostsvm.report.page import page
from boostsvm.report.plots import FORMATS, study_plots, sweep_stem
from boostsvm.report.records import fold_rows, rows_as_csv, study_record
from boostsvm.report.render import main_tables, other_metric_tables, render
from boostsvm.report.set_tables import class_tables
from boostsvm.study.store import FILE_NAME
from boostsvm.study.summary import Summary
from boostsvm.support.files import PathLike, atomic, check_outputs, make_folder, write_file

_RESULTS = {"results.csv": "csv", "results.md": "markdown", "results.tex": "latex"}
_STEMS = ("rounds", "differences", "critical-difference", "roc", "precision-recall")
_PLOTS = [
    f"{stem}{task}.{kind}"
    for stem in (*_STEMS, *map(sweep_stem, variable_options()))
    for task in ("", "-regression")
    for kind in FORMATS
]
_REPORT_NAMES = (*_RESULTS, "folds.csv", "study.json", "report.html", *evidence.FILES, *_PLOTS)
# These would be the same under every metric, and can be large.
_WRITTEN_ONCE = ("predictions.csv", "confusion.csv", "classes.csv", "roc.csv")
_TABLES = "tables"
# It lists the files that the last report wrote. Release 0.1.0 wrote none, and these files.
_LEDGER = ".written"
_FIRST_NAMES = re.compile(
    r"results\..*|folds.csv|study.json|report.html|(rounds|.*difference).*png"
)
# The first line of each file in that folder. It tells them from the user's own.
_SIGNATURE = b"% Written by boostsvm; needs \\usepackage{booktabs}.\n"


def claim_folder(path: PathLike, inputs: list[PathLike | None]) -> Path:
    folder, names = make_folder(path), (FILE_NAME, *_REPORT_NAMES)
    # Files of these names are rewritten on every run, so they must be a study's own.
    others = [name for name in (*names, _TABLES) if (folder / name).exists()]
    if others and FILE_NAME not in others:
        raise DataError(str(path), f"it holds {listed(others, 3)} but no study; use a new folder")
    check_outputs([folder / name for name in names if name in (FILE_NAME, *others)], inputs)
    return folder


def metric_folder(folder: Path, metric: str) -> Path:
    """Where the report goes for a metric other than the study's own."""
    return folder / f"by-{metric}"


def _users_own(folder: Path) -> set[str]:
    """The files that have a report's name, but that no report wrote."""
    present = {name for name in _REPORT_NAMES if (folder / name).exists()}
    if (folder / _LEDGER).is_file():
        return present - set((folder / _LEDGER).read_text("utf-8", "replace").split())
    return set(filterfalse(_FIRST_NAMES.fullmatch, present))


def remove_stale(folder: Path, fresh: set[Path]) -> None:
    """A file of an earlier run must not pass for one of these results."""
    tables = (path for path in (folder / _TABLES).glob("*.tex") if path.is_file())
    ours = [path for path in tables if path.read_bytes().startswith(_SIGNATURE)]
    for path in {*ours, *(folder / name for name in {*_REPORT_NAMES} - _users_own(folder))} - fresh:
        if path.is_file():
            path.unlink()


def _further_tables(summary: Summary) -> dict[str, list[ReportTable]]:
    return {"The other metrics": other_metric_tables(summary)} | {
        f"The classes of {one.name}": class_tables(summary.manifest, section, one)
        for section in summary.sections
        for one in section.sets
    }


def _write_evidence(summary: Summary, path: Path) -> bool:
    """Block by block, so that the rows are never all in memory. False if there are none."""
    columns, source = evidence.FILES[path.name]
    blocks = evidence.blocks_of(summary, source)
    if (first := next(blocks, None)) is None:
        return False
    with atomic(path) as file:
        file.writelines(csv_blocks(["dataset", "method", *columns], chain([first], blocks)))
    return True


def write_folder(summary: Summary, folder: Path) -> set[str]:
    """Returns the user's own files that were in the way. Without matplotlib, there are no plots."""
    make_folder(folder / _TABLES)
    fresh: set[Path] = set()
    # Listed beforehand, the files of a run that is killed still count as a report's.
    write_file(
        folder / _LEDGER, "\n".join(sorted({*_REPORT_NAMES} - (spared := _users_own(folder))))
    )

    def write(name: str, content: str | bytes) -> None:
        if name not in spared:
            write_file(folder / name, content)
            fresh.add(folder / name)

    write("study.json", record := json.dumps(study_record(summary), indent=2) + "\n")
    write("folds.csv", rows_as_csv(fold_rows(summary)))
    for name, output_format in _RESULTS.items():
        write(name, render(summary, output_format))
    is_main = (folder / FILE_NAME).exists()
    names = {name for name in evidence.FILES if is_main or name not in _WRITTEN_ONCE} - spared
    fresh.update(folder / name for name in names if _write_evidence(summary, folder / name))
    tables, further = main_tables(summary), _further_tables(summary)
    for table in chain(tables, *further.values()):
        write(f"{_TABLES}/{table.key}.tex", _SIGNATURE.decode() + as_latex(table))
    plots = list(study_plots(summary)) if can_plot() else []
    for plot in plots:
        for kind, content in plot.files.items():
            write(f"{plot.stem}.{kind}", content)
    write("report.html", page(summary, tables, plots, further, record))
    remove_stale(folder, fresh)
    write_file(
        folder / _LEDGER, "\n".join(name for name in _REPORT_NAMES if folder / name in fresh)
    )
    return spared
