"""Rows and labels in the forms that LIBSVM's tools read."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.dataset import Dataset, Label
from boostsvm.data.formats.tokens import number
from boostsvm.errors import BoostSVMError
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Floats, Ints, Matrix, assemble, entries, spans

# LIBSVM holds each class label and each index in a C int.
_INT_MAX = 2**31 - 1
# Rows are written this many at a time, which bounds the memory for their text.
_BLOCK_ROWS = 2000


def libsvm_labels(classes: Sequence[Label]) -> tuple[list[str], bool]:
    """Labels that LIBSVM can hold, and whether the classes had to be numbered from 1 for it."""
    values = [number(str(label)) for label in classes]
    if all(value is not None and value.is_integer() and abs(value) <= _INT_MAX for value in values):
        return [str(int(value or 0)) for value in values], False
    return [str(code + 1) for code in range(len(classes))], True


def spelled(numbers: Floats) -> NDArray[np.object_]:
    """Each number's text, in the same shape. Real data repeats few, so each is spelled once."""
    distinct, places = np.unique(numbers, return_inverse=True)
    texts = np.array(list(map(number_text, distinct.tolist())), dtype=object)
    return texts[places.reshape(numbers.shape)]


def sparse_lines(heads: Sequence[str], values: Matrix, indices: Ints) -> Iterator[bytes]:
    """Blocks of lines: each row's head (its label or coefficients), then its nonzero pairs."""
    if indices.max(initial=0) > _INT_MAX:
        raise BoostSVMError(f"LIBSVM cannot hold the feature index {indices.max()}; renumber it")
    prefixes = np.array([f" {index}:" for index in indices.tolist()], dtype=object)
    for block in spans(len(heads), _BLOCK_ROWS):
        rows, columns, numbers = entries(values[block])
        # Each row's head goes before its first pair.
        starts = np.searchsorted(rows, np.arange(block.stop - block.start))
        openings = np.array(["\n" + head for head in heads[block]], dtype=object)
        pieces = np.insert(prefixes[columns] + spelled(numbers), starts, openings)
        yield ("".join(pieces.tolist())[1:] + "\n").encode()


def label_map(classes: Sequence[Label]) -> str:
    """A line for each renumbered class: its number, a tab and its label."""
    return "".join(f"{code}\t{label}\n" for code, label in enumerate(classes, 1))


def is_label_map(path: Path) -> bool:
    """Whether the file starts as the text of `label_map` does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline(10_000).startswith(b"1\t")


def _row_labels(data: Dataset) -> list[str]:
    if data.schema.classes is None:
        return list(map(number_text, data.targets.tolist()))
    known, _ = libsvm_labels(data.schema.classes)
    # Classes that only a test file has get numbers of their own.
    unseen_classes = max(0, data.targets.max() + 1 - len(known))
    unused_numbers = (label for label in map(str, count(1)) if label not in known)
    labels = known + list(islice(unused_numbers, unseen_classes))
    return np.array(labels, dtype=object)[data.targets].tolist()


def libsvm_lines(
    data: Dataset, values: Matrix, unseen_norms: Floats, indices: Ints
) -> Iterator[bytes]:
    """The data's labels with `values` as their features, whose columns have these `indices`."""
    if unseen_norms.any():
        # Features that training never saw count only through their norm, so one stands for all.
        rows, columns, numbers = entries(values)
        rows = np.concatenate([rows, np.arange(len(data))])
        columns = np.concatenate([columns, np.full(len(data), len(indices))])
        numbers = np.concatenate([numbers, np.sqrt(unseen_norms)])
        values = assemble(rows, columns, numbers, (len(data), len(indices) + 1))
        indices = np.append(indices, indices.max(initial=0) + 1)
    return sparse_lines(_row_labels(data), values, indices)
