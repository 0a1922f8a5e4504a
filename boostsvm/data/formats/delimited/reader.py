"""From a text of separated values to a Sheet."""

import re
from itertools import compress, count, repeat

import numpy as np

from boostsvm.data.formats.cells import Sheet, table_width
from boostsvm.data.formats.delimited.quoting import (
    check_rows_of_several_lines,
    drop_quotes_in_comments,
    split_rows,
)
from boostsvm.data.formats.delimited.separator import find_separator
from boostsvm.errors import DataError

# Some programs start a file with a line such as "sep=;", which is meant for Excel.
_SEPARATOR_HINT = re.compile(r"sep=.(?=\n)")
# C4.5 ends a row with a full stop, and UCI's thyroid files put a record number after it.
_RECORD_NUMBER = re.compile(r"\.\|\d+$", re.MULTILINE)
# A comment mark inside quotes starts a cell, and not a comment.
_QUOTED_COMMENT_MARKS = ('"#', '"%', '"//')


def _sheet(lines: list[str], separator: str, source: str) -> Sheet:
    """The rows that are not empty."""
    rows, starts = split_rows(lines, separator, source)
    content = re.compile(rf"[^\s{re.escape(rows.joint)}]")
    has_content = np.fromiter(map(bool, map(content.search, rows.texts)), bool, len(rows))
    filled = rows.where(has_content)
    width = table_width(filled or rows)
    notes = check_rows_of_several_lines(lines, rows, starts, separator, width, source)
    has_quoted_mark = map(str.startswith, lines, repeat(_QUOTED_COMMENT_MARKS))
    quoted = list(compress(count(1), has_quoted_mark))
    blank = [start + 1 for start in starts[~has_content].tolist() if lines[start].strip(" ")]
    return Sheet(filled, starts[has_content] + 1, separator, quoted, blank, notes)


def read_delimited(text: str, source: str, separator: str | None) -> Sheet:
    """Without a `separator`, it is found from the text."""
    if hint := _SEPARATOR_HINT.match(text):
        # The line stays, empty, so that the others keep their numbers.
        text = text[hint.end() :]
    if ".|" in text and "," in text:
        text = _RECORD_NUMBER.sub("", text)
    lines = text.split("\n")
    if not any(map(str.strip, lines)):
        raise DataError(source, "it has no rows; check the file")
    if '"' in text:
        drop_quotes_in_comments(lines)
    return _sheet(lines, separator or find_separator(lines, source), source)
