"""A DataFrame's named index as an ID column: never a feature, but it holds rows together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.infer.columns import RawColumn, field_rows
from boostsvm.data.infer.identifiers import has_subject_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.subjects import FEWEST_SUBJECTS, decides_label, is_label_again, subjects
from boostsvm.errors import DataError, option, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.splitting.grouping import Grouping, merged
from boostsvm.support.arrays import Ints


class _Candidate(NamedTuple):
    """A level of the index whose values repeat."""

    level: RawColumn
    grouping: Grouping


def _group_count(grouping: Grouping) -> int:
    return int(grouping.codes.max()) + 1


def _class_codes(data: Dataset) -> Ints | None:
    # Rows without a label count as one more class, so that no code is negative.
    return None if data.is_regression else np.unique(data.targets, return_inverse=True)[1]


def _candidates(levels: list[Field], data: Dataset) -> list[_Candidate]:
    # A frame's lines count its rows from 1, and a row of sums may have been left out.
    kept = [field_rows(level, data.lines - 1) for level in levels]
    table = RawTable(Table(kept, data.lines), data.source, ReadOptions(), None)
    candidates = []
    for level in table.columns:
        level.title = f"the index {quoted(level.name)}"
        grouping = subjects(level, _class_codes(data))
        if grouping is not None:
            candidates.append(_Candidate(level, grouping))
    return candidates


def _likeliest_subjects(candidates: list[_Candidate], classes: Ints | None) -> Grouping | None:
    """Of a MultiIndex such as (subject, visit), only one level can hold the rows together."""

    def can_be_held_out(candidate: _Candidate) -> bool:
        is_class = classes is not None and is_label_again(candidate.grouping.codes, classes)
        return _group_count(candidate.grouping) > 1 and not is_class

    def signs_of_subjects(candidate: _Candidate) -> tuple[bool, bool, bool]:
        """From the strongest sign to the weakest."""
        has_one_label_each = classes is not None and decides_label(
            candidate.grouping.codes, classes
        )
        are_many = _group_count(candidate.grouping) >= FEWEST_SUBJECTS
        return has_subject_name(candidate.level), has_one_label_each, are_many

    # On a tie, `max` takes the first, which is the outermost level.
    best = max(filter(can_be_held_out, candidates), key=signs_of_subjects, default=None)
    return None if best is None else best.grouping


def grouped_by_level(data: Dataset, level: Field) -> Dataset:
    """With the rows held together by the level that the `group` option names."""
    candidates = _candidates([level], data)
    if not candidates:
        note = f"no value of the index {quoted(level.name)} repeats, so it holds no rows together"
        return replace(data, messages=(*data.messages, note))
    grouping = candidates[0].grouping
    if _group_count(grouping) == 1:
        cause = f"the index {quoted(level.name)} has one value, so no fold could be held out"
        raise DataError(data.source, f"{cause}; give {option('group')} another column")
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
    if data.subjects is not None and _group_count(both) < FEWEST_SUBJECTS:
        return data
    note = (
        f"{grouping.how} share a fold ({_group_count(grouping)} groups); "
        f"{option('group', 'none')} parts them"
    )
    return replace(data, subjects=both, messages=(*data.messages, note))
