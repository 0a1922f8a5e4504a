"""The class that --positive names, in each data set of a study."""

from boostsvm.data.formats.categories import class_code
from boostsvm.errors import BoostSVMError, listed, option, quoted
from boostsvm.study.results import SetRecord

# A message lists at most this many classes to choose from.
_MAX_LISTED_CLASSES = 12


def positive_code(record: SetRecord) -> int | None:
    """None if no class was named, or if this data set lacks it."""
    return None if record.positive is None else class_code(record.positive, record.classes or ())


def check_positive(records: list[SetRecord]) -> None:
    """One label rarely suits all sets, but it must suit some set that it is given for."""
    labels = dict.fromkeys(record.positive for record in records if record.positive is not None)
    for label in labels:
        given_for = [record for record in records if record.positive == label]
        if any(positive_code(record) is not None for record in given_for):
            continue
        classes = dict.fromkeys(str(name) for record in given_for for name in record.classes or ())
        remedy = "leave it out"
        if classes:
            remedy = f"use {listed(map(quoted, classes), _MAX_LISTED_CLASSES)}"
        raise BoostSVMError(f"{option('positive')} {quoted(label)} is not a class; {remedy}")
