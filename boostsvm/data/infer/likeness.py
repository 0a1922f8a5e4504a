"""How alike a row is to the next one in some order. Where that is so, shuffled folds flatter."""

from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.support.arrays import Floats, Ints, dense

# The measure looks at no more pairs of rows than this.
_MOST_PAIRS = 3000
# It looks at no more columns than this.
_MOST_COLUMNS = 100
# Fewer pairs than this show nothing.
_FEWEST_PAIRS = 30
# A column is finely graded if two rows agree in it less often than this.
_FINE_AGREEMENT = 0.05
# A correlation counts only beyond this many of the standard errors that chance gives it.
_STANDARD_ERRORS = 4


class _Pairs(NamedTuple):
    """Rows, each with the next one of its stratum."""

    earlier: Ints
    later: Ints


def _neighbouring_pairs(data: Dataset, order: Ints, strata: Ints) -> _Pairs:
    order = order[np.argsort(strata[order], kind="stable")]
    earlier = order[:-1]
    later = order[1:]
    is_pair = strata[earlier] == strata[later]
    if data.subjects is not None:
        # One subject's rows share a fold, so they may be as alike as they please.
        is_pair &= data.subjects.codes[earlier] != data.subjects.codes[later]
    places = np.flatnonzero(is_pair)
    if len(places) > _MOST_PAIRS:
        places = np.random.default_rng(0).choice(places, _MOST_PAIRS, replace=False)
    return _Pairs(earlier[places], later[places])


def _rank_correlation(earlier: Floats, later: Floats, strata: Ints) -> float | None:
    """Of one column's values in the pairs, within strata. None if the column cannot show it."""
    is_known = ~np.isnan(earlier + later)
    steps = (later - earlier)[is_known]
    # A column that the rows are sorted by, such as the time itself, is alike by construction.
    if len(steps) < _FEWEST_PAIRS or steps.min() >= 0 or steps.max() <= 0:
        return None
    values = np.concatenate([earlier[is_known], later[is_known]])
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if counts @ counts >= _FINE_AGREEMENT * len(values) ** 2:
        return None
    # Equal values share their mean rank. The ranks are then centred within each stratum.
    ranks = (np.cumsum(counts) - counts / 2)[places]
    strata = np.unique(np.tile(strata[is_known], 2), return_inverse=True)[1]
    ranks -= (np.bincount(strata, ranks) / np.bincount(strata))[strata]
    earlier_ranks, later_ranks = np.split(ranks, 2)
    correlation = float(2 * (earlier_ranks @ later_ranks) / (ranks @ ranks))
    return correlation if correlation > _STANDARD_ERRORS / np.sqrt(len(steps)) else 0.0


def likeness(data: Dataset, order: Ints, strata: Ints, fewest_columns: int = 1) -> float:
    """The median, over finely graded columns, of the rank correlation of a row with the next.

    Only rows of one stratum are paired, so that a file sorted by class does not look ordered.
    """
    columns = data.measured_columns
    columns = columns[:: 1 + len(columns) // _MOST_COLUMNS]
    pairs = _neighbouring_pairs(data, order, strata)
    if not len(columns) or len(pairs.earlier) < _FEWEST_PAIRS:
        return 0.0
    earlier, later = (dense(data.features[:, columns][rows]) for rows in pairs)
    # Copies of a row are another matter, which their own rule sees to.
    differs = (abs(earlier - later) > 0).any(axis=1)
    pair_strata = strata[pairs.earlier][differs]
    correlations = [
        _rank_correlation(earlier[differs, place], later[differs, place], pair_strata)
        for place in range(len(columns))
    ]
    known = sorted(value for value in correlations if value is not None)
    if len(known) < fewest_columns:
        return 0.0
    # This is the median, without the 10 ms that np.median spends on an import.
    return (known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
