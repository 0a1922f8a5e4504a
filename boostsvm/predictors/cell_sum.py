"""Cell members as a model keeps them: each is a table of outputs, by cell of a small grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import Floats, Ints, spans
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_moderate, require_vectors
from boostsvm.svm.batch import class_pairs

# The label of the cell members' term in a weighted sum.
CELLS = "cell members"
# A bin's number fits one byte.
MOST_BINS = 256
# No column has this many categories, so two codes can be joined into one exact number.
_PAIR_STRIDE = 1 << 24
# Rows are looked up in blocks of about this many bins.
_BLOCK_BINS = 1 << 16


def column_values(cells: Floats, first: int, second: int) -> Floats:
    """A column's cells or, of two columns of categories, a number for each pair of values."""
    if first == second:
        return cells[:, first]
    return np.maximum(cells[:, first], -1) * _PAIR_STRIDE + np.maximum(cells[:, second], -1)


class Binning(NamedTuple):
    """A step function from `column_values` to bins."""

    first: int
    second: int
    # A value's interval is the number of edges at or below it.
    edges: Floats
    interval_bins: NDArray[np.uint8]

    @property
    def identity(self) -> object:
        """Equal for equal step functions."""
        return self.first, self.second, self.edges.tobytes(), self.interval_bins.tobytes()

    def bins(self, values: Floats) -> NDArray[np.uint8]:
        return self.interval_bins[self.edges.searchsorted(values, "right")]


class CellMember(NamedTuple):
    """One tiny SVM, evaluated on every cell of its grid. A row's cell is a sum of offsets."""

    # The class whose score it adds to. It is 0 in a regression.
    output: int
    # For each axis of the grid: its place among the binnings, and the offset of each of its bins.
    axes: Sequence[int]
    offsets: Sequence[NDArray[Any]]
    table: NDArray[np.float32]


def _starts(runs: Sequence[NDArray[Any]]) -> Ints:
    """Where each run starts once they are joined, and last where they end."""
    return np.cumsum([0, *map(len, runs)])


def _joined_binnings(binnings: Sequence[Binning]) -> tuple[Ints, Ints, Floats, Ints]:
    """The four arrays in which a `CellSum` keeps them."""
    return (
        np.array([(binning.first, binning.second) for binning in binnings]),
        _starts([binning.edges for binning in binnings]),
        np.concatenate([binning.edges for binning in binnings]),
        np.concatenate([binning.interval_bins for binning in binnings], dtype=np.int64),
    )


