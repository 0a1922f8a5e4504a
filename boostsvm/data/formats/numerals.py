"""Numbers as people write them: with a decimal point or comma, and with grouped thousands."""

import re

from boostsvm.data.formats.tokens import number

# Besides a point or a comma, these can group thousands: spaces of three widths, and apostrophes.
_SPACERS = " '’\u202f\u2009"


def _number_pattern(decimal: str) -> str:
    """A regular expression for the numbers that have this decimal mark."""
    groupings = [rf"(?:[{spacer}]\d{{3}})+" for spacer in _SPACERS]
    if decimal == ".":
        # India groups the higher digits in twos.
        groupings.append(r"(?:,\d{2,3})*,\d{3}")
    else:
        groupings.append(r"(?:\.\d{3})+")
    whole_part = rf"(?:[1-9]\d{{0,2}}(?:{'|'.join(groupings)})|\d*)"
    has_digit = rf"(?=[{decimal}]?\d)"
    return rf"[-+]?{has_digit}{whole_part}(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?"


# By decimal mark: what a number looks like, and how it is turned into Python's spelling.
_NUMBER = {decimal: re.compile(_number_pattern(decimal)) for decimal in ".,"}
_TO_PLAIN = {
    ".": str.maketrans("", "", _SPACERS + ","),
    ",": str.maketrans(",", ".", _SPACERS + "."),
}
# 1.598 and 1,598 are fractions to some people, and thousands to others.
AMBIGUOUS_MARK = re.compile(r"[\s']*[-+]?[1-9]\d{0,2}([.,])\d{3}[\s']*")
# A number with a mark that can be read in only one way. The group `point` says which.
UNAMBIGUOUS_MARK = re.compile(
    rf"(?=.*[.,])(?!{AMBIGUOUS_MARK.pattern}$)"
    rf"[\s']*(?:(?P<point>{_number_pattern('.')})|{_number_pattern(',')})[\s']*"
)
# Every number starts so. This quick test spares most words the slower ones.
COULD_BE_NUMBER = re.compile(r"[-+]?([.,]?\d|inf)", re.IGNORECASE)


def respelled(word: str, decimal: str) -> str:
    """A number in Python's spelling. Other words stay as they are."""
    return word.translate(_TO_PLAIN[decimal]) if _NUMBER[decimal].fullmatch(word) else word


def number_in(word: str, decimal: str) -> float | None:
    """The word's value, if it is a number where `decimal` is the decimal mark."""
    value = None if decimal == "," and "." in word else number(word)
    if value is None and _NUMBER[decimal].fullmatch(word):
        return float(word.translate(_TO_PLAIN[decimal]))
    return value


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    word = cell.strip()
    if not COULD_BE_NUMBER.match(word):
        return False
    return number(word) is not None or any(one.fullmatch(word) for one in _NUMBER.values())
