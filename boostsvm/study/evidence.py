"""What the held-out rows of all folds together show: confusions, and ROC and precision curves."""

from typing import NamedTuple

import numpy as np

from boostsvm.study.results import SetRecord
from boostsvm.study.scores import HeldOutRows, positive_code
from boostsvm.support.arrays import Flags, Floats, Ints

# A curve with more corners is thinned to about this many.
_MOST_POINTS = 200


class Thresholds(NamedTuple):
    """For each threshold from the highest down, the rows that score at least that."""

    threshold: Floats
    false_positive_rate: Floats
    recall: Floats
    precision: Floats


def scored_class(record: SetRecord) -> int | None:
    """The class that scores and curves are about: the positive one, or the rarer of two."""
    if (code := positive_code(record)) is None and len(record.class_rows) == 2:
        return int(record.class_rows[1] <= record.class_rows[0])
    return code


def confusion(rows: HeldOutRows, classes: int) -> Ints:
    """By true and predicted class. A last row holds the classes that training never saw."""
    cells = np.minimum(rows.truth, classes).astype(np.int64) * classes + rows.outcome
    counts = np.bincount(cells, minlength=(classes + 1) * classes).reshape(-1, classes)
    return counts if counts[-1].any() else counts[:-1]


def thresholds(is_positive: Flags, scores: Floats) -> Thresholds | None:
    if is_positive.all() or not is_positive.any():
        return None
    order = np.argsort(-scores)
    last_of_tie = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(is_positive[order])[last_of_tie]
    alarms = last_of_tie + 1 - hits
    curve = Thresholds(
        scores[order][last_of_tie], alarms / alarms[-1], hits / hits[-1], hits / (last_of_tie + 1)
    )
    if len(hits) <= _MOST_POINTS:
        return curve
    # Even steps along the ROC curve keep its shape, however rare the class is.
    length = curve.false_positive_rate + curve.recall
    kept = np.unique(np.searchsorted(length, np.linspace(0, 2, _MOST_POINTS)))
    return Thresholds(*(part[kept] for part in curve))


def class_thresholds(rows: HeldOutRows, record: SetRecord) -> dict[int, Thresholds]:
    """Each class against the rest, or only the one that scores are about."""
    if rows.scores is None:
        return {}
    only = scored_class(record)
    codes = range(len(rows.scores)) if only is None else [only]
    curves = {code: thresholds(rows.truth == code, rows.scores[code]) for code in codes}
    return {code: curve for code, curve in curves.items() if curve}
