"""Many rows cut into parts that each fit a kernel table, and the way from a new row to its part."""

# Unevaluated annotations spare prediction the import of numpy.random.
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats, Ints, Matrix, spans
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_moderate, require_vectors
from boostsvm.svm.points import Points

# Each half also takes this share of the rows from across the cut, up to a share of a part's size.
_OVERLAP, _MOST_OVERLAP = 0.05, 0.25
_PROBED_ROWS = 500
# A direction keeps only its largest entries, so that wide data makes no large model.
_MOST_ENTRIES = 200


def _direction(values: Matrix, rng: np.random.Generator) -> Floats:
    """A random mix of the centred rows, and so a direction in which they are likely to vary."""
    mix = rng.normal(size=values.shape[0])
    direction = values.T @ (mix - mix.mean())
    return direction / (abs(direction).max(initial=0) or 1.0)


@dataclass(frozen=True, eq=False)
class Partition:
    """Halvings, level by level: node n leads to 2n + 1 and, beyond its cut, to 2n + 2."""

    # By node: the features and weights of its direction, and the cut along it.
    columns: Ints
    weights: Floats
    cuts: Floats

    @classmethod
    def learn(
        cls, points: Points, order: Ints, most: int, rng: np.random.Generator
    ) -> tuple[Partition, list[Ints]]:
        """Also each part's rows, as ascending places in `order`. A part has at most `most`."""
        values, parts = points.values, [np.arange(len(points))]
        columns, weights, cuts = [], [], []
        while (size := len(parts[0])) > most:
            kept = min(size - 1, (size + 1) // 2 + int(min(_OVERLAP * size, _MOST_OVERLAP * most)))
            halves = []
            for rows in parts:
                direction = _direction(values[order[rows[:: 1 + size // _PROBED_ROWS]]], rng)
                columns.append(np.argsort(-abs(direction), kind="stable")[:_MOST_ENTRIES])
                weights.append(direction[columns[-1]])
                along = _along(values, order[rows], columns[-1], weights[-1])
                # Rows are sorted by class, so ties must not be broken by their order.
                ranked = np.lexsort((rng.random(size), along))
                cuts.append(along[ranked[size // 2 - 1 : size // 2 + 1]].mean())
                halves += [np.sort(rows[ranked[:kept]]), np.sort(rows[ranked[-kept:]])]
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
        nodes = [np.arange(len(points))]
        for place, (columns, weights, cut) in enumerate(
            zip(self.columns, self.weights, self.cuts, strict=True)
        ):
            beyond = _along(points.values, nodes[place], columns, weights) > cut
            nodes += [nodes[place][~beyond], nodes[place][beyond]]
        return nodes[len(self.cuts) :]


def _along(values: Matrix, rows: Ints, columns: Ints, weights: Floats) -> Floats:
    direction = np.bincount(columns, weights, values.shape[1])
    blocks = [values[rows[block]] @ direction for block in spans(len(rows), 4096)]
    # Rounded, a row's place does not depend on the rows that are multiplied with it.
    return np.concatenate([np.empty(0), *blocks]).astype(np.float32).astype(float)
