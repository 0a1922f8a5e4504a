"""A table of new rows, read by the schema of the training file."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import UNLABELLED, Column, Dataset, Schema
from boostsvm.data.formats.categories import match
from boostsvm.data.formats.cells import sampled
from boostsvm.data.infer.column_matching import matched_columns
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.date_features import NewDates
from boostsvm.data.infer.dates import look_like_dates
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.target import later_targets
from boostsvm.data.infer.totals import summary_rows, totals_text
from boostsvm.errors import quoted
from boostsvm.support.arrays import Floats, Matrix, Targets, from_columns

# What to do about a cell that is no number.
_REMEDY = "correct it, or check that the columns are those of the training file"
# At most this many columns with unknown categories are named.
_MOST_NAMED = 5


def _numbers(trained: Column, raw: RawColumn) -> Floats:
    return raw.hours(_REMEDY) if trained.is_time else raw.in_unit(trained.unit).numbers(_REMEDY)


def _features(table: RawTable, schema: Schema, raw_columns: list[RawColumn]) -> Matrix:
    unknown_counts = []
    dates = NewDates(table, _REMEDY)

    def values(trained: Column, raw: RawColumn) -> Floats:
        if trained.date_part is not None:
            return dates.values(trained, raw)
        if trained.categories is None:
            return _numbers(trained, raw)
        codes, unknown = match(raw.tokens, trained.categories)
        if unknown:
            count = np.count_nonzero(codes >= len(trained.categories))
            unknown_counts.append(f"{count} in {raw.title}, such as {quoted(unknown[0])}")
        return np.where(codes < 0, np.nan, codes)

    shape = len(table.lines), len(raw_columns)
    features = from_columns(map(values, schema.columns, raw_columns), shape, table.is_sparse)
    if unknown_counts:
        where = "; ".join(unknown_counts[:_MOST_NAMED])
        table.notes.append(f"cells with a category that training never saw: {where}")
    return features


def _targets(table: RawTable, schema: Schema, label: RawColumn | None) -> Targets:
    assert schema.label is not None
    if label is None:
        return later_targets(None, schema.classes, table.lines, table.source, table.notes)
    if schema.classes is None:
        targets = _numbers(schema.label, label)
    else:
        targets = later_targets(
            label.tokens, schema.classes, table.lines, table.source, table.notes
        )
    # A row of sums only loses its label, so that every row of the file still gets an answer.
    summary = summary_rows(table)
    if len(summary):
        targets = targets.copy()
        targets[summary] = np.nan if schema.classes is None else UNLABELLED
        table.notes.append(f"{totals_text(table, summary)}, and is not scored")
    return targets


def _tells_when(trained: Column, raw: RawColumn, table: RawTable) -> bool:
    """Whether a feature comes from a date, or from the time of day beside one.

    Those also tell which row a prediction is for, so they are passed on as an ID is.
    """
    if not trained.is_time:
        return trained.date_part is not None
    # A forecast may have only one date, which would pass for a category.
    return any(
        one.kind == "dates" or look_like_dates(sampled(one.words)) for one in table.beside(raw)
    )


def matched_table_dataset(table: RawTable, schema: Schema) -> Dataset:
    label_apart = table.columns.pop() if table.has_label_apart else None
    matched = matched_columns(table, schema)
    label = label_apart or matched.label
    features = _features(table, schema, matched.features)
    targets = _targets(table, schema, label)
    features_by_source = zip(schema.columns, matched.features, strict=True)
    used = {label, *(raw for one, raw in features_by_source if not _tells_when(one, raw, table))}
    unused = [raw.named_field for raw in table.columns[: table.filled_width] if raw not in used]
    data = Dataset.of(table.source, schema, features, targets, table.lines, table.notes)
    return replace(data, unused=tuple(unused))
