"""The checks that refuse a file before it takes too much memory."""

from boostsvm.errors import DataError
from boostsvm.support import limits
from boostsvm.support.memory import require_memory, size_text

# Streams are read in pieces of this size, so that a limit is noticed soon after it is passed.
CHUNK_BYTES = 1 << 20
# What Python and the libraries take before any data is read.
PROGRAM_BYTES = 64 << 20
# An upper bound, as measured, on what reading and preparing a table take for each character.
BYTES_PER_CHARACTER = 5
# A binary file is held whole, and its reader may copy it twice.
_BYTES_PER_FILE_BYTE = 3


def check_file_size(size: int, source: str, memory: int) -> None:
    """`size` is the number of bytes after unpacking, or as many of them as are known so far."""
    if size > limits.FILE_BYTES:
        raise DataError(source, f"it is over {size_text(limits.FILE_BYTES)}; use a sample")
    require_memory(PROGRAM_BYTES + _BYTES_PER_FILE_BYTE * size, memory, f"reading {source}")


def check_row_count(rows: int, source: str) -> None:
    if rows > limits.ROWS:
        raise DataError(source, f"it has over {limits.ROWS:,} rows; use a sample of them")


def check_column_count(columns: int, source: str) -> None:
    if columns > limits.TABLE_COLUMNS:
        raise DataError(source, f"it has over {limits.TABLE_COLUMNS:,} columns; use LIBSVM format")
