"""Numbers as people write them: with a decimal point or comma, and with grouped thousands."""

import re

from boostsvm.data.formats.tokens import number

_SPACERS = " '’\u202f\u2009"


def _pattern(decimal: str) -> str:
    groups = [rf"(?:[{spacer}]\d{{3}})+" for spacer in _SPACERS]
    # India groups the higher digits in twos.
    groups.append(r"(?:,\d{2,3})*,\d{3}" if decimal == "." else r"(?:\.\d{3})+")
    whole = rf"(?:[1-9]\d{{0,2}}(?:{'|'.join(groups)})|\d*)"
    return rf"[-+]?(?=[{decimal}]?\d){whole}(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?"


_WRITTEN = {decimal: re.compile(_pattern(decimal)) for decimal in ".,"}
_TO_PLAIN = {
    ".": str.maketrans("", "", _SPACERS + ","),
    ",": str.maketrans(",", ".", _SPACERS + "."),
}
# 1.598 and 1,598: a fraction to some, and thousands to others.
TWO_WAY = re.compile(r"[\s']*[-+]?[1-9]\d{0,2}([.,])\d{3}[\s']*")
# A number with a mark that can be read in only one way.
ONE_WAY = re.compile(
    rf"(?=.*[.,])(?!{TWO_WAY.pattern}$)[\s']*(?:(?P<point>{_pattern('.')})|{_pattern(',')})[\s']*"
)
COULD_BE_NUMBER = re.compile(r"[-+]?([.,]?\d|inf)", re.IGNORECASE)


def respelled(word: str, decimal: str) -> str:
    """A number in Python's spelling. Other words stay as they are."""
    return word.translate(_TO_PLAIN[decimal]) if _WRITTEN[decimal].fullmatch(word) else word


def number_in(word: str, decimal: str) -> float | None:
    """The word's value, if it is a number where `decimal` is the decimal mark."""
    value = None if decimal == "," and "." in word else number(word)
    if value is None and _WRITTEN[decimal].fullmatch(word):
        return float(word.translate(_TO_PLAIN[decimal]))
    return value


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    word = cell.strip()
    if not COULD_BE_NUMBER.match(word):
        return False
    return number(word) is not None or any(one.fullmatch(word) for one in _WRITTEN.values())
