"""The one count of votes behind predictions, per-round curves and out-of-bag scores."""

import numpy as np

from boostsvm.support.arrays import Flags, Floats, Targets


def mean_error(predictions: Targets, truth: Targets, classes: int) -> float:
    """The share of wrong classes or, for a regression, the mean squared error."""
    return float(np.mean(row_errors(predictions, truth, classes)))


def row_errors(predictions: Targets, truth: Targets, classes: int) -> Targets:
    return predictions != truth if classes else (predictions - truth) ** 2


class Ballots:
    """Members' weighted votes on some rows. With no classes, they give a weighted mean."""

    def __init__(self, classes: int, rows: int) -> None:
        self._classes = classes
        self._totals = np.zeros((rows, max(1, classes)))
        self._weight_cast = np.zeros(rows)
        self._row_starts = np.arange(rows) * classes

    def add(self, predictions: Targets, weight: Floats | float) -> None:
        """Count one member. A weight for each row can keep it from voting on some."""
        self._weight_cast += weight
        if self._classes:
            self._totals.ravel()[self._row_starts + predictions] += weight
        else:
            self._totals[:, 0] += weight * predictions

    @property
    def has_votes(self) -> Flags:
        return self._weight_cast > 0

    def shares(self) -> Floats:
        """By row and class."""
        return self._totals / np.where(self.has_votes, self._weight_cast, 1.0)[:, None]

    def outcome(self) -> Targets:
        """The class with the most weight. A tie goes to the class that sorts first."""
        return self._totals.argmax(axis=1) if self._classes else self.shares()[:, 0]

    def error(self, truth: Targets) -> float | None:
        """The `mean_error` of the rows that have votes, if any do."""
        rows = self.has_votes
        return mean_error(self.outcome()[rows], truth[rows], self._classes) if rows.any() else None
