"""Which of a table's columns is the label, and whether other columns give it away."""

import re
from collections.abc import Iterable

import numpy as np

from boostsvm.data.formats.tokens import categorise
from boostsvm.data.infer.columns import RawColumn, RawTable, loose_name
from boostsvm.data.infer.giveaways import is_beyond_chance
from boostsvm.data.infer.subjects import is_label_again
from boostsvm.errors import DataError, counted, listed, option, quoted
from boostsvm.support.arrays import Flags, Ints

CLASS_NAME = re.compile(r"class(es)?|labels?|class[ _.-]?(label|name)", re.I)
LABEL_NAME = re.compile(rf"{CLASS_NAME.pattern}|target|outcome", re.I)
_LIKELY_LABEL_NAME = re.compile(r"species|diagnosis")
# Too weak to pick a column by, but enough to back the last column or to rival it.
_OUTCOME_NAME = re.compile(
    r"(.*[ _.-])?(class|label|target|outcome|output|result|response|status|surviv(ed|al)|died"
    r"|death|churn(ed)?|exited|attrition|default|fraud|spam|disease|stroke|approved|passed|y\d*)"
    r"|(class|label|target|species)[ _.-]?(id|no|code)"
)
_CATEGORY_NAME = re.compile(r"(.*[ _.-])?(kind|type|category|quality|grade|variety|risk|level)")
# The parts of a split, as a column's values.
_SPLIT_PART = re.compile(r"(train|test|learn)(ing)?|val(id(ation)?)?|dev|eval|hold[ _-]?out", re.I)
# Names such as is_train, test_set, train and cv_fold.
_SPLIT_NAME = re.compile(
    r"(is|in|for)[ _.-]?(train(ing)?|test|val(idation)?)([ _.-]?(set|data))?"
    r"|(train(ing)?|test|validation)[ _./-]?(set|flag|split|test|or[ _.-]test)"
    r"|train(ing)?|test|validation|hold[ _-]?out"
    r"|(cv|k|data)?[ _.-]?(split|fold|partition|subset|set)([ _.-]?(id|no))?"
)
# A split has at most this many parts or folds.
_MOST_SPLITS = 20
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "t", "f"}
MOST_NUMBERED_CLASSES = 30
# A guessed label has so many classes at most, or else so many rows for each.
_FEW_LAST, _ROWS_EACH_LAST = 10, 5
_FEW_FIRST, _ROWS_EACH_FIRST = 3, 10
# Two last columns that are correlated this closely could each be the target.
_TWIN_CORRELATION = 0.95
# Any column of numbers could be a target, so a table this narrow has them all listed.
_NARROW_TABLE, _MOST_CANDIDATES, _EXAMPLES = 16, 40, 3
_FEWEST_ROWS = 10


def is_named_as_label(column: RawColumn) -> bool:
    name = loose_name(column.name)
    return bool(LABEL_NAME.fullmatch(name) or _LIKELY_LABEL_NAME.fullmatch(name))


def _is_named_as_outcome(column: RawColumn) -> bool:
    return is_named_as_label(column) or bool(_OUTCOME_NAME.fullmatch(loose_name(column.name)))


