"""Learn where a regression's errors are large, by boosting step functions of single inputs."""

import math

import numpy as np

from boostsvm.predictors.error_bars import Spread
from boostsvm.support.arrays import Floats, Matrix, is_dense

_MOST_STEPS = 8
# A step function has this many bins of about equal size. With few rows, only some are used.
_BINS = 8
_ROWS_PER_BIN = 25
# Each bin's factor is pulled towards 1 as if by this many more rows.
_PRIOR_ROWS = 5
# Errors count only up to this quantile, so that a stray target cannot shape the spread.
_LARGEST_QUANTILE = 0.98
# Among more features than this, or sparse ones, no single one tells much.
_MOST_FEATURES = 500


def _edges(inputs: Floats) -> Floats:
    """By input. The edges that few rows do without repeat the last one."""
    bins = np.clip(len(inputs) // _ROWS_PER_BIN, 2, _BINS)
    shares = np.arange(1, _BINS).clip(max=bins - 1) / bins
    return np.quantile(inputs, shares, axis=0, method="higher").T


def learned_spread(errors: Floats, predictions: Floats, features: Matrix) -> Spread:
    """Each step takes the input whose bins raise the errors' Laplace likelihood the most."""
    if len(errors) < _ROWS_PER_BIN:
        return Spread(np.arange(0), np.empty((0, _BINS - 1)), np.empty((0, _BINS)))
    inputs = predictions[:, None]
    if is_dense(features) and features.shape[1] <= _MOST_FEATURES:
        inputs = np.hstack([inputs, features])
    width = inputs.shape[1]
    edges = _edges(inputs)
    bins = (inputs[:, :, None] >= edges).sum(axis=2)
    cells = (bins + _BINS * np.arange(width)).ravel()
    counts = np.bincount(cells, minlength=width * _BINS).reshape(width, _BINS)
    # By chance, each bin beyond the first gains half a variance, and the best of many inputs more.
    chance_gains = (np.count_nonzero(counts, axis=1) - 1) / 2 + math.log(2 * width)
    # The prediction is the likeliest input, so it need not stand out among the others.
    chance_gains[0] -= math.log(width)

    sizes = errors.clip(max=np.quantile(errors, _LARGEST_QUANTILE))
    chosen: list[int] = []
    log_factors = []
    while sizes.any() and len(chosen) < _MOST_STEPS:
        sizes = sizes / sizes.mean()
        totals = np.bincount(cells, sizes.repeat(width), width * _BINS).reshape(width, _BINS)
        factors = (totals + _PRIOR_ROWS) / (counts + _PRIOR_ROWS)
        gains = (totals - totals / factors - counts * np.log(factors)).sum(axis=1)
        gains -= sizes.var() * chance_gains
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        chosen.append(best)
        log_factors.append(np.log(factors[best]))
        sizes = sizes / factors[best, bins[:, best]]
    return Spread(np.array(chosen, np.int64), edges[chosen], np.reshape(log_factors, (-1, _BINS)))
