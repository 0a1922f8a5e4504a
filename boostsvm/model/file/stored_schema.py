"""A Schema as a model file holds it. A key that a file lacks must have a default here."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from boostsvm.data.dataset import Column, Label, Schema, Span
from boostsvm.support import limits
from boostsvm.support.arrays import Ints
from boostsvm.support.records import decoded, require


def schema_keys(schema: Schema) -> dict[str, Any]:
    """Keys of the model's header. The indices are stored as an array."""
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


def stored_schema(header: Mapping[str, Any], indices: Ints) -> Schema:
    classes, label, span = header["classes"], header["label"], header.get("span")
    schema = Schema(
        header["kind"],
        None if classes is None else decoded(tuple[Label, ...], classes),
        indices,
        decoded(tuple[Column, ...], header["columns"]),
        None if label is None else decoded(Column, label),
        decoded(int, header["width"]),
        header.get("decimal"),
        decoded(tuple[str, ...], header.get("missing", [])),
        None if span is None else _span(span),
        None if header.get("encoding") is None else decoded(str, header["encoding"]),
    )
    require(schema.kind in ("libsvm", "table", "array") and (np.diff(indices) > 0).all())
    require((schema.kind == "table") == (label is not None) == bool(schema.columns))
    for column in (*schema.columns, *filter(None, [schema.label])):
        require(0 <= column.position < schema.width <= limits.TABLE_COLUMNS)
        require(column.span is None or _span(list(column.span)))
        require(0 <= (column.missing_share or 0) <= 1)
    require(schema.decimal in (None, ".", ","))
    require(classes is None or 2 <= len(classes) <= limits.CLASSES)
    return schema
