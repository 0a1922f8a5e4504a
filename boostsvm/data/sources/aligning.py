"""A Dataset that was read on its own, put into the columns and classes of another's schema."""

import numpy as np

from boostsvm.data.dataset import Column, Dataset, Schema
from boostsvm.data.formats.tokens import MISSING, Tokens, match
from boostsvm.data.infer.new_rows import places_by_name, require_places
from boostsvm.data.infer.target import later_targets
from boostsvm.data.sources.indexed import in_known_columns
from boostsvm.errors import DataError
from boostsvm.support.arrays import Floats, Matrix, Targets, columns_of, from_columns, is_dense


def _targets(data: Dataset, schema: Schema, notes: list[str]) -> Targets:
    if data.schema.classes is None:
        tokens = Tokens.of(data.targets.astype(str).tolist())
    else:
        # Codes past the classes, and UNLABELLED, are rows without a known label.
        words = [*map(str, data.schema.classes), MISSING]
        is_exact = data.schema.kind == "array" and isinstance(data.schema.classes[0], str)
        tokens = Tokens(words, np.minimum(data.targets, len(words) - 1), is_exact)
    return later_targets(tokens, schema.classes, data.lines, data.source, notes)


def _cells(cells: Floats, own: Column, wanted: Column) -> Floats:
    if own.categories is None or wanted.categories is None:
        return cells
    places = np.where(np.isnan(cells), -1, cells).astype(np.int64)
    codes = match(Tokens([*own.categories, MISSING], places), wanted.categories)[0]
    return np.where(codes < 0, np.nan, codes)


def _meaning(column: Column) -> tuple[bool, str | None]:
    """Whether it holds numbers, and in which unit."""
    return column.categories is None, column.unit


def _table_features(data: Dataset, schema: Schema) -> Matrix | None:
    own, places = data.schema.columns, list(range(len(data.schema.columns)))
    if all(any(column.name for column in side) for side in (own, schema.columns)):
        found = places_by_name(schema.columns, [column.name for column in own])
        places = require_places(schema.columns, found, data.source)
    if [_meaning(own[place]) for place in places] != list(map(_meaning, schema.columns)):
        return None
    if data.schema.label and schema.label and data.schema.label.unit != schema.label.unit:
        return None
    given, shape = data.features[:, places], (len(data), len(places))
    cells = map(_cells, columns_of(given), [own[place] for place in places], schema.columns)
    return from_columns(cells, shape, not is_dense(given))


def aligned(data: Dataset, schema: Schema) -> Dataset:
    if data.schema is schema:
        return Dataset.of(
            data.source, schema, data.features, data.targets, data.lines, [], data.unseen_norms
        )
    own, features, unseen_norms = data.schema, None, None
    widths_differ = own.kind == schema.kind == "array" and len(own.indices) != len(schema.indices)
    if own.kind == schema.kind == "table":
        features = _table_features(data, schema)
    elif "table" not in (own.kind, schema.kind) and not widths_differ:
        features, unseen_norms = in_known_columns(data.features, own.indices, schema.indices)
    if features is None:
        cause = "its columns are not those of the training data; give its path, or the same columns"
        raise DataError(data.source, cause)
    notes: list[str] = []
    targets = _targets(data, schema, notes)
    return Dataset.of(data.source, schema, features, targets, data.lines, notes, unseen_norms)
