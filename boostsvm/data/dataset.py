"""Rows of features, each with a target and a weight D_i, and the schema they were read by."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from boostsvm.errors import with_keywords
from boostsvm.splitting.grouping import Grouping, merged
from boostsvm.splitting.repeated_rows import repeated_rows
from boostsvm.support.arrays import Flags, Floats, Ints, Matrix, Targets, entries_in_turn

if TYPE_CHECKING:
    from boostsvm.data.formats.cells import Field

# Text, as spelled in the file; arrays keep the type of their labels.
Label: TypeAlias = str | int | float | bool
# None for a regression.
Classes: TypeAlias = tuple[Label, ...] | None
# The least and the greatest value.
Span: TypeAlias = tuple[float, float]
UNLABELLED = -1


@dataclass(frozen=True)
class Column:
    """A table's feature column. Its cells hold numbers, or positions in `categories`."""

    position: int
    name: str | None
    categories: tuple[str, ...] | None = None
    # Whether the numbers are times of day or durations, in hours.
    is_time: bool = False
    # What the training file had, for warnings about new rows.
    missing_share: float | None = None
    span: Span | None = None
    # What the training file wrote with each number, such as % or kg.
    unit: str | None = None

    @property
    def title(self) -> str:
        return column_title(self.position, self.name)


def column_title(position: int, name: str | None) -> str:
    return f"column {position + 1}" + (f" ({' '.join(name.split())})" if name else "")


@dataclass(frozen=True)
class Schema:
    """What a later file must be matched to. Positions count from 0, in the file as it is."""

    # "libsvm", "table" or "array".
    kind: str
    classes: Classes
    # For all but tables: each column's LIBSVM index.
    indices: Ints
    columns: tuple[Column, ...] = ()
    label: Column | None = None
    width: int = 0
    # The decimal mark, if any number had one, and the user's markers of missing cells.
    decimal: str | None = None
    missing: tuple[str, ...] = ()
    # For all but tables: the span of all the training file's values.
    span: Span | None = None
    # The training file's encoding, unless it was Unicode.
    encoding: str | None = None


@dataclass(frozen=True)
class Dataset:
    """Rows read by `load`. Missing cells of a table are NaN in `features`."""

    name: str
    source: str
    schema: Schema
    features: Matrix
    # Positions in the schema's classes, or numbers. A class that training never saw has a code
    # past them; a row without a label has UNLABELLED, or NaN.
    targets: Targets
    weights: Floats
    lines: Ints
    # Each row's squared norm in features that the schema lacks.
    unseen_norms: Floats
    # The reader's warnings, with both spellings of each option that they name.
    messages: tuple[str, ...] = ()
    # What `grouping` holds together: each subject's rows, and copies of a row.
    subjects: Grouping | None = None
    groups_repeats: bool = True
    is_grouped_by_request: bool = False
    # How its publishers ask to be credited.
    citation: str | None = None
    # Of a whole table of new rows: the columns that are neither features nor the label.
    unused: tuple["Field", ...] = ()

    @classmethod
    def of(
        cls,
        source: str,
        schema: Schema,
        features: Matrix,
        targets: Targets,
        lines: Ints,
        notes: list[str],
        unseen_norms: Floats | None = None,
    ) -> "Dataset":
        rows = len(lines)
        unseen_norms = np.zeros(rows) if unseen_norms is None else unseen_norms
        weights = np.full(rows, 1 / rows)
        return cls(
            source, source, schema, features, targets, weights, lines, unseen_norms, tuple(notes)
        )

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Ints | slice) -> "Dataset":
        weights, subjects = self.weights[rows], self.subjects
        return replace(
            self,
            features=self.features[rows],
            targets=self.targets[rows],
            weights=weights / weights.sum(),
            lines=self.lines[rows],
            unseen_norms=self.unseen_norms[rows],
            subjects=subjects and Grouping.of(subjects.codes[rows], subjects.how),
            unused=(),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(with_keywords, self.messages))

    @property
    def is_regression(self) -> bool:
        return self.schema.classes is None

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != self.weights[0]).any())

    @property
    def strata(self) -> Ints:
        """What folds are stratified by."""
        return np.zeros(len(self), dtype=np.int64) if self.is_regression else self.targets

    @property
    def labelled(self) -> Flags:
        return ~np.isnan(self.targets) if self.is_regression else self.targets != UNLABELLED

    def grouping(self) -> Grouping | None:
        """The rows that must share a fold, if any must, judged by these rows alone."""
        copies = repeated_rows(self.features, self.strata) if self.groups_repeats else None
        return merged(self.subjects, copies)

    def fingerprint(self) -> str:
        """A hash of the rows as they were read, whatever the file's name or format."""
        import hashlib

        schema = self.schema
        meaning = (schema.kind, schema.classes, [column.categories for column in schema.columns])
        digest = hashlib.sha256(repr((meaning, self.features.shape)).encode())
        others = self.targets, schema.indices, self.unseen_norms, *[self.weights] * self.is_weighted
        for array in chain(entries_in_turn(self.features), others):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()
