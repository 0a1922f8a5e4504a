"""Each column's role: the label, a feature, the rows' subject, weight or time, or none."""

from typing import Any, NamedTuple

from boostsvm.data.infer.column_options import find_columns, option_for
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.id_doubts import Doubt, check_doubts, id_doubt
from boostsvm.data.infer.identifiers import REPEATED_IDS, identifier_reason
from boostsvm.data.infer.label import guessed_label, is_named_as_label, label_candidates
from boostsvm.data.infer.label_copies import check_label_copies
from boostsvm.data.infer.label_question import label_question
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.subject_column import guessed_subjects, stated_subjects
from boostsvm.errors import DataError, option
from boostsvm.options.kinds import PerRow
from boostsvm.options.settings import ReadOptions
from boostsvm.splitting.grouping import Grouping


class Roles(NamedTuple):
    label: RawColumn
    features: list[RawColumn]
    subjects: Grouping | None
    weight: RawColumn | None
    # The columns that the user named as the rows' time, from the coarsest.
    time: list[RawColumn]
    # The positions of the columns that the user vouched for, so that no doubt is raised on them.
    kept: set[int]
    # The positions of the columns that the user wants read as categories.
    categorical: set[int]


class _StatedRoles(NamedTuple):
    """The roles that the options or the file's format give. The sets hold positions."""

    label: RawColumn | None
    group: RawColumn | None
    weight: RawColumn | None
    time: list[RawColumn]
    dropped: set[int]
    kept: set[int]
    categorical: set[int]


def _one_column(table: RawTable, wanted: str | int, option_name: str, taken: set[int]) -> RawColumn:
    found = find_columns(table, [wanted], option_name)
    if len(found) > 1 or found[0] in taken:
        cause = f"{option(option_name)} must name one column that has no other role"
        raise DataError(table.source, cause)
    return table.columns[found[0]]


def _column_if_named(
    table: RawTable, wanted: PerRow[Any], option_name: str, taken: set[int]
) -> RawColumn | None:
    """For an option that may also be "none", or give a value for each row."""
    if isinstance(wanted, str | int) and wanted != "none":
        return _one_column(table, wanted, option_name, taken)
    return None


def _time_columns(table: RawTable, wanted: PerRow[str], label: RawColumn | None) -> list[RawColumn]:
    if not isinstance(wanted, str | int) or wanted in ("none", "rows"):
        return []
    columns = [table.columns[position] for position in find_columns(table, [wanted], "time")]
    if label in columns:
        raise DataError(table.source, f"{option('time')} names the label; give it another column")
    return columns


def _stated_roles(table: RawTable, options: ReadOptions) -> _StatedRoles:
    dropped = set(find_columns(table, options.drop, "drop"))
    categorical = set(find_columns(table, options.categorical, "categorical"))
    kept = categorical.union(find_columns(table, options.keep, "keep"))
    if len(table.lines) < 2:
        raise DataError(table.source, "it has only one row, or only a header; training needs more")
    label = None if table.label is None else table.columns[table.label]
    if options.label is not None:
        label = _one_column(table, options.label, "label", dropped)
    elif table.label in dropped:
        raise DataError(table.source, f"the file's label is dropped; add {option('label')}")
    taken = kept if label is None else kept | {label.position}
    group = _column_if_named(table, options.group, "group", taken - categorical)
    weight = _column_if_named(table, options.weight, "weight", taken)
    time = _time_columns(table, options.time, label)
    return _StatedRoles(label, group, weight, time, dropped, kept, categorical)


def _reason_to_leave_out(column: RawColumn, table: RawTable, is_first: bool) -> str | None:
    if column.position in table.unused:
        return "the file does not list it as an input"
    if is_named_as_label(column) and column.distinct < len(table.lines):
        return None
    if column.kind == "dates":
        return "it holds dates"
    return identifier_reason(column, is_first)


def _left_out_text(column: RawColumn, reason: str) -> str:
    keep = option_for("keep", column)
    return f"{column.title} is left out because {reason}; {keep} uses it"


