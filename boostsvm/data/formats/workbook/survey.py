"""What is known of a sheet before its cells are read."""

from collections import defaultdict
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple

from boostsvm.data.formats.sizes import BYTES_PER_CHARACTER, PROGRAM_BYTES
from boostsvm.support.memory import require_memory

# An upper bound, as measured, on what reading and preparing a sheet take for each cell.
BYTES_PER_CELL = 120
# What calamine alone allocates for each cell of a sheet's rectangle, empty or not.
CALAMINE_BYTES_PER_CELL = 32
# BYTES_PER_CELL allows for a text of up to this many characters.
SHORT_TEXT = 16


class MergedRange(NamedTuple):
    """The first column of a merged range. Rows and columns count from 0."""

    first_row: int
    last_row: int
    column: int


@dataclass
class Survey:
    # The rectangle from A1 to the last row and the last column that hold a value.
    rows: int = 0
    columns: int = 0
    # The characters of text that the file stores once, counted for each cell that shows them.
    repeated_text: int = 0
    bytes_per_cell: int = BYTES_PER_CELL
    merged: list[MergedRange] = field(default_factory=list)
    # For each column, the rows whose formula has no saved value.
    uncomputed: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))

    @property
    def memory(self) -> int:
        cells = self.rows * self.columns
        return self.bytes_per_cell * cells + BYTES_PER_CHARACTER * self.repeated_text


def column_number(letters: str) -> int:
    """1 for A, 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number:
        number, last = divmod(number - 1, 26)
        letters = ascii_uppercase[last] + letters
    return letters


def require_room(surveys: list[Survey], source: str, memory: int) -> None:
    """Refuse sheets that do not fit into the budget together, and say what makes them large."""
    if not surveys:
        return
    largest = max(surveys, key=lambda survey: survey.memory)
    if 2 * BYTES_PER_CHARACTER * largest.repeated_text > largest.memory:
        cause = f"whose cells hold {largest.repeated_text:,} characters"
        remedy = "delete the columns of long text"
    else:
        cause = f"whose cells reach {column_letters(largest.columns)}{largest.rows}"
        remedy = "delete the rows and columns that you do not need"
    needed = PROGRAM_BYTES + sum(survey.memory for survey in surveys)
    require_memory(needed, memory, f"reading {source}, {cause},", remedy)
