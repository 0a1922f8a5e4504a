"""Predictions as text, CSV or JSON, written a block of rows at a time."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.model.trained import Shown, TrainedModel
from boostsvm.predictors.predictor import Prediction
from boostsvm.report.escaping import csv_cell, csv_lines, printable
from boostsvm.support.arrays import Targets, spans

# JSON's list of predictions is written in blocks of this many rows.
_BLOCK_ROWS = 1 << 16
# A row with an interval is rounded so that the interval's width has this many significant digits.
_WIDTH_DIGITS = 4
# In CSV, this stands before the name of each column of numbers.
_PREFIXES: dict[Shown, str] = {"scores": "score_", "probabilities": "p_", "intervals": ""}
# This finds text that CSV would quote, or that a spreadsheet might run as a formula.
_NEEDS_ESCAPING = re.compile(r'[,"]|^ *[-=+@]', re.MULTILINE)


def _spelled(outcome: Targets, labels: Sequence[Any] | None) -> list[Any]:
    """Each row's class as its label. A regression has no labels, and keeps its numbers."""
    values = outcome if labels is None else np.array(labels, dtype=object)[outcome]
    return values.tolist()


def _rounded_to_intervals(block: Prediction) -> Prediction:
    """Each row's prediction and ends, without the digits that its interval shows to be noise."""
    assert block.intervals is not None
    # An interval of no width keeps every digit.
    widths = np.maximum(np.ptp(block.intervals, axis=1), np.finfo(float).tiny)
    decimals = (_WIDTH_DIGITS - 1 - np.floor(np.log10(widths))).astype(int).tolist()
    columns = (block.outcome, *block.intervals.T)
    # Unlike NumPy's, Python's round gives a number that prints short at any size.
    outcome, *ends = (list(map(round, column.tolist(), decimals)) for column in columns)
    return block._replace(outcome=np.array(outcome), intervals=np.column_stack(ends))


def _csv_cells(texts: list[str]) -> list[str]:
    """The texts, escaped for CSV. That is slow, so it is done only for those that need it."""
    if "".join(texts).isprintable() and not _NEEDS_ESCAPING.search("\n".join(texts)):
        return texts
    unsafe = [text for text in set(texts) if _NEEDS_ESCAPING.search(text) or not text.isprintable()]
    # They are written as a file of one column, whose lines are then their cells.
    lines = csv_lines([csv_cell(text)] for text in unsafe).splitlines()
    escaped = dict(zip(unsafe, lines, strict=True))
    return [escaped.get(text, text) for text in texts]


class TextPredictions:
    """A line for each row: its label, then the numbers that are shown."""

    separator = "\t"

    def __init__(
        self, model: TrainedModel, rows: Dataset, shown: Shown, write: Callable[[str], object]
    ) -> None:
        self._model = model
        self._shown = shown
        self._write = write
        self._names = model.columns(shown)
        self._start(rows)

    def _start(self, rows: Dataset) -> None:
        """Prepare for the first block, and write any header."""
        classes = self._model.schema.classes
        self._labels = None if classes is None else list(map(printable, classes))

    def _texts(self, block: Prediction) -> list[list[Any]]:
        """The columns that stand before the numbers."""
        return [_spelled(block.outcome, self._labels)]

    def add(self, block: Prediction) -> None:
        if self._shown == "intervals":
            block = _rounded_to_intervals(block)
        texts = self._texts(block)
        numbers = self._model.numbers(block, self._shown).T.tolist()
        # Six digits in all could make an interval's ends equal, if they are far from 0.
        number_format = "{}" if self._shown == "intervals" else "{:.6g}"
        line = self.separator.join(["{}"] * len(texts) + [number_format] * len(numbers)) + "\n"
        self._write("".join(map(line.format, *texts, *numbers)))

    def finish(self, outcome: Targets, figures: Mapping[str, Any] | None) -> None:
        """Write what follows the last block. Only JSON has anything."""


class CsvPredictions(TextPredictions):
    """With a header, and first the file's columns that the model does not use."""

    separator = ","

    def _start(self, rows: Dataset) -> None:
        classes = self._model.schema.classes
        self._labels = None if classes is None else _csv_cells(list(map(str, classes)))
        # Each of these iterators yields one column's cells, and is read on with every block.
        self._unused = [field.texts() for field in rows.unused]
        our_names = ["predicted", *(_PREFIXES[self._shown] + name for name in self._names)]
        file_names = [str(field.name) for field in rows.unused]
        file_names = [f"{name}_given" if name in our_names else name for name in file_names]
        self._write(",".join(_csv_cells(file_names + our_names)) + "\n")

    def _texts(self, block: Prediction) -> list[list[Any]]:
        given = (_csv_cells(list(islice(cells, len(block.outcome)))) for cells in self._unused)
        return [*given, *super()._texts(block)]


class JsonPredictions(TextPredictions):
    """One object. The numbers come first, since they alone are too large to keep until the end."""

    def _start(self, rows: Dataset) -> None:
        head: dict[str, object] = {"score_columns": self._names}
        if self._shown == "probabilities":
            head = {"classes": self._model.schema.classes}
        elif self._shown == "intervals":
            head = {"interval_columns": self._names}
        unclosed_head = json.dumps(head).removesuffix("}")
        # The text that must come before the next items of a list: its opening, and then a comma.
        self._before_items = f'{unclosed_head}, "{self._shown}": ['

    def _write_items(self, items: list[Any]) -> None:
        without_brackets = json.dumps(items)[1:-1]
        self._write(self._before_items + without_brackets)
        self._before_items = ", "

    def add(self, block: Prediction) -> None:
        if self._shown:
            self._write_items(self._model.numbers(block, self._shown).tolist())

    def finish(self, outcome: Targets, figures: Mapping[str, Any] | None) -> None:
        # Without numbers nothing has been written yet, so the object starts here.
        opening = "], " if self._shown else "{"
        self._before_items = opening + '"predictions": ['
        for rows in spans(len(outcome), _BLOCK_ROWS):
            self._write_items(_spelled(outcome[rows], self._model.schema.classes))
        self._write(f'], "test": {json.dumps(figures)}}}\n')


WRITERS = {"table": TextPredictions, "csv": CsvPredictions, "json": JsonPredictions}
