"""The surveys of Excel's binary workbooks, .xls and .xlsb.

Both are sequences of records. Walking through a record for each cell would be slow, so patterns
find the two kinds that matter: a sheet's stated extent, and the cells that show a shared string.
"""

import re
import struct
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from boostsvm.data.formats.workbook.parts import Parts
from boostsvm.data.formats.workbook.survey import CALAMINE_BYTES_PER_CELL, Survey

# Each pattern starts with its record's type and length, as [MS-XLS] and [MS-XLSB] give them.
# Dimensions: the groups are the numbers of rows and of columns.
_XLS_EXTENT = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.DOTALL)
# LabelSst: the group is the string's number.
_XLS_SHARED_CELL = re.compile(rb"\xfd\x00\x0a\x00.{6}(.{4})", re.DOTALL)
# The BOF record that starts the workbook's own records, which come before those of its sheets.
_XLS_START = b"\x09\x08\x10\x00\x00\x06\x05\x00"
# In an encrypted file, a FilePass record follows that one, perhaps after WriteProtect.
_XLS_PASSWORD = re.compile(re.escape(_XLS_START) + rb".{12}(\x86\0\0\0)?\x2f\0", re.DOTALL)
# An .xlsx or .xlsb file with a password is a stream of this name in the container of an .xls file.
_ENCRYPTED_STREAM = "EncryptedPackage\0".encode("utf-16-le")
# BrtWsDim: the groups are the last row and the last column, from 0.
_XLSB_EXTENT = re.compile(rb"\x94\x01\x10.{4}(.{4}).{4}(.{4})", re.DOTALL)
# BrtCellIsst: the group is the string's number.
_XLSB_SHARED_CELL = re.compile(rb"\x07\x0c..\0\0.{4}(.{4})", re.DOTALL)

# The types of the other records that are read.
_XLS_SHARED_STRINGS = 0xFC
_XLS_CONTINUATION = 0x3C
_XLS_END = 0x0A
_XLSB_SHARED_STRING = 0x13

# The flags of a string in an .xls file.
_HAS_WIDE_CHARACTERS = 1
_HAS_PHONETICS = 4
_HAS_FORMATTING = 8


def _integer(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _stated_extent(rows: int, columns: int) -> Survey:
    # The extent includes cells that are only formatted, so it may be far larger than the table.
    # Only calamine's share is required now, and the rest once the true extent is known.
    return Survey(rows, columns, bytes_per_cell=CALAMINE_BYTES_PER_CELL)


def _repeated_text(shared_cell: re.Pattern[bytes], records: bytes, lengths: list[int]) -> int:
    uses = Counter(map(_integer, shared_cell.findall(records)))
    return sum(cells * lengths[number] for number, cells in uses.items() if number < len(lengths))


def _xls_string_records(data: bytes) -> list[bytes]:
    """The record of the shared strings, and those in which it continues."""
    records: list[bytes] = []
    position = data.index(_XLS_START)
    while True:
        kind, size = struct.unpack_from("<HH", data, position)
        position += 4
        if kind == (_XLS_CONTINUATION if records else _XLS_SHARED_STRINGS):
            records.append(data[position : position + size])
        elif records or kind == _XLS_END:
            return records
        position += size


def _xls_string_lengths(records: list[bytes]) -> Iterator[int]:
    data = b"".join(records)
    record_ends = list(accumulate(map(len, records)))
    # The strings follow two counts of four bytes each.
    position = 8
    while position < len(data):
        length, flags = struct.unpack_from("<HB", data, position)
        position += 3
        trailing_bytes = 0
        if flags & _HAS_FORMATTING:
            trailing_bytes += 4 * _integer(data[position : position + 2])
            position += 2
        if flags & _HAS_PHONETICS:
            trailing_bytes += _integer(data[position : position + 4])
            position += 4
        characters_left = length
        while True:
            width = 2 if flags & _HAS_WIDE_CHARACTERS else 1
            record_end = record_ends[bisect_left(record_ends, position)]
            if position + width * characters_left <= record_end:
                break
            # A string that continues in the next record states its width again there.
            characters_left -= (record_end - position) // width
            flags = data[record_end]
            position = record_end + 1
        position += width * characters_left + trailing_bytes
        yield length


def has_password(data: bytes) -> bool:
    """For a workbook that is not a zip. calamine would only say that its format is unknown."""
    return _ENCRYPTED_STREAM in data or _XLS_PASSWORD.search(data) is not None


def survey_xls(data: bytes) -> list[Survey]:
    extents = _XLS_EXTENT.findall(data)
    surveys = [_stated_extent(_integer(rows), _integer(columns)) for rows, columns in extents]
    # The container may store the records out of order. Then the text goes uncounted.
    with suppress(struct.error, IndexError, ValueError):
        lengths = list(_xls_string_lengths(_xls_string_records(data)))
        surveys.append(Survey(repeated_text=_repeated_text(_XLS_SHARED_CELL, data, lengths)))
    return surveys


def _varint(data: bytes, position: int) -> tuple[int, int]:
    """A number stored in up to four bytes of seven bits each, and the position after it."""
    value = 0
    for place, byte in enumerate(data[position : position + 4]):
        value |= (byte & 0x7F) << (7 * place)
        if byte < 0x80:
            return value, position + place + 1
    return value, position + 4


def _xlsb_string_lengths(data: bytes) -> Iterator[int]:
    position = 0
    while position < len(data):
        kind, position = _varint(data, position)
        size, position = _varint(data, position)
        if kind == _XLSB_SHARED_STRING:
            # The number of characters follows one byte of flags.
            yield _integer(data[position + 1 : position + 5])
        position += size


def survey_xlsb(parts: Parts) -> list[Survey]:
    lengths = list(_xlsb_string_lengths(parts.read("xl/sharedStrings.bin")))
    surveys = []
    for name in parts.names():
        records = parts.read(name) if re.fullmatch(r"xl/worksheets/[^/]*\.bin", name) else b""
        if extent := _XLSB_EXTENT.search(records):
            survey = _stated_extent(_integer(extent[1]) + 1, _integer(extent[2]) + 1)
            survey.repeated_text = _repeated_text(_XLSB_SHARED_CELL, records, lengths)
            surveys.append(survey)
    return surveys
