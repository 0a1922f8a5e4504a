"""Rows of features, each with a target and a weight D_i, and the schema they were read by."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from boostsvm.errors import counted, with_keywords
from boostsvm.splitting.grouping import Grouping, merged
from boostsvm.splitting.repeated_rows import repeated_rows
from boostsvm.splitting.time_order import TimeOrder
from boostsvm.support.arrays import Flags, Floats, Ints, Matrix, Targets, entries_in_turn

if TYPE_CHECKING:
    from boostsvm.data.formats.cells import Field

# A file's labels are text, as spelled there. Those of an array or a DataFrame keep their type.
Label: TypeAlias = str | int | float | bool
# The labels of the classes, or None for a regression.
Classes: TypeAlias = tuple[Label, ...] | None
# The least and the greatest value.
Span: TypeAlias = tuple[float, float]
# The class code of a row that has no label.
UNLABELLED = -1
# The features that a date can give. Models store these names, so each must keep its meaning.
DATE_PARTS = ("elapsed days", "weekday", "season sine", "season cosine", "hour")


@dataclass(frozen=True)
class Column:
    """A table's feature column. Its cells hold numbers, or positions in `categories`."""

    position: int
    name: str | None
    categories: tuple[str, ...] | None = None
    # Whether the numbers are times of day or durations, in hours.
    is_time: bool = False
    # The training file's share of missing cells and range of values, for warnings about new rows.
    missing_share: float | None = None
    span: Span | None = None
    # What the training file wrote with each number, such as % or kg.
    unit: str | None = None
    # A date gives several features, which differ in this, such as "weekday".
    date_part: str | None = None
    # The order of day, month and year in the training file's dates, if it mattered.
    date_order: str | None = None

    @property
    def title(self) -> str:
        title = column_title(self.position, self.name)
        return f"{self.date_part} of {title}" if self.date_part else title

    @property
    def feature_name(self) -> str:
        """Its name where the features are listed."""
        if not self.name:
            return self.title
        return f"{self.name} ({self.date_part})" if self.date_part else self.name


def column_title(position: int, name: str | None) -> str:
    """What messages call a column: "column 3 (age)"."""
    title = f"column {position + 1}"
    return f"{title} ({' '.join(name.split())})" if name else title


@dataclass(frozen=True)
class Schema:
    """How the training data was laid out, so that new rows can be read the same way.

    Positions count from 0, among all the columns of the file, whether they are used or not.
    """

    # "libsvm", "table" or "array".
    kind: str
    classes: Classes
    # Each feature's LIBSVM index. A table has none.
    indices: Ints
    # A table's features, its label's column, and its number of columns.
    columns: tuple[Column, ...] = ()
    label: Column | None = None
    width: int = 0
    # The decimal mark, if any number had one, and the user's markers of missing cells.
    decimal: str | None = None
    missing: tuple[str, ...] = ()
    # The range of all training values. It is None for a table, whose columns have their own.
    span: Span | None = None
    # The training file's encoding, unless it was Unicode.
    encoding: str | None = None

    @property
    def has_names(self) -> bool:
        """Whether the features have names, by which the columns of new rows can be matched."""
        return any(column.name for column in self.columns)

    def feature_title(self, feature: int) -> str:
        """What messages call the feature at that position: "column 3 (age)" or "feature 7"."""
        if self.kind == "table":
            return self.columns[feature].title
        return f"feature {self.indices[feature]}"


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
    # The weights add up to 1.
    weights: Floats
    # Each row's line in its file, for messages.
    lines: Ints
    # Each row's squared norm in the LIBSVM features that training never saw. Those have no column,
    # but they still add to the row's distance from every support vector.
    unseen_norms: Floats
    # The reader's warnings. An option in them is spelled both as a flag and as a keyword.
    messages: tuple[str, ...] = ()
    # Which rows are of one subject, and so must share a fold.
    subjects: Grouping | None = None
    # Whether copies of a row must share a fold too.
    groups_repeats: bool = True
    # Whether the user gave the `group` option.
    is_grouped_by_request: bool = False
    # The rows' times, if they are to be split by time.
    time_order: TimeOrder | None = None
    # Whether the user gave the `time` option, even as "none".
    is_timed_by_request: bool = False
    # How its publishers ask to be credited.
    citation: str | None = None
    # The columns of new rows that `predict` can pass on: dates, and all that are neither features
    # nor the label. A subset of the rows has none.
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
        """Rows of equal weight, named after their source."""
        rows = len(lines)
        unseen_norms = np.zeros(rows) if unseen_norms is None else unseen_norms
        weights = np.full(rows, 1 / rows)
        return cls(
            source, source, schema, features, targets, weights, lines, unseen_norms, tuple(notes)
        )

    def __repr__(self) -> str:
        classes = self.schema.classes
        task = "regression" if classes is None else f"{len(classes)} classes"
        size = f"{counted(len(self), 'row')}, {counted(self.features.shape[1], 'feature')}"
        return f"<Dataset {self.name}: {size}, {task}>"

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: Ints | slice) -> "Dataset":
        weights = self.weights[rows]
        subjects = self.subjects
        return replace(
            self,
            features=self.features[rows],
            targets=self.targets[rows],
            weights=weights / weights.sum(),
            lines=self.lines[rows],
            unseen_norms=self.unseen_norms[rows],
            subjects=subjects and Grouping.of(subjects.codes[rows], subjects.how),
            time_order=None if self.time_order is None else self.time_order[rows],
            unused=(),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """The reader's warnings, with options spelled as the library's keywords."""
        return tuple(map(with_keywords, self.messages))

    @property
    def is_regression(self) -> bool:
        return self.schema.classes is None

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != self.weights[0]).any())

    @property
    def strata(self) -> Ints:
        """What folds are stratified by: the classes, or for a regression one stratum."""
        return np.zeros(len(self), dtype=np.int64) if self.is_regression else self.targets

    @property
    def labelled(self) -> Flags:
        return ~np.isnan(self.targets) if self.is_regression else self.targets != UNLABELLED

    @property
    def measured_columns(self) -> Ints:
        """The features that may be measurements: numbers, mostly not 0, not made from a date."""
        is_measured = 2 * np.ravel((self.features != 0).sum(axis=0)) > len(self)
        columns = self.schema.columns
        if columns:
            is_measured &= [one.categories is None and not one.date_part for one in columns]
        return np.flatnonzero(is_measured)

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
        others = [self.targets, schema.indices, self.unseen_norms]
        if self.is_weighted:
            others.append(self.weights)
        for array in chain(entries_in_turn(self.features), others):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()
