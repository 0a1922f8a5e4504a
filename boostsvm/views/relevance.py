"""How much each feature, taken alone, goes with the target."""

import numpy as np

from boostsvm.support.arrays import Floats, Matrix, Targets, column_blocks
from boostsvm.views.view import class_indicators

# Shares are rounded to this many decimals.
_DECIMALS = 9


def _target_directions(targets: Targets) -> Floats:
    """Orthogonal unit vectors over the rows: one for each class, or the centred numbers."""
    is_regression = targets.dtype.kind == "f"
    directions = (targets - targets.mean())[None] if is_regression else class_indicators(targets).T
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    return directions / np.where(lengths > 0, lengths, 1)


def explained_shares(features: Matrix, targets: Targets) -> Floats:
    """By feature, the share of its variance that the target explains. Gaps count as its mean."""
    directions = _target_directions(targets)
    shares = np.zeros(features.shape[1])
    for columns, values in column_blocks(features):
        is_known = ~np.isnan(values)
        means = np.nansum(values, axis=0) / np.maximum(is_known.sum(axis=0), 1)
        centred = np.where(is_known, values - means, 0.0)
        totals = (centred**2).sum(axis=0)
        shares[columns] = ((directions @ centred) ** 2).sum(axis=0) / np.where(totals, totals, 1)
    # Sparse columns often tie, and rounding errors must not decide their order.
    return shares.round(_DECIMALS)
