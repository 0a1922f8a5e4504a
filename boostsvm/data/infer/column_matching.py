"""Which of a new table's columns is which training column: by name, or else by position."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from boostsvm.data.dataset import Column, Schema
from boostsvm.data.formats.categories import match
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.errors import DataError, listed, quoted

# One way to read a table without names: its columns, by their positions in the training file.
_Layout: TypeAlias = dict[int, RawColumn]


class MatchedColumns(NamedTuple):
    # In the order of the schema's columns.
    features: list[RawColumn]
    label: RawColumn | None


def _match_names(
    wanted: Sequence[Column],
    names: Sequence[str | None],
    key: Callable[[str | None], str | None],
    found: dict[Column, int],
) -> None:
    """Add to `found` the columns whose names have the same key as one of the `names` left."""
    columns_by_key = defaultdict(list)
    for column in sorted(set(wanted) - set(found), key=lambda column: column.position):
        columns_by_key[key(column.name)].append(column)
    places_by_key = defaultdict(list)
    for place in sorted(set(range(len(names))) - set(found.values())):
        places_by_key[key(names[place])].append(place)
    for name, columns in columns_by_key.items():
        places = places_by_key[name]
        # Columns of one name go by their order, or failing that by their position.
        if len(columns) == len(places) and len({column.name for column in columns}) == 1:
            found.update(zip(columns, places, strict=True))
        else:
            found.update((one, one.position) for one in columns if one.position in places)


def places_by_name(wanted: Sequence[Column], names: Sequence[str | None]) -> list[int | None]:
    """Where each column is among `names`: by its exact name, or else by one in another case."""
    place_by_name = {name: place for place, name in enumerate(names)}
    trained_names = {column.name for column in wanted}
    repeats_new_name = len(place_by_name) < len(names)
    repeats_trained_name = len(trained_names) < len({column.position for column in wanted})
    if not repeats_new_name and not repeats_trained_name and trained_names.issuperset(names):
        # No name is in doubt, and none is left to match in another case.
        return [place_by_name.get(column.name) for column in wanted]
    # All the features of a date come from one column.
    sources = [Column(column.position, column.name) for column in wanted]
    found: dict[Column, int] = {}
    _match_names(sources, names, lambda name: name, found)
    _match_names(sources, names, loose_name, found)
    return [found.get(column) for column in sources]


def require_places(columns: Sequence[Column], places: list[int | None], source: str) -> list[int]:
    """The places, if every column has one."""
    pairs = zip(columns, places, strict=True)
    absent = [quoted(column.name or column.title) for column, place in pairs if place is None]
    if absent:
        cause = f"it lacks the training column {listed(dict.fromkeys(absent))}, or has it twice"
        raise DataError(source, f"{cause}; add or rename it")
    return [place for place in places if place is not None]


def _by_name(table: RawTable, schema: Schema) -> MatchedColumns:
    assert schema.label is not None
    names = [raw.name for raw in table.columns[: max(table.filled_width, schema.width)]]
    *places, label_place = places_by_name([*schema.columns, schema.label], names)
    feature_places = require_places(schema.columns, places, table.source)
    label = None if label_place is None else table.columns[label_place]
    return MatchedColumns([table.columns[place] for place in feature_places], label)


def _layout_by_values(
    unlabelled: _Layout, labelled: _Layout, table: RawTable, schema: Schema
) -> _Layout:
    """Of a layout without the label and one with it, the one that the values bear out."""
    assert schema.label is not None
    column = labelled[schema.label.position]
    if schema.classes is not None:
        codes, _ = match(column.tokens, [str(label) for label in schema.classes])
        is_unknown = codes >= len(schema.classes)
        if is_unknown.mean() > 0.5:
            return unlabelled
        # A feature's numbers could equal the classes by chance, but its words hardly.
        if column.is_text:
            return labelled
    cause = f"{column.title} could be the label or a feature; add a header row"
    raise DataError(table.source, f"{cause}, or give all the training file's columns")


def _by_position(table: RawTable, schema: Schema) -> MatchedColumns:
    """The training file's columns, with or without the label and those that were left out."""
    assert schema.label is not None
    label = schema.label.position
    features = list(dict.fromkeys(column.position for column in schema.columns))
    every_column = list(range(schema.width))
    all_but_label = [position for position in every_column if position != label]
    selections = [every_column, all_but_label, features]
    if not table.has_label_apart:
        selections.append(sorted([*features, label]))
    for width in (len(table.columns), table.filled_width):
        fitting = dict.fromkeys(tuple(one) for one in selections if len(one) == width)
        layouts = [dict(zip(positions, table.columns, strict=False)) for positions in fitting]
        if not layouts:
            continue
        layout = layouts[0]
        if len(layouts) > 1:
            # Without its ID a row is as wide as without its label, so the values must tell.
            layout = _layout_by_values(layouts[0], layouts[1], table, schema)
        matched = [layout[column.position] for column in schema.columns]
        return MatchedColumns(matched, layout.get(label))
    cause = f"it has {len(table.columns)} columns where the training file has {schema.width}"
    raise DataError(table.source, f"{cause}; give the same columns, with or without the label")


def matched_columns(table: RawTable, schema: Schema) -> MatchedColumns:
    if table.has_names and schema.has_names:
        return _by_name(table, schema)
    return _by_position(table, schema)
