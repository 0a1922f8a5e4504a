"""Whether words among a column's numbers are mistakes, or make it a column of categories."""

import re
from collections.abc import Collection

import numpy as np

from boostsvm.support.arrays import Floats

# Numbers that cannot be read, such as (3.5), 12- or $5 beside €5. They must not become categories.
_UNREADABLE_NUMBER = re.compile(
    r"[-+(–—]?[$€£]? ?[-+]?\d[\d.,' \u202f]*(?:[%$€£)]|(?<=[.,]\d)-|(?<=\d\d)-)?"
)
# A code that starts with a letter and holds a digit, such as the ticket "PC 17599".
_LETTERED_CODE = re.compile(r"[^\W\d].*\d")
# This many such codes make the whole numbers beside them codes too.
_SEVERAL_CODES = 3
# People type these where they have no number.
_PLACEHOLDERS = {"-", "--", "–", ".", "none", "missing", "nil"}
# Words are mistakes if there are at most this many of them for each number.
_RARE_SHARE = 0.02
# More distinct numbers than this are measurements, rather than categories.
MANY_NUMBERS = 10


def are_placeholders(words: Collection[str]) -> bool:
    return {word.lower() for word in words} <= _PLACEHOLDERS


def is_stray_text(
    words: Collection[str], word_rows: int, distinct_numbers: int, number_rows: int
) -> bool:
    """Whether the `words` of a column, which fill `word_rows`, are mistakes among its numbers.

    They are if they are rare, or stand among many numbers. "2, 3, 4, 5more" are categories.
    """
    is_rare = number_rows > 1 and word_rows <= max(1, _RARE_SHARE * number_rows)
    are_outnumbered = distinct_numbers > max(MANY_NUMBERS, len(words))
    return is_rare or are_outnumbered or are_placeholders(words)


def is_meant_as_numbers(
    words: Collection[str], word_rows: int, levels: Floats, number_rows: int
) -> bool:
    """For a column that has `words` in some rows, and the distinct numbers `levels` in others."""
    if all(map(_UNREADABLE_NUMBER.fullmatch, words)):
        return True
    if not number_rows:
        return False
    codes = sum(map(bool, map(_LETTERED_CODE.match, words)))
    if codes >= _SEVERAL_CODES and (levels == np.floor(levels)).all():
        return False
    return is_stray_text(words, word_rows, len(levels), number_rows)
