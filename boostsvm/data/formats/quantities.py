"""A cell that holds a number and a unit, such as 8.9%, $67,349 or 998 CC."""

import re
from typing import NamedTuple

from boostsvm.data.formats.numerals import is_number

# A sign, as in $ and R$, or the usual abbreviation of a widely used currency.
_CURRENCY = re.compile(
    r"[A-Z]{0,3}[$¢£¥\u20a0-\u20c0]"
    r"|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|Rs\.?|Rp\.?|kr\.?|zł"
)
# A unit after the number has one or two words, as in %, °C, km/h, m2 and sq. ft.
_SUFFIX = r"(?:[%‰°\"″]|[^\W\d_])(?:[^\W\d_]|[%°/·.^])*(?:[23]| [^\W\d_]+\.?)?"
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?:(?P<currency>{_CURRENCY.pattern}) ?|(?P<word>[^\W\d_]+) )?"
    r"(?P<number>[-+]?[.,]?\d(?:[\d.,'’ \u202f\u2009]{0,30}\d)?(?:[eE][-+]?\d+)?)"
    rf"(?:(?P<gap>\s?)(?P<suffix>{_CURRENCY.pattern}|{_SUFFIX}))?"
)
# The s of "years" and "lbs" makes a plural, but that of "ms" does not.
_PLURAL_ENDING = re.compile(r"(?<=[a-z]{2})s$")


class Quantity(NamedTuple):
    """A cell that holds a number and a unit."""

    # As it is written, but with the sign in front.
    number: str
    # In the singular. The sides of $5 million are joined as "$ million".
    unit: str
    # Whether a word leads, as in "pH 7.2" and "Room 12".
    starts_with_word: bool
    # Whether letters touch the number, as in "70kg" and "4G".
    ends_in_letters: bool


def quantity(cell: str) -> Quantity | None:
    """The cell's number and unit, if it has both."""
    text = cell.strip()
    # Accountants write a negative amount in brackets.
    is_bracketed = text.startswith("(") and text.endswith(")")
    found = _QUANTITY.fullmatch(f"-{text[1:-1]}" if is_bracketed else text)
    if found is None:
        return None
    number = found["sign"] + found["number"]
    suffix = found["suffix"] or ""
    parts = [found["currency"], found["word"], _PLURAL_ENDING.sub("", suffix)]
    unit = " ".join(filter(None, parts))
    if not unit or not is_number(number) or (is_bracketed and not is_money(unit)):
        return None
    ends_in_letters = suffix[:1].isalpha() and not found["gap"] and not is_money(unit)
    return Quantity(number, unit, found["word"] is not None, ends_in_letters)


def is_money(unit: str | None) -> bool:
    return unit is not None and _CURRENCY.fullmatch(unit.split()[0]) is not None
