"""Which files in a study's folder are the report's. No file of the user's is ever replaced."""

import re
from collections.abc import Iterable
from pathlib import Path

from boostsvm.errors import DataError, listed
from boostsvm.report.detail_files import DETAIL_FILES
from boostsvm.report.plots.selection import possible_plot_files
from boostsvm.study.store import FILE_NAME
from boostsvm.support.files import PathLike, check_outputs, make_folder, write_file

# The files that hold the main tables, with the format of each.
RESULT_FORMATS = {"results.csv": "csv", "results.md": "markdown", "results.tex": "latex"}
# Every name that a report can give to a file in the study's folder.
REPORT_NAMES = (
    *RESULT_FORMATS,
    "folds.csv",
    "study.json",
    "report.html",
    *(file.name for file in DETAIL_FILES),
    *possible_plot_files(),
)
# This subfolder has the tables as LaTeX files.
TABLES_FOLDER = "tables"
# Each of those files starts with this line, which tells it from the user's own.
TABLE_SIGNATURE = "% Written by boostsvm; needs \\usepackage{booktabs}.\n"
# This file lists the other files that the last report wrote.
_LEDGER = ".written"
# Release 0.1.0 kept no ledger. Its reports wrote the files of these names.
_NAMES_WITHOUT_LEDGER = re.compile(
    r"results\..*|folds.csv|study.json|report.html|(rounds|.*difference).*png"
)


def claim_folder(path: PathLike, inputs: list[PathLike | None]) -> Path:
    """Make the study's folder, or check that the one at `path` is safe to write to."""
    folder = make_folder(path)
    files = [name for name in (FILE_NAME, *REPORT_NAMES) if (folder / name).exists()]
    present = [*files, TABLES_FOLDER] if (folder / TABLES_FOLDER).exists() else files
    # Files of these names are rewritten on every run, so they must be a study's own.
    if present and FILE_NAME not in present:
        raise DataError(str(path), f"it holds {listed(present, 3)} but no study; use a new folder")
    check_outputs([folder / name for name in dict.fromkeys([FILE_NAME, *files])], inputs)
    return folder


def write_ledger(folder: Path, names: Iterable[str]) -> None:
    write_file(folder / _LEDGER, "\n".join(names))


def users_own_files(folder: Path) -> set[str]:
    """The files that have a report's name, but that no report wrote."""
    present = {name for name in REPORT_NAMES if (folder / name).exists()}
    if (folder / _LEDGER).is_file():
        return present - set((folder / _LEDGER).read_text("utf-8", "replace").split())
    return {name for name in present if not _NAMES_WITHOUT_LEDGER.fullmatch(name)}


def _is_our_table(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(TABLE_SIGNATURE.encode())


def is_users_table(path: Path) -> bool:
    return path.exists() and not _is_our_table(path)


def remove_stale(folder: Path, fresh: set[Path]) -> None:
    """Delete the report's files that are not `fresh`, so that none can pass for a new result."""
    ours = {folder / name for name in set(REPORT_NAMES) - users_own_files(folder)}
    ours.update(filter(_is_our_table, (folder / TABLES_FOLDER).glob("*.tex")))
    for path in ours - fresh:
        if path.is_file():
            path.unlink()
