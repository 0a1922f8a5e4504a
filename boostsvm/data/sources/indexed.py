"""Datasets whose features are known by index: LIBSVM files and arrays."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.data.dataset import Classes, Dataset, Schema
from boostsvm.data.formats.libsvm import SparseRows
from boostsvm.data.formats.tokens import MISSING, Tokens, by_value, number
from boostsvm.data.infer.drift import overall_span
from boostsvm.data.infer.missing_codes import check_target
from boostsvm.data.infer.target import check_classes, class_targets, later_targets, numeric_targets
from boostsvm.errors import BoostSVMError, DataError, option, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.support import limits
from boostsvm.support.arrays import (
    Floats,
    Ints,
    Matrix,
    Targets,
    assemble,
    distinct,
    entries,
    stays_dense,
)

ARRAY_SOURCE = "the array"


def _used_indices(indices: Ints) -> Ints:
    if indices.max(initial=0) <= len(indices):
        return np.flatnonzero(np.bincount(indices))
    return distinct(indices)


def _in_columns(
    rows: Ints, indices: Ints, values: Floats, count: int, known: Ints
) -> tuple[Matrix, Floats]:
    """The entries in the known columns, and each row's squared norm in the others."""
    if len(indices) and known.max(initial=0) <= len(indices) >= indices.max():
        places = np.full(len(indices) + 1, -1)
        places[known] = np.arange(len(known))
        columns = places[indices]
    else:
        columns = np.searchsorted(known, indices)
        columns[np.append(known, -1)[columns] != indices] = -1
    unseen_norms = np.zeros(count)
    if (other := columns < 0).any():
        unseen_norms += np.bincount(rows[other], values[other] ** 2, count)
        rows, columns, values = rows[~other], columns[~other], values[~other]
    return assemble(rows, columns, values, (count, len(known))), unseen_norms


def in_known_columns(matrix: Matrix, own: Ints, known: Ints) -> tuple[Matrix, Floats]:
    """As `_in_columns`, for a matrix whose columns have the indices `own`."""
    if not stays_dense(matrix, len(known)):
        rows, places, values = entries(matrix)
        return _in_columns(rows, own[places], values, matrix.shape[0], known)
    places = np.where(np.isin(known, own), np.searchsorted(own, known), -1)
    features = matrix.take(places, axis=1)
    features[:, places < 0] = 0
    return features, (matrix[:, ~np.isin(own, known)] ** 2).sum(axis=1)


def _libsvm_labels(parsed: SparseRows, source: str, missing: Sequence[str]) -> Tokens | None:
    """Labels are numbers to LIBSVM, so each is given the first spelling of its value."""
    codes = [value for value in map(number, missing) if value is not None]
    for entry in np.flatnonzero(np.isin(parsed.values, codes))[:1] if codes else ():
        cause = f"{parsed.values[entry]:g} is a missing value, which only a table can hold"
        raise DataError(source, f"{cause}; remove the row", int(parsed.lines[parsed.rows[entry]]))
    if parsed.labels is None:
        return None
    words = parsed.labels.words
    has_text = any(number(word) is None and word not in missing for word in words)
    key = str if has_text else by_value
    first: dict[Hashable, str] = dict.fromkeys(map(key, missing), MISSING)
    return Tokens([first.setdefault(key(word), word) for word in words], parsed.labels.codes)


def _libsvm_targets(
    labels: Tokens | None, parsed: SparseRows, source: str, options: ReadOptions
) -> tuple[Classes, Targets]:
    lines, classes = parsed.lines, None
    if labels is None:
        remedy = f"start each row with its label, or give their file as {option('labels')}"
        raise DataError(source, f"the label is missing; {remedy}", int(lines[0]))
    targets: Targets
    if options.task == "regression":
        targets = numeric_targets(labels, lines, source)
    else:
        classes, targets = class_targets(labels, lines, source, options.task, parsed.notes)
    is_stated = np.array([word == MISSING for word in labels.words])[labels.codes]
    for row in np.flatnonzero((np.isnan(targets) if classes is None else targets < 0) & ~is_stated):
        cause = f"{quoted(labels.words[labels.codes[row]])} is not a label"
        raise DataError(source, f"{cause}; correct it or remove the row", int(lines[row]))
    if classes is None and not options.keep:
        check_target(targets.astype(float), lines, source, 1)
    return classes, targets