class _RoleGuesser:
    """Gives each column without a stated role its own."""

    def __init__(self, table: RawTable, stated: _StatedRoles) -> None:
        self._table = table
        self._stated = stated
        self._filled = [column for column in table.columns if not column.is_blank]
        if not self._filled:
            raise DataError(table.source, "all its cells are empty; check it")
        self._first = self._filled[0]
        # A column of weights may follow the label, so it does not count as the table's end.
        but_weights = [column for column in self._filled if column is not stated.weight]
        self._last = (but_weights or self._filled)[-1]
        # The columns that can be the label or a feature, and the reason for each that cannot.
        self._usable: list[RawColumn] = []
        self._left_out: dict[RawColumn, str] = {}
        for column in self._filled:
            if column.position in stated.dropped or column in (stated.group, stated.weight):
                continue
            if column in stated.time and column.position not in stated.kept:
                continue
            reason = None
            if column is not stated.label and column.position not in stated.kept:
                reason = _reason_to_leave_out(column, table, column is self._first)
            if reason is None:
                self._usable.append(column)
            else:
                self._left_out[column] = reason

    def _check_enough(self, columns: list[RawColumn]) -> None:
        if len(columns) >= 2:
            return
        if self._left_out and len(self._table.columns) > 1:
            column, reason = next(iter(self._left_out.items()))
            remedy = _left_out_text(column, reason)
        else:
            separators = "commas, semicolons, tabs or spaces"
            remedy = f"separate cells by {separators}, or add {option('separator')}"
        cause = f"a label and a feature are needed, but there is only {len(columns)} usable column"
        raise DataError(self._table.source, f"{cause}; {remedy}")

    def _doubted_features(self, label: RawColumn | None) -> list[RawColumn]:
        """The features that the user has not vouched for."""
        kept = self._stated.kept
        return [one for one in self._usable if one is not label and one.position not in kept]

    def _check_for_ids(self, label: RawColumn | None) -> None:
        doubts = {}
        for column in self._doubted_features(label):
            # Until the label is known, a column that could be it is not called an ID.
            could_be_label = is_named_as_label(column) or (label is None and column is self._last)
            if not could_be_label:
                doubts[column] = id_doubt(column, column is self._first, label)
        check_doubts(self._table, doubts)

    def label(self, task: str) -> RawColumn:
        """The label. Questions about IDs come first, as the answers may make the label plain."""
        label = self._stated.label
        # Classes look like repeated IDs too, so those take part in the choice of the label.
        repeated_ids = [one for one, reason in self._left_out.items() if reason == REPEATED_IDS]
        candidates = self._usable
        if label is None:
            candidates = label_candidates(self._usable, repeated_ids, self._last)
        self._check_enough(candidates)
        if label is None:
            last = self._last
            is_text_left_out = last not in candidates and last.is_text
            ends_in_text = is_text_left_out and identifier_reason(last, is_first=False) is not None
            label = guessed_label(candidates, repeated_ids, task, ends_in_text)
        self._check_for_ids(label)
        if label is None:
            raise label_question(self._table, candidates, task)
        self._left_out.pop(label, None)
        return label

    def features(self, label: RawColumn) -> list[RawColumn]:
        features = [column for column in self._usable if column is not label]
        self._check_enough([label, *features])
        for column, reason in self._left_out.items():
            self._table.notes.append(_left_out_text(column, reason))
        check_label_copies(self._table, label, self._doubted_features(label))
        return features

    def id_columns(self, label: RawColumn) -> list[RawColumn]:
        """The IDs that are no features. A dropped one still tells whose rows these are."""
        found = []
        for column in self._filled:
            if column not in self._left_out and column.position not in self._stated.dropped:
                continue
            is_first = column is self._first
            is_surely_id = identifier_reason(column, is_first) is not None
            if is_surely_id or id_doubt(column, is_first, label) is Doubt.ASK:
                found.append(column)
        return found


def assign_roles(table: RawTable, options: ReadOptions) -> Roles:
    """What is left out, or used with a doubt, goes into the table's notes."""
    stated = _stated_roles(table, options)
    guesser = _RoleGuesser(table, stated)
    label = guesser.label(options.task)
    features = guesser.features(label)
    classes = None if options.task == "regression" else label.codes
    subjects = None
    if stated.group is not None:
        subjects = stated_subjects(table, stated.group, classes)
    elif options.group is None:
        subjects = guessed_subjects(table, guesser.id_columns(label), classes)
    return Roles(
        label, features, subjects, stated.weight, stated.time, stated.kept, stated.categorical
    )
