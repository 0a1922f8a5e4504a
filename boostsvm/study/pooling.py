"""The held-out rows of several stored folds, taken together."""

from typing import NamedTuple

import numpy as np

from boostsvm.metrics import ACCURACY, MSE, Metric, Tally
from boostsvm.study.results import FoldResult
from boostsvm.support.arrays import Floats, Ints, Targets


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


def row_values(metric: Metric, rows: HeldOutRows) -> Floats | None:
    """Each row's term of a metric that is a mean over the rows."""
    answers = rows.scores if metric.needs == "probabilities" else rows.outcome
    if metric.row_terms is None or answers is None:
        return None
    return metric.row_terms(rows.truth, answers)


def fold_row_values(metric: Metric, fold: FoldResult) -> Floats | None:
    """The `row_values` of one fold, as far as it stored what they take."""
    rows = pooled_rows([fold], with_scores=metric.needs == "probabilities")
    if rows is not None:
        return row_values(metric, rows)
    if fold.losses and metric == ACCURACY:
        return 100 - 100 * np.array(fold.losses)
    return np.array(fold.losses) if fold.losses and metric == MSE else None


def held_out_lines(folds: list[FoldResult]) -> list[Ints] | None:
    """For each fold, its test rows' lines in their file."""
    lines = [fold.held_out.lines.array() for fold in folds if fold.held_out]
    return lines if len(lines) == len(folds) else None
