"""Measures of predictions. An undefined value is None. NumPy loads late, so --help is quick."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from boostsvm.errors import BoostSVMError, option

if TYPE_CHECKING:
    from boostsvm.support.arrays import Floats, Ints, Targets

# A number in the target's unit is shown to this many significant digits, or as a whole number.
_SIGNIFICANT_DIGITS = 4
# Only a number with over this many zeros after its point is shown with an exponent.
_MAX_LEADING_ZEROS = 5
# So is a number with over this many digits before its point.
_MAX_WHOLE_DIGITS = 12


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
    # If it is a mean over the rows, this gives each row's term. It takes the truth, and then the
    # probabilities if the metric needs them, or else the predictions.
    row_terms: Callable[..., Floats] | None = None
    # The lower end of its range.
    lowest: float = 0.0

    @property
    def is_row_mean(self) -> bool:
        return self.row_terms is not None

    @property
    def is_rate(self) -> bool:
        """Whether it counts rows or pairs of rows, and so lies in a fixed range."""
        return self.needs_tally or self.needs == "ranking"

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
    def capitalised_title(self) -> str:
        return self.title[0].upper() + self.title[1:]

    @property
    def heading(self) -> str:
        return f"{self.capitalised_title} (%)" if self.is_percentage else self.capitalised_title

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

    def text(self, value: float | None, sign: str = "", like: float | None = None) -> str:
        """The value as tables show it. With `sign` "+", a positive value shows its sign too.

        A spread or a limit should have the decimals of its mean, which is then given as `like`.
        """
        if value is None:
            return "n/a"
        if self.is_percentage:
            return f"{value:{sign}.2f}"
        return (
            f"{value:{sign}.3f}" if self.is_unitless else _amount_text(value, sign, like or value)
        )


def _amount_text(value: float, sign: str, like: float) -> str:
    """A number in the target's unit, with the decimals that suit the size of `like`."""
    if not like or not math.isfinite(like):
        return f"{value:{sign}g}"
    # Rounding comes first, since it can add a digit, as from 9.9996 to 10.00.
    exponent = int(f"{like:.{_SIGNIFICANT_DIGITS - 1}e}".partition("e")[2])
    if not -_MAX_LEADING_ZEROS - 1 <= exponent < _MAX_WHOLE_DIGITS:
        return f"{value:{sign}.{_SIGNIFICANT_DIGITS}g}"
    return f"{value:{sign}.{max(0, _SIGNIFICANT_DIGITS - 1 - exponent)}f}"


def rate_text(rate: float | None) -> str:
    """A search's rate, as grid.py prints it."""
    return "n/a" if rate is None else str(rate)


def _percent_right(truth: Ints, predictions: Ints) -> Floats:
    return 100.0 * (truth == predictions)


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


def _chances_of_truth(truth: Ints, probabilities: Floats) -> Floats:
    import numpy as np

    known = np.flatnonzero(truth < len(probabilities))
    # A class that training never saw was given no chance.
    chances = np.zeros(len(truth))
    chances[known] = probabilities[truth[known], known]
    return chances


def _log_losses(truth: Ints, probabilities: Floats) -> Floats:
    import numpy as np

    return -np.log(np.maximum(_chances_of_truth(truth, probabilities), np.finfo(float).eps))


def _brier_losses(truth: Ints, probabilities: Floats) -> Floats:
    """Each row's squared distance from certainty of its true class.

    For two classes it is halved, as is usual, which makes it (p - y)² for either class.
    """
    distances = (probabilities**2).sum(axis=0) - 2 * _chances_of_truth(truth, probabilities) + 1
    return distances.clip(min=0) / (2 if len(probabilities) == 2 else 1)


def _squared_errors(truth: Floats, predictions: Floats) -> Floats:
    return (truth - predictions) ** 2


def _absolute_errors(truth: Floats, predictions: Floats) -> Floats:
    return abs(truth - predictions)


def _mse(truth: Floats, predictions: Floats) -> float:
    return float(_squared_errors(truth, predictions).mean())


def _rmse(truth: Floats, predictions: Floats) -> float:
    return math.sqrt(_mse(truth, predictions))


def _r2(truth: Floats, predictions: Floats) -> float | None:
    return 1 - _mse(truth, predictions) / float(truth.var()) if truth.min() < truth.max() else None


def _mean_of(row_losses: Callable[..., Floats], truth: Targets, answers: Floats) -> float:
    return float(row_losses(truth, answers).mean())


def _mean_loss(
    name: str,
    title: str,
    needs: Literal["probabilities", "numbers"],
    row_losses: Callable[..., Floats],
) -> Metric:
    """The metric that is the mean of those losses."""
    formula = partial(_mean_of, row_losses)
    span = None if needs == "numbers" else 1.0
    return Metric(name, title, needs, formula, span, lower_is_better=True, row_terms=row_losses)


ACCURACY = Metric("accuracy", "accuracy", "tally", _accuracy, row_terms=_percent_right)
MCC = Metric("mcc", "MCC", "tally", _mcc, span=2.0, lowest=-1.0)
MSE = _mean_loss("mse", "MSE", "numbers", _squared_errors)
R2 = Metric("r2", "R²", "numbers", _r2, span=1.0)
RMSE = Metric("rmse", "RMSE", "numbers", _rmse, span=None, lower_is_better=True)
MAE = _mean_loss("mae", "MAE", "numbers", _absolute_errors)
# The metrics that a search can optimise. Each task's first is the one that it does by default.
METRICS = {
    metric.name: metric
    for metric in (
        ACCURACY,
        Metric("balanced-accuracy", "balanced accuracy", "tally", _balanced_accuracy),
        Metric("f1", "macro F1", "tally", _macro_f1),
        Metric("g-mean", "G-mean", "tally", _g_mean),
        MCC,
        Metric("auc", "AUC", "ranking", _auc, span=1.0),
        MSE,
        R2,
        RMSE,
        MAE,
    )
}
LOG_LOSS = _mean_loss("log-loss", "log loss", "probabilities", _log_losses)
BRIER = _mean_loss("brier", "Brier score", "probabilities", _brier_losses)
# The metrics that only a method with probabilities has.
PROBABILITY_METRICS = (LOG_LOSS, BRIER)
SENSITIVITY = Metric("sensitivity", "sensitivity", "positive", lambda tally: _recall(tally, 0))
# The metrics that need to be told which class is the positive one.
POSITIVE_METRICS = (
    SENSITIVITY,
    Metric("specificity", "specificity", "positive", lambda tally: _recall(tally, 1)),
    Metric("positive-f1", "F1 of the positive class", "positive", _positive_f1),
)
# A study also reports metrics that no search can optimise.
STUDY_METRICS = METRICS | {
    metric.name: metric for metric in (*PROBABILITY_METRICS, *POSITIVE_METRICS)
}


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
