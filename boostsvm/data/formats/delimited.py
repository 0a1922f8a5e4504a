"""Tables of separated values: finding the separator, and splitting rows into cells."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import compress, count, repeat
from operator import add, contains

import numpy as np

from boostsvm.data.formats.cells import (
    JOINT,
    MARKER,
    SAMPLE_ROWS,
    JoinedRows,
    Sheet,
    commonest_width,
    sampled,
    table_width,
)
from boostsvm.data.formats.numerals import is_number
from boostsvm.data.formats.quantities import quantity
from boostsvm.errors import DataError, listed
from boostsvm.support.arrays import Ints

# In order of preference. A space stands for any run of spaces and tabs.
_SEPARATORS = ("\t", ";", ",", "|", " ")
_NEARLY_AS_FIT = 0.9
# A wrong separator can find a few numbers inside text, but seldom half the cells.
_TELLING_NUMBERS = 0.45
# A comma that does not stand between two digits.
_NO_DECIMAL_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_QUOTED_CELL = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]|"")*+"(?![^\n,;\t| ])')
# C4.5 ends a row with a full stop, and UCI's thyroid files put a record number after it.
_RECORD_NUMBER = re.compile(r"\.\|\d+$", re.MULTILINE)


def _split(lines: list[str], separator: str, source: str) -> tuple[JoinedRows, Ints]:
    """The rows, and the position in `lines` at which each starts."""
    plain: Iterable[str] = lines
    if separator == " ":
        plain = map(str.replace, map(str.strip, lines), repeat("\t"), repeat(" "))
    elif not any(map(contains, lines, repeat('"'))):
        return JoinedRows(lines, separator), np.arange(len(lines))
    reader = csv.reader(map(add, plain, repeat("\n")), delimiter=separator, skipinitialspace=True)
    rows: list[str] = []
    starts = array("q", [0])
    try:
        for row in map(JOINT.join, reader):
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error:
        cause = "a quote is never closed, or a cell is far too long; correct the cell"
        raise DataError(source, cause, starts[-1] + 1) from None
    return JoinedRows(rows, JOINT), np.array(starts[:-1], dtype=np.int64)


def _sample(lines: list[str]) -> list[str]:
    filled = list(filter(str.strip, lines))
    filled = [line for line in filled[-20_000:] if not MARKER.match(line)] or filled
    return list(sampled(filled, max(3, min(SAMPLE_ROWS, 200_000 // len(filled[-1])))))


def _separator(lines: list[str], source: str) -> str:
    """The separator that gives rows of one width and, among several such, the most numbers."""
    sample = _sample(lines)
    if any(line.count('"') % 2 for line in sample):
        # Line breaks in quotes would make parts of rows look like rows.
        head = "\n".join(lines[:20_000])
        sample = _sample(
            _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), head).split("\n")
        )

    def fitness(separator: str) -> float:
        try:
            rows = [_split([line], separator, source)[0][0] for line in sample]
        except DataError:
            return 0.0
        width, agreeing = commonest_width(map(len, rows))
        cells = [c for row in rows if len(row) == width for c in row[:50] if c.strip()]
        numbers = sum(map(is_number, cells))
        # "146 kg" is one number, but the "5 kg" of "1,5 kg" may be the tail of one.
        if separator != "," or any(map(_NO_DECIMAL_COMMA.search, sample)):
            numbers += sum(quantity(cell) is not None for cell in cells)
        numeric = numbers / max(1, len(cells)) if width > 1 else 0
        return (width > 1) * agreeing / len(rows) * (1 + numeric * (numeric >= _TELLING_NUMBERS))

    scores = {separator: fitness(separator) for separator in _SEPARATORS}
    best = next(one for one in _SEPARATORS if scores[one] >= _NEARLY_AS_FIT * max(scores.values()))
    tabs = {line.count("\t") for line in sample}
    if best == " " and len(tabs) == 1 and tabs != {0} and " " not in "".join(sample):
        return "\t"
    if best == "\t":
        # Tabs that are doubled to line columns up are white space, not empty cells.
        rows = [line for line in lines[-20_000:] if "\t" in line.strip() and not MARKER.match(line)]
        rows = rows[len(rows) > 1 :]
        ragged = len({line.count("\t") for line in rows}) > 1
        if ragged and len({len(line.split()) for line in rows}) == 1:
            return " "
    return best


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines within one pair of quotes are rows: as wide, with numbers in like places."""
    split = (line.replace('"', "").split(separator.strip(" ") or None) for line in lines[:20])
    shapes = Counter(tuple(map(is_number, cells)) for cells in split if len(cells) == width > 1)
    return any(rows >= (2 if any(shape) else 3) for shape, rows in shapes.items())


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    """Whether each closing quote of a row ends its cell, as the CSV standard demands."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _sheet(lines: list[str], separator: str, source: str) -> Sheet:
    """The rows but for empty ones. A stray quote does not swallow those below it."""
    rows, starts = _split(lines, separator, source)
    ends = np.append(starts[1:], len(lines))
    content = re.compile(rf"[^\s{re.escape(rows.joint)}]")
    has_text = np.fromiter(map(bool, map(content.search, rows.texts)), bool, len(rows))
    filled = rows.where(has_text)
    width = table_width(filled or rows)
    doubtful_lines = []
    for place in np.flatnonzero(ends - starts > 1).tolist():
        own = lines[starts[place] : ends[place]]
        line = int(starts[place]) + 1
        is_open = ends[place] == len(lines) and "".join(own).count('"') % 2
        if not is_open and not _are_rows(own, separator, width):
            continue
        if is_open or len(rows[place]) != width or not _is_well_quoted(own, separator):
            cause = "a quote that opens here swallows the rows below; close or remove it"
            raise DataError(source, cause, line)
        doubtful_lines.append(line)
    notes = []
    if doubtful_lines:
        notes.append(
            f"a quoted cell holds lines that look like rows: line {listed(doubtful_lines, 3)}; "
            "if they are rows, remove the quotes"
        )
    quoted = list(compress(count(1), map(str.startswith, lines, repeat(('"#', '"%', '"//')))))
    blank = [start + 1 for start in starts[~has_text].tolist() if lines[start].strip(" ")]
    return Sheet(filled, starts[has_text] + 1, separator, quoted, blank, notes)


def _drop_quotes_in_comments(lines: list[str]) -> None:
    """A lone quote in a comment opens no cell, but one in a row that starts with # does."""
    marked = compress(range(len(lines)), map(MARKER.match, lines))
    lone = [place for place in marked if lines[place].count('"') % 2]
    if not lone:
        return
    text = "\n".join(lines)
    offsets = np.cumsum([0, *map(len, lines)]) + np.arange(len(lines) + 1)
    bounds = [bound for cell in _QUOTED_CELL.finditer(text) for bound in cell.span()]
    # Past an odd number of bounds, a line starts or ends inside a well-formed quoted cell.
    inside = np.searchsorted(bounds, offsets, side="left") % 2 == 1
    for place in lone:
        if not (inside[place] or inside[place + 1]):
            lines[place] = lines[place].replace('"', "")


def read_delimited(text: str, source: str, separator: str | None) -> Sheet:
    text = re.sub(r"\Asep=.\n", "\n", text)
    lines = (_RECORD_NUMBER.sub("", text) if ".|" in text and "," in text else text).split("\n")
    if not any(map(str.strip, lines)):
        raise DataError(source, "it has no rows; check the file")
    if '"' in text:
        _drop_quotes_in_comments(lines)
    return _sheet(lines, separator or _separator(lines, source), source)
