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
    """Rows by class: rightly predicted, truly in it, and predicted to be. Tallies add up."""

    hits: Floats
    actual: Floats
    predicted: Floats

    @classmethod
    def of(
        cls, truth: Ints, predictions: Ints, classes: int = 0, class_weights: Floats | None = None
    ) -> Tally:
        import numpy as np

        classes = max(classes, int(truth.max()) + 1, int(predictions.max()) + 1)
        weights = np.ones(len(truth)) if class_weights is None else class_weights[truth]
        parts = (
            (truth, weights * (truth == predictions)),
            (truth, weights),
            (predictions, weights),
        )
        return cls(*(np.bincount(codes, by, classes).astype(float) for codes, by in parts))

    def against_rest(self, code: int) -> Tally:
        """Of two classes: that one, and all others together."""
        import numpy as np

        rows, (hits, actual, predicted) = self.actual.sum(), (part[code] for part in self)
        rest = rows - actual - predicted + hits, rows - actual, rows - predicted
        return Tally(*np.array([(hits, actual, predicted), rest]).T)


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    title: str
    # The formula's arguments: a Tally, or that of a positive class against the rest; or else the
    # truth, with scores or probabilities by class, or with predicted numbers.
    needs: Literal["tally", "positive", "ranking", "probabilities", "numbers"]
    formula: Callable[..., float | None]
    # From wrong to right: 100 for percent, and None if the target's unit decides.
    span: float | None = 100.0
    lower_is_better: bool = False
    # Whether every row counts alike, so that a single split can be judged row by row.
    is_row_mean: bool = False

    @property
    def regression(self) -> bool:
        return self.needs == "numbers"

    @property
    def key(self) -> str:
        """Its name in CSV and JSON."""
        return self.name.replace("-", "_")

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:] + " (%)" * (self.span == 100)

    def measure(
        self,
        truth: Targets,
        predictions: Targets,
        ranking: Floats | None = None,
        class_weights: Floats | None = None,
    ) -> float | None:
        if self.needs == "tally":
            return self.formula(Tally.of(truth, predictions, class_weights=class_weights))
        said = predictions if self.regression else ranking
        return None if said is None else self.formula(truth, said)

    def merit(self, value: float | None) -> float:
        """The value turned so that more is better, with an undefined one worst."""
        if value is None:
            return -math.inf
        return -value if self.lower_is_better else value

    def text(self, value: float | None, sign: str = "") -> str:
        style = ".2f" if self.span == 100 else ".3f" if self.span else ".4g"
        return "n/a" if value is None else f"{value:{sign}{style}}"


def rate_text(rate: float | None) -> str:
    """A search's rate, as grid.py prints it."""
    return "n/a" if rate is None else str(rate)


def _accuracy(tally: Tally) -> float:
    return float(100.0 * tally.hits.sum() / tally.actual.sum())


def _recalls(tally: Tally) -> list[float]:
    """Of the classes that occur, if there are several."""
    seen = tally.actual > 0
    return (tally.hits[seen] / tally.actual[seen]).tolist() if seen.sum() > 1 else []


def _balanced_accuracy(tally: Tally) -> float | None:
    return 100 * (sum(recalls) / len(recalls)) if (recalls := _recalls(tally)) else None


def _g_mean(tally: Tally) -> float | None:
    recalls = _recalls(tally)
    return 100 * math.prod(one ** (1 / len(recalls)) for one in recalls) if recalls else None


def _f1(tally: Tally) -> float | None:
    both = tally.actual + tally.predicted
    return float(200 * (tally.hits[both > 0] / both[both > 0]).mean()) if _recalls(tally) else None


def _mcc(tally: Tally) -> float | None:
    hits, actual, predicted = tally
    if min((actual > 0).sum(), (predicted > 0).sum()) < 2:
        return None
    rows = actual.sum()
    spread = (rows**2 - predicted @ predicted) * (rows**2 - actual @ actual)
    return float((hits.sum() * rows - actual @ predicted) / math.sqrt(spread))


def _auc(truth: Ints, ranking: Floats) -> float | None:
    """The mean over classes of the area under that class's ROC curve against the rest."""
    areas = []
    for code, scores in enumerate(ranking):
        inside, outside = scores[truth == code], scores[truth != code]
        if len(inside) and len(outside):
            outside.sort()
            # The rows below, plus half of the tied ones.
            below = outside.searchsorted(inside) + outside.searchsorted(inside, "right")
            areas.append(below.mean() / (2 * len(outside)))
    return float(sum(areas) / len(areas)) if areas else None


def _recall(tally: Tally, code: int) -> float | None:
    return float(100 * tally.hits[code] / tally.actual[code]) if tally.actual[code] else None


def _positive_f1(tally: Tally) -> float | None:
    both = tally.actual[0] + tally.predicted[0]
    return float(200 * tally.hits[0] / both) if tally.actual[0] else None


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


# Each task's first metric is its default.
METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", "tally", _accuracy, is_row_mean=True),
        Metric("balanced-accuracy", "balanced accuracy", "tally", _balanced_accuracy),
        Metric("f1", "macro F1", "tally", _f1),
        Metric("g-mean", "G-mean", "tally", _g_mean),
        Metric("mcc", "MCC", "tally", _mcc, span=2.0),
        Metric("auc", "AUC", "ranking", _auc, span=1.0),
        Metric("mse", "MSE", "numbers", _mse, span=None, lower_is_better=True, is_row_mean=True),
        Metric("r2", "R²", "numbers", _r2, span=1.0),
    )
}
MSE = METRICS["mse"]
R2 = METRICS["r2"]
LOG_LOSS = Metric("log-loss", "log loss", "probabilities", _log_loss, 1.0, lower_is_better=True)
POSITIVE_METRICS = (
    Metric("sensitivity", "sensitivity", "positive", lambda tally: _recall(tally, 0)),
    Metric("specificity", "specificity", "positive", lambda tally: _recall(tally, 1)),
    Metric("positive-f1", "F1 of the positive class", "positive", _positive_f1),
)
# A study also reports metrics that no search can optimise.
STUDY_METRICS = METRICS | {metric.name: metric for metric in (LOG_LOSS, *POSITIVE_METRICS)}


def metrics_for(regression: bool) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.regression == regression]


def chosen_metric(name: str | None, regression: bool) -> Metric:
    suitable = metrics_for(regression)
    if name is not None and STUDY_METRICS[name].regression != regression:
        task, names = "a regression" if regression else "classes", (m.name for m in suitable)
        cause = f"{option('metric', name)} does not suit {task}; use {', '.join(names)}"
        raise BoostSVMError(cause)
    return suitable[0] if name is None else STUDY_METRICS[name]
