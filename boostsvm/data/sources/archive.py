"""Zip archives, and which of their members is the data."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from zipfile import BadZipFile, ZipFile

from boostsvm.errors import BoostSVMError, DataError, listed, quoted

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NOT_DATA = re.compile(
    r"(^|/)(\.|__MACOSX/|~\$|(read_?me|licen[cs]e|citation)[^/]*$|index$)|/$"
    r"|\.(names|info|md|rst|pdf|docx?|rtf|html?|xml|json|npy|png|jpe?g|r|py|m|ipynb)$",
    re.IGNORECASE,
)


@contextmanager
def opened(data: bytes, source: str) -> Iterator[ZipFile]:
    try:
        with ZipFile(io.BytesIO(data)) as zipped:
            yield zipped
    except BoostSVMError:
        raise
    except (BadZipFile, EOFError, OSError, ValueError, zlib.error, LZMAError) as error:
        raise DataError(source, f"it is a damaged zip ({error}); fetch it again") from None
    except RuntimeError:
        cause = "it is a zip with a password or a rare compression; unpack it first"
        raise DataError(source, cause) from None


def is_workbook(zipped: ZipFile) -> bool:
    return not _WORKBOOK_PARTS.isdisjoint(zipped.namelist())


def check_parts(zipped: ZipFile) -> None:
    if (name := zipped.testzip()) is not None:
        raise BadZipFile(f"in {quoted(name)}")


def chosen_member(zipped: ZipFile, inside: str, source: str) -> tuple[str, str]:
    """The member that `inside` starts with, and the rest of it; or else the one data file."""
    names = zipped.namelist()
    for name in names if inside else ():
        if f"{inside}/".startswith(f"{name}/"):
            return name, inside[len(name) + 1 :]
    files = [name for name in names if not _NOT_DATA.search(name)]
    if not files:
        raise DataError(source, "it is a zip or a model, with no data file in it; give the data")
    if len(files) == 1 and not inside:
        return files[0], ""
    held = listed((name if name.isprintable() else quoted(name) for name in files), 30)
    if inside:
        raise DataError(source, f"the zip has no {quoted(inside)}; it holds {held}")
    example = f"{source}/{files[0] if files[0].isprintable() else 'NAME'}"
    raise DataError(source, f"the zip holds {held}; name one, as in {example}")
