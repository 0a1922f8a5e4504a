"""Which member of a zip archive is the data."""

import posixpath
import re
from zipfile import ZipFile, ZipInfo

from boostsvm.errors import DataError, listed, quoted

# Hidden files, and what macOS and Office leave beside a file.
_CLUTTER = re.compile(r"(^|/)(\.(?!\./)|__MACOSX/|~\$)")
# Documents, pictures and programs.
_NOT_DATA = re.compile(
    r"\.(names|info|md|rst|pdf|docx?|rtf|html?|xml|json|npy|png|jpe?g|r|py|m|ipynb)$", re.IGNORECASE
)
# Files that describe the data, if their ending does not say that they are data themselves.
_DESCRIPTION = re.compile(
    r"(^|/)(index|(read_?me|licen[cs]e|citation)([-_. ][^/]*)?)$", re.IGNORECASE
)
_DATA_ENDING = re.compile(
    r"\.(csv|tsv|data?|arff|(lib)?svm|xls[xmb]?|ods|parquet|mat|zip|gz|bz2|xz)$", re.IGNORECASE
)
# A message lists at most this many members.
_LISTED_MEMBERS = 30


def _files(zipped: ZipFile) -> dict[str, ZipInfo]:
    """The members that are not folders, by the path that a user would type: d.csv for ./d.csv."""
    files = {}
    for member in zipped.infolist():
        path = member.filename.replace("\\", "/")
        if not path.endswith("/"):
            files[posixpath.normpath(path).lstrip("/")] = member
    return files


def _data_names(names: list[str]) -> list[str]:
    names = [name for name in names if not _CLUTTER.search(name) and not _NOT_DATA.search(name)]
    return [name for name in names if _DATA_ENDING.search(name) or not _DESCRIPTION.search(name)]


def chosen_member(zipped: ZipFile, inside: str, source: str) -> tuple[ZipInfo, str]:
    """The member that the path `inside` starts with, and the rest of that path.

    Without a path, it is the zip's one data file.
    """
    files = _files(zipped)
    for name, member in files.items():
        if inside and f"{inside}/".startswith(f"{name}/"):
            return member, inside[len(name) + 1 :]
    names = _data_names(list(files))
    if not names:
        raise DataError(source, "it is a zip or a model, with no data file in it; give the data")
    if len(names) == 1 and not inside:
        return files[names[0]], ""
    held = listed((name if name.isprintable() else quoted(name) for name in names), _LISTED_MEMBERS)
    if inside:
        raise DataError(source, f"the zip has no {quoted(inside)}; it holds {held}")
    example = f"{source}/{names[0] if names[0].isprintable() else 'NAME'}"
    raise DataError(source, f"the zip holds {held}; name one, as in {example}")
