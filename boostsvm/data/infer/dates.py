"""Whether a column looks like dates or times. `date_columns` and `durations` read them."""

import re
from collections.abc import Sequence

from boostsvm.data.formats.cells import Kind
from boostsvm.data.infer.durations import hours, is_surely_time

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
# A dilution or a scale, such as 1:20, looks like a time.
_RATIO = re.compile(r"[1-5]:\d\d")
# A column holds dates or times if over this share of its distinct words do.
_CALENDAR_SHARE = 0.8
# Up to this many words, such as the season 2010-11 or the ratio 1:20, are categories instead.
_FEW_CATEGORIES = 9
# That is so only if there are this many rows for each.
_ROWS_PER_CATEGORY = 5


def look_like_dates(words: Sequence[str]) -> bool:
    return sum(map(bool, map(_DATE.fullmatch, words))) > _CALENDAR_SHARE * len(words)


def calendar_kind(words: Sequence[str], rows: int) -> Kind | None:
    """What a column holds, if its distinct words look like dates or times. A sample will do."""
    could_be_categories = len(words) <= min(_FEW_CATEGORIES, rows // _ROWS_PER_CATEGORY)
    times = [word for word in words if hours(word) is not None]
    if len(times) > _CALENDAR_SHARE * len(words) and any(map(is_surely_time, times)):
        return "text" if could_be_categories and all(map(_RATIO.fullmatch, times)) else "times"
    if look_like_dates(words):
        return "text" if could_be_categories else "dates"
    return None
