"""Each column's role: the label, a feature, the subject of the rows, or none."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from boostsvm.data.infer import identifiers
from boostsvm.data.infer.columns import RawColumn, RawTable, loose_name
from boostsvm.data.infer.identifiers import Doubt
from boostsvm.data.infer.label import (
    check_not_given_away,
    guessed_label,
    is_named_as_label,
    label_candidates,
    label_question,
)
from boostsvm.data.infer.subjects import is_label_again, subjects
from boostsvm.errors import DataError, listed, option, quoted, suggestion
from boostsvm.options.kinds import PerRow
from boostsvm.options.settings import ReadOptions
from boostsvm.splitting.grouping import Grouping
from boostsvm.support.arrays import Ints


class Roles(NamedTuple):
    label: RawColumn
    features: list[RawColumn]
    subjects: Grouping | None
    weight: RawColumn | None
    # The positions of the columns that the user vouched for, and of those to read as categories.
    kept: set[int]
    categorical: set[int]


def find_columns(table: RawTable, wanted: Iterable[str | int], key: str) -> list[int]:
    """Positions for names and 1-based numbers; an item may list several, between commas."""
    names = [column.name or "" for column in table.columns]
    found: list[int] = []
    for item in map(str, wanted):
        item = item.strip()
        named = [p for p, name in enumerate(names) if name == item] or [
            p for p, name in enumerate(names) if loose_name(name) == loose_name(item)
        ]
        if re.fullmatch("[0-9]{1,9}", item) and 1 <= int(item) <= len(names):
            found.append(int(item) - 1)
        elif item and len(named) == 1:
            found += named
        elif "," in item:
            found += find_columns(table, item.split(","), key)
        else:
            remedy = f"give a number from 1 to {len(names)}"
            if table.has_names and not named and not item.isdigit():
                remedy = suggestion(item, filter(None, names))
            cause = f"{option(key)} {quoted(item)} does not name one column; {remedy}"
            raise DataError(table.source, cause)
    return found


def _one_column(table: RawTable, wanted: str | int, key: str, barred: set[int]) -> RawColumn:
    found = find_columns(table, [wanted], key)
    if len(found) > 1 or found[0] in barred:
        raise DataError(table.source, f"{option(key)} must name one column that has no other role")
    return table.columns[found[0]]


def _column_for(
    table: RawTable, wanted: PerRow[Any], key: str, barred: set[int]
) -> RawColumn | None:
    if isinstance(wanted, str | int) and wanted != "none":
        return _one_column(table, wanted, key, barred)
    return None


def _reason_to_leave_out(column: RawColumn, table: RawTable, is_first: bool) -> str | None:
    if column.position in table.unused:
        return "the file does not list it as an input"
    if is_named_as_label(column) and column.distinct < len(table.lines):
        return None
    return "it holds dates" if column.kind == "dates" else identifiers.identifier(column, is_first)


def _check_usable(
    table: RawTable, columns: list[RawColumn], left_out: dict[RawColumn, str]
) -> None:
    if len(columns) >= 2:
        return
    remedy = f"separate cells by commas, semicolons, tabs or spaces, or add {option('separator')}"
    for column, reason in list(left_out.items())[:1] if len(table.columns) > 1 else []:
        remedy = _left_out_text(column, reason)
    cause = f"a label and a feature are needed, but there is only {len(columns)} usable column"
    raise DataError(table.source, f"{cause}; {remedy}")


def _left_out_text(column: RawColumn, reason: str) -> str:
    keep = option("keep", column.position + 1)
    return f"{column.title} is left out because {reason}; {keep} uses it"


def _numbers(columns: list[RawColumn]) -> int | str:
    numbers = [column.position + 1 for column in columns]
    return numbers[0] if len(numbers) == 1 else ",".join(map(str, numbers))


def _check_doubts(table: RawTable, doubts: dict[RawColumn, Doubt]) -> None:
    if asked := [column for column, doubt in doubts.items() if doubt is Doubt.ASK]:
        cause = "; ".join(
            f"{column.title} looks like an ID ({listed(map(quoted, column.words[:3]))}, ...)"
            for column in asked[:8]
        )
        repeated = [c for c in asked if 2 * c.distinct <= len(table.lines) or not c.is_whole][:1]
        roles = {"group": repeated, "drop": [column for column in asked if column not in repeated]}
        remedy = " and ".join(option(key, _numbers(own)) for key, own in roles.items() if own)
        keep = option("keep", _numbers(asked))
        raise DataError(table.source, f"{cause}; add {remedy}, or {keep} if not")
    for column in [column for column, doubt in doubts.items() if doubt][:8]:
        drop, group = (option(key, column.position + 1) for key in ("drop", "group"))
        table.notes.append(f"{column.title} is a feature; if it is an ID, add {drop} or {group}")


def _stated_subjects(table: RawTable, column: RawColumn, classes: Ints | None) -> Grouping | None:
    found = subjects(column, classes)
    if found is None:
        table.notes.append(f"no value of {column.title} repeats, so it holds no rows together")
    elif not found.codes.any():
        cause = f"{column.title} has one value, so no fold could be held out"
        raise DataError(table.source, f"{cause}; give {option('group')} another column")
    return found


def _default_subjects(
    table: RawTable, ids: list[RawColumn], classes: Ints | None
) -> Grouping | None:
    for column in identifiers.about_subjects(ids):
        found = subjects(column, classes)
        if found is None or not found.codes.any():
            continue
        # A whole class cannot be held out.
        if classes is None or not is_label_again(found.codes, classes):
            # One group's ends show whether the names were cut at the right place.
            rows = np.flatnonzero(found.codes == np.bincount(found.codes).argmax())[[0, -1]]
            ends = " to ".join(dict.fromkeys(quoted(column.cell(row)) for row in rows))
            seen = f"{found.codes.max() + 1} groups, such as {ends}"
            parting = option("group", "none")
            table.notes.append(f"{found.how} share a fold ({seen}); {parting} parts them")
            return found
    return None


def assign_roles(table: RawTable, options: ReadOptions) -> Roles:
    """What is left out, or used with a doubt, goes into the table's notes."""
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
    vouched = kept | ({label.position} if label else set())
    group = _column_for(table, options.group, "group", vouched - categorical)
    weight = _column_for(table, options.weight, "weight", vouched)

    filled = [column for column in table.columns if not column.is_blank]
    if not filled:
        raise DataError(table.source, "all its cells are empty; check it")
    offered = [c for c in filled if c.position not in dropped and c not in (group, weight)]
    reasons = ((c, _reason_to_leave_out(c, table, c is filled[0])) for c in offered)
    left_out = {c: reason for c, reason in reasons if reason and c.position not in vouched}
    columns = [column for column in offered if column not in left_out]
    # Classes look like repeated IDs too, so those take part in the choice of the label.
    ids = [column for column, reason in left_out.items() if reason == identifiers.REPEATED_IDS]
    last = [column for column in filled if column is not weight or len(filled) == 1][-1]
    candidates = columns if label else label_candidates(columns, ids, last)
    _check_usable(table, candidates, left_out)
    ends_in_text = last not in candidates and last.is_text and identifiers.identifier(last, False)
    label = label or guessed_label(candidates, ids, options.task, bool(ends_in_text))
    features = [column for column in columns if column is not label]
    guessed = [column for column in features if column.position not in kept]
    # Until the label is known, a column that could be it is not called an ID.
    suspects = [c for c in guessed if not is_named_as_label(c) and (label or c is not last)]
    _check_doubts(table, {c: identifiers.doubt(c, c is filled[0], label) for c in suspects})
    if label is None:
        raise label_question(table, candidates, options.task)
    left_out.pop(label, None)
    _check_usable(table, [label, *features], left_out)
    table.notes += [_left_out_text(column, reason) for column, reason in left_out.items()]
    check_not_given_away(table, label, guessed)

    classes = None if options.task == "regression" else label.codes
    together = None if group is None else _stated_subjects(table, group, classes)
    if options.group is None:
        # A dropped ID still tells whose rows these are.
        unused = [
            c
            for c in filled
            if (c in left_out or c.position in dropped)
            and (
                identifiers.identifier(c, c is filled[0])
                or identifiers.doubt(c, c is filled[0], label) is Doubt.ASK
            )
        ]
        together = _default_subjects(table, unused, classes)
    return Roles(label, features, together, weight, kept, categorical)
