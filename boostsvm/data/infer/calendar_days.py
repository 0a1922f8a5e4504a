"""The day that one date spells, such as 2020-01-31, 31/01/20 or Jan 31, 2020."""

import re
from datetime import date

# How each month's name starts in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_STARTS = (
    "jan jän ene gen",
    "feb fév fev",
    "mar mär mrz maa mrt",
    "apr avr abr",
    "may mai mag mei",
    "jun juin giu",
    "jul juil lug",
    "aug aoû aou ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez déc dic",
)
_MONTHS = {
    start: month for month, starts in enumerate(_MONTH_STARTS, 1) for start in starts.split()
}
_MONTH_NAME = re.compile(rf"(?<![^\W\d])({'|'.join(_MONTHS)})")
_NUMBER = re.compile(r"[0-9]+")
_PACKED = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})")
_WEEK = re.compile(r"([0-9]{4})-?W([0-9]{2})", re.IGNORECASE)
_QUARTER = re.compile(r"([0-9]{4})[- ]?Q([1-4])", re.IGNORECASE)
# As a spreadsheet writes January 2020.
_MONTH_AND_SHORT_YEAR = re.compile(r"[^\W\d]+[-/'][0-9]{2}")
# As in POSIX, a year of two digits from this one on is in the 1900s.
_FIRST_SHORT_YEAR_OF_1900S = 69
_EPOCH = date(1970, 1, 1)


def _year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    if len(digits) != 2:
        raise ValueError
    return int(digits) + (1900 if int(digits) >= _FIRST_SHORT_YEAR_OF_1900S else 2000)


def _with_named_month(word: str, month: int, numbers: list[str]) -> date:
    if len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return date(_year(year), month, int(day))
    (year,) = numbers
    if len(year) != 4 and not _MONTH_AND_SHORT_YEAR.fullmatch(word):
        raise ValueError
    return date(_year(year), month, 1)


def _of_numbers(numbers: list[str], order: str) -> date:
    if len(numbers) == 3:
        parts = dict(zip("ymd" if len(numbers[0]) == 4 else order, numbers, strict=True))
        return date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    # These are a year, or a year and a month in either order.
    year, *month = sorted(numbers, key=len, reverse=True)
    if len(year) != 4 or len(month) > 1:
        raise ValueError
    return date(int(year), int(month[0]) if month else 1, 1)


def _date(word: str, order: str) -> date:
    if found := _PACKED.fullmatch(word):
        return _of_numbers(list(found.groups()), order)
    if found := _WEEK.fullmatch(word):
        return date.fromisocalendar(int(found[1]), int(found[2]), 1)
    if found := _QUARTER.fullmatch(word):
        return date(int(found[1]), 3 * int(found[2]) - 2, 1)
    numbers = _NUMBER.findall(word)
    if names := _MONTH_NAME.findall(word.lower()):
        # A weekday comes first, and in some languages starts like a month.
        return _with_named_month(word, _MONTHS[names[-1]], numbers)
    if len(numbers) < 3 and re.search("[a-z]", word, re.IGNORECASE):
        # The word may be a month in another language.
        raise ValueError
    return _of_numbers(numbers, order)


def day_number(word: str, order: str) -> int | None:
    """The days since 1970, or None if the word is no date. A month or a week is its first day.

    `order`, such as "dmy", matters only for three numbers that do not start with a whole year.
    """
    try:
        return (_date(word, order) - _EPOCH).days
    except (ValueError, OverflowError):
        return None
