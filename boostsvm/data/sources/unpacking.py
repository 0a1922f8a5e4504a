"""From a path or standard input to unpacked bytes, within the size limits."""

import io
import os
import sys
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from boostsvm.data.formats.signatures import BINARY_FORMATS, COMPRESSIONS, MATLAB, WORKBOOK, ZIP
from boostsvm.data.formats.sizes import CHUNK_BYTES, check_file_size
from boostsvm.data.formats.text import Text, text_of
from boostsvm.data.sources.text_limits import read_within_limits
from boostsvm.errors import DataError

# A file may be packed this many times over. UCI's downloads hold zips in zips.
_MAX_LAYERS = 4


class Content(NamedTuple):
    data: bytes
    # What is left of the path: a workbook's sheet, or a MATLAB file's variables.
    inside: str = ""


def _read_binary(stream: BinaryIO, source: str, memory: int) -> bytes:
    """Bytes that are not text, and so have no lines to count."""
    whole = io.BytesIO()
    while chunk := stream.read(CHUNK_BYTES):
        whole.write(chunk)
        check_file_size(whole.tell(), source, memory)
    return whole.getvalue()


def _unpacked(file: Any, inside: str, source: str, memory: int, layers: int = 0) -> Content:
    """Take off one layer of compression or archive at a time. `layers` are off already."""
    if layers > _MAX_LAYERS:
        raise DataError(source, "it is packed too many times over; unpack it")
    with io.BufferedReader(file) as stream:
        start = stream.peek()
        for signature, module in COMPRESSIONS.items():
            if signature.match(start):
                return _decompressed(stream, module, inside, source, memory, layers)
        if inside and not any(signature.match(start) for signature in (ZIP, WORKBOOK, MATLAB)):
            raise DataError(source, "its path leads into a file that is no zip; check the path")
        if not any(signature.match(start) for signature in BINARY_FORMATS):
            return Content(read_within_limits(stream, source, memory))
        data = _read_binary(stream, source, memory)
    if ZIP.match(data):
        return _unzipped(data, inside, source, memory, layers)
    return Content(data, inside)


def _decompressed(
    stream: BinaryIO, module: str, inside: str, source: str, memory: int, layers: int
) -> Content:
    from lzma import LZMAError

    try:
        with import_module(module).open(stream) as plain:
            return _unpacked(plain, inside, source, memory, layers + 1)
    except (OSError, EOFError, zlib.error, LZMAError) as error:
        raise DataError(source, f"it is damaged ({error}); fetch it again") from None


def _unzipped(data: bytes, inside: str, source: str, memory: int, layers: int) -> Content:
    from boostsvm.data.formats.zips import is_workbook, open_zip
    from boostsvm.data.sources.archive import chosen_member

    with open_zip(data, source) as zipped:
        if is_workbook(zipped):
            return Content(data, inside)
        member, rest = chosen_member(zipped, inside, source)
        with zipped.open(member) as file:
            return _unpacked(file, rest, source, memory, layers + 1)


def outer_file(path: str) -> tuple[str, str]:
    """A path such as a.zip/b.csv as the file on disk, and the rest."""
    if not os.path.lexists(path):
        outer = next(filter(os.path.isfile, Path(path).parents), None)
        if outer is not None:
            return str(outer), Path(path).relative_to(outer).as_posix()
    return path, ""


def read_content(path: str, source: str, memory: int) -> Content:
    """The bytes of the data file, out of any archives and compression."""
    path, inside = outer_file(path)
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            return _unpacked(file, inside, source, memory)
    except OSError as error:
        raise DataError(source, f"cannot read it: {error.strerror}; check the path") from None


def read_text(
    path: str, memory: int, encoding: str | None = None, trained: str | None = None
) -> Text:
    """The text of a file, unpacked. `trained` is the encoding of the model's training file."""
    return text_of(read_content(path, path, memory).data, path, encoding, trained)
