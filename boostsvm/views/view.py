"""A view is a feature map that a member applies to the rows before its kernel."""

from abc import ABC, abstractmethod
from typing import ClassVar, TypeAlias

import numpy as np

from boostsvm.support.arrays import Floats, Ints, row_entries, spans, stacked
from boostsvm.support.registry import Registry
from boostsvm.svm.points import Points

# Rows are mapped in blocks of this many cells, as a view can make several copies of them.
_BLOCK_CELLS = 1 << 17


class View(ABC):
    """To add one, write a frozen dataclass of arrays in a file of this folder:

        @dataclass(frozen=True, eq=False)
        class Shifted(View, name="shifted"):
            offsets: Floats

    The name registers it. Model files then store its fields, and load it by that name. A field
    may also be a float, or an int from 0. To try a view, give it to an `SvmRequest` in
    `Training.fit`, in place of the `Subset`.
    """

    name: ClassVar[str]

    def __init_subclass__(cls, name: str) -> None:
        cls.name = name
        VIEWS.add(name, cls)

    @abstractmethod
    def apply(self, points: Points) -> Points:
        """The rows as this view sees them. Each row is mapped without regard to the others.

        `points.values` may be sparse. `Points.of(values)` makes the result.
        """

    @abstractmethod
    def check(self, width: int) -> None:
        """Raise ValueError unless these arrays, from a file, can map rows of `width` features.

        They are known to be finite, and those of type `Ints` not to be negative.
        """


Views: TypeAlias = tuple[View, ...]
VIEWS: Registry[View] = Registry("boostsvm.views")


def viewed(points: Points, views: Views) -> Points:
    """The rows after each of the views in turn."""
    blocks = list(spans(len(points), _BLOCK_CELLS // row_entries(points.values)))
    if views and len(blocks) > 1:
        parts = [_applied(points[rows], views) for rows in blocks]
        norms = np.concatenate([part.norms for part in parts])
        return Points(stacked([part.values for part in parts]), norms)
    return _applied(points, views)


def _applied(points: Points, views: Views) -> Points:
    for view in views:
        points = view.apply(points)
    return points


def dense_points(values: Floats) -> Points:
    """Quicker than `Points.of`, which sums the norms in LIBSVM's order to match its last bits."""
    return Points(values, np.einsum("ij,ij->i", values, values))


def class_indicators(strata: Ints) -> Floats:
    """By row and by each class that occurs: 1 if the row is of that class, and otherwise 0."""
    present = np.flatnonzero(np.bincount(strata))
    return (strata[:, None] == present).astype(float)