def _could_be_classes(column: RawColumn) -> bool:
    if column.is_text:
        return column.distinct >= 2 and column.kind in ("text", "categories")
    most = MOST_NUMBERED_CLASSES if column.is_whole or column.unit else 3
    return 2 <= column.distinct <= min(most, max(2, len(column.values) // 3))


def _marks_split(column: RawColumn) -> bool:
    """Whether the column says which rows are for training and which for testing."""
    if not 2 <= column.distinct <= _MOST_SPLITS:
        return False
    if _SPLIT_NAME.fullmatch(loose_name(column.name)):
        return True
    return column.is_text and all(map(_SPLIT_PART.fullmatch, column.words))


def _shares_its_name(column: RawColumn, columns: list[RawColumn]) -> bool:
    """Whether it is one of a series, as where each sample has a column of flags."""
    if not column.name:
        return False
    # pandas renames the repeats of "flag" to "flag.1" and "flag.2".
    spellings = {column.name, re.sub(r"\.\d+$", "", column.name)}
    return any(other.name in spellings for other in columns if other is not column)


def _named_label(columns: list[RawColumn]) -> RawColumn | None:
    names = {column: loose_name(column.name) for column in columns}
    # A column named y beside one named x is a coordinate.
    is_y = [] if "x" in names.values() else [c for c in columns if names[c] == "y"]
    for named in (
        [column for column in columns if LABEL_NAME.fullmatch(names[column])],
        is_y,
        [column for column in columns if _LIKELY_LABEL_NAME.fullmatch(names[column])],
    ):
        if len(named) == 1:
            return named[0]
    return None


def _are_twins(one: RawColumn, other: RawColumn) -> bool:
    known = np.isfinite(one.values) & np.isfinite(other.values)
    if known.sum() < _FEWEST_ROWS:
        return False
    with np.errstate(all="ignore"):
        return bool(np.corrcoef(one.values[known], other.values[known])[0, 1] > _TWIN_CORRELATION)


def _could_be_outcome(column: RawColumn) -> bool:
    """Whether it says yes or no. Two other words, or a sex, are as a rule a feature."""
    if column.distinct != 2 or loose_name(column.name) in ("sex", "gender"):
        return False
    return not column.is_text or {word.lower() for word in column.words} <= _YES_OR_NO


def _has_rival(last: RawColumn, columns: list[RawColumn]) -> bool:
    """Whether a header leaves room for a label inside the table."""
    if last.name is None:
        return False
    if any(map(_is_named_as_outcome, columns[:-1])):
        return not _is_named_as_outcome(last) or _could_be_classes(columns[-2])
    is_backed = _is_named_as_outcome(last) or _CATEGORY_NAME.fullmatch(loose_name(last.name))
    return not is_backed and last.distinct > 2 and any(map(_could_be_outcome, columns))


def _placed_label(columns: list[RawColumn], task: str) -> RawColumn | None:
    """The end of the table that holds the label, if the values leave little doubt."""
    first, last, rows = columns[0], columns[-1], len(columns[0].values)
    if task == "regression":
        return last if first.is_text and not _are_twins(columns[-2], last) else None
    texts = [column for column in columns if column.is_text and _could_be_classes(column)]
    ends = [column for column in (first, last) if _could_be_classes(column)]
    if len(texts) == 1 and texts[0] not in ends:
        return None
    if ends == [last] or (texts == [last] and last.name is None):
        is_filled = not last.is_text or last.distinct <= max(_FEW_LAST, rows / _ROWS_EACH_LAST)
        return last if is_filled and not _has_rival(last, columns) else None
    if ends == [first] and first.name is None:
        # Several words in front are as often a maker or a site, with a numeric target behind.
        most = (
            2 if first.is_text and last.name is None else max(_FEW_FIRST, rows / _ROWS_EACH_FIRST)
        )
        return first if first.distinct <= most else None
    return None


def _described(column: RawColumn, is_brief: bool) -> str:
    if is_brief:
        return f"{column.title} with {counted(column.distinct, 'value')}"
    examples = [quoted(word) if column.is_text else word for word in column.words[:_EXAMPLES]]
    values = ", ".join(examples + ["..."] * (column.distinct > _EXAMPLES))
    return f"{column.title} with {counted(column.distinct, 'value')} ({values})"


def label_question(table: RawTable, columns: list[RawColumn], task: str) -> DataError:
    barred = ("text", "categories") if task == "regression" else ("times",)
    splits = list(filter(_marks_split, columns))
    columns = [c for c in columns if c.kind not in barred and c not in splits] or columns
    ends = [columns[-1], columns[0]] if table.has_names else [columns[0], columns[-1]]
    likely = [*filter(_is_named_as_outcome, columns), *ends]
    likely += filter(_could_be_classes, columns) if task != "regression" else []
    # A second target stands before the last one.
    others = columns if len(columns) <= _NARROW_TABLE else columns[-2:]
    candidates = list(dict.fromkeys([*likely, *reversed(others)]))
    shown = sorted(candidates[:_MOST_CANDIDATES], key=lambda column: column.position)
    described = [_described(column, column not in candidates[:_NARROW_TABLE]) for column in shown]
    described += ["another"] * (len(candidates) > len(shown))
    options = " or ".join(option("label", column.position + 1) for column in candidates[:4])
    remedy = f"add {options}{', or the like' * (len(candidates) > 4)}"
    if splits:
        drop = option("drop", splits[0].position + 1)
        remedy += f"; {splits[0].title} seems to mark a split, and {drop} leaves it out"
    return DataError(table.source, f"the label could be {'; '.join(described)}; {remedy}")


def label_candidates(
    columns: list[RawColumn], ids: list[RawColumn], last: RawColumn
) -> list[RawColumn]:
    """The usable columns, and the repeated IDs that stand or are named as a label would be."""
    rivals = [c for c in ids if c is last or _is_named_as_outcome(c)]
    return sorted([*columns, *rivals], key=lambda column: column.position)


def guessed_label(
    columns: list[RawColumn], ids: list[RawColumn], task: str, ends_in_text: bool
) -> RawColumn | None:
    """`ends_in_text` says that text behind `columns` was left out, so the last is not the end."""
    label = _named_label(columns) or (None if ends_in_text else _placed_label(columns, task))
    if label is None or _marks_split(label) or _shares_its_name(label, columns):
        return None
    if label in ids and not _is_named_as_outcome(label):
        return None if any(_could_be_classes(c) for c in columns if c is not label) else label
    return label


def _switched_on(column: RawColumn, label: RawColumn, on: int) -> Flags | None:
    """The rows with the label's first or second value, if the column has no others."""
    if column.is_text != label.is_text:
        return None
    if not label.is_text:
        is_on = column.values == label.levels[on]
        return is_on if (is_on | (column.values == label.levels[1 - on])).all() else None
    if set(column.words) != set(label.words):
        return None
    return (np.array(column.tokens.words) == label.words[on])[column.tokens.codes]


def _prefix(column: RawColumn) -> str:
    return re.sub(r"[^_=:.]*$", "", column.name or "")


def _one_hot_siblings(table: RawTable, label: RawColumn, on_value: int) -> list[RawColumn]:
    """The columns that, with the label's, spell one label in one-hot form."""
    if len(table.lines) < _FEWEST_ROWS or label.distinct != 2:
        return []
    if (own := _switched_on(label, label, on_value)) is None:
        return []
    found = ((column, _switched_on(column, label, on_value)) for column in table.columns)
    apart = {
        column: np.flatnonzero(on)
        for column, on in found
        if on is not None and on.any() and not (on & own).any()
    }

    def times_on(columns: Iterable[RawColumn]) -> Ints:
        rows = np.concatenate([np.flatnonzero(own), *map(apart.__getitem__, columns)])
        return np.bincount(rows, minlength=len(table.lines))

    # They stand side by side, or are all the columns that are never on with the label.
    neighbours, filled = [], own.copy()
    for side in (table.columns[: label.position][::-1], table.columns[label.position + 1 :]):
        for column in side:
            if column not in apart or filled[apart[column]].any():
                break
            neighbours.append(column)
            filled[apart[column]] = True
    if filled.all():
        return neighbours
    if apart and (times_on(apart) == 1).all():
        return list(apart)
    # Names such as kind_a and kind_b tell even if a class has no column.
    named = [column for column in apart if _prefix(column) == _prefix(label) != ""]
    return named if (times_on(named) <= 1).all() else []


def _is_flag(column: RawColumn) -> bool:
    if column.distinct != 2:
        return False
    if column.is_text:
        return {word.lower() for word in column.words} <= _YES_OR_NO
    return column.levels.tolist() in ([0, 1], [-1, 1], [1, 2])


def _indicated_class(column: RawColumn, classes: Ints, class_sizes: Ints) -> int | None:
    """The class whose rows, and no others, have one of the column's two values."""
    if column.is_text:
        is_on = np.array(column.tokens.words)[column.tokens.codes] == max(column.words)
    else:
        is_on = column.values == column.levels[1]
    # With two classes, each value marks one of them, so only the greater counts: 1, true or yes.
    for is_marked in [is_on] if len(class_sizes) == 2 else [is_on, ~is_on]:
        marked = classes[is_marked & (classes >= 0)]
        if len(marked) and len(marked) == class_sizes[marked[0]] and (marked == marked[0]).all():
            return int(marked[0])
    return None


def _one_hot_copy(label: RawColumn, features: list[RawColumn]) -> list[RawColumn]:
    """The features that repeat the label with a column for each class."""
    flags = list(filter(_is_flag, features))
    if len(flags) < max(2, label.distinct - 1):
        return []
    classes = categorise(label.tokens, is_label=True).codes
    class_sizes = np.bincount(classes[classes >= 0])
    indicated = {column: _indicated_class(column, classes, class_sizes) for column in flags}
    copy = [column for column in flags if indicated[column] is not None]
    covered = len({indicated[column] for column in copy})
    if covered < 2 or not is_beyond_chance(class_sizes, covered * np.log(len(flags))):
        return []
    # Dummy coding leaves out one class, but keeps its columns together.
    are_adjacent = copy[-1].position - copy[0].position < len(copy)
    return copy if covered >= len(class_sizes) - are_adjacent else []


def check_not_given_away(table: RawTable, label: RawColumn, features: list[RawColumn]) -> None:
    siblings = _one_hot_siblings(table, label, 1) or _one_hot_siblings(table, label, 0)
    if used := sorted(column.position + 1 for column in siblings if column in features):
        spelled = listed(sorted(column.position + 1 for column in [*siblings, label]), 30)
        numbers = ",".join(map(str, used))
        cause = f"columns {spelled} spell one label, so the others give away {label.title}"
        remedy = f"merge them into one column, or add {option('drop', numbers)} to predict it alone"
        raise DataError(table.source, f"{cause}; {remedy} ({option('keep', numbers)} uses them)")
    if copy := _one_hot_copy(label, features):
        numbers = ",".join(str(column.position + 1) for column in copy)
        titles = listed(column.title for column in copy)
        cause = f"{titles} are the label, {label.title}, in one-hot form"
        remedy = f"add {option('drop', numbers)} ({option('keep', numbers)} uses them)"
        raise DataError(table.source, f"{cause}; {remedy}")
    for column in features:
        if column.distinct == label.distinct and is_label_again(column.codes, label.codes):
            doubt = f"{column.title} has one value for each label, as if it were the label again"
            table.notes.append(f"{doubt}; if so, add {option('drop', column.position + 1)}")
