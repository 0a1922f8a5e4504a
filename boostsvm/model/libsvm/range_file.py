"""svm-scale's range file, as a Scaling."""

from typing import NamedTuple

import numpy as np

from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.data.sources.unpacking import read_text
from boostsvm.errors import DataError
from boostsvm.support import limits
from boostsvm.support.arrays import WIDE_FEATURES, Ints
from boostsvm.support.records import require

# A feature's index is a C int in LIBSVM.
_LARGEST_INDEX = 2**31 - 1


class RangeFile(NamedTuple):
    # The features that it scales, in ascending order. svm-scale drops the others.
    indices: Ints
    scaling: Scaling
    # The least and the greatest value in the data that it was made from, counting 0.
    span: tuple[float, float]


def _parsed(words: list[str]) -> RangeFile:
    """The words are x, the two limits of the scaled values, and each feature's index, min and max.

    It raises ValueError if they are not.
    """
    require(words[:1] == ["x"])
    numbers = np.array(words[1:], dtype=float)
    require((abs(numbers) <= limits.MAGNITUDE).all())
    lower, upper = numbers[:2]
    require(lower < upper)
    features = numbers[2:].reshape(-1, 3)
    is_constant = features[:, 1] == features[:, 2]
    indices, minima, maxima = features[~is_constant].T
    require(len(indices) and (minima < maxima).all())
    require((indices % 1 == 0).all() and indices[-1] <= _LARGEST_INDEX)
    require((np.diff(indices, prepend=0) > 0).all())
    # A Scaling always maps to [-1, 1], so it needs the values that this file maps to -1 and 1.
    with np.errstate(over="ignore", invalid="ignore"):
        unit = (maxima - minima) / (upper - lower)
        lows = minima - (1 + lower) * unit
        highs = maxima + (1 - upper) * unit
    require(np.isfinite([lows, highs]).all() and (lows < highs).all())
    keeps_zeros = len(indices) > WIDE_FEATURES and bool((lows == -highs).all())
    return RangeFile(
        indices.astype(np.int64),
        Scaling(np.arange(len(indices)), lows, highs, keeps_zeros),
        (min(0.0, float(minima.min())), max(0.0, float(maxima.max()))),
    )


def read_range(path: str, memory: int) -> RangeFile:
    text = read_text(path, memory).text
    words = text.split()
    if words[:1] == ["y"] and "x" in words:
        cause = "it scales the targets too, which is not supported; use svm-scale without -y"
        raise DataError(path, cause)
    try:
        # Without its last line end, the file may have been cut off within a number.
        require(text.endswith("\n"))
        return _parsed(words)
    except ValueError:
        cause = "it is not a range file, or it is truncated; write it again with svm-scale -s"
        raise DataError(path, cause) from None
