"""The rows that can be trained on or scored: those with a label."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.target import NO_MATCH
from boostsvm.errors import DataError, listed, option


def _why_no_labels(dataset: Dataset) -> str:
    for note in dataset.messages:
        if NO_MATCH in note:
            return f"{note}; spell them alike"
    label_file = f"{option('labels')} (for a test file, {option('test_labels')})"
    return f"it has no labels; add them, or their file as {label_file}"


def labelled_rows(dataset: Dataset) -> Dataset:
    labelled = dataset.labelled
    if labelled.all():
        return dataset
    if not labelled.any():
        raise DataError(dataset.source, _why_no_labels(dataset))
    note = f"rows without a label are left out: line {listed(dataset.lines[~labelled], 5)}"
    return replace(dataset[np.flatnonzero(labelled)], messages=(*dataset.messages, note))