def libsvm_dataset(
    parsed: SparseRows, source: str, options: ReadOptions, schema: Schema | None
) -> Dataset:
    lines, notes = parsed.lines, parsed.notes
    missing = (*(schema.missing if schema else ()), *options.missing)
    labels = _libsvm_labels(parsed, source, missing)
    if schema is not None:
        targets = later_targets(labels, schema.classes, lines, source, notes)
    else:
        known = _used_indices(parsed.indices)
        if len(known) > limits.FEATURES:
            raise DataError(source, f"it has over {limits.FEATURES:,} features; select fewer")
        classes, targets = _libsvm_targets(labels, parsed, source, options)
        schema = Schema("libsvm", classes, known, missing=missing, span=overall_span(parsed.values))
    features, unseen_norms = _in_columns(
        parsed.rows, parsed.indices, parsed.values, len(lines), schema.indices
    )
    return Dataset.of(source, schema, features, targets, lines, notes, unseen_norms)


def _checked_matrix(given: Any, allow_nan: bool) -> Matrix:
    try:
        if hasattr(given, "tocsr"):
            from scipy.sparse import csr_array

            matrix = csr_array(given, dtype=float, copy=True)
            matrix.sum_duplicates()
            values = matrix.data
        else:
            values = matrix = np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise BoostSVMError(f"X must be a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise BoostSVMError(f"X must be 2-D, with rows and columns, not of shape {matrix.shape}")
    if (abs(values) > limits.MAGNITUDE).any():
        raise BoostSVMError("X holds infinity or a value beyond ±1e100; correct or remove it")
    if not allow_nan and np.isnan(values).any():
        raise BoostSVMError("X holds NaN; impute it, or give a DataFrame, which may have gaps")
    return matrix


def checked_labels(given: Any, rows: int) -> Any:
    labels = np.asarray(given)
    if labels.shape != (rows,):
        cause = f"y must hold one label for each of X's {rows} rows, not the shape {labels.shape}"
        raise BoostSVMError(cause + f"; {option('label')} names a column" * isinstance(given, str))
    if labels.dtype.kind == "O":
        kinds = {isinstance(label, str | bytes) for label in labels}
        labels = np.array(labels.tolist()) if len(kinds) == 1 else labels
    if labels.dtype.kind not in "biufSU":
        raise BoostSVMError("y must be all numbers or all text, with none missing")
    return np.strings.decode(labels, errors="replace") if labels.dtype.kind == "S" else labels


def _array_schema(labels: Any, shape: tuple[int, int], task: str) -> tuple[Schema, Any]:
    labels, indices = checked_labels(labels, shape[0]), np.arange(1, shape[1] + 1)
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
    """Labels held in memory. One that equals a class is that class; text counts as spelled."""
    known = {label: str(label) for label in classes or ()}
    spelled = {label: known.get(label, str(label)) for label in dict.fromkeys(labels)}
    is_text = isinstance(labels[0], str)
    return Tokens.of(list(map(spelled.__getitem__, labels)), exact=is_text)


def array_dataset(
    given: Any, labels: Any, task: str, schema: Schema | None = None, are_cells: bool = False
) -> Dataset:
    """Rows of a NumPy array or SciPy sparse matrix. Column j has the LIBSVM index j + 1.

    If the values `are_cells` of a table, NaN is missing and a category is its position.
    """
    matrix = _checked_matrix(given, allow_nan=are_cells)
    count, width = matrix.shape
    lines = np.arange(1, count + 1)
    notes: list[str] = []
    if schema is None:
        schema, targets = _array_schema(labels, matrix.shape, task)
        schema = replace(schema, span=overall_span(matrix))
    else:
        held = None if labels is None else checked_labels(labels, count).tolist()
        tokens = None if held is None else label_tokens(held, schema.classes)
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
