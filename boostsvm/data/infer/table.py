"""From a training table's columns to a Dataset and its schema.

This is where reading a training table starts, once `sheet` has found its rows and header.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Classes, Column, Dataset, Schema
from boostsvm.data.formats.categories import categorise
from boostsvm.data.infer.column_options import option_for
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.date_features import date_features
from boostsvm.data.infer.drift import with_statistics
from boostsvm.data.infer.durations import hours
from boostsvm.data.infer.label import check_not_measured
from boostsvm.data.infer.missing_codes import check_target, missing_code, missing_code_text
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.roles import Roles, assign_roles
from boostsvm.data.infer.target import class_targets
from boostsvm.data.infer.time_columns import (
    check_earliest_row_is_first,
    stated_time_order,
    with_found_time_order,
)
from boostsvm.data.infer.totals import leave_out_totals
from boostsvm.data.weights import with_weights
from boostsvm.errors import DataError, listed, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import Floats, Matrix, Targets, from_columns

# A column with up to this many categories gets no warning.
_FEW_CATEGORIES = 20
# Nor does one that has this many rows for each.
_ROWS_PER_CATEGORY = 4
# At most this many likely codes for a missing value get a warning.
_MOST_CODES_NAMED = 5


class _Target(NamedTuple):
    column: Column
    classes: Classes
    values: Targets


def _check_times(table: RawTable, raw: RawColumn) -> None:
    """Say how the times are read, and refuse a mix of H:MM:SS with what may be MM:SS."""
    word_by_colons = {word.count(":"): word for word in raw.words}
    if 1 in word_by_colons and 2 in word_by_colons:
        examples = f"{quoted(word_by_colons[1])} beside {quoted(word_by_colons[2])}"
        cause = f"{examples} in {raw.title} could start with hours or with minutes"
        remedy = f"write all as H:MM:SS, or add {option_for('keep', raw)} for hours"
        raise DataError(table.source, f"{cause}; {remedy}")
    example = raw.words[0]
    reading = f"{raw.title} is read as hours, {quoted(example)} as {hours(example) or 0:.4g}"
    categorical = option_for("categorical", raw)
    table.notes.append(f"{reading}; {categorical} makes categories of it")


def _numeric_column(
    table: RawTable, raw: RawColumn, roles: Roles, remedy: str
) -> tuple[Column, Floats]:
    if raw.kind != "times":
        return Column(raw.position, raw.name, unit=raw.unit), raw.numbers(remedy)
    if raw.position not in roles.kept:
        _check_times(table, raw)
    return Column(raw.position, raw.name, is_time=True), raw.hours(remedy)


def _feature(table: RawTable, raw: RawColumn, roles: Roles) -> tuple[Column, Floats]:
    drop = option_for("drop", raw)
    is_stated_categorical = raw.position in roles.categorical
    if not is_stated_categorical and raw.kind in ("numbers", "times"):
        categorical = option_for("categorical", raw)
        remedy = f"correct it (? is a missing value), or add {categorical} or {drop}"
        return _numeric_column(table, raw, roles, remedy)
    categories, codes, remark = categorise(raw.tokens, as_spelled=is_stated_categorical)
    if len(categories) > max(_FEW_CATEGORIES, len(codes) // _ROWS_PER_CATEGORY):
        found = f"{len(categories)} categories, such as {quoted(categories[0])}"
        table.notes.append(f"{raw.title} is read as {found}; {drop} leaves it out")
    if remark:
        table.notes.append(f"in {raw.title}, {remark}")
    return Column(raw.position, raw.name, categories), np.where(codes < 0, np.nan, codes)


def _features(table: RawTable, roles: Roles) -> tuple[list[Column], Matrix]:
    # A date gives several features, so dates are read first, to know the matrix's width.
    of_dates = {
        raw: date_features(table, raw)
        for raw in roles.features
        if raw.kind == "dates" and raw.position not in roles.categorical
    }
    columns = []

    # The values come one column at a time, so that a sparse table is never dense as a whole.
    # `columns` fills up as they are taken.
    def feature_values() -> Iterator[Floats]:
        for raw in roles.features:
            for column, values in of_dates.get(raw) or [_feature(table, raw, roles)]:
                columns.append(column)
                yield values

    width = len(roles.features) - len(of_dates) + sum(map(len, of_dates.values()))
    return columns, from_columns(feature_values(), (len(table.lines), width), table.is_sparse)


def _missing_code_notes(columns: list[RawColumn]) -> list[str]:
    titles_by_code: dict[float, list[str]] = {}
    for raw in columns:
        code = missing_code(raw.values) if raw.kind == "numbers" else None
        if code is not None:
            titles_by_code.setdefault(code, []).append(raw.title)
    notes = [missing_code_text(code, listed(titles, 4)) for code, titles in titles_by_code.items()]
    return notes[:_MOST_CODES_NAMED]


def _target(table: RawTable, roles: Roles, task: str) -> _Target:
    label = roles.label
    is_stated_categorical = label.position in roles.categorical
    if task == "auto" and (is_stated_categorical or label.declared not in (None, "numbers")):
        task = "classification"
    if task == "auto":
        check_not_measured(label, table.source)
    if task == "regression":
        remedy = "a regression needs one, so correct it"
        column, values = _numeric_column(table, label, roles, remedy)
        target = _Target(column, None, values)
    else:
        classes, codes = class_targets(
            label.tokens, table.lines, table.source, task, table.notes, is_stated_categorical
        )
        target = _Target(Column(label.position, label.name), classes, codes)
    if not label.is_text and label.position not in roles.kept:
        check_target(label.values, table.lines, table.source, label.position + 1)
    return target


def _row_weights(table: RawTable, roles: Roles, options: ReadOptions) -> Floats | None:
    if roles.weight is not None:
        return roles.weight.numbers("a weight must be one, so correct it")
    return table.weights if options.weight is None else None


def table_dataset(table: RawTable, options: ReadOptions) -> Dataset:
    leave_out_totals(table, options)
    roles = assign_roles(table, options)
    columns, features = _features(table, roles)
    target = _target(table, roles, options.task)
    unvouched = [raw for raw in roles.features if raw.position not in roles.kept]
    table.notes += _missing_code_notes(unvouched)
    has_marks = options.decimal or any(raw.decimal_evidence.has_marks for raw in table.columns)
    schema = Schema(
        kind="table",
        classes=target.classes,
        indices=np.empty(0, dtype=np.int64),
        columns=with_statistics(columns, features),
        label=target.column,
        width=table.filled_width,
        decimal=table.format.decimal if has_marks else None,
        missing=table.missing,
    )
    time_order = stated_time_order(table, roles.time) if roles.time else None
    data = Dataset.of(table.source, schema, features, target.values, table.lines, table.notes)
    weights = _row_weights(table, roles, options)
    if weights is not None:
        data = with_weights(data, weights)
    data = replace(data, subjects=roles.subjects, time_order=time_order)
    # A date that is left out or dropped still tells when each row was.
    all_but_label = [raw for raw in table.columns if raw is not roles.label]
    if options.time is None:
        return with_found_time_order(data, table, all_but_label)
    if options.time == "rows":
        check_earliest_row_is_first(table, all_but_label)
    return data
