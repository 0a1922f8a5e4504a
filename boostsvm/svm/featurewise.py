"""Manhattan distances and overlaps, which are no dot products and so are summed by feature.

The rows come transposed, as arrays by feature and row. The results are by left and right row.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import Flags, Floats, Ints, spans

Singles: TypeAlias = NDArray[np.float32]

# Sums are built in blocks of this size, which stay in the processor's cache.
_BLOCK_BYTES = 1 << 18
# A feature with more steps than this is quicker to compare directly.
_MOST_STEPS = 4
# A step has a fixed cost, which takes about this many rows to pay back.
_ROWS_PER_STEP = 16
# The matrix product takes its steps in blocks of about this many entries.
_BLOCK_ENTRIES = 1 << 18


class Steps(NamedTuple):
    """The features that have few values, each written as its minimum plus steps upward.

    A feature with the values 1, 2 and 5 has the minimum 1, and the steps 1 → 2 and 2 → 5.
    """

    # For each feature: whether it is written in this way.
    is_stepped: Flags
    # For each stepped feature: its least value.
    minima: Singles
    # For each step: its feature, its lower end and its upper end.
    features: Ints
    lows: Singles
    highs: Singles
    # By row and step: 1 if the row's value is at the upper end or above it, and otherwise 0.
    taken: Floats


def steps_of(by_feature: Singles, precision: np.dtype[Any]) -> Steps:
    ascending = np.sort(by_feature, axis=1)
    rises = ascending[:, 1:] > ascending[:, :-1]
    rows = by_feature.shape[1]
    is_stepped = rises.sum(axis=1) < min(_MOST_STEPS + 1, rows // _ROWS_PER_STEP)
    features, places = np.nonzero(rises & is_stepped[:, None])
    lows = ascending[features, places, None]
    return Steps(
        is_stepped=is_stepped,
        minima=ascending[is_stepped, :1].reshape(-1, 1),
        features=features,
        lows=lows,
        highs=ascending[features, places + 1, None],
        taken=(by_feature[features] > lows).T.astype(precision),
    )


def _summed(operation: np.ufunc, left: Singles, right: Singles, dtype: type) -> NDArray[Any]:
    """Σ operation(a, b) over the features, for every left row a and right row b.

    The operation must be symmetric.
    """
    if left.shape[1] > right.shape[1]:
        # NumPy's inner loop runs along the right rows, and is quicker the more there are.
        return np.ascontiguousarray(_summed(operation, right, left, dtype).T)
    sums: NDArray[Any] = np.zeros((left.shape[1], right.shape[1]), dtype)
    for rows in spans(len(sums), _BLOCK_BYTES // (1 + sums[:1].nbytes)):
        total = sums[rows]
        # Few rows leave room in the block for many features at once.
        at_once = max(1, min(len(left), _BLOCK_BYTES // total.nbytes))
        room: NDArray[Any] = np.empty((at_once, *total.shape), dtype)
        for features in spans(len(left), at_once):
            terms = room[: features.stop - features.start]
            # Booleans are bytes already, so a comparison can write them without a conversion.
            out = terms.view(bool) if dtype is np.uint8 else terms
            operation(left[features, rows, None], right[features, None], out=out)
            if len(terms) == 1:
                total += terms[0]
            else:
                terms[0] += total
                np.add.reduce(terms, axis=0, out=total)
    return sums


def manhattan_distances(left: Singles, steps: Steps, right: Singles) -> Floats:
    """Σ |a − b|, computed as 2 Σ max(a, b) − Σ a − Σ b, which takes one pass fewer.

    `steps` are those of the left rows. For a stepped feature, max(a, b) is max(minimum, b) plus
    the part above b of each step that a has taken. Summed over the steps, that is a matrix product.
    """
    precision = steps.taken.dtype
    is_plain = ~steps.is_stepped
    maxima = _summed(np.maximum, left[is_plain], right[is_plain], np.float32)
    distances = maxima.astype(precision, copy=False)
    for block in spans(len(steps.features), _BLOCK_ENTRIES // (1 + right.shape[1])):
        above = np.maximum(right[steps.features[block]], steps.lows[block], dtype=precision)
        np.subtract(steps.highs[block], above, out=above)
        np.maximum(above, 0, out=above)
        distances += steps.taken[:, block] @ above
    distances *= 2
    from_minima = np.maximum(right[steps.is_stepped], steps.minima).sum(axis=0, dtype=precision)
    distances += 2 * from_minima - right.sum(axis=0, dtype=precision)
    distances -= left.sum(axis=0, dtype=precision)[:, None]
    return distances


def overlaps(left: Singles, right: Singles, precision: np.dtype[Any]) -> Floats:
    """The share of the features in which two rows are equal."""
    features = len(left)
    counter = np.uint8 if features <= np.iinfo(np.uint8).max else np.float32
    return np.divide(_summed(np.equal, left, right, counter), features, dtype=precision)
