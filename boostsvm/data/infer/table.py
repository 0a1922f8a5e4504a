"""From a training table's columns to a Dataset and its schema."""

from collections import defaultdict
from dataclasses import replace
from operator import methodcaller

import numpy as np

from boostsvm.data.dataset import Classes, Column, Dataset, Schema
from boostsvm.data.formats.tokens import categorise
from boostsvm.data.infer.columns import RawColumn, RawTable, loose_name
from boostsvm.data.infer.dates import hours
from boostsvm.data.infer.drift import with_statistics
from boostsvm.data.infer.label import CLASS_NAME, MOST_NUMBERED_CLASSES
from boostsvm.data.infer.missing_codes import check_target, code_text, missing_code
from boostsvm.data.infer.roles import Roles, assign_roles
from boostsvm.data.infer.target import (
    CLASSIFICATION,
    REGRESSION,
    check_not_continuous,
    class_targets,
    continuous_target,
)
from boostsvm.data.infer.totals import leave_out_totals
from boostsvm.data.weights import with_weights
from boostsvm.errors import DataError, listed, option, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import Floats, Targets, from_columns

# Past this many categories, with fewer rows than this for each, a column gets a warning.
_MANY_CATEGORIES, _FEW_ROWS_EACH = 20, 4


def _check_times(table: RawTable, raw: RawColumn) -> None:
    keep, categorical = (option(key, raw.position + 1) for key in ("keep", "categorical"))
    by_fields = dict(zip(map(methodcaller("count", ":"), raw.words), raw.words, strict=True))
    if 1 in by_fields and 2 in by_fields:
        short, long = quoted(by_fields[1]), quoted(by_fields[2])
        cause = f"{short} beside {long} in {raw.title} could start with hours or with minutes"
        raise DataError(table.source, f"{cause}; write all as H:MM:SS, or add {keep} for hours")
    reading = (
        f"{raw.title} is read as hours, {quoted(raw.words[0])} as {hours(raw.words[0]) or 0:.4g}"
    )
    table.notes.append(f"{reading}; {categorical} makes categories of it")


def _numeric_column(raw: RawColumn, remedy: str) -> tuple[Column, Floats]:
    if raw.kind == "times":
        return Column(raw.position, raw.name, is_time=True), raw.hours(remedy)
    return Column(raw.position, raw.name, unit=raw.unit), raw.numbers(remedy)


def _feature(raw: RawColumn, is_forced: bool, notes: list[str]) -> tuple[Column, Floats]:
    drop, categorical = (option(key, raw.position + 1) for key in ("drop", "categorical"))
    if not is_forced and raw.kind in ("numbers", "times"):
        remedy = f"correct it (? is a missing value), or add {categorical} or {drop}"
        return _numeric_column(raw, remedy)
    categories, codes, remark = categorise(raw.tokens, as_spelled=is_forced)
    if len(categories) > max(_MANY_CATEGORIES, len(codes) // _FEW_ROWS_EACH):
        found = f"{len(categories)} categories, such as {quoted(categories[0])}"
        notes.append(f"{raw.title} is read as {found}; {drop} leaves it out")
    if remark:
        notes.append(f"in {raw.title}, {remark}")
    return Column(raw.position, raw.name, categories), np.where(codes < 0, np.nan, codes)


def _missing_code_notes(columns: list[RawColumn]) -> list[str]:
    titles = defaultdict(list)
    for raw in columns:
        if raw.kind == "numbers" and (code := missing_code(raw.values)) is not None:
            titles[code].append(raw.title)
    return [code_text(code, listed(where, 4)) for code, where in list(titles.items())[:5]]


def _targets(table: RawTable, roles: Roles, task: str) -> tuple[Column, Classes, Targets]:
    label, source, lines = roles.label, table.source, table.lines
    is_forced = label.position in roles.categorical
    if task == "auto" and (is_forced or label.declared not in (None, "numbers")):
        task = "classification"
    if task == "auto" and label.declared == "numbers" and label.distinct > 2:
        cause = f"the label, {label.title}, is declared numeric"
        raise DataError(source, f"{cause}; add {REGRESSION} or {CLASSIFICATION}")
    has_many = label.kind == "numbers" and len(label.levels) > MOST_NUMBERED_CLASSES
    if task == "auto" and has_many and not CLASS_NAME.fullmatch(loose_name(label.name)):
        raise continuous_target(source, label.levels)
    if task == "auto" and label.kind == "times":
        check_not_continuous(source, label.hours("correct it"))
    if task == "auto" and label.unit is not None:
        check_not_continuous(source, label.values)
    targets: Targets
    if task == "regression":
        if label.kind == "times" and label.position not in roles.kept:
            _check_times(table, label)
        classes = None
        column, targets = _numeric_column(label, "a regression needs one, so correct it")
    else:
        column = Column(label.position, label.name)
        classes, targets = class_targets(label.tokens, lines, source, task, table.notes, is_forced)
    if not label.is_text and label.position not in roles.kept:
        check_target(label.values, lines, source, label.position + 1)
    return column, classes, targets


def table_dataset(table: RawTable, options: ReadOptions) -> Dataset:
    leave_out_totals(table, options)
    roles, notes = assign_roles(table, options), table.notes
    columns = []

    def cells(raw: RawColumn) -> Floats:
        if raw.kind == "times" and raw.position not in roles.kept:
            _check_times(table, raw)
        column, values = _feature(raw, raw.position in roles.categorical, notes)
        columns.append(column)
        return values

    shape = len(table.lines), len(roles.features)
    features = from_columns(map(cells, roles.features), shape, table.is_sparse)
    label, classes, targets = _targets(table, roles, options.task)
    notes += _missing_code_notes([raw for raw in roles.features if raw.position not in roles.kept])
    has_marks = options.decimal or any(any(raw.marks[:2]) for raw in table.columns)
    schema = Schema(
        "table",
        classes,
        np.empty(0, dtype=np.int64),
        with_statistics(columns, features),
        label,
        table.filled_width,
        table.format.decimal if has_marks else None,
        table.missing,
    )
    data = Dataset.of(table.source, schema, features, targets, table.lines, notes)
    weights = table.weights if options.weight is None else None
    if roles.weight is not None:
        weights = roles.weight.numbers("a weight must be one, so correct it")
    data = data if weights is None else with_weights(data, weights)
    return replace(data, subjects=roles.subjects)
