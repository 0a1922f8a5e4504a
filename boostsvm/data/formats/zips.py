"""Zip files, which are both archives of data files and the container of most workbooks."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from zipfile import BadZipFile, ZipFile

from boostsvm.errors import BoostSVMError, DataError

# The member by which each kind of workbook is known.
XLSX_PART = "xl/workbook.xml"
XLSB_PART = "xl/workbook.bin"
ODS_PART = "content.xml"
_LOCKED_ODS_PART = "encrypted-package"


@contextmanager
def open_zip(data: bytes, source: str) -> Iterator[ZipFile]:
    """The open zip. Damage that shows while a member is being read also gets a clear message."""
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
    return not {XLSX_PART, XLSB_PART, ODS_PART, _LOCKED_ODS_PART}.isdisjoint(zipped.namelist())
