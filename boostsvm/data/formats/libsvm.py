"""LIBSVM's sparse text format, parsed with array operations a block of lines at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.formats.tokens import TOO_LARGE, Tokens, number, too_large
from boostsvm.errors import DataError, quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Flags, Floats, Ints

_BLOCK_BYTES = 1 << 17
_COLON, _NEWLINE, _SPACE, _ZERO = b":\n 0"
_PAIR = re.compile(r"(-?\d+|qid):", re.IGNORECASE)
_CLOCK = re.compile(r"\d\d?:[0-5]\d(:[0-5]\d)?[,;]?")
# Rows of one width use about as many indices as they have pairs; times have this many more hours.
_MORE_HOURS = 3
_SHAPE = "a row is a label, then INDEX:VALUE pairs"


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Entries row by row, with ascending indices. A file without labels has None for them."""

    labels: Tokens | None
    lines: Ints
    rows: Ints
    indices: Ints
    values: Floats
    notes: list[str]


def _are_times(rows: list[list[str]], pairs: list[str], has_header: bool) -> bool:
    """Whether what looks like INDEX:VALUE is 11:15, a time in a table."""
    if not all(map(_CLOCK.fullmatch, pairs)) or len(set(map(len, rows))) > 1:
        return False
    is_padded = any(re.match(r"0\d|\d+:0", pair) for pair in pairs)
    hours = len({pair.partition(":")[0] for pair in pairs})
    return has_header or is_padded or hours > len(rows[0]) + _MORE_HOURS


def looks_like_libsvm(text: str) -> bool:
    rows, others, pairs = [], [], []
    lines = text[:100_000].split("\n")
    for line in lines[: min(200, len(lines) - (len(text) > 100_000)) or 1]:
        words = line.partition("#")[0].replace(": ", ":").split()
        paired = list(filter(_PAIR.match, words))
        is_in_table = len(paired) == 1 and re.search("[,;]", line)
        if paired and not is_in_table and 2 * len(paired) >= len(words):
            rows.append(words)
            pairs += paired
        elif len(words) > 1 or re.search("[,;]", "".join(words)):
            others.append(words)
    if not rows or len(rows) < len(others) - 3:
        return False
    return not _are_times(rows, pairs, len(rows[0]) in map(len, others))


class _Parsed(NamedTuple):
    labels: list[bytes]
    has_label: Flags
    lines: Ints
    pairs_in_row: Ints
    indices: Ints
    values: Floats


class _Block:
    """Whole lines, split into words at white space and colons."""

    def __init__(self, data: bytes, first_line: int, source: str) -> None:
        self._data, self._first_line, self._source = data, first_line, source
        self._chars = chars = np.frombuffer(data, np.uint8)
        self._is_colon = chars == _COLON
        in_word = (chars > _SPACE) & ~self._is_colon
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        self._starts, self._ends = edges[0::2], edges[1::2]

    def _refuse(self, place: int, cause: str) -> DataError:
        before = re.split(rb"\s", self._data[max(0, place - 60) : place])[-1]
        after = re.split(rb"\s", self._data[place : place + 60])[0]
        word = quoted((before + after).decode(errors="replace"))
        line = self._first_line + self._data.count(b"\n", 1, place)
        return DataError(self._source, f"{word} {cause}", line)

    def _require(self, faults: Flags, words: Ints | None, cause: str) -> None:
        if faults.any():
            first = faults.argmax()
            raise self._refuse(int(self._starts[first if words is None else words[first]]), cause)

    def parse(self) -> _Parsed:
        starts, count = self._starts, len(self._starts)
        # Line i holds the words from word_at_line[i] up to word_at_line[i + 1].
        word_at_line = np.searchsorted(starts, np.flatnonzero(self._chars == _NEWLINE))
        words_in_line = np.diff(word_at_line)
        filled = np.flatnonzero(words_in_line)
        firsts = word_at_line[filled]
        opens_line = np.zeros(count + 1, dtype=bool)
        opens_line[word_at_line] = True
        is_index = self._is_colon.take(self._ends)
        index_words = np.flatnonzero(is_index)
        if len(index_words) != np.count_nonzero(self._is_colon):
            stray = np.setdiff1d(np.flatnonzero(self._is_colon), self._ends)[0]
            raise self._refuse(int(stray), f"has a colon without an index before it; {_SHAPE}")
        cannot_be_value = opens_line[1:].copy()
        cannot_be_value[:-1] |= is_index[1:]
        self._require(is_index & cannot_be_value, None, "is cut off; give the pair its value")
        accounted = is_index | opens_line[:-1]
        accounted[1:] |= is_index[:-1]
        self._require(~accounted, None, f"is not a pair; {_SHAPE}")
        has_label = ~is_index[firsts]
        return _Parsed(
            self._padded(firsts[has_label]).tolist(),
            has_label,
            filled + self._first_line,
            words_in_line[filled] // 2,
            self._indices(index_words),
            self._values(index_words + 1),
        )

    def _whole_numbers(self, words: Ints) -> tuple[Ints, Flags]:
        """The words read as digits, and which of them are anything else."""
        ends = self._ends.take(words)
        lengths = ends - self._starts.take(words)
        faults = lengths > limits.INDEX_DIGITS
        numbers = np.zeros(len(words), dtype=np.int64)
        for place in range(min(limits.INDEX_DIGITS, lengths.max(initial=0))):
            digits = self._chars.take(ends - (place + 1), mode="clip") - np.uint8(_ZERO)
            digits *= lengths > place
            faults |= digits > 9
            numbers += digits * np.int64(10**place)
        return numbers, faults

    def _indices(self, words: Ints) -> Ints:
        indices, faults = self._whole_numbers(words)
        cause = f"needs an index of 1 to {limits.INDEX_DIGITS} digits; {_SHAPE}"
        self._require(faults, words, cause)
        return indices

    def _padded(self, words: Ints) -> NDArray[Any]:
        starts = self._starts.take(words)
        lengths = self._ends.take(words) - starts
        too_long = lengths > limits.NUMBER_CHARACTERS
        self._require(too_long, words, f"is over {limits.NUMBER_CHARACTERS} characters; shorten it")
        width = int(lengths.max(initial=1))
        windows = np.lib.stride_tricks.sliding_window_view(
            np.frombuffer(self._data + bytes(width), np.uint8), width
        )
        return (windows[starts] * (np.arange(width) < lengths[:, None])).view(f"S{width}")[:, 0]

    def _values(self, words: Ints) -> Floats:
        # Counts and indicators are the commonest values, and digits are the quickest to read.
        if (self._ends.take(words) - self._starts.take(words)).max(initial=0) <= 4:
            whole, faults = self._whole_numbers(words)
            if not faults.any():
                return whole.astype(float)
        texts = self._padded(words)
        try:
            values = np.fromiter(map(float, texts.tolist()), float, len(texts))
            faults = np.isnan(values) | (np.strings.find(texts, b"_") >= 0)
        except ValueError:
            faults = np.array([number(t.decode("ascii", "replace")) is None for t in texts])
        cause = "has a value that is not a number; write it like -1.5 or 2e-3, or remove the row"
        self._require(faults, words, cause)
        for fault in too_large(values)[:1]:
            raise self._refuse(int(self._starts[words[fault]]), TOO_LARGE)
        return values


