"""From variants and a sweep to a study's columns, and what each is tested against."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from boostsvm.errors import BoostSVMError, option, quoted, suggestion
from boostsvm.study.results import MethodColumn


def swept_columns(
    variant: str, title: str, points: list[dict[str, str]], identities: Sequence[Hashable]
) -> dict[str, MethodColumn]:
    """The variant's columns by name, given what it is at each point of the sweep.

    A name holds only the values that make a difference there, so the others add no column.
    """
    met: dict[Hashable, set[Hashable]] = {}

    def along(setting: str, point: dict[str, str]) -> set[Hashable]:
        """What the variant is at the points that differ from this one in that setting alone."""
        return met.setdefault((setting, *(v for k, v in point.items() if k != setting)), set())

    for point, identity in zip(points, identities, strict=True):
        for setting in point:
            along(setting, point).add(identity)
    columns: dict[str, MethodColumn] = {}
    for place, point in enumerate(points):
        telling = {k: value for k, value in point.items() if len(along(k, point)) > 1}
        for at in (telling, point):
            name = ":".join([variant, *(f"{setting}={value}" for setting, value in at.items())])
            column = columns.get(name, MethodColumn(variant, title, at, ()))
            if all(identities[other] == identities[place] for other in column.points[:1]):
                columns[name] = replace(column, points=(*column.points, place))
                break
    return columns


def check_reference(reference: str, columns: Mapping[str, MethodColumn]) -> None:
    known = dict.fromkeys([*(column.variant for column in columns.values()), *columns])
    if reference not in known:
        cause = f"{option('reference')} {quoted(reference)} is not among the study's methods"
        raise BoostSVMError(f"{cause}; {suggestion(reference, known)}")


def references(reference: str, columns: Mapping[str, MethodColumn]) -> dict[str, str]:
    """For each column that is tested, the one that it is tested against.

    A swept reference meets each column at that column's first point. With no other variant
    beside it, its first column is the reference of the rest.
    """
    own = [name for name, column in columns.items() if reference in (name, column.variant)]
    if reference in columns or len(own) == len(columns):
        only = reference if reference in columns else own[0]
        return {name: only for name in columns if name != only}
    at_point = {point: name for name in own for point in columns[name].points}
    return {n: at_point[column.points[0]] for n, column in columns.items() if own and n not in own}
