"""The CSV files of a study's evidence, such as each prediction, round, class or threshold.

They can be large, so their rows come in blocks, as `csv_blocks` takes them.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.model.inspection.importance import figure_or_none
from boostsvm.report.class_tables import class_labels, class_rates
from boostsvm.report.escaping import csv_cell
from boostsvm.study.bias_variance import Decomposition
from boostsvm.study.diversity import MeanDiversity
from boostsvm.study.evidence import Reliability, Thresholds, confusion, scored_class
from boostsvm.study.pooling import pooled_rows
from boostsvm.study.summary import SetResult, Summary

# Some rows of a file. Each of its columns is an array, or one value for all the rows.
Block = list[Any]


def _labels(dataset: SetResult, targets: NDArray[Any]) -> NDArray[Any]:
    """Class codes as the cells of their labels. A regression's numbers stay as they are."""
    if dataset.record.classes is None:
        return targets
    labels = np.array(list(map(csv_cell, class_labels(dataset.record))), object)
    return labels[np.minimum(targets, len(labels) - 1)]


def _predictions(dataset: SetResult, name: str) -> Iterator[Block]:
    scored_code = scored_class(dataset.record)
    folds = dataset.methods[name].folds
    for (repeat, fold_number), fold in zip(dataset.record.splits, folds, strict=True):
        rows = pooled_rows([fold])
        if rows is None or fold.held_out is None:
            continue
        scores = None
        scored_labels = None
        if rows.scores is not None:
            codes = rows.outcome if scored_code is None else np.full(len(rows.truth), scored_code)
            scores = rows.scores[codes, np.arange(len(codes))]
            scored_labels = _labels(dataset, codes)
        yield [
            repeat + 1,
            fold_number + 1,
            fold.held_out.lines.array(),
            _labels(dataset, rows.truth),
            _labels(dataset, rows.outcome),
            scores,
            scored_labels,
        ]


def _rounds(dataset: SetResult, name: str) -> Iterator[Block]:
    if curve := dataset.curves.get(name):
        errors = curve.error.astype(object)
        errors[np.isnan(curve.error)] = csv_cell(None)
        yield [dataset.metric.name, curve.rounds, curve.mean, errors]


def _confusions(dataset: SetResult, name: str) -> Iterator[Block]:
    if not dataset.record.classes:
        return
    if rows := pooled_rows(dataset.methods[name].folds, with_scores=False):
        counts = confusion(rows, len(dataset.record.classes))
        truth, predicted = np.indices(counts.shape).reshape(2, -1)
        yield [_labels(dataset, truth), _labels(dataset, predicted), counts.ravel()]


def _classes(dataset: SetResult, name: str) -> Iterator[Block]:
    if classes := dataset.record.classes:
        rates = class_rates(dataset, name).values()
        cells = [np.array(list(map(csv_cell, by_class)), object) for by_class in rates]
        yield [_labels(dataset, np.arange(len(classes))), *cells]


def _thresholds(dataset: SetResult, name: str) -> Iterator[Block]:
    for code, curve in dataset.thresholds.get(name, {}).items():
        yield [_labels(dataset, np.full(len(curve.recall), code)), *curve]


def _reliability(dataset: SetResult, name: str) -> Iterator[Block]:
    if bins := dataset.reliabilities.get(name):
        code = scored_class(dataset.record)
        yield [None if code is None else _labels(dataset, np.full(len(bins.rows), code)), *bins]


def _one_row(values: Iterable[float | None] | None) -> Iterator[Block]:
    if values is not None:
        yield [np.array([csv_cell(value)], object) for value in values]


def _diversity(dataset: SetResult, name: str) -> Iterator[Block]:
    return _one_row(dataset.diversities.get(name))


def _bias_and_variance(dataset: SetResult, name: str) -> Iterator[Block]:
    return _one_row(dataset.decompositions.get(name))


def _importance(dataset: SetResult, name: str) -> Iterator[Block]:
    if (found := dataset.importances.get(name)) and found.names:
        names = np.array(list(map(csv_cell, found.names)), object)
        figures = (
            map(figure_or_none, values) for values in (found.losses, found.sds, found.shifts)
        )
        cells = [np.array(list(map(csv_cell, values)), object) for values in figures]
        yield [found.metric.name, names, *cells, found.folds]


class DetailFile(NamedTuple):
    name: str
    # The columns that follow those of the data set and the method.
    own_columns: tuple[str, ...]
    # The rows of one method on one data set.
    blocks_of: Callable[[SetResult, str], Iterator[Block]]
    # A file that is the same under every metric is not repeated in the folders of other metrics.
    depends_on_metric: bool = False

    @property
    def columns(self) -> list[str]:
        return ["dataset", "method", *self.own_columns]

    def blocks(self, summary: Summary) -> Iterator[Block]:
        for dataset in summary.sets:
            for method in dataset.methods:
                for block in self.blocks_of(dataset, method):
                    yield [dataset.name, method, *block]


DETAIL_FILES = (
    DetailFile(
        "predictions.csv",
        ("repeat", "fold", "line", "truth", "prediction", "score", "score_of"),
        _predictions,
    ),
    DetailFile(
        "rounds.csv", ("metric", "round", "mean", "standard_error"), _rounds, depends_on_metric=True
    ),
    DetailFile("confusion.csv", ("truth", "prediction", "rows"), _confusions),
    DetailFile("classes.csv", ("class", "rows", "recall", "precision", "f1"), _classes),
    DetailFile("roc.csv", ("class", *Thresholds._fields), _thresholds),
    DetailFile("reliability.csv", ("class", *Reliability._fields), _reliability),
    DetailFile("diversity.csv", MeanDiversity._fields, _diversity),
    DetailFile("bias-variance.csv", Decomposition._fields, _bias_and_variance),
    DetailFile("importance.csv", ("metric", "column", "loss", "sd", "shift", "folds"), _importance),
)
