"""The one line that tells a user what was read."""

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.errors import counted, listed, quoted
from boostsvm.support.arrays import stored_values

# The line gives the sizes of at most this many classes.
_LISTED_CLASSES = 30


def _features_text(schema: Schema) -> str:
    if not schema.columns:
        # As in LIBSVM, the highest index counts the features. Index 0 is one more.
        has_index_zero = 0 in schema.indices[:1]
        return counted(schema.indices.max(initial=0) + has_index_zero, "feature")
    text = counted(len(schema.columns), "feature")
    categorical = sum(column.categories is not None for column in schema.columns)
    return f"{text} ({categorical} categorical)" if categorical else text


def _labels_text(dataset: Dataset) -> str:
    schema = dataset.schema
    targets = dataset.targets[dataset.labelled]
    if not len(targets):
        return "no labels"
    place = "the first field" if schema.label is None else schema.label.title
    if schema.classes is None:
        return f"target in {place}, from {targets.min():g} to {targets.max():g}"
    counts = np.bincount(targets, minlength=len(schema.classes))
    names = [label if str(label).isprintable() else quoted(label) for label in schema.classes]
    # The counts go on past the names if new rows have classes that training never saw.
    sizes = [f"{name}: {count}" for name, count in zip(names, counts, strict=False)]
    return f"label in {place}, {len(names)} classes ({listed(sizes, _LISTED_CLASSES)})"


def describe(dataset: Dataset) -> str:
    parts = [counted(len(dataset), "row"), _features_text(dataset.schema)]
    if dataset.schema.kind == "table":
        missing = np.isnan(stored_values(dataset.features)).sum()
        if missing:
            parts.append(counted(missing, "missing value"))
    parts.append(_labels_text(dataset))
    if dataset.is_weighted:
        parts.append("with row weights")
    if dataset.time_order is not None:
        parts.append(f"timed by {dataset.time_order.how}")
    return f"{dataset.source}: {', '.join(parts)}"
