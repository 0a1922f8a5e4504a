"""A column of text as its distinct words, and whether a word is a number or a missing value."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count

import numpy as np

from boostsvm.support import limits
from boostsvm.support.arrays import Flags, Floats, Ints

# Stands for a cell that is known to be missing. No file's text holds this character.
MISSING = "\0"
# What people and programs write for a missing value, in small letters.
_MARKERS = {MISSING, "", "?", "na", "n/a", "nan", "-nan", "null", "<null>", "#n/a", "<na>"}
# From this size on, neighbouring whole numbers can round to the same float.
FIRST_INEXACT_INTEGER = 2**53
# The end of the message about a value that `too_large` finds.
TOO_LARGE = f"is infinite or beyond ±{limits.MAGNITUDE:g}; correct it or remove the row"


def is_missing(token: str) -> bool:
    return token.lower() in _MARKERS


def number(token: str) -> float | None:
    """The token's value, if it spells a number."""
    try:
        value = float(token)
    except ValueError:
        return None
    # Python also reads 1_000 and "nan".
    return None if "_" in token or math.isnan(value) else value


def too_large(values: Floats) -> Ints:
    """The positions of the values beyond the limit."""
    return (abs(values) > limits.MAGNITUDE).nonzero()[0]


@dataclass(frozen=True, eq=False)
class Tokens:
    """A column as its distinct spellings, and each row's position among them."""

    words: list[str]
    codes: Ints
    # Whether each word is a value just as it is spelled, as in ARFF and in arrays.
    exact: bool = False
    # The words as the file has them, such as 1.234,5, if `words` has respelled them as 1234.5.
    written: list[str] | None = None

    @classmethod
    def of(cls, cells: Sequence[str], exact: bool = False) -> "Tokens":
        # Each new spelling gets the next number.
        places: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))
        if exact:
            return cls(list(places), codes, exact=True)
        words = list(map(str.strip, places))
        if re.search("['“‘]", "".join(words)):
            words = list(map(_unquoted, words))
        return cls(words, codes)

    def as_written(self) -> "Tokens":
        return self if self.written is None else replace(self, words=self.written, written=None)

    def first_row(self, word: int) -> int:
        """The first row that has the word at that position."""
        return int(np.argmax(self.codes == word))

    @cached_property
    def markers(self) -> set[str]:
        """The words that stand for a missing value."""
        is_marker = map(_MARKERS.__contains__, map(str.lower, self.words))
        return {MISSING} if self.exact else set(compress(self.words, is_marker))

    @property
    def is_missing(self) -> Flags:
        """For each row, whether its word stands for a missing value."""
        return np.array(list(map(self.markers.__contains__, self.words)))[self.codes]


def _unquoted(cell: str) -> str:
    """Without the single or curly quotes that a CSV reader leaves on."""
    is_quoted = len(cell) > 1 and cell[0] + cell[-1] in ("''", "“”", "‘’")
    return cell[1:-1].strip() if is_quoted else cell
