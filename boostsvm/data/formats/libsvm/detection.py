"""Telling LIBSVM rows from a table."""

import re

_PAIR_START = re.compile(r"(-?\d+|qid):", re.IGNORECASE)
_CLOCK_TIME = re.compile(r"\d\d?:[0-5]\d(:[0-5]\d)?[,;]?")
# A leading zero, as in 09:30 or 9:05, belongs to a time and not to a pair.
_ZERO_PADDED = re.compile(r"0\d|\d+:0")
_TABLE_SEPARATOR = re.compile("[,;]")
# A date such as 2024-01-31 or 31.1.24, which no number looks like.
_DATE = re.compile(r"\d([-/.])\w{1,9}\1\d")
# The format is judged by the lines that lie within this many characters of the start.
_HEAD_CHARACTERS = 100_000
# At most this many of those lines are looked at.
_HEAD_LINES = 200
# Other lines, such as titles, may outnumber the rows of pairs by this many.
_MAX_EXTRA_LINES = 3
# Rows of one width use about as many indices as they have pairs. With this many more different
# ones, the "indices" are hours.
_MAX_EXTRA_INDICES = 3


def _head_lines(text: str) -> list[str]:
    lines = text[:_HEAD_CHARACTERS].split("\n")
    is_last_cut_off = len(text) > _HEAD_CHARACTERS
    if is_last_cut_off and len(lines) > 1:
        lines.pop()
    return lines[:_HEAD_LINES]


def _is_table_row(line: str, pairs: list[str]) -> bool:
    """Whether the line has cells between commas, of which the `pairs` are only the times of day."""
    if not _TABLE_SEPARATOR.search(line):
        return False
    return len(pairs) == 1 or _DATE.search(line) is not None


def _are_times(rows: list[list[str]], pairs: list[str], has_header: bool) -> bool:
    """Whether what looks like INDEX:VALUE is 11:15, a time in a table."""
    if not all(map(_CLOCK_TIME.fullmatch, pairs)) or len(set(map(len, rows))) > 1:
        return False
    is_padded = any(map(_ZERO_PADDED.match, pairs))
    hours = {pair.partition(":")[0] for pair in pairs}
    return has_header or is_padded or len(hours) > len(rows[0]) + _MAX_EXTRA_INDICES


def looks_like_libsvm(text: str) -> bool:
    # Each line is kept as its words. One that is a single word counts for neither side.
    rows_of_pairs = []
    other_lines = []
    all_pairs = []
    for line in _head_lines(text):
        words = line.partition("#")[0].replace(": ", ":").split()
        pairs = list(filter(_PAIR_START.match, words))
        are_mostly_pairs = pairs and 2 * len(pairs) >= len(words)
        if are_mostly_pairs and not _is_table_row(line, pairs):
            rows_of_pairs.append(words)
            all_pairs += pairs
        elif len(words) > 1 or _TABLE_SEPARATOR.search("".join(words)):
            other_lines.append(words)
    if not rows_of_pairs or len(other_lines) > len(rows_of_pairs) + _MAX_EXTRA_LINES:
        return False
    has_header = len(rows_of_pairs[0]) in map(len, other_lines)
    return not _are_times(rows_of_pairs, all_pairs, has_header)
