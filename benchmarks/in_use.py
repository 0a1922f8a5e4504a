"""Time what users do with a trained model, and print the results as Markdown.

    python benchmarks/in_use.py . [PART ...]

The first argument stands where the other benchmarks take their folder; this one makes its own
data. Linux only.
"""

import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from timing import run_parts, show

import boostsvm

# Training rows, test rows and columns. The first are those of the gene set SRBCT.
SHAPES = ((63, 20, 2308), (150, 150, 6000))
CLASSES = 4
# This column tells the classes apart, and must come first.
PLANTED = 1234
# This share of the other cells of the sparse set is not zero.
SPARSE_SHARE = 0.03
# Each call is timed this many times, and the median is taken.
RUNS = 3


def median_seconds(call: Callable[[], object]) -> float:
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def wide_rows(is_sparse: bool, rows: int, columns: int) -> tuple:
    rng = np.random.default_rng(0)
    labels = np.arange(rows) % CLASSES
    features = rng.normal(size=(rows, columns))
    if is_sparse:
        features *= rng.random(features.shape) < SPARSE_SHARE
    features[:, PLANTED] = 4 * labels + rng.normal(size=len(labels))
    return (sparse.csr_array(features) if is_sparse else features), labels


def importance() -> None:
    for shape in SHAPES:
        importance_on(*shape)


def importance_on(training_rows: int, test_rows: int, columns: int) -> None:
    rows = []
    for form in ("dense", "sparse"):
        features, labels = wide_rows(form == "sparse", training_rows + test_rows, columns)
        training = features[:training_rows], labels[:training_rows]
        test = features[training_rows:], labels[training_rows:]
        for method in ("boost-plus", "svm", "bagging", "boost"):
            train = partial(boostsvm.train, *training, method=method)
            measure = partial(train().importance, *test)
            # An array's columns are named by their numbers from 1.
            place = [one["column"] for one in measure()["columns"]].index(str(PLANTED + 1)) + 1
            training_seconds = median_seconds(train)
            seconds = median_seconds(measure)
            ratio = seconds / training_seconds
            rows.append([f"{method}, {form}", training_seconds, seconds, ratio, place])
    title = (
        f"Importance on {test_rows} rows × {columns:,} columns, after training on {training_rows}"
    )
    headers = ["model", "training, s", "importance, s", "× training", "planted column's place"]
    show(title, headers, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", boostsvm.DataWarning)
    run_parts(importance)
