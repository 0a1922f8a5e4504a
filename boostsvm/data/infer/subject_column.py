"""Which column says whom each row is about, and so holds rows together in one fold."""

import numpy as np

from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.identifiers import has_id_name, has_row_name, has_subject_name
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.subjects import have_digits, is_label_again, subjects
from boostsvm.errors import DataError, option, quoted
from boostsvm.splitting.grouping import Grouping
from boostsvm.support.arrays import Ints


def stated_subjects(table: RawTable, column: RawColumn, classes: Ints | None) -> Grouping | None:
    """The groups of the column that the user names. `classes` is None for a regression."""
    grouping = subjects(column, classes)
    if grouping is None:
        table.notes.append(f"no value of {column.title} repeats, so it holds no rows together")
    elif grouping.count == 1:
        cause = f"{column.title} has one value, so no fold could be held out"
        raise DataError(table.source, f"{cause}; give {option('group')} another column")
    return grouping


def _could_name_subjects(column: RawColumn) -> bool:
    """Free text and row numbers are identifiers too, but say nothing of whose a row is."""
    if column.is_text:
        is_name = loose_name(column.name) == "name"
        return is_name or has_id_name(column) or have_digits(column.words)
    could_repeat = column.distinct < len(column.values) or not column.is_whole
    return could_repeat and not has_row_name(column)


def _grouping_note(column: RawColumn, grouping: Grouping) -> str:
    # The first and last name of the largest group show whether names were cut at the right place.
    rows = np.flatnonzero(grouping.codes == np.bincount(grouping.codes).argmax())
    ends = dict.fromkeys(quoted(column.cell(row)) for row in (rows[0], rows[-1]))
    groups = f"{grouping.count} groups, such as {' to '.join(ends)}"
    return f"{grouping.sharing_a_fold} ({groups}); {option('group', 'none')} parts them"


def guessed_subjects(
    table: RawTable, id_columns: list[RawColumn], classes: Ints | None
) -> Grouping | None:
    """The groups of the likeliest ID column that makes any."""
    candidates = filter(_could_name_subjects, id_columns)
    for column in sorted(candidates, key=lambda column: not has_subject_name(column)):
        grouping = subjects(column, classes)
        if grouping is None or grouping.count == 1:
            continue
        # A whole class cannot be held out.
        if classes is None or not is_label_again(grouping.codes, classes):
            table.notes.append(_grouping_note(column, grouping))
            return grouping
    return None
