"""Datasets from MATLAB files, which hold a matrix of features and a vector of labels.

A dense matrix is read as a table without a header. A sparse one, as LIBSVM's libsvmread makes it,
is read as LIBSVM rows.
"""

from typing import Any, NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.formats.libsvm.reader import SparseRows
from boostsvm.data.formats.matlab import read_variables
from boostsvm.data.formats.sizes import PROGRAM_BYTES, check_column_count, check_row_count
from boostsvm.data.formats.tokens import Tokens
from boostsvm.data.formats.values import texts_of
from boostsvm.data.sources.from_cells import sparse_rows, table_rows
from boostsvm.data.sources.unpacking import Content
from boostsvm.errors import DataError, listed, option, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.support import limits
from boostsvm.support.arrays import Matrix, dense, entries, is_dense
from boostsvm.support.memory import require_memory

# An upper bound, as measured, on what preparing takes for each cell of a dense matrix.
_BYTES_PER_CELL = 60
# The same for each entry of a sparse one.
_BYTES_PER_ENTRY = 100


class _Variables:
    """A file's variables, and which of them are the features and the labels."""

    def __init__(self, arrays: dict[str, Any], source: str) -> None:
        self.arrays = arrays
        self.source = source

    def _refusal(self, cause: str, remedy: str) -> DataError:
        held = []
        for name, array in self.arrays.items():
            shape = "not readable" if array is None else "{}×{}".format(*array.shape)
            held.append(f"{quoted(name)} ({shape})")
        return DataError(self.source, f"{cause} among {listed(held, 30) or 'none'}; {remedy}")

    def _ambiguity(self, cause: str) -> DataError:
        return self._refusal(cause, f"name both, as in {self.source}/MATRIX,LABELS")

    def features(self, wanted: str | None) -> str:
        """The name of the one numeric matrix. A vector counts only where there is no matrix."""
        numeric = {
            name: array.shape
            for name, array in self.arrays.items()
            if array is not None and array.dtype.kind != "O" and wanted in (None, name)
        }
        matrices = [name for name, shape in numeric.items() if min(shape) > 1]
        vectors = [name for name, shape in numeric.items() if max(shape) > 1]
        found = matrices or vectors or list(numeric)
        if not found:
            named = "" if wanted is None else f" called {quoted(wanted)}"
            remedy = "save a plain matrix, not a table or a struct"
            raise self._refusal(f"there is no matrix of numbers{named}", remedy)
        if len(found) > 1:
            raise self._ambiguity("several variables could be the features")
        return found[0]

    def vectors(self, length: int, features: str) -> list[str]:
        """The names of the rows and columns of that length, other than the features."""
        shapes = ((length, 1), (1, length))
        return [
            name
            for name, array in self.arrays.items()
            if name != features and array is not None and array.shape in shapes
        ]

    def labels(self, features: str, wanted: str | None, is_needed: bool) -> str | None:
        """The name of the one vector with a value for each row, if there is such a vector."""
        rows, columns = self.arrays[features].shape
        found = [name for name in self.vectors(rows, features) if wanted in (None, name)]
        if len(found) > 1:
            raise self._ambiguity("several variables could be the labels")
        if found:
            return found[0]
        if wanted is not None or is_needed:
            named = "" if wanted is None else f" called {quoted(wanted)}"
            cause = (
                f"no vector{named} has a label for each of the {rows} rows of {quoted(features)}"
            )
            if self.vectors(columns, features):
                raise self._refusal(cause, "transpose the matrix if its columns are the samples")
            remedy = f"add one, or give {option('label')} a column or {option('labels')} a file"
            raise self._refusal(cause, remedy)
        return None


class _Selection(NamedTuple):
    features: Matrix
    labels: Field | None


def _labels_name(
    variables: _Variables, features: str, options: ReadOptions, schema: Schema | None
) -> str | None:
    """The vector of labels, where the path does not name one."""
    if options.labels is not None:
        return None
    if schema is None:
        if options.label in variables.arrays:
            return variables.labels(features, str(options.label), is_needed=True)
        if options.label is not None:
            # The label is a column of the matrix.
            return None
        return variables.labels(features, None, is_needed=len(variables.arrays) > 1)
    trained = schema.label.name if schema.label else None
    if trained in variables.vectors(variables.arrays[features].shape[0], features):
        return trained
    return variables.labels(features, None, is_needed=False)


def _label_field(name: str, vector: Any) -> Field:
    labels = dense(vector).ravel()
    if labels.dtype.kind == "O":
        # A character matrix pads its rows with spaces.
        return Field(name, [text.strip() for text in texts_of(labels.tolist())])
    return Field(name, labels.astype(float))


def _select(
    variables: _Variables, path_inside: str, options: ReadOptions, schema: Schema | None
) -> _Selection:
    """`path_inside` is what follows the file's name: nothing, MATRIX or MATRIX,LABELS."""
    wanted_features, _, wanted_labels = path_inside.partition(",")
    features = variables.features(wanted_features or None)
    check_row_count(variables.arrays[features].shape[0], variables.source)
    if wanted_labels:
        name = variables.labels(features, wanted_labels, is_needed=True)
    else:
        name = _labels_name(variables, features, options, schema)
    labels = None if name is None else _label_field(name, variables.arrays[name])
    return _Selection(variables.arrays[features], labels)


def _as_table(selection: _Selection, source: str, memory: int) -> Table:
    rows, columns = selection.features.shape
    check_column_count(columns, source)
    require_memory(PROGRAM_BYTES + _BYTES_PER_CELL * rows * columns, memory, f"reading {source}")
    matrix = np.asfortranarray(dense(selection.features), dtype=float)
    table = Table([Field(None, column) for column in matrix.T], np.arange(1, rows + 1))
    return table if selection.labels is None else table.with_labels(selection.labels)


def _as_libsvm_rows(selection: _Selection, source: str, memory: int) -> SparseRows:
    matrix, labels = selection
    # A sparse matrix's size is the number of its entries.
    require_memory(PROGRAM_BYTES + _BYTES_PER_ENTRY * matrix.size, memory, f"reading {source}")
    rows, columns, values = entries(matrix if is_dense(matrix) else matrix.tocsr())
    values = values.astype(float)
    is_usable = abs(values) <= limits.MAGNITUDE
    if not is_usable.all():
        cause = (
            f"sparse rows cannot hold {values[is_usable.argmin()]}; correct it or remove the row"
        )
        raise DataError(source, cause, int(rows[is_usable.argmin()]) + 1)
    tokens = None if labels is None else Tokens.of(list(labels.texts()))
    lines = np.arange(1, matrix.shape[0] + 1)
    return SparseRows(tokens, lines, rows, columns.astype(np.int64) + 1, values, [])


def matlab_dataset(
    content: Content, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    variables = _Variables(read_variables(content.data, source, memory), source)
    selection = _select(variables, content.inside, options, schema)
    if selection.labels is not None:
        options = options.updated(label=None, labels=None)
    # New rows are read as the training rows were, whether they are dense or sparse.
    is_table = is_dense(selection.features) if schema is None else schema.kind == "table"
    if is_table:
        return table_rows(_as_table(selection, source, memory), source, options, schema, memory)
    return sparse_rows(_as_libsvm_rows(selection, source, memory), source, options, schema, memory)
