"""Measures of predictions. An undefined value is None. NumPy loads late, so --help is quick."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from boostsvm.errors import BoostSVMError, option

if TYPE_CHECKING:
    from boostsvm.support.arrays import Floats, Ints, Targets


class Tally(NamedTuple):
    """Three counts of rows for each class. The tallies of several folds can be added up."""

    # The class's rows that were predicted rightly.
    hits: Floats
    # The rows that truly are of the class.
    actual: Floats
    # The rows that were predicted to be of the class.
    predicted: Floats

    @classmethod
    def of(
        cls, truth: Ints, predictions: Ints, classes: int = 0, class_weights: Floats | None = None
    ) -> Tally:
        import numpy as np

        classes = max(classes, int(truth.max()) + 1, int(predictions.max()) + 1)
        weights = np.ones(len(truth)) if class_weights is None else class_weights[truth]

        def by_class(codes: Ints, row_weights: Floats) -> Floats:
            return np.bincount(codes, row_weights, minlength=classes).astype(float)

        return cls(
            hits=by_class(truth, weights * (truth == predictions)),
            actual=by_class(truth, weights),
            predicted=by_class(predictions, weights),
        )

    def against_rest(self, code: int) -> Tally:
        """The tally of two classes: first that one, and then all others together."""
        import numpy as np

        rows = self.actual.sum()
        hits, actual, predicted = (counts[code] for counts in self)
        true_negatives = rows - actual - predicted + hits
        return Tally(
            hits=np.array([hits, true_negatives]),
            actual=np.array([actual, rows - actual]),
            predicted=np.array([predicted, rows - predicted]),
        )


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    title: str
    # What the formula takes:
    #   tally          a Tally
    #   positive       the Tally of the positive class against the rest
    #   ranking        the true classes, and scores by class and row
    #   probabilities  the true classes, and probabilities by class and row
    #   numbers        the true and the predicted numbers
    needs: Literal["tally", "positive", "ranking", "probabilities", "numbers"]
    formula: Callable[..., float | None]
    # The width of the metric's usual range: 100 for percent, or None if it has the target's unit.
    span: float | None = 100.0
    lower_is_better: bool = False
    # Whether it is a mean over the rows, so that a single split can be tested row by row.
    is_row_mean: bool = False

    @property
    def regression(self) -> bool:
        return self.needs == "numbers"

    @property
    def needs_tally(self) -> bool:
        return self.needs in ("tally", "positive")

    @property
    def is_unitless(self) -> bool:
        """Whether its values on different data sets can be compared."""
        return self.span is not None

    @property
    def is_percentage(self) -> bool:
        return self.span == 100

    @property
    def key(self) -> str:
        """Its name in CSV and JSON."""
        return self.name.replace("-", "_")

    @property
    def heading(self) -> str:
        title = self.title[0].upper() + self.title[1:]
        return f"{title} (%)" if self.is_percentage else title

    def measure(
        self,
        truth: Targets,
        predictions: Targets,
        ranking: Floats | None = None,
        class_weights: Floats | None = None,
    ) -> float | None:
        if self.needs == "tally":
            return self.formula(Tally.of(truth, predictions, class_weights=class_weights))
        if self.regression:
            return self.formula(truth, predictions)
        return None if ranking is None else self.formula(truth, ranking)

    def merit(self, value: float | None) -> float:
        """The value, negated if need be so that more is better. An undefined one is the worst."""
        if value is None:
            return -math.inf
        return -value if self.lower_is_better else value

    def text(self, value: float | None, sign: str = "") -> str:
        """The value as tables show it. With `sign` "+", a positive value shows its sign too."""
        if value is None:
            return "n/a"
        if self.is_percentage:
            return f"{value:{sign}.2f}"
        return f"{value:{sign}.3f}" if self.is_unitless else f"{value:{sign}.4g}"


def rate_text(rate: float | None) -> str:
    """A search's rate, as grid.py prints it."""
    return "n/a" if rate is None else str(rate)


def _accuracy(tally: Tally) -> float:
    return float(100.0 * tally.hits.sum() / tally.actual.sum())


def _recalls(tally: Tally) -> list[float]:
    """The recall of each class that occurs; or none at all, if only one class does."""
    seen = tally.actual > 0
    return (tally.hits[seen] / tally.actual[seen]).tolist() if seen.sum() > 1 else []


def _balanced_accuracy(tally: Tally) -> float | None:
    recalls = _recalls(tally)
    return 100 * (sum(recalls) / len(recalls)) if recalls else None


