"""A method's error, split into bias and variance by how a row's predictions vary over the repeats.

Nothing tells the noise in a real label from bias, so the bias includes it.
"""

from typing import NamedTuple

import numpy as np

from boostsvm.study.pooling import held_out_lines, pooled_rows
from boostsvm.study.results import FoldResult
from boostsvm.support.arrays import Floats, Ints


class Decomposition(NamedTuple):
    """Means over the rows, in percent or in squared units. error = bias + net_variance."""

    # The rows that were tested at least twice. No others count.
    rows: int
    error: float
    # The loss of each row's main prediction: its commonest class, or its mean number.
    bias: float
    # The loss of the predictions, measured against the main one.
    variance: float
    # What variance adds to the error. It can be negative for classes, since a prediction that
    # strays from a wrong main one may hit the truth.
    net_variance: float
    # For classes: the error that straying adds where the main prediction is right, and the error
    # that it removes where that is wrong. Their difference is the net variance.
    unbiased_variance: float | None = None
    biased_variance: float | None = None


def _of_classes(row_numbers: Ints, truth: Ints, predictions: Ints) -> Decomposition:
    """Domingos's decomposition of zero-one loss. Classes that tie for commonest count alike."""
    times_tested = np.bincount(row_numbers)
    share_right = np.bincount(row_numbers, truth == predictions) / times_tested
    # Only the classes that a row was given are counted, so that many classes take no more room.
    classes = int(predictions.max()) + 1
    cells, votes = np.unique(row_numbers * classes + predictions, return_counts=True)
    cell_rows = cells // classes
    most_votes = np.zeros(len(times_tested), np.int64)
    np.maximum.at(most_votes, cell_rows, votes)
    main_share = most_votes / times_tested
    tied_classes = np.bincount(cell_rows, votes == most_votes[cell_rows])
    # For each row, the chance that its main prediction is right: 1 or 0, unless classes tie.
    is_unbiased = (share_right == main_share) / tied_classes
    unbiased_variance = 100 * float((is_unbiased * (1 - share_right)).mean())
    biased_variance = 100 * float(((1 - is_unbiased) * share_right).mean())
    return Decomposition(
        rows=len(times_tested),
        error=100 * float(1 - share_right.mean()),
        bias=100 * float(1 - is_unbiased.mean()),
        variance=100 * float(1 - main_share.mean()),
        net_variance=unbiased_variance - biased_variance,
        unbiased_variance=unbiased_variance,
        biased_variance=biased_variance,
    )


def _of_numbers(row_numbers: Ints, truth: Floats, predictions: Floats) -> Decomposition:
    """The usual decomposition of squared error, in which `bias` is the squared bias."""
    times_tested = np.bincount(row_numbers)

    def mean_by_row(values: Floats) -> Floats:
        return np.bincount(row_numbers, values) / times_tested

    main_predictions = mean_by_row(predictions)[row_numbers]
    variance = float(mean_by_row((predictions - main_predictions) ** 2).mean())
    return Decomposition(
        rows=len(times_tested),
        error=float(mean_by_row((predictions - truth) ** 2).mean()),
        bias=float(mean_by_row((main_predictions - truth) ** 2).mean()),
        variance=variance,
        net_variance=variance,
    )


def decomposition(folds: list[FoldResult]) -> Decomposition | None:
    """None unless some rows were tested more than once."""
    lines = held_out_lines(folds)
    if lines is None:
        return None
    all_lines = np.concatenate(lines)
    _, places, times_tested = np.unique(all_lines, return_inverse=True, return_counts=True)
    is_repeated = times_tested[places] > 1
    rows = pooled_rows(folds, with_scores=False) if is_repeated.any() else None
    if rows is None:
        return None
    row_numbers = np.unique(all_lines[is_repeated], return_inverse=True)[1]
    decompose = _of_classes if folds[0].tally else _of_numbers
    return decompose(row_numbers, rows.truth[is_repeated], rows.outcome[is_repeated])
