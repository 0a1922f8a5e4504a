"""A table of new rows, read by the schema of the training file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import UNLABELLED, Column, Dataset, Schema
from boostsvm.data.formats.tokens import match
from boostsvm.data.infer.columns import RawColumn, RawTable, loose_name
from boostsvm.data.infer.target import later_targets
from boostsvm.data.infer.totals import summary_rows, totals_text
from boostsvm.errors import DataError, listed, quoted
from boostsvm.support.arrays import Floats, from_columns

_Found = tuple[list[RawColumn], RawColumn | None]


def places_by_name(wanted: Sequence[Column], names: Sequence[str | None]) -> list[int | None]:
    """Where each column is among `names`: by its exact name, or else by one in another case."""
    found: dict[Column, int] = {}
    for spelling in (lambda name: name, loose_name):
        sought, offered = defaultdict(list), defaultdict(list)
        taken = set(found.values())
        for column in sorted(set(wanted) - set(found), key=lambda column: column.position):
            sought[spelling(column.name)].append(column)
        for place in sorted(set(range(len(names))) - taken):
            offered[spelling(names[place])].append(place)
        for name, columns in sought.items():
            # Columns of one name go by their order, or failing that by their position.
            if len(columns) == len(offered[name]) and len({c.name for c in columns}) == 1:
                found.update(zip(columns, offered[name], strict=True))
            else:
                found.update((c, c.position) for c in columns if c.position in offered[name])
    return [found.get(column) for column in wanted]


def require_places(columns: Sequence[Column], places: list[int | None], source: str) -> list[int]:
    pairs = zip(columns, places, strict=True)
    if absent := [quoted(c.name or c.title) for c, place in pairs if place is None]:
        cause = f"it lacks the training column {listed(absent)}, or has it twice; add or rename it"
        raise DataError(source, cause)
    return [place for place in places if place is not None]


def _by_name(table: RawTable, schema: Schema) -> _Found | None:
    assert schema.label is not None
    if not table.has_names or not any(column.name for column in schema.columns):
        return None
    names = [raw.name for raw in table.columns[: max(table.filled_width, schema.width)]]
    *places, label = places_by_name([*schema.columns, schema.label], names)
    used = [table.columns[place] for place in require_places(schema.columns, places, table.source)]
    return used, None if label is None else table.columns[label]


def _told_apart(
    layouts: list[dict[int, RawColumn]], table: RawTable, schema: Schema
) -> list[dict[int, RawColumn]]:
    """Of a layout without the label and one with it, the one that the values bear out."""
    assert schema.label is not None
    unlabelled, labelled = layouts
    column, classes = labelled[schema.label.position], schema.classes
    if classes is not None:
        strangers = match(column.tokens, [str(label) for label in classes])[0] >= len(classes)
        if strangers.mean() > 0.5:
            return [unlabelled]
        if column.is_text:
            return [labelled]
    cause = f"{column.title} could be the label or a feature; add a header row"
    raise DataError(table.source, f"{cause}, or give all the training file's columns")


def _by_position(table: RawTable, schema: Schema) -> _Found:
    """The training file's columns, with or without the label and those that were left out."""
    assert schema.label is not None
    label, used = schema.label.position, [column.position for column in schema.columns]
    layouts = [
        list(range(schema.width)),
        [position for position in range(schema.width) if position != label],
        used,
        sorted([*used, label]),
    ]
    # With the labels elsewhere, no layout need be told from one that has them.
    layouts = layouts[:3] if table.has_label_apart else layouts
    for width in (len(table.columns), table.filled_width):
        fitting = [
            dict(zip(one, table.columns, strict=False)) for one in layouts if len(one) == width
        ]
        # Without its ID a row is as wide as without its label, so the values must tell.
        if len({tuple(found) for found in fitting}) > 1:
            fitting = _told_apart(fitting, table, schema)
        for found in fitting[:1]:
            return [found[position] for position in used], found.get(label)
    cause = f"it has {len(table.columns)} columns where the training file has {schema.width}"
    raise DataError(table.source, f"{cause}; give the same columns, with or without the label")


def matched_table_dataset(table: RawTable, schema: Schema) -> Dataset:
    source, notes = table.source, table.notes
    apart = table.columns.pop() if table.has_label_apart else None
    raw_columns, label = _by_name(table, schema) or _by_position(table, schema)
    label = apart or label
    unseen = []
    remedy = "correct it, or check that the columns are those of the training file"

    def numbers(column: Column, raw: RawColumn) -> Floats:
        return raw.hours(remedy) if column.is_time else raw.in_unit(column.unit).numbers(remedy)

    def cells(column: Column, raw: RawColumn) -> Floats:
        if column.categories is None:
            return numbers(column, raw)
        codes, unknown = match(raw.tokens, column.categories)
        if unknown:
            count = np.count_nonzero(codes >= len(column.categories))
            unseen.append(f"{count} in {raw.title}, such as {quoted(unknown[0])}")
        return np.where(codes < 0, np.nan, codes)

    shape = len(table.lines), len(raw_columns)
    features = from_columns(map(cells, schema.columns, raw_columns), shape, table.is_sparse)
    if unseen:
        notes.append(f"cells with a category that training never saw: {'; '.join(unseen[:5])}")
    if label is not None and schema.classes is None:
        assert schema.label is not None
        targets = numbers(schema.label, label)
    else:
        tokens = None if label is None else label.tokens
        targets = later_targets(tokens, schema.classes, table.lines, source, notes)
    if label is not None and len(summary := summary_rows(table)):
        targets = targets.copy()
        targets[summary] = np.nan if schema.classes is None else UNLABELLED
        notes.append(f"{totals_text(table, summary)}, and is not scored")
    used = {*raw_columns, label}
    unused = (raw.named_field for raw in table.columns[: table.filled_width] if raw not in used)
    data = Dataset.of(source, schema, features, targets, table.lines, notes)
    return replace(data, unused=tuple(unused))
