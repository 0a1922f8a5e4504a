"""From a path or standard input to unpacked bytes, within the size limits."""

import io
import os
import re
import sys
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from boostsvm.data.formats.signatures import BINARY_FORMATS, MATLAB, WORKBOOK, ZIP
from boostsvm.data.formats.sizes import (
    BYTES_PER_CHARACTER,
    CHUNK_BYTES,
    PROGRAM_BYTES,
    check_file_size,
)
from boostsvm.data.formats.text import BINARY_FILE, Text, text_of
from boostsvm.errors import DataError
from boostsvm.support import limits
from boostsvm.support.memory import fits, require_memory, size_text

_COMPRESSIONS = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY": "bz2", rb"\xfd7zXZ\x00": "lzma"}
# UCI's downloads hold zips in zips.
_MOST_LAYERS = 4
# Upper bounds, as measured, on what reading and preparing a file take for each thing in it.
_BYTES_PER_LINE, _BYTES_PER_CELL, _BYTES_PER_PAIR = 200, 30, 40
# Guesses about a table split up to this many rows into strings of this size.
_SPLIT_ROWS, _BYTES_PER_STRING = 800, 100


def _cells_and_pairs(chunk: bytes) -> tuple[int, int]:
    """About how many of each the text holds, whatever its format."""
    chars = np.frombuffer(chunk, np.uint8)
    separators = sum(np.count_nonzero(chars == mark) for mark in b",;\t|")
    gaps = np.count_nonzero((chars[1:] == ord(" ")) & (chars[:-1] != ord(" ")))
    # A sparse ARFF's pairs take three times the room of LIBSVM's.
    is_sparse_arff = b"{" in chunk and b"\n{" in chunk
    pairs = np.count_nonzero(chars == ord(":")) + 3 * gaps * is_sparse_arff
    return int(max(separators, gaps)), int(pairs)


def _need(characters: int, lines: int, cells: int, pairs: int) -> float:
    split = min(1, _SPLIT_ROWS / (lines + 1)) * max(0, cells - pairs)
    for_text = BYTES_PER_CHARACTER * characters + _BYTES_PER_LINE * lines
    for_values = _BYTES_PER_CELL * (cells + lines) + _BYTES_PER_PAIR * pairs
    return PROGRAM_BYTES + for_text + for_values + _BYTES_PER_STRING * split


def _read_within_limits(stream: BinaryIO, source: str, memory: int) -> bytes:
    chunks: list[bytes] = []
    size = lines = unbroken = cells = pairs = 0
    is_ascii = True
    while chunk := stream.read(CHUNK_BYTES):
        size += len(chunk)
        # A file that is too large is still counted to its end, to tell what it needs.
        if fits(BYTES_PER_CHARACTER * size, memory):
            chunks.append(chunk)
        more_cells, more_pairs = _cells_and_pairs(chunk)
        cells, pairs, is_ascii = (
            cells + more_cells,
            pairs + more_pairs,
            is_ascii and chunk.isascii(),
        )
        breaks = chunk.count(b"\n") or chunk.count(b"\r")
        lines += breaks
        unbroken = 0 if breaks else unbroken + len(chunk)
        if unbroken > limits.LINE_BYTES:
            if b"\0" in chunk:
                raise DataError(source, BINARY_FILE)
            cause = f"the line is over {size_text(limits.LINE_BYTES)}; put each row on its own line"
            raise DataError(source, cause, lines + 1)
        if lines > limits.ROWS:
            raise DataError(source, f"it has over {limits.ROWS:,} lines; use a sample of its rows")
        if size > limits.FILE_BYTES:
            check_file_size(size, source, memory)
    # One wide character makes Python widen all the text.
    characters = size if is_ascii else 2 * size
    require_memory(_need(characters, lines, cells, pairs), memory, f"reading {source}")
    return b"".join(chunks)


class Content(NamedTuple):
    data: bytes
    # What is left of the path: a workbook's sheet, or a MATLAB file's variables.
    inside: str = ""


def _whole(stream: BinaryIO, source: str, memory: int) -> bytes:
    """Bytes that are not text, and so have no lines to count."""
    whole = io.BytesIO()
    while chunk := stream.read(CHUNK_BYTES):
        whole.write(chunk)
        check_file_size(whole.tell(), source, memory)
    return whole.getvalue()


def _unpacked(file: Any, inside: str, source: str, memory: int, layers: int = 0) -> Content:
    with io.BufferedReader(file) as stream:
        return _by_magic(stream, inside, source, memory, layers)


def _by_magic(stream: Any, inside: str, source: str, memory: int, layers: int) -> Content:
    start = stream.peek()
    if layers > _MOST_LAYERS:
        raise DataError(source, "it is packed too many times over; unpack it")
    for magic, module in _COMPRESSIONS.items():
        if re.match(magic, start):
            from lzma import LZMAError

            try:
                with import_module(module).open(stream) as plain:
                    return _unpacked(plain, inside, source, memory, layers + 1)
            except (OSError, EOFError, zlib.error, LZMAError) as error:
                raise DataError(source, f"it is damaged ({error}); fetch it again") from None
    if inside and not any(signature.match(start) for signature in (ZIP, WORKBOOK, MATLAB)):
        raise DataError(source, "its path leads into a file that is no zip; check the path")
    if not any(signature.match(start) for signature in BINARY_FORMATS):
        return Content(_read_within_limits(stream, source, memory))
    data = _whole(stream, source, memory)
    if ZIP.match(data):
        from boostsvm.data.formats.zips import is_workbook, open_zip
        from boostsvm.data.sources.archive import chosen_member

        with open_zip(data, source) as zipped:
            if not is_workbook(zipped):
                member, rest = chosen_member(zipped, inside, source)
                with zipped.open(member) as file:
                    return _unpacked(file, rest, source, memory, layers + 1)
    return Content(data, inside)


def outer_file(path: str) -> tuple[str, str]:
    """A path such as a.zip/b.csv as the file on disk, and the rest."""
    for outer in [] if os.path.lexists(path) else filter(os.path.isfile, Path(path).parents):
        return str(outer), Path(path).relative_to(outer).as_posix()
    return path, ""


def read_content(path: str, source: str, memory: int) -> Content:
    """The bytes of a text or a workbook, out of any archives and compression."""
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
