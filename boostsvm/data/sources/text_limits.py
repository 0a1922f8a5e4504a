"""Reading a text within the size limits and the memory budget, before its format is known."""

from typing import BinaryIO

import numpy as np

from boostsvm.data.formats.sizes import (
    BYTES_PER_CHARACTER,
    CHUNK_BYTES,
    PROGRAM_BYTES,
    check_file_size,
)
from boostsvm.data.formats.text import BINARY_FILE
from boostsvm.errors import DataError
from boostsvm.support import limits
from boostsvm.support.memory import fits, require_memory, size_text

# Reading and preparing a file take at most this much for each line, as measured.
_BYTES_PER_LINE = 200
# They take this much more for each cell of a table, or word of any other text.
_BYTES_PER_CELL = 30
# They take this much more for each INDEX:VALUE pair.
_BYTES_PER_PAIR = 40
# An entry of a sparse ARFF file takes as much room as this many of LIBSVM's pairs.
_PAIRS_PER_ARFF_ENTRY = 3
# The guesses about a table look at up to this many rows, with a Python string for each cell.
_SAMPLED_ROWS = 800
# Each such string takes this many bytes.
_BYTES_PER_STRING = 100


class _TextCounts:
    """Roughly what a text holds, counted a chunk at a time."""

    def __init__(self) -> None:
        self.size = 0
        self.lines = 0
        # The size of the latest chunks that had no line break.
        self.unbroken_size = 0
        self._cells = 0
        self._pairs = 0
        self._is_ascii = True

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._is_ascii = self._is_ascii and chunk.isascii()

        line_breaks = chunk.count(b"\n") or chunk.count(b"\r")
        self.lines += line_breaks
        self.unbroken_size = 0 if line_breaks else self.unbroken_size + len(chunk)

        characters = np.frombuffer(chunk, np.uint8)
        separators = sum(int(np.count_nonzero(characters == mark)) for mark in b",;\t|")
        is_space = characters == ord(" ")
        runs_of_spaces = int(np.count_nonzero(is_space[1:] & ~is_space[:-1]))
        self._cells += max(separators, runs_of_spaces)
        self._pairs += int(np.count_nonzero(characters == ord(":")))
        # The search for one byte is far quicker, and spares most files the second search.
        if b"{" in chunk and b"\n{" in chunk:
            self._pairs += _PAIRS_PER_ARFF_ENTRY * runs_of_spaces

    def memory_needed(self) -> float:
        # One wide character makes Python widen all the text.
        characters = self.size if self._is_ascii else 2 * self.size
        sampled_share = min(1, _SAMPLED_ROWS / (self.lines + 1))
        sampled_cells = sampled_share * max(0, self._cells - self._pairs)
        return (
            PROGRAM_BYTES
            + BYTES_PER_CHARACTER * characters
            + _BYTES_PER_LINE * self.lines
            # A line has one more cell than it has separators.
            + _BYTES_PER_CELL * (self._cells + self.lines)
            + _BYTES_PER_PAIR * self._pairs
            + _BYTES_PER_STRING * sampled_cells
        )


def read_within_limits(stream: BinaryIO, source: str, memory: int) -> bytes:
    chunks: list[bytes] = []
    counts = _TextCounts()
    while chunk := stream.read(CHUNK_BYTES):
        counts.add(chunk)
        # A file that is too large is still counted to its end, to tell what it needs.
        if fits(BYTES_PER_CHARACTER * counts.size, memory):
            chunks.append(chunk)
        if counts.unbroken_size > limits.LINE_BYTES:
            if b"\0" in chunk:
                raise DataError(source, BINARY_FILE)
            cause = f"the line is over {size_text(limits.LINE_BYTES)}; put each row on its own line"
            raise DataError(source, cause, counts.lines + 1)
        if counts.lines > limits.ROWS:
            raise DataError(source, f"it has over {limits.ROWS:,} lines; use a sample of its rows")
        # Below this limit, the check would ask for the memory that a binary file needs.
        if counts.size > limits.FILE_BYTES:
            check_file_size(counts.size, source, memory)
    require_memory(counts.memory_needed(), memory, f"reading {source}")
    return b"".join(chunks)
