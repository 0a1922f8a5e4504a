"""svm-scale's range file, as a Scaling."""

import numpy as np

from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.data.sources.unpacking import read_text
from boostsvm.errors import DataError
from boostsvm.support import limits
from boostsvm.support.arrays import WIDE_FEATURES, Ints
from boostsvm.support.records import require


def read_range(path: str, memory: int) -> tuple[Ints, Scaling, tuple[float, float]]:
    """The indices that it lists, their scaling, and the span of the values that it was made of."""
    text = read_text(path, memory).text
    words = text.split()
    if words[:1] == ["y"] and "x" in words:
        cause = "it scales the targets too, which is not supported; use svm-scale without -y"
        raise DataError(path, cause)
    try:
        require(words[:1] == ["x"] and text.endswith("\n"))
        numbers = np.array(words[1:], dtype=float)
        (lower, upper), rows = numbers[:2], numbers[2:].reshape(-1, 3)
        require((abs(numbers) <= limits.MAGNITUDE).all() and lower < upper)
        indices, least, most = rows[rows[:, 1] != rows[:, 2]].T
        require(len(indices) and (least < most).all() and (indices % 1 == 0).all())
        require((np.diff(indices, prepend=0) > 0).all() and indices[-1] < 2**31)
        # Any limits are a map of two other values to -1 and 1.
        with np.errstate(over="ignore", invalid="ignore"):
            unit = (most - least) / (upper - lower)
            low, high = least - (1 + lower) * unit, most + (1 - upper) * unit
        require(np.isfinite([low, high]).all() and (low < high).all())
    except ValueError:
        cause = "it is not a range file, or it is truncated; write it again with svm-scale -s"
        raise DataError(path, cause) from None
    keeps_zeros = len(indices) > WIDE_FEATURES and bool((low == -high).all())
    span = min(0.0, float(least.min())), max(0.0, float(most.max()))
    return indices.astype(np.int64), Scaling(np.arange(len(indices)), low, high, keeps_zeros), span
