"""Finding what separates a table's cells."""

import re

from boostsvm.data.formats.cells import COMMENT_MARK, SAMPLE_ROWS, commonest_width, sampled
from boostsvm.data.formats.delimited.quoting import QUOTED_CELL, split_rows
from boostsvm.data.formats.numerals import is_number
from boostsvm.data.formats.quantities import quantity
from boostsvm.errors import DataError

# In order of preference. A space stands for any run of spaces and tabs.
_SEPARATORS = ("\t", ";", ",", "|", " ")
# A preferred separator wins if it has this share of the best score.
_NEARLY_BEST = 0.9
# Numbers raise a separator's score only if they are this share of its cells. A wrong separator
# can find a few numbers inside text, but seldom half the cells.
_MIN_NUMBER_SHARE = 0.45
# The sample is drawn from this many lines.
_SEARCHED_LINES = 20_000
# It holds about this many characters at most, so a wide table gives fewer lines.
_SAMPLE_CHARACTERS = 200_000
# It has at least this many lines, however wide they are.
_MIN_SAMPLE_LINES = 3
# This many cells of each line are tested for being numbers.
_TESTED_CELLS = 50
# A comma that does not stand between two digits.
_NO_DECIMAL_COMMA = re.compile(r"(?<!\d),|,(?!\d)")


def _sample(lines: list[str]) -> list[str]:
    """Evenly spaced lines that are neither blank nor comments."""
    filled = list(filter(str.strip, lines))
    rows = [line for line in filled[-_SEARCHED_LINES:] if not COMMENT_MARK.match(line)] or filled
    count = min(SAMPLE_ROWS, _SAMPLE_CHARACTERS // len(rows[-1]))
    return list(sampled(rows, max(_MIN_SAMPLE_LINES, count)))


def _sample_of_whole_rows(lines: list[str]) -> list[str]:
    sample = _sample(lines)
    if not any(line.count('"') % 2 for line in sample):
        return sample
    # Line breaks in quotes would make parts of rows look like rows.
    head = "\n".join(lines[:_SEARCHED_LINES])
    return _sample(QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), head).split("\n"))


def _score(separator: str, sample: list[str], source: str) -> float:
    """The share of lines that split into the same number of cells. Numeric cells can double it."""
    try:
        rows = [split_rows([line], separator, source)[0][0] for line in sample]
    except DataError:
        return 0.0
    width, agreeing_rows = commonest_width(map(len, rows))
    if width <= 1:
        return 0.0
    cells = [cell for row in rows if len(row) == width for cell in row[:_TESTED_CELLS]]
    cells = list(filter(str.strip, cells))
    numbers = sum(map(is_number, cells))
    # "146 kg" is one number, but the "5 kg" of "1,5 kg" may be the tail of one.
    if separator != "," or any(map(_NO_DECIMAL_COMMA.search, sample)):
        numbers += sum(quantity(cell) is not None for cell in cells if " " in cell)
    number_share = numbers / max(1, len(cells))
    bonus = number_share if number_share >= _MIN_NUMBER_SHARE else 0
    return agreeing_rows / len(rows) * (1 + bonus)


def _has_only_regular_tabs(sample: list[str]) -> bool:
    """Whether no line has a space, and all have the same number of tabs."""
    tab_counts = {line.count("\t") for line in sample}
    return len(tab_counts) == 1 and tab_counts != {0} and " " not in "".join(sample)


def _tabs_only_align(lines: list[str]) -> bool:
    """Whether tabs are doubled to line columns up, so that they mark no empty cells."""
    searched = lines[-_SEARCHED_LINES:]
    rows = [line for line in searched if "\t" in line.strip() and not COMMENT_MARK.match(line)]
    if len(rows) > 1:
        # The first may be a header, which is often laid out in its own way.
        rows = rows[1:]
    tab_counts = {line.count("\t") for line in rows}
    return len(tab_counts) > 1 and len({len(line.split()) for line in rows}) == 1


def find_separator(lines: list[str], source: str) -> str:
    """The separator that gives rows of one width and, among several such, the most numbers."""
    sample = _sample_of_whole_rows(lines)
    scores = {separator: _score(separator, sample, source) for separator in _SEPARATORS}
    good_enough = _NEARLY_BEST * max(scores.values())
    best = next(separator for separator in _SEPARATORS if scores[separator] >= good_enough)
    if best == " " and _has_only_regular_tabs(sample):
        return "\t"
    if best == "\t" and _tabs_only_align(lines):
        return " "
    return best
