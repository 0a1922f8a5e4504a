"""From variants and a sweep to a study's columns, and what each is tested against.

A point of a sweep gives a value to each varied setting. A variant has one column for all the points
at which it trains the same models: the plain SVM has one column, however `rounds` varies.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from boostsvm.errors import BoostSVMError, option, quoted, suggestion
from boostsvm.study.results import MethodColumn

# The value of each varied setting, as text.
_Point = dict[str, str]


def _values_that_matter(points: list[_Point], identities: Sequence[Hashable]) -> list[_Point]:
    """For each point, only those values whose change alone would change the variant's models."""

    def line_through(point: _Point, setting: str) -> Hashable:
        """A key that is shared by the points that differ in that setting alone."""
        return setting, *(value for name, value in point.items() if name != setting)

    identities_on_line = defaultdict(set)
    for point, identity in zip(points, identities, strict=True):
        for setting in point:
            identities_on_line[line_through(point, setting)].add(identity)
    return [
        {
            setting: value
            for setting, value in point.items()
            if len(identities_on_line[line_through(point, setting)]) > 1
        }
        for point in points
    ]


def _column_name(variant: str, values: _Point) -> str:
    return ":".join([variant, *(f"{setting}={value}" for setting, value in values.items())])


def swept_columns(
    variant: str, title: str, points: list[_Point], identities: Sequence[Hashable]
) -> dict[str, MethodColumn]:
    """The variant's columns by name. Points of equal `identities` give it the same models."""
    columns: dict[str, MethodColumn] = {}
    for number, values in enumerate(_values_that_matter(points, identities)):
        name = _column_name(variant, values)
        if name in columns and identities[columns[name].points[0]] != identities[number]:
            # Other models have taken the short name, so this column is named by all its values.
            values = points[number]
            name = _column_name(variant, values)
        column = columns.get(name, MethodColumn(variant, title, values, points=()))
        columns[name] = replace(column, points=(*column.points, number))
    return columns


def check_reference(reference: str, columns: Mapping[str, MethodColumn]) -> None:
    known = dict.fromkeys([*(column.variant for column in columns.values()), *columns])
    if reference not in known:
        cause = f"{option('reference')} {quoted(reference)} is not among the study's methods"
        raise BoostSVMError(f"{cause}; {suggestion(reference, known)}")


def reference_columns(reference: str, columns: Mapping[str, MethodColumn]) -> dict[str, str]:
    """For each column that is tested, the one that it is tested against.

    `reference` names one column, or a variant with all its columns.
    """
    if reference in columns:
        return {name: reference for name in columns if name != reference}
    own = [name for name, column in columns.items() if column.variant == reference]
    if not own:
        return {}
    if len(own) == len(columns):
        # There is no other variant, so the first column is the reference of the rest.
        return dict.fromkeys(own[1:], own[0])
    # Each other column meets the reference at that column's first point.
    own_by_point = {point: name for name in own for point in columns[name].points}
    return {
        name: own_by_point[column.points[0]] for name, column in columns.items() if name not in own
    }
