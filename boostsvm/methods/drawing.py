"""Bootstrap samples: their size m, and their rows."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Floats, Ints, distinct

# A sample may be at most this many times as large as the training set.
_MOST_DRAWS_PER_ROW = 100


def sample_size(settings: Settings, strata: Ints) -> int:
    """m: the given count or fraction, or else all the rows."""
    rows = len(strata)
    given = settings.sample_size
    if settings.balance and given is None:
        # Each class gives as many rows as the median class has. Of two classes, that is the rarer.
        counts = np.sort(np.unique(strata, return_counts=True)[1])
        return min(rows, len(counts) * int(counts[(len(counts) - 1) // 2]))
    if not isinstance(given, int):
        share = 1.0 if given is None else given
        return max(2, round(share * rows))
    if given > _MOST_DRAWS_PER_ROW * rows:
        raise BoostSVMError(
            f"{option('sample_size', given)} is over {_MOST_DRAWS_PER_ROW} times the {rows} "
            "training rows; give a smaller count, or a fraction"
        )
    return given


def bootstrap_sample(weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    """The rows that `rng.choice` would draw, but in file order and four times as quickly."""
    shares = weights.cumsum()
    if not shares[-1] > 0:
        raise ValueError("no row can be drawn, since the weights are all 0")
    return (shares / shares[-1]).searchsorted(np.sort(rng.random(size)), "right")


def balanced_sample(weights: Floats, size: int, rng: np.random.Generator, strata: Ints) -> Ints:
    """As `bootstrap_sample`, with as many rows from each class."""
    rows_by_class = [np.flatnonzero(strata == code) for code in distinct(strata)]
    each = max(1, size // len(rows_by_class))
    drawn = [rows[bootstrap_sample(weights[rows], each, rng)] for rows in rows_by_class]
    return np.sort(np.concatenate(drawn))
