"""How good the members of a vote are on held-out rows, and how much they differ.

A vote can beat its members only where they make different mistakes. Every member counts alike
here, whatever its weight. For classes, errors and disagreement are in percent of the rows.
"""

from typing import NamedTuple

import numpy as np

from boostsvm.metrics import ACCURACY, MSE
from boostsvm.study.packed import PackedArray
from boostsvm.study.results import Diversity, FoldResult
from boostsvm.support.arrays import Floats, Ints, Targets, spans

# κ takes each pair of members, so a larger vote is represented by this many, evenly spaced.
_MAX_PAIRED_MEMBERS = 100
# A fold keeps this many of its pairs for the κ-error diagram.
_MAX_STORED_PAIRS = 100
# Members are compared on blocks of rows that take about this many bytes.
_BLOCK_BYTES = 1 << 22


class MeanDiversity(NamedTuple):
    """The means over a column's folds. These are the columns of diversity.csv."""

    members: float
    member_error: float
    ensemble_error: float
    disagreement: float | None
    kappa: float | None


def _kappas(predictions: Ints, classes: int) -> Floats:
    """Cohen's κ of each two members. It is NaN if both always predict one and the same class."""
    members, rows = predictions.shape
    agreements = np.zeros((members, members))
    for block in spans(rows, _BLOCK_BYTES // members**2):
        agreements += (predictions[:, None, block] == predictions[None, :, block]).sum(axis=2)
    shares = np.array([np.bincount(row, minlength=classes) for row in predictions]) / rows
    by_chance = shares @ shares.T
    return (agreements / rows - by_chance) / np.where(by_chance < 1, 1 - by_chance, np.nan)


def _class_disagreement(predictions: Ints, classes: int) -> float:
    """The mean over all pairs of members, found from each row's count of votes for each class."""
    members, rows = predictions.shape
    agreeing_pairs = 0
    for block in spans(rows, _BLOCK_BYTES // (8 * max(members, classes))):
        votes = predictions[:, block]
        counts = np.bincount((votes + classes * np.arange(votes.shape[1])).ravel())
        agreeing_pairs += int(counts @ (counts - 1))
    return 100 * (1 - agreeing_pairs / (rows * members * (members - 1)))


def _of_classes(predictions: Ints, truth: Ints, classes: int) -> Diversity:
    errors = 100 * (predictions != truth).mean(axis=1)
    members = len(predictions)
    if members < 2:
        return Diversity(float(errors.mean()))
    paired = np.linspace(0, members - 1, min(members, _MAX_PAIRED_MEMBERS)).round().astype(int)
    first, second = np.triu_indices(len(paired), 1)
    kappas = _kappas(predictions[paired], classes)[first, second]
    pair_errors = (errors[paired][first] + errors[paired][second]) / 2
    defined = np.flatnonzero(~np.isnan(kappas))
    stored = np.random.default_rng(0).permutation(defined)[:_MAX_STORED_PAIRS]
    return Diversity(
        member_error=float(errors.mean()),
        disagreement=_class_disagreement(predictions, classes),
        kappa=float(kappas[defined].mean()) if len(defined) else None,
        pairs=PackedArray.of(np.array([kappas[stored], pair_errors[stored]], np.float32)),
    )


def _of_numbers(predictions: Floats, truth: Floats) -> Diversity:
    member_error = float(((predictions - truth) ** 2).mean())
    if len(predictions) < 2:
        return Diversity(member_error)
    # The mean squared difference over all pairs is twice the variance.
    return Diversity(member_error, 2 * float(predictions.var(axis=0, ddof=1).mean()))


def measure_diversity(predictions: Targets, truth: Targets, classes: int) -> Diversity:
    """`predictions` are by member and row. `classes` is 0 for a regression."""
    return _of_classes(predictions, truth, classes) if classes else _of_numbers(predictions, truth)


def _mean_of_known(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _ensemble_error(fold: FoldResult) -> float:
    if fold.tally:
        return 100 - (fold.metrics[ACCURACY.name] or 0.0)
    return fold.metrics[MSE.name] or 0.0


def mean_diversity(folds: list[FoldResult]) -> MeanDiversity | None:
    """None for a method that is not a vote, or whose folds were stored without their diversity."""
    measured = [fold.diversity for fold in folds if fold.diversity]
    if len(measured) < len(folds):
        return None
    return MeanDiversity(
        members=float(np.mean([fold.members or 0 for fold in folds])),
        member_error=float(np.mean([one.member_error for one in measured])),
        ensemble_error=float(np.mean(list(map(_ensemble_error, folds)))),
        disagreement=_mean_of_known([one.disagreement for one in measured]),
        kappa=_mean_of_known([one.kappa for one in measured]),
    )


def kappa_error_points(folds: list[FoldResult]) -> Floats:
    """Two rows: the κ and the mean error of each pair of members that the folds kept."""
    stored = [fold.diversity.pairs for fold in folds if fold.diversity]
    return np.hstack([np.empty((2, 0)), *(pairs.array() for pairs in stored if pairs)])
