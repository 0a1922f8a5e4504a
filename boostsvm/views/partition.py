"""Many rows cut into parts that each fit a kernel table, and the way from a new row to its part."""

# Unevaluated annotations spare prediction the import of numpy.random.
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats, Ints, Matrix, spans
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_moderate, require_vectors
from boostsvm.svm.points import Points

# Each half also takes this share of the rows from across the cut, so that its SVM knows them.
_OVERLAP = 0.05
# The overlap is at most this share of a part's size, or it would multiply the rows of large data.
_MOST_OVERLAP = 0.25
# A direction is drawn from about this many of a node's rows.
_PROBED_ROWS = 500
# A direction keeps only this many of its largest entries, so that wide data makes no large model.
_MOST_ENTRIES = 200
# Rows are projected in blocks of this many.
_BLOCK_ROWS = 4096


def _direction(values: Matrix, rng: np.random.Generator) -> Floats:
    """A random mix of the centred rows, and so a direction in which they are likely to vary."""
    mix = rng.normal(size=values.shape[0])
    direction = values.T @ (mix - mix.mean())
    return direction / (abs(direction).max(initial=0) or 1.0)


def _positions(values: Matrix, rows: Ints, columns: Ints, weights: Floats) -> Floats:
    """Where those rows lie along the direction with these entries."""
    direction = np.bincount(columns, weights, values.shape[1])
    blocks = [values[rows[block]] @ direction for block in spans(len(rows), _BLOCK_ROWS)]
    # Rounded, a row's position does not depend on the rows that are multiplied with it.
    return np.concatenate(blocks).astype(np.float32).astype(float)


@dataclass(frozen=True, eq=False)
class Partition:
    """Halvings, level by level: node n leads to 2n + 1 and, beyond its cut, to 2n + 2."""

    # By node: the features and weights of its direction, and the cut along it.
    columns: Ints
    weights: Floats
    cuts: Floats

    @classmethod
    def learn(
        cls, points: Points, most_rows: int, rng: np.random.Generator
    ) -> tuple[Partition, list[Ints]]:
        """The partition, and each part's sorted rows. Parts have one size, up to `most_rows`."""
        values = points.values
        parts = [np.arange(len(points))]
        columns = []
        weights = []
        cuts = []
        while len(parts[0]) > most_rows:
            size = len(parts[0])
            overlap = int(min(_OVERLAP * size, _MOST_OVERLAP * most_rows))
            half = min(size - 1, (size + 1) // 2 + overlap)
            halves = []
            for rows in parts:
                direction = _direction(values[rows[:: 1 + size // _PROBED_ROWS]], rng)
                columns.append(np.argsort(-abs(direction), kind="stable")[:_MOST_ENTRIES])
                weights.append(direction[columns[-1]])
                positions = _positions(values, rows, columns[-1], weights[-1])
                # A file may be sorted by class, so ties must not be broken by the rows' order.
                order = np.lexsort((rng.random(size), positions))
                cuts.append(positions[order[size // 2 - 1 : size // 2 + 1]].mean())
                halves += [np.sort(rows[order[:half]]), np.sort(rows[order[-half:]])]
            parts = halves
        return cls(np.array(columns), np.array(weights), np.array(cuts)), parts

    @property
    def parts(self) -> int:
        return len(self.cuts) + 1

    def check(self, width: int) -> None:
        """As `View.check`."""
        require_vectors(self.cuts)
        require(self.columns.ndim == 2 and len(self.columns) == len(self.cuts))
        require(self.weights.shape == self.columns.shape)
        require_below(self.columns, width)
        require_moderate(self.weights, largest=1)

    def rows_by_part(self, points: Points) -> list[Ints]:
        """Each row goes to one part."""
        rows_by_node = [np.arange(len(points))]
        for node, cut in enumerate(self.cuts.tolist()):
            rows = rows_by_node[node]
            if not len(rows):
                rows_by_node += [rows, rows]
                continue
            positions = _positions(points.values, rows, self.columns[node], self.weights[node])
            rows_by_node += [rows[~(positions > cut)], rows[positions > cut]]
        return rows_by_node[len(self.cuts) :]
