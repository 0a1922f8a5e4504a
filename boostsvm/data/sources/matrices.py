"""A Dataset from a NumPy array or a SciPy sparse matrix, and labels that are held in memory."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.dataset import Classes, Dataset, Schema
from boostsvm.data.formats.tokens import Tokens
from boostsvm.data.infer.drift import overall_span
from boostsvm.data.infer.target import check_classes, later_targets
from boostsvm.data.sources.indexed import in_known_columns
from boostsvm.errors import BoostSVMError, option
from boostsvm.support import limits
from boostsvm.support.arrays import Matrix, Targets

# What messages call an array, which has no file name.
ARRAY_SOURCE = "the array"


def _checked_matrix(given: Any, allow_nan: bool) -> Matrix:
    try:
        if hasattr(given, "tocsr"):
            from scipy.sparse import csr_array

            matrix = csr_array(given, dtype=float, copy=True)
            matrix.sum_duplicates()
            values = matrix.data
        else:
            matrix = np.asarray(given, dtype=float)
            values = matrix
    except (TypeError, ValueError) as error:
        raise BoostSVMError(f"X must be a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise BoostSVMError(f"X must be 2-D, with rows and columns, not of shape {matrix.shape}")
    if (abs(values) > limits.MAGNITUDE).any():
        raise BoostSVMError("X holds infinity or a value beyond ±1e100; correct or remove it")
    if not allow_nan and np.isnan(values).any():
        raise BoostSVMError("X holds NaN; impute it, or give a DataFrame, which may have gaps")
    return matrix


def checked_labels(given: Any, rows: int) -> NDArray[Any]:
    """The labels as an array of numbers, truth values or strings."""
    labels = np.asarray(given)
    if labels.shape != (rows,):
        message = f"y must hold one label for each of X's {rows} rows, not the shape {labels.shape}"
        if isinstance(given, str):
            message += f"; {option('label')} names a column"
        raise BoostSVMError(message)
    if labels.dtype.kind == "O":
        # NumPy would turn a mix of text and numbers into text, so that is left to be refused below.
        is_text = [isinstance(label, str | bytes) for label in labels]
        if all(is_text) or not any(is_text):
            labels = np.array(labels.tolist())
    if labels.dtype.kind not in "biufSU":
        raise BoostSVMError("y must be all numbers or all text, with none missing")
    return np.strings.decode(labels, errors="replace") if labels.dtype.kind == "S" else labels


def _array_schema(labels: Any, shape: tuple[int, int], task: str) -> tuple[Schema, Targets]:
    """The schema of training rows, and their targets."""
    labels = checked_labels(labels, shape[0])
    indices = np.arange(1, shape[1] + 1)
    is_numeric = labels.dtype.kind in "iuf"
    if is_numeric and not (abs(labels.astype(float)) <= limits.MAGNITUDE).all():
        raise BoostSVMError("y holds NaN or infinity; remove those rows")
    if task == "regression":
        if not is_numeric:
            raise BoostSVMError("a regression needs numbers in y")
        return Schema("array", None, indices), labels.astype(float)
    values, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    check_classes(ARRAY_SOURCE, counts, values.astype(float) if is_numeric else None, task)
    return Schema("array", tuple(values.tolist()), indices), codes


def label_tokens(labels: list[Any], classes: Classes) -> Tokens:
    """The labels as text. One that equals a class is spelled as that class, so 1 matches 1.0."""
    known = {label: str(label) for label in classes or ()}
    spelled = {label: known.get(label, str(label)) for label in dict.fromkeys(labels)}
    is_text = isinstance(labels[0], str)
    return Tokens.of(list(map(spelled.__getitem__, labels)), exact=is_text)


def array_dataset(
    given: Any, labels: Any, task: str, schema: Schema | None = None, are_cells: bool = False
) -> Dataset:
    """Rows of a NumPy array or SciPy sparse matrix. Column j has the LIBSVM index j + 1.

    `are_cells` says that the values stand for a table's cells: NaN is then a missing value, and a
    categorical column holds positions among its categories.
    """
    matrix = _checked_matrix(given, allow_nan=are_cells)
    row_count, width = matrix.shape
    lines = np.arange(1, row_count + 1)
    notes: list[str] = []
    if schema is None:
        schema, targets = _array_schema(labels, matrix.shape, task)
        schema = replace(schema, span=overall_span(matrix))
    else:
        tokens = None
        if labels is not None:
            tokens = label_tokens(checked_labels(labels, row_count).tolist(), schema.classes)
        targets = later_targets(tokens, schema.classes, lines, ARRAY_SOURCE, notes)
    known = schema.indices
    if schema.kind == "table":
        if not are_cells and any(column.categories is not None for column in schema.columns):
            raise BoostSVMError("this model has categorical columns; give it a table, not an array")
        known = np.arange(1, len(schema.columns) + 1)
    if schema.kind != "libsvm" and width != len(known):
        raise BoostSVMError(f"X has {width} columns, but the model was trained on {len(known)}")
    features, unseen_norms = in_known_columns(matrix, np.arange(1, width + 1), known)
    return Dataset.of(ARRAY_SOURCE, schema, features, targets, lines, notes, unseen_norms)