def _blocks(data: bytes, source: str) -> Iterator[_Block]:
    start, line = 0, 1
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        yield _Block(b"\n" + data[start:end] + b"\n", line, source)
        line += data.count(b"\n", start, end)
        start = end


def _without_titles(text: str) -> tuple[str, list[str]]:
    """Blank the lines of prose above the first row with a pair."""
    first_pair = re.search(r"(?<!\S)(?:\d+|qid):[^\sA-Za-z]", text)
    start = text.rfind("\n", 0, first_pair.start()) + 1 if first_pair else 0
    head, notes = text[:start].split("\n"), []
    for place, line in enumerate(head):
        words = line.split()
        if not words:
            continue
        is_label = len(words) == 1 and re.search(
            rf"\n\s*{re.escape(words[0])}\s", text[start - 1 :]
        )
        if number(words[0]) is not None or is_label:
            break
        head[place] = ""
        notes.append(f"line {place + 1} is read as a title and skipped")
    return "\n".join(head) + text[start:], notes


def read_libsvm(text: str, source: str) -> SparseRows:
    if "#" in text:
        text = re.sub(r"(?<![^\s\d.])#.*", "", text)
    text, notes = _without_titles(text)
    if "d:" in text or "D:" in text:
        text = re.sub(r"(?i)[ \t]qid:\d+", "", text)
    parts = [block.parse() for block in _blocks(text.encode(), source)]
    if not any(len(part.lines) for part in parts):
        raise DataError(source, "it has no rows; check the file")
    columns = list(zip(*parts, strict=True))
    has_label, lines, pairs_in_row, indices, values = map(np.concatenate, columns[1:])
    if has_label.any() and not has_label.all():
        raise DataError(source, f"the label is missing; {_SHAPE}", int(lines[has_label.argmin()]))
    labels = None
    if has_label.all():
        labels = Tokens.of(b"\n".join(b"\n".join(p) for p in columns[0] if p).decode().split("\n"))
        _check_labels(labels, lines, pairs_in_row, source)
    rows = np.repeat(np.arange(len(lines)), pairs_in_row)
    indices, values = sorted_entries(rows, indices, values, lines, source)
    return SparseRows(labels, lines, rows, indices, values, notes)


def sorted_entries(
    rows: Ints, indices: Ints, values: Any, lines: Ints, source: str
) -> tuple[Ints, Any]:
    """Each row's entries by ascending index; an index given twice is refused."""
    same_row = rows[1:] == rows[:-1]
    if (same_row & (indices[1:] <= indices[:-1])).any():
        order = np.lexsort((indices, rows))
        indices, values = indices[order], values[order]
        for twice in np.flatnonzero(same_row & (indices[1:] == indices[:-1]))[:1]:
            cause = f"index {indices[twice]} appears twice; keep one of its values"
            raise DataError(source, cause, int(lines[rows[twice]]))
    return indices, values


def _check_labels(labels: Tokens, lines: Ints, pairs_in_row: Ints, source: str) -> None:
    is_text = np.array([number(word) is None for word in labels.words])
    has_pairs = np.bincount(labels.codes, pairs_in_row, len(labels.words)) > 0
    among_numbers = has_pairs.any() and not is_text[has_pairs].any()
    for place, word in enumerate(labels.words):
        if is_text[place] and re.search("[,;]", word):
            cause = "holds several labels or a decimal comma; give one label, then a space"
        elif is_text[place] and among_numbers and word != "?":
            cause = "is not a row; remove the line, or start it with #"
        else:
            continue
        raise DataError(source, f"{quoted(word)} {cause}", int(lines[labels.first_row(place)]))
