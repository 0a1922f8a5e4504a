"""Parsing LIBSVM lines with array operations, a block of lines at a time.

A Python loop over the pairs would take several times as long. So a block is an array of bytes, and
a word is its start and its end in that array. A label, an index and a value are one word each.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.formats.tokens import TOO_LARGE, number, too_large
from boostsvm.errors import DataError, quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Flags, Floats, Ints

ROW_SHAPE = "a row is a label, then INDEX:VALUE pairs"
# A block of about this size stays in the processor's cache, with the arrays made from it.
_BLOCK_BYTES = 1 << 17
# Values of up to this many characters are first tried as whole numbers.
_SHORT_VALUE = 4
# A message shows at most this many bytes on each side of a fault.
_SHOWN_BYTES = 60


class ParsedBlock(NamedTuple):
    # Only the rows that have a label have an item here.
    labels: list[bytes]
    # These three have an item for each row.
    has_label: Flags
    lines: Ints
    pairs_in_row: Ints
    # These two have an item for each pair.
    indices: Ints
    values: Floats


class _Block:
    """Whole lines, split into words at white space and colons.

    `data` starts and ends with a line break. An argument called `words` holds numbers of words.
    """

    def __init__(self, data: bytes, first_line: int, source: str) -> None:
        self._data = data
        self._first_line = first_line
        self._source = source
        self._chars = np.frombuffer(data, np.uint8)
        self._is_colon = self._chars == ord(":")
        in_word = (self._chars > ord(" ")) & ~self._is_colon
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        self._starts = edges[0::2]
        self._ends = edges[1::2]

    def _error_at(self, position: int, cause: str) -> DataError:
        before = re.split(rb"\s", self._data[max(0, position - _SHOWN_BYTES) : position])[-1]
        after = re.split(rb"\s", self._data[position : position + _SHOWN_BYTES])[0]
        text = quoted((before + after).decode(errors="replace"))
        line = self._first_line + self._data.count(b"\n", 1, position)
        return DataError(self._source, f"{text} {cause}", line)

    def _refuse_any(self, is_faulty: Flags, words: Ints | None, cause: str) -> None:
        """`is_faulty` has a flag for each of `words`, or for every word if that is None."""
        if is_faulty.any():
            first = is_faulty.argmax()
            word = first if words is None else words[first]
            raise self._error_at(int(self._starts[word]), cause)

    def _check_pairs(self, is_index: Flags, first_word_of_line: Ints) -> None:
        """Each word must be a line's label, an index, or the value after an index."""
        if np.count_nonzero(is_index) != np.count_nonzero(self._is_colon):
            stray = np.setdiff1d(np.flatnonzero(self._is_colon), self._ends)[0]
            cause = f"has a colon without an index before it; {ROW_SHAPE}"
            raise self._error_at(int(stray), cause)
        # The extra flag stands for the end of the block.
        opens_line = np.zeros(len(is_index) + 1, dtype=bool)
        opens_line[first_word_of_line] = True

        next_is_no_value = opens_line[1:].copy()
        next_is_no_value[:-1] |= is_index[1:]
        self._refuse_any(is_index & next_is_no_value, None, "is cut off; give the pair its value")

        has_role = is_index | opens_line[:-1]
        has_role[1:] |= is_index[:-1]
        self._refuse_any(~has_role, None, f"is not a pair; {ROW_SHAPE}")

    def parse(self) -> ParsedBlock:
        # Line i holds the words from first_word_of_line[i] up to first_word_of_line[i + 1].
        first_word_of_line = np.searchsorted(self._starts, np.flatnonzero(self._chars == ord("\n")))
        is_index = self._is_colon.take(self._ends)
        self._check_pairs(is_index, first_word_of_line)

        words_in_line = np.diff(first_word_of_line)
        filled_lines = np.flatnonzero(words_in_line)
        first_words = first_word_of_line[filled_lines]
        has_label = ~is_index[first_words]
        index_words = np.flatnonzero(is_index)
        return ParsedBlock(
            labels=self._byte_strings(first_words[has_label]).tolist(),
            has_label=has_label,
            lines=filled_lines + self._first_line,
            pairs_in_row=words_in_line[filled_lines] // 2,
            indices=self._indices(index_words),
            values=self._values(index_words + 1),
        )

    def _whole_numbers(self, words: Ints) -> tuple[Ints, Flags]:
        """The words read as digits, and which of them are anything else."""
        ends = self._ends.take(words)
        lengths = ends - self._starts.take(words)
        is_faulty = lengths > limits.INDEX_DIGITS
        numbers = np.zeros(len(words), dtype=np.int64)
        # All words' units are read at once, then all their tens, and so on.
        for power in range(min(limits.INDEX_DIGITS, lengths.max(initial=0))):
            digits = self._chars.take(ends - (power + 1), mode="clip") - np.uint8(ord("0"))
            digits *= lengths > power
            is_faulty |= digits > 9
            numbers += digits * np.int64(10**power)
        return numbers, is_faulty

    def _indices(self, words: Ints) -> Ints:
        indices, is_faulty = self._whole_numbers(words)
        cause = f"needs an index of 1 to {limits.INDEX_DIGITS} digits; {ROW_SHAPE}"
        self._refuse_any(is_faulty, words, cause)
        return indices

    def _byte_strings(self, words: Ints) -> NDArray[Any]:
        """The words as NumPy's strings, which have one width and are padded with zeros."""
        starts = self._starts.take(words)
        lengths = self._ends.take(words) - starts
        cause = f"is over {limits.NUMBER_CHARACTERS} characters; shorten it"
        self._refuse_any(lengths > limits.NUMBER_CHARACTERS, words, cause)
        width = int(lengths.max(initial=1))
        extended = np.frombuffer(self._data + bytes(width), np.uint8)
        windows = np.lib.stride_tricks.sliding_window_view(extended, width)[starts]
        is_in_word = np.arange(width) < lengths[:, None]
        return (windows * is_in_word).view(f"S{width}")[:, 0]

    def _values(self, words: Ints) -> Floats:
        # Counts and indicators are the commonest values, and digits are the quickest to read.
        if (self._ends.take(words) - self._starts.take(words)).max(initial=0) <= _SHORT_VALUE:
            whole_numbers, is_faulty = self._whole_numbers(words)
            if not is_faulty.any():
                return whole_numbers.astype(float)
        texts = self._byte_strings(words)
        try:
            values = np.fromiter(map(float, texts.tolist()), float, len(texts))
            # Python reads 1_0 as 10, and LIBSVM does not.
            is_faulty = np.isnan(values) | (np.strings.find(texts, b"_") >= 0)
        except ValueError:
            is_faulty = np.array(
                [number(text.decode("ascii", "replace")) is None for text in texts]
            )
        cause = "has a value that is not a number; write it like -1.5 or 2e-3, or remove the row"
        self._refuse_any(is_faulty, words, cause)
        oversized = too_large(values)
        if len(oversized):
            raise self._error_at(int(self._starts[words[oversized[0]]]), TOO_LARGE)
        return values


def parse_blocks(data: bytes, source: str) -> Iterator[ParsedBlock]:
    start = 0
    line = 1
    while start < len(data):
        line_break = data.find(b"\n", start + _BLOCK_BYTES)
        end = len(data) if line_break < 0 else line_break + 1
        yield _Block(b"\n" + data[start:end] + b"\n", line, source).parse()
        line += data.count(b"\n", start, end)
        start = end
