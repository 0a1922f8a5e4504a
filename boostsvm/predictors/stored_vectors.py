"""The pool of support vectors as a model file holds it, in the smallest of three forms."""

import numpy as np

from boostsvm.support.arrays import Matrix, assemble, count_nonzero, entries, is_dense
from boostsvm.support.memory import require_memory
from boostsvm.support.records import require
from boostsvm.support.stored_parts import (
    StoredParts,
    require_below,
    require_moderate,
    require_vectors,
)


def write_vectors(vectors: Matrix, parts: StoredParts) -> None:
    parts.header["vectors"] = vectors.shape
    arrays = parts.arrays
    if is_dense(vectors) and 2 * count_nonzero(vectors) > vectors.size:
        # Scaled one-hot columns are mostly at their least value, as sparse ones are mostly zero.
        least = vectors.min(axis=0)
        is_above = vectors > least
        if 2 * count_nonzero(is_above) > vectors.size:
            arrays["vector_matrix"] = np.ascontiguousarray(vectors)
            return
        rows, columns = np.nonzero(is_above)
        arrays["vector_least"] = least
        arrays["vector_above"] = vectors[is_above]
    else:
        rows, columns, arrays["vector_values"] = entries(vectors)
    arrays["vector_rows"] = rows.astype(np.int32)
    arrays["vector_columns"] = columns.astype(np.int32)


def read_vectors(parts: StoredParts, count: int, width: int, memory: int) -> Matrix:
    if "vector_matrix" in parts.arrays:
        matrix = parts.floats("vector_matrix", 2)
        require(matrix.shape == (count, width))
        require_moderate(matrix)
        return matrix
    has_least = "vector_least" in parts.arrays
    rows = parts.indices("vector_rows")
    columns = parts.indices("vector_columns")
    values = parts.floats("vector_above" if has_least else "vector_values")
    require_vectors(rows, columns, values)
    require_below(rows, count)
    require_below(columns, width)
    require_moderate(values)
    if not has_least:
        return assemble(rows, columns, values, (count, width))
    least = parts.floats("vector_least").reshape(width)
    require_moderate(least)
    require_memory(8 * count * width, memory, "the model", "train a smaller one")
    vectors = np.tile(least, (count, 1))
    vectors[rows, columns] = values
    return vectors