def _g_mean(tally: Tally) -> float | None:
    recalls = _recalls(tally)
    return 100 * math.prod(recall ** (1 / len(recalls)) for recall in recalls) if recalls else None


def _macro_f1(tally: Tally) -> float | None:
    """The mean over classes of 2 × hits / (actual + predicted), in percent."""
    if not _recalls(tally):
        return None
    totals = tally.actual + tally.predicted
    occurs = totals > 0
    return float(200 * (tally.hits[occurs] / totals[occurs]).mean())


def _mcc(tally: Tally) -> float | None:
    """Matthews' correlation. It is undefined if the truth or the predictions have one class."""
    hits, actual, predicted = tally
    if min((actual > 0).sum(), (predicted > 0).sum()) < 2:
        return None
    rows = actual.sum()
    covariance = hits.sum() * rows - actual @ predicted
    variances = (rows**2 - predicted @ predicted) * (rows**2 - actual @ actual)
    return float(covariance / math.sqrt(variances))


def _auc(truth: Ints, ranking: Floats) -> float | None:
    """The mean over classes of the area under that class's ROC curve against the rest."""
    areas = []
    for code, scores in enumerate(ranking):
        positives = scores[truth == code]
        negatives = scores[truth != code]
        if len(positives) and len(negatives):
            # The area is the chance that a positive outscores a negative, with a tie as half.
            negatives.sort()
            below = negatives.searchsorted(positives, "left")
            below_or_tied = negatives.searchsorted(positives, "right")
            areas.append((below + below_or_tied).mean() / (2 * len(negatives)))
    return float(sum(areas) / len(areas)) if areas else None


def _recall(tally: Tally, code: int) -> float | None:
    return float(100 * tally.hits[code] / tally.actual[code]) if tally.actual[code] else None


def _positive_f1(tally: Tally) -> float | None:
    total = tally.actual[0] + tally.predicted[0]
    return float(200 * tally.hits[0] / total) if tally.actual[0] else None


def _log_loss(truth: Ints, probabilities: Floats) -> float:
    import numpy as np

    known = np.flatnonzero(truth < len(probabilities))
    # A class that training never saw was given no chance.
    chances = np.zeros(len(truth))
    chances[known] = probabilities[truth[known], known]
    return float(-np.log(np.maximum(chances, np.finfo(float).eps)).mean())


def _mse(truth: Floats, predictions: Floats) -> float:
    return float(((truth - predictions) ** 2).mean())


def _r2(truth: Floats, predictions: Floats) -> float | None:
    return 1 - _mse(truth, predictions) / float(truth.var()) if truth.min() < truth.max() else None


# The metrics that a search can optimise. Each task's first is its default.
METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", "tally", _accuracy, is_row_mean=True),
        Metric("balanced-accuracy", "balanced accuracy", "tally", _balanced_accuracy),
        Metric("f1", "macro F1", "tally", _macro_f1),
        Metric("g-mean", "G-mean", "tally", _g_mean),
        Metric("mcc", "MCC", "tally", _mcc, span=2.0),
        Metric("auc", "AUC", "ranking", _auc, span=1.0),
        Metric("mse", "MSE", "numbers", _mse, span=None, lower_is_better=True, is_row_mean=True),
        Metric("r2", "R²", "numbers", _r2, span=1.0),
    )
}
MSE = METRICS["mse"]
R2 = METRICS["r2"]
LOG_LOSS = Metric(
    "log-loss", "log loss", "probabilities", _log_loss, span=1.0, lower_is_better=True
)
SENSITIVITY = Metric("sensitivity", "sensitivity", "positive", lambda tally: _recall(tally, 0))
# The metrics that need to be told which class is the positive one.
POSITIVE_METRICS = (
    SENSITIVITY,
    Metric("specificity", "specificity", "positive", lambda tally: _recall(tally, 1)),
    Metric("positive-f1", "F1 of the positive class", "positive", _positive_f1),
)
# A study also reports metrics that no search can optimise.
STUDY_METRICS = METRICS | {metric.name: metric for metric in (LOG_LOSS, *POSITIVE_METRICS)}


def metrics_for(regression: bool) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.regression == regression]


def chosen_metric(name: str | None, regression: bool) -> Metric:
    """The metric of that name, which must suit the task, or without a name the task's default."""
    suitable = metrics_for(regression)
    if name is None:
        return suitable[0]
    if STUDY_METRICS[name].regression != regression:
        task = "a regression" if regression else "classes"
        names = ", ".join(metric.name for metric in suitable)
        raise BoostSVMError(f"{option('metric', name)} does not suit {task}; use {names}")
    return STUDY_METRICS[name]
