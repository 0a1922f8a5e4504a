"""A time of day or a duration, such as 8:30 PM or 2h 50m, as a number of hours."""

import re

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
# What no date, code or number with a unit has: a colon, a dotted field of zero, two named parts
# in small letters, or ISO's T.
_SIGN_OF_TIME = re.compile(r":|^00?\.|\.00\.|\d ?[dhm][a-z]*,? ?\d|^-?P(\d+D)?T")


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
