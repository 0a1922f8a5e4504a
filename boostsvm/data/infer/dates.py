"""Cells that hold a date, a time of day or a duration."""

import re
from collections.abc import Sequence

from boostsvm.data.formats.cells import Kind

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-3]?\d"
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_DATES = [
    # 2020-01-31 and 2020. 1. 31.
    rf"{_YEAR}([-/.] ?){_DAY}\1{_DAY}\.?",
    # 2020-01 and 2020/Jan/31
    rf"{_YEAR}[-/](?:0\d|1[0-2]|{_MONTH})(?:[-/]{_DAY})?",
    # 1/2020
    rf"(?:0?\d|1[0-2])[-/]{_YEAR}",
    # 31.01.2020 and 1/31/20. The time 18.45.30 fits too, and cannot always be told from a date.
    rf"{_DAY}([-/.])\d\d?\2(?:{_YEAR}|\d\d)",
    # 31st Jan 2020 and Jan-20
    rf"(?:{_DAY}(?:\.|st|nd|rd|th)?[- /]?)?{_MONTH}[- /,]*(?:{_YEAR}|\d\d)",
    # January 31, 2020
    rf"{_MONTH} +{_DAY}(?:st|nd|rd|th)?,? +{_YEAR}",
    # 31-Jan
    rf"{_DAY}[- ]{_MONTH}",
    # Between a day and a year, a word is a month in any language.
    rf"{_DAY}(?:\.|er)?[- ](?:de )?[^\W\d_]{{3,12}}\.?[- ](?:de )?{_YEAR}",
    # Jan 31 08:00:00 2020
    rf"{_MONTH} +{_DAY} \d\d:\d\d.* {_YEAR}",
    # 31/01, 31.1. and the week 2020-W05
    rf"[0-3]\d/[0-3]\d|{_DAY}\.[01]?\d\.|{_YEAR}-?W[0-5]\d",
    rf"{_YEAR}年\d\d?月(?:\d\d?日)?",
]
# Any of those, perhaps after a weekday and before a time.
_DATE = re.compile(rf"(?:[a-z]{{3,9}},? )?(?:{'|'.join(_DATES)})(?:[T ,]+\d\d?[:.]\d\d.*)?", re.I)
# 8:30, 1234:05:00.5 and 18.45.30, with a sign or with AM or PM.
_CLOCK = re.compile(
    r"(?P<sign>[-+]?)(?P<hours>\d{1,12}(?=:)|[01]?\d|2[0-4])"
    r"(?::(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
    r"|\.(?P<dotted_minutes>[0-5]\d)\.(?P<dotted_seconds>[0-5]\d))"
    r"(?: ?(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
# As pandas and Python write durations: "2 days 03:00:00". The sign of "-1 day, 22:30" is the day's.
_DAYS_AND_CLOCK = re.compile(r"(?P<days>[-+]?\d{1,12}) days?,? (?P<clock>.*:.*)")
_AMOUNT = r"(\d{1,12}(?:\.\d+)?)"
# Days, hours, minutes and seconds, each with its name: "2h 50m", "1 hr 5 min" or ISO's "P1DT2H".
_NAMED_PARTS = re.compile(
    rf"([-+]?)(?:P(?=.*[DT]))?(?=T?\d)(?:{_AMOUNT} ?d(?:ays?)?,? ?)?T?"
    rf"(?:{_AMOUNT} ?h(?:(?:ou)?rs?)?,? ?)?"
    rf"(?:{_AMOUNT} ?m(?:in(?:ute)?s?)?,? ?)?"
    rf"(?:{_AMOUNT} ?s(?:ec(?:ond)?s?)?)?",
    re.IGNORECASE,
)
# The hours in a day, an hour, a minute and a second.
_HOURS_IN_PART = (24, 1, 1 / 60, 1 / 3600)
# A dilution or a scale, such as 1:20, looks like a time.
_RATIO = re.compile(r"[1-5]:\d\d")
# What no date, code or number with a unit has: a colon, a dotted field of zero, two named parts
# in small letters, or ISO's T.
_SIGN_OF_TIME = re.compile(r":|^00?\.|\.00\.|\d ?[dhm][a-z]*,? ?\d|^-?P(\d+D)?T")
# A column holds dates or times if over this share of its distinct words do.
_CALENDAR_SHARE = 0.8
# Up to this many words, such as the season 2010-11 or the ratio 1:20, are categories instead.
_FEW_CATEGORIES = 9
# That is so only if there are this many rows for each.
_ROWS_PER_CATEGORY = 5


def _clock_hours(word: str) -> float | None:
    found = _CLOCK.fullmatch(word)
    if found is None:
        return None
    whole_hours = int(found["hours"])
    if found["half"]:
        whole_hours = whole_hours % 12 + (12 if found["half"].lower() == "p" else 0)
    minutes = int(found["minutes"] or found["dotted_minutes"])
    seconds = float(found["seconds"] or found["dotted_seconds"] or 0)
    length = whole_hours + minutes / 60 + seconds / 3600
    return -length if found["sign"] == "-" else length


def hours(word: str) -> float | None:
    """A time of day as the hours since midnight, or a duration in hours."""
    if found := _DAYS_AND_CLOCK.fullmatch(word):
        rest = _clock_hours(found["clock"])
        return None if rest is None else 24 * int(found["days"]) + rest
    if found := _NAMED_PARTS.fullmatch(word):
        sign, *amounts = found.groups(default="0")
        parts = zip(amounts, _HOURS_IN_PART, strict=True)
        length = sum(float(amount) * part_hours for amount, part_hours in parts)
        return -length if sign == "-" else length
    return _clock_hours(word)


def is_surely_time(word: str) -> bool:
    """Whether the word is a time or a duration, and could not as well be a date or a code."""
    return _SIGN_OF_TIME.search(word) is not None and hours(word) is not None


def calendar_kind(words: Sequence[str], rows: int) -> Kind | None:
    """What a column holds, if its distinct words look like dates or times. A sample will do."""
    could_be_categories = len(words) <= min(_FEW_CATEGORIES, rows // _ROWS_PER_CATEGORY)
    enough = _CALENDAR_SHARE * len(words)
    times = [word for word in words if hours(word) is not None]
    if len(times) > enough and any(map(is_surely_time, times)):
        return "text" if could_be_categories and all(map(_RATIO.fullmatch, times)) else "times"
    if sum(map(bool, map(_DATE.fullmatch, words))) > enough:
        return "text" if could_be_categories else "dates"
    return None