@dataclass(frozen=True, eq=False)
class CellSum:
    """The members of one boosting run, in flat arrays, so that all are looked up at once."""

    # By class, or alone in a regression: the score before any member.
    intercepts: Floats
    # By binning: its two columns, and where its run of `edges` starts. Its run of
    # `interval_bins` is one longer.
    columns: Ints
    edge_starts: Ints
    edges: Floats
    interval_bins: Ints
    # By member and axis: the binning, and where its run of `offsets` starts. A member with fewer
    # axes than another is filled up with the run of zeros at the start.
    axes: Ints
    offset_starts: Ints
    offsets: Ints
    # By member: the class whose score it adds to, and where its run of `tables` starts.
    outputs: Ints
    table_starts: Ints
    tables: Floats

    @classmethod
    def of(
        cls, intercepts: Floats, binnings: Sequence[Binning], members: Sequence[CellMember]
    ) -> "CellSum":
        """Binnings that no member uses are left out."""
        used = sorted({axis for member in members for axis in member.axes})
        places = {axis: place for place, axis in enumerate(used)}
        binnings = [binnings[axis] for axis in used]
        runs = [np.zeros(MOST_BINS, np.uint16)]
        runs += [offsets for member in members for offsets in member.offsets]
        axis_counts = np.array([len(member.axes) for member in members])
        is_axis = np.arange(axis_counts.max()) < axis_counts[:, None]
        axes, offset_starts = np.zeros((2, *is_axis.shape), np.int64)
        axes[is_axis] = [places[axis] for member in members for axis in member.axes]
        offset_starts[is_axis] = _starts(runs)[1:-1]
        tables = [member.table for member in members]
        return cls(
            intercepts,
            *_joined_binnings(binnings),
            axes,
            offset_starts,
            np.concatenate(runs, dtype=np.int64),
            np.array([member.output for member in members]),
            _starts(tables)[:-1],
            np.concatenate(tables, dtype=float),
        )

    def __len__(self) -> int:
        return len(self.outputs)

    def times(self, factor: float) -> "CellSum":
        return replace(self, intercepts=self.intercepts * factor, tables=self.tables * factor)

    def narrowed(self) -> "CellSum":
        """With its long arrays in the smallest types that hold them, for a file."""
        return replace(
            self,
            interval_bins=self.interval_bins.astype(np.uint8),
            offsets=self.offsets.astype(np.uint16),
        )

    @cached_property
    def _binnings(self) -> list[Binning]:
        edges = np.split(self.edges, self.edge_starts[1:-1])
        bins = np.split(self.interval_bins.astype(np.uint8), self._bin_starts[1:])
        firsts, seconds = self.columns.T.tolist()
        return list(map(Binning, firsts, seconds, edges, bins))

    @cached_property
    def _bin_starts(self) -> Ints:
        """By binning: where its run of `interval_bins` starts."""
        return self.edge_starts[:-1] + np.arange(len(self.columns))

    @classmethod
    def mean_of(cls, runs: Sequence["CellSum"]) -> "CellSum":
        """One sum of all the runs' members. It looks up a binning that they share only once."""
        binnings: list[Binning] = []
        places: dict[object, int] = {}
        width = max(run.axes.shape[1] for run in runs)
        offsets = [np.zeros(MOST_BINS, np.int64), *(run.offsets for run in runs)]
        axes = []
        offset_starts = []
        for run, first_offset in zip(runs, _starts(offsets)[1:-1], strict=True):
            own_places = []
            for binning in run._binnings:
                own_places.append(places.setdefault(binning.identity, len(binnings)))
                if len(places) > len(binnings):
                    binnings.append(binning)
            filling = (0, 0), (0, width - run.axes.shape[1])
            axes.append(np.pad(np.array(own_places)[run.axes], filling))
            offset_starts.append(np.pad(run.offset_starts + first_offset, filling))
        tables = [run.tables / len(runs) for run in runs]
        first_tables = zip(runs, _starts(tables)[:-1], strict=True)
        return cls(
            np.mean([run.intercepts for run in runs], axis=0),
            *_joined_binnings(binnings),
            np.vstack(axes),
            np.vstack(offset_starts),
            np.concatenate(offsets, dtype=np.int64),
            np.concatenate([run.outputs for run in runs]),
            np.concatenate([run.table_starts + first for run, first in first_tables]),
            np.concatenate(tables),
        )

    def _bins(self, cells: Floats) -> Ints:
        """By binning and row."""
        intervals = np.empty((len(self.columns), len(cells)), np.int64)
        for place, (first, second, edges, _) in enumerate(self._binnings):
            intervals[place] = edges.searchsorted(column_values(cells, first, second), "right")
        intervals += self._bin_starts[:, None]
        return self.interval_bins.take(intervals)

    def decisions(self, cells: Floats) -> Floats:
        """By pair of classes and row, the log odds of the first; or a regression's prediction."""
        bins = self._bins(cells)
        scores = np.repeat(self.intercepts[:, None], len(cells), axis=1)
        for members in spans(len(self), _BLOCK_BINS // len(cells)):
            places = bins[self.axes[members]] + self.offset_starts[members, :, None]
            in_tables = self.offsets.take(places).sum(axis=1) + self.table_starts[members, None]
            adds_to = self.outputs[members] == np.arange(len(scores))[:, None]
            scores += adds_to @ self.tables.take(in_tables)
        return pair_decisions(scores)

    def check(self, width: int, classes: int) -> None:
        """Raise ValueError unless these arrays, from a file, can score rows of `width` columns."""
        require(self.intercepts.shape == (max(1, classes),))
        require(self.edges.ndim == self.offsets.ndim == self.tables.ndim == 1)
        require_vectors(self.outputs, self.table_starts)
        require_below(self.outputs, len(self.intercepts))
        require_moderate(self.intercepts, self.tables)

        require(self.columns.ndim == 2 and self.columns.shape[1] == 2)
        require_below(self.columns, width)
        require(self.edge_starts.shape == (len(self.columns) + 1,))
        require(self.edge_starts[0] == 0 and self.edge_starts[-1] == len(self.edges))
        require((np.diff(self.edge_starts) >= 0).all())
        require(self.interval_bins.shape == (len(self.edges) + len(self.columns),))

        require(self.axes.ndim == 2 and len(self.axes) == len(self) > 0)
        require(self.offset_starts.shape == self.axes.shape)
        require_below(self.axes, len(self.columns))
        require_below(self.interval_bins, MOST_BINS)
        require_below(self.offset_starts, len(self.offsets))
        require_below(self.offsets, len(self.tables))
        require_below(self.table_starts, len(self.tables))
        # No bin may lead beyond the offsets, and no sum of offsets beyond the tables.
        last_bins = np.maximum.reduceat(self.interval_bins, self._bin_starts)[self.axes]
        require_below(self.offset_starts + last_bins, len(self.offsets))
        runs = np.stack([self.offset_starts, self.offset_starts + last_bins + 1], axis=-1)
        largest = np.maximum.reduceat(np.append(self.offsets, 0), runs.ravel())[::2]
        last_cells = largest.reshape(self.axes.shape).sum(axis=1)
        require_below(self.table_starts + last_cells, len(self.tables))


def pair_decisions(scores: Floats) -> Floats:
    """From scores by class to their differences by pair. A regression's one score stays."""
    if len(scores) == 1:
        return scores
    first, second = class_pairs(len(scores))
    return scores[first] - scores[second]
