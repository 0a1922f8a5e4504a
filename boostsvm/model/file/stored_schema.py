"""A Schema as a model file holds it. A key that a file lacks must have a default here."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from boostsvm.data.dataset import DATE_PARTS, Column, Label, Schema, Span
from boostsvm.options.settings import DATE_ORDERS
from boostsvm.support import limits
from boostsvm.support.arrays import Ints
from boostsvm.support.records import decoded, require


def schema_keys(schema: Schema) -> dict[str, Any]:
    """The schema's part of the model's header. Its feature indices are stored as an array."""
    return {
        "kind": schema.kind,
        "classes": schema.classes,
        "columns": [asdict(column) for column in schema.columns],
        "label": schema.label and asdict(schema.label),
        "width": schema.width,
        "decimal": schema.decimal,
        "missing": schema.missing,
        "span": schema.span,
        "encoding": schema.encoding,
    }


def _span(stored: Any) -> Span:
    low, high = decoded(tuple[float, ...], stored)
    require(-limits.MAGNITUDE <= low <= high <= limits.MAGNITUDE)
    return low, high


def _optional(kind: Any, stored: Any) -> Any:
    return None if stored is None else decoded(kind, stored)


def _check_column(column: Column, table_width: int) -> None:
    require(0 <= column.position < table_width <= limits.TABLE_COLUMNS)
    if column.span is not None:
        _span(list(column.span))
    require(0 <= (column.missing_share or 0) <= 1)
    require(column.date_part in (None, *DATE_PARTS))
    require(column.date_order in (None, *DATE_ORDERS))


def _check(schema: Schema) -> None:
    require(schema.kind in ("libsvm", "table", "array"))
    require((np.diff(schema.indices) > 0).all())
    # A table has columns and a label column, and no other kind of data has either.
    is_table = schema.kind == "table"
    require(bool(schema.columns) == is_table)
    require((schema.label is not None) == is_table)
    for column in schema.columns:
        _check_column(column, schema.width)
    if schema.label is not None:
        _check_column(schema.label, schema.width)
    require(schema.decimal in (None, ".", ","))
    require(schema.classes is None or 2 <= len(schema.classes) <= limits.CLASSES)


def stored_schema(header: Mapping[str, Any], indices: Ints) -> Schema:
    """The header's schema. A damaged one raises one of `records.DAMAGE`."""
    span = header.get("span")
    schema = Schema(
        kind=header["kind"],
        classes=_optional(tuple[Label, ...], header["classes"]),
        indices=indices,
        columns=decoded(tuple[Column, ...], header["columns"]),
        label=_optional(Column, header["label"]),
        width=decoded(int, header["width"]),
        decimal=header.get("decimal"),
        missing=decoded(tuple[str, ...], header.get("missing", [])),
        span=None if span is None else _span(span),
        encoding=_optional(str, header.get("encoding")),
    )
    _check(schema)
    return schema
