"""A DataFrame's index: never a feature, but it can name the rows' subjects and give their times.

Each level of the index is a Field, with a cell for each row of the Dataset.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.identifiers import has_subject_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.subject_column import stated_subjects
from boostsvm.data.infer.subjects import FEWEST_SUBJECTS, decides_label, is_label_again, subjects
from boostsvm.data.infer.time_columns import (
    check_earliest_row_is_first,
    stated_time_order,
    with_found_time_order,
)
from boostsvm.errors import option, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.splitting.grouping import Grouping, merged
from boostsvm.support.arrays import Ints


class _Candidate(NamedTuple):
    """A level of the index whose values repeat."""

    level: RawColumn
    grouping: Grouping


def _index_table(levels: list[Field], data: Dataset, date_order: str | None = None) -> RawTable:
    """The levels as columns, so that the rules for a table's IDs and dates apply to them."""
    spelling = ReadOptions(date_order=date_order)
    table = RawTable(Table(levels, data.lines), data.source, spelling, None)
    for level in table.columns:
        level.title = f"the index {quoted(level.name)}" if level.name else "the index"
    return table


def _class_codes(data: Dataset) -> Ints | None:
    # Rows without a label count as one more class, so that no code is negative.
    return None if data.is_regression else np.unique(data.targets, return_inverse=True)[1]


def _candidates(levels: list[Field], data: Dataset) -> list[_Candidate]:
    candidates = []
    for level in _index_table(levels, data).columns:
        grouping = subjects(level, _class_codes(data))
        if grouping is not None:
            candidates.append(_Candidate(level, grouping))
    return candidates


def _likeliest_subjects(candidates: list[_Candidate], classes: Ints | None) -> Grouping | None:
    """Of a MultiIndex such as (subject, visit), only one level can hold the rows together."""

    def can_be_held_out(candidate: _Candidate) -> bool:
        is_class = classes is not None and is_label_again(candidate.grouping.codes, classes)
        return candidate.grouping.count > 1 and not is_class

    def signs_of_subjects(candidate: _Candidate) -> tuple[bool, bool, bool]:
        """From the strongest sign to the weakest."""
        level, grouping = candidate
        has_one_label_each = classes is not None and decides_label(grouping.codes, classes)
        are_many = grouping.count >= FEWEST_SUBJECTS
        return has_subject_name(level), has_one_label_each, are_many

    # On a tie, `max` takes the first, which is the outermost level.
    best = max(filter(can_be_held_out, candidates), key=signs_of_subjects, default=None)
    return None if best is None else best.grouping


def grouped_by_level(data: Dataset, level: Field) -> Dataset:
    """With the rows held together by the level that the `group` option names."""
    table = _index_table([level], data)
    grouping = stated_subjects(table, table.columns[0], _class_codes(data))
    if grouping is None:
        return replace(data, messages=(*data.messages, *table.notes))
    return replace(data, subjects=grouping)


def grouped_by_index(data: Dataset, levels: list[Field]) -> Dataset:
    """With the rows of each subject in the index held together, besides those of an ID column."""
    candidates = _candidates(levels, data)
    if data.time_order is not None:
        # Dates that order the rows name no subjects, though those of a month share a stem.
        candidates = [one for one in candidates if one.level.kind != "dates"]
    grouping = _likeliest_subjects(candidates, _class_codes(data))
    both = merged(data.subjects, grouping)
    if grouping is None or both is None:
        return data
    # An index of visits beside a column of patients would chain all the rows into one group.
    if data.subjects is not None and both.count < FEWEST_SUBJECTS:
        return data
    note = (
        f"{grouping.sharing_a_fold} ({grouping.count} groups); {option('group', 'none')} parts them"
    )
    return replace(data, subjects=both, messages=(*data.messages, note))


def timed_by_index(data: Dataset, levels: list[Field], options: ReadOptions) -> Dataset:
    """In the order of the level that the `time` option names, or else of one that is found."""
    table = _index_table(levels, data, options.date_order)
    if options.time is None:
        return with_found_time_order(data, table, table.columns)
    if options.time == "rows":
        check_earliest_row_is_first(table, table.columns)
        return data
    named = [level for level in table.columns if level.name == str(options.time).strip()]
    time_order = stated_time_order(table, named)
    return replace(data, time_order=time_order, messages=(*data.messages, *table.notes))
