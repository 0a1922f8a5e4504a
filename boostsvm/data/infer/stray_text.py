"""Whether words among a column's numbers are mistakes, or make it a column of categories."""

from collections.abc import Collection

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
    """A rare word is a mistake, as is one among many numbers. "2, 3, 4, 5more" are categories."""
    is_rare = word_rows <= max(1, _RARE_SHARE * number_rows) < number_rows
    are_outnumbered = distinct_numbers > max(MANY_NUMBERS, len(words))
    return is_rare or are_outnumbered or are_placeholders(words)
