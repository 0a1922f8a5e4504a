"""What the held-out rows of all folds together show: confusions, ROC curves and reliability."""

from typing import NamedTuple

import numpy as np

from boostsvm.study.pooling import HeldOutRows
from boostsvm.study.positive_class import positive_code
from boostsvm.study.results import SetRecord
from boostsvm.support.arrays import Flags, Floats, Ints

# A curve with more corners is thinned to about this many.
_MAX_POINTS = 200
# Probabilities are sorted into this many bins of equal width.
_RELIABILITY_BINS = 10


class Thresholds(NamedTuple):
    """For each threshold, from the highest down: the rates if rows that reach it are positive."""

    threshold: Floats
    false_positive_rate: Floats
    recall: Floats
    precision: Floats


class Reliability(NamedTuple):
    """For each bin of probabilities that has any rows. It reaches from above `low` up to `high`."""

    low: Floats
    high: Floats
    rows: Ints
    # The mean probability in the bin, and the share of its rows that truly are of the class.
    probability: Floats
    observed: Floats


def scored_class(record: SetRecord) -> int | None:
    """The class that scores and curves are about: the positive one, or the rarer of two."""
    code = positive_code(record)
    if code is None and len(record.class_rows) == 2:
        return 1 if record.class_rows[1] <= record.class_rows[0] else 0
    return code


def confusion(rows: HeldOutRows, classes: int) -> Ints:
    """The counts by true and predicted class. Any classes that training never saw add a row."""
    cells = np.minimum(rows.truth, classes).astype(np.int64) * classes + rows.outcome
    counts = np.bincount(cells, minlength=(classes + 1) * classes).reshape(-1, classes)
    return counts if counts[-1].any() else counts[:-1]


def thresholds(is_positive: Flags, scores: Floats) -> Thresholds | None:
    """The points of the ROC and precision-recall curves, unless all rows are of one class."""
    if is_positive.all() or not is_positive.any():
        return None
    order = np.argsort(-scores)
    # Rows with equal scores pass a threshold together, so only the last of them makes a point.
    last_of_tie = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    predicted_positives = last_of_tie + 1
    true_positives = np.cumsum(is_positive[order])[last_of_tie]
    false_positives = predicted_positives - true_positives
    curve = Thresholds(
        threshold=scores[order][last_of_tie],
        false_positive_rate=false_positives / false_positives[-1],
        recall=true_positives / true_positives[-1],
        precision=true_positives / predicted_positives,
    )
    if len(last_of_tie) <= _MAX_POINTS:
        return curve
    # Even steps along the ROC curve keep its shape, however rare the class is.
    distance = curve.false_positive_rate + curve.recall
    kept = np.unique(np.searchsorted(distance, np.linspace(0, 2, _MAX_POINTS)))
    return Thresholds(*(values[kept] for values in curve))


def class_thresholds(rows: HeldOutRows, record: SetRecord) -> dict[int, Thresholds]:
    """The curves of the `scored_class`; or if there is none, of each class against the rest."""
    if rows.scores is None:
        return {}
    only = scored_class(record)
    codes = range(len(rows.scores)) if only is None else [only]
    curves = {code: thresholds(rows.truth == code, rows.scores[code]) for code in codes}
    return {code: curve for code, curve in curves.items() if curve}


def reliability(rows: HeldOutRows, record: SetRecord) -> Reliability:
    """Of the `scored_class`, or else of each row's likeliest. The scores must be probabilities."""
    assert rows.scores is not None
    code = scored_class(record)
    codes = rows.scores.argmax(axis=0) if code is None else np.full(len(rows.truth), code)
    probabilities = rows.scores[codes, np.arange(len(codes))]
    edges = np.arange(_RELIABILITY_BINS + 1) / _RELIABILITY_BINS
    bins = np.searchsorted(edges[1:-1], probabilities)
    filled, counts = np.unique(bins, return_counts=True)
    return Reliability(
        low=edges[filled],
        high=edges[filled + 1],
        rows=counts,
        probability=np.bincount(bins, probabilities)[filled] / counts,
        observed=np.bincount(bins, rows.truth == codes)[filled] / counts,
    )
