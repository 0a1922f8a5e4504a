"""A Dataset that was read on its own, put into the columns and classes of another's schema."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import Column, Dataset, Schema
from boostsvm.data.formats.categories import match
from boostsvm.data.formats.tokens import MISSING, Tokens
from boostsvm.data.infer.column_matching import places_by_name, require_places
from boostsvm.data.infer.target import later_targets
from boostsvm.data.sources.indexed import in_known_columns
from boostsvm.errors import DataError
from boostsvm.support.arrays import Floats, Matrix, Targets, columns_of, from_columns, is_dense


def _targets(data: Dataset, schema: Schema, notes: list[str]) -> Targets:
    """The rows' targets, as codes of the classes of `schema` or as numbers."""
    if data.schema.classes is None:
        tokens = Tokens.of(data.targets.astype(str).tolist())
    else:
        # Codes past the classes are lowered to MISSING's. UNLABELLED is -1, and so picks it too.
        words = [*map(str, data.schema.classes), MISSING]
        is_exact = data.schema.kind == "array" and isinstance(data.schema.classes[0], str)
        tokens = Tokens(words, np.minimum(data.targets, len(words) - 1), is_exact)
    return later_targets(tokens, schema.classes, data.lines, data.source, notes)


def _cells(cells: Floats, own: Column, wanted: Column) -> Floats:
    """A column's cells, with its own categories' codes replaced by those of the `wanted` column."""
    if own.categories is None or wanted.categories is None:
        return cells
    places = np.where(np.isnan(cells), -1, cells).astype(np.int64)
    codes = match(Tokens([*own.categories, MISSING], places), wanted.categories)[0]
    return np.where(codes < 0, np.nan, codes)


def _meaning(column: Column) -> tuple[bool, str | None, str | None]:
    """Whether the column holds numbers, in which unit, and which part of a date it is."""
    return column.categories is None, column.unit, column.date_part


def _named_apart(column: Column) -> Column:
    """The features of a date share their column's name, so each needs one of its own."""
    return replace(column, name=column.feature_name) if column.date_part else column


def _table_features(data: Dataset, schema: Schema) -> Matrix | None:
    """A table's features in the schema's columns, or None if they hold other kinds of value."""
    own = data.schema.columns
    places = list(range(len(own)))
    if data.schema.has_names and schema.has_names:
        wanted = [_named_apart(column) for column in schema.columns]
        found = places_by_name(wanted, [_named_apart(column).name for column in own])
        places = require_places(schema.columns, found, data.source)
    matched = [own[place] for place in places]
    if list(map(_meaning, matched)) != list(map(_meaning, schema.columns)):
        return None
    if data.schema.label and schema.label and data.schema.label.unit != schema.label.unit:
        return None
    features = data.features[:, places]
    cells = map(_cells, columns_of(features), matched, schema.columns)
    return from_columns(cells, (len(data), len(places)), sparse=not is_dense(features))


def aligned(data: Dataset, schema: Schema) -> Dataset:
    """The rows as they would be, had they been read as new rows for that schema."""
    own = data.schema
    if own is schema:
        return Dataset.of(
            data.source, schema, data.features, data.targets, data.lines, [], data.unseen_norms
        )
    features = None
    unseen_norms = None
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
