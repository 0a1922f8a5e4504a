"""The held-out rows of several stored folds, taken together."""

from typing import NamedTuple

import numpy as np

from boostsvm.metrics import Tally
from boostsvm.study.results import FoldResult
from boostsvm.support.arrays import Floats, Targets


class HeldOutRows(NamedTuple):
    # Each row's class code or number, and the one that was predicted for it.
    truth: Targets
    outcome: Targets
    # By class and row; a higher score makes the class likelier.
    scores: Floats | None


def pooled_tally(folds: list[FoldResult]) -> Tally:
    return Tally(*np.sum([fold.tally or [] for fold in folds], axis=0))


def pooled_rows(folds: list[FoldResult], with_scores: bool = True) -> HeldOutRows | None:
    """None if any of the folds was stored without its rows, as release 0.1.0 stored them."""
    stored = [fold.held_out for fold in folds if fold.held_out]
    if len(stored) < len(folds):
        return None
    scores = [rows.scores.array() for rows in stored if rows.scores and with_scores]
    return HeldOutRows(
        np.concatenate([rows.truth.array() for rows in stored]),
        np.concatenate([rows.outcome.array() for rows in stored]),
        np.hstack(scores) if len(scores) == len(stored) else None,
    )


def row_losses(fold: FoldResult) -> Floats:
    """Each test row's squared error; or for classes, 1 if it was misclassified and 0 if not."""
    rows = pooled_rows([fold], with_scores=False)
    if rows is None:
        return np.array(fold.losses or [], dtype=float)
    if fold.tally:
        return (rows.truth != rows.outcome).astype(float)
    return (rows.truth - rows.outcome) ** 2
