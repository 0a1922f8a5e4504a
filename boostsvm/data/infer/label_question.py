"""The question to ask where it is unclear which column is the label."""

from boostsvm.data.infer.column_options import option_for
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.label import (
    check_not_measured,
    could_be_classes,
    is_named_as_outcome,
    marks_split,
)
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.target import REGRESSION_OPTION, check_not_continuous
from boostsvm.errors import DataError, Question, counted, option, quoted, together

# The question lists at most this many columns.
_MOST_LISTED = 5
# It shows this many values of each.
_EXAMPLE_VALUES = 3
# A column's name is cut short if it has more characters than this.
_LONGEST_NAME = 40


def _title(column: RawColumn) -> str:
    name = column.name or ""
    if name.isprintable() and len(name) <= _LONGEST_NAME:
        return column.title
    return f"column {column.position + 1} ({quoted(name)})"


def _description(column: RawColumn) -> str:
    examples = [quoted(word) for word in column.words[:_EXAMPLE_VALUES]]
    if not column.is_text:
        examples = [example.strip("'") for example in examples]
    if column.distinct > _EXAMPLE_VALUES:
        examples.append("...")
    return f"{_title(column)} with {counted(column.distinct, 'value')} ({', '.join(examples)})"


def _likeliest_first(table: RawTable, columns: list[RawColumn], task: str) -> list[RawColumn]:
    """Those named as outcomes, the table's ends, possible classes, then the rest from the end."""
    # Files without a header, like LIBSVM's own, more often have their label first.
    ends = [columns[-1], columns[0]] if table.has_names else [columns[0], columns[-1]]
    likely = [*filter(is_named_as_outcome, columns), *ends]
    classes = []
    if task != "regression":
        classes = list(filter(could_be_classes, columns))
        # However many columns could be classes, the list keeps room for the second last column.
        likely = list(dict.fromkeys([*likely, *classes]))[: _MOST_LISTED - 1]
    # A second target would stand there.
    second_last = columns[-2:-1]
    return list(dict.fromkeys([*likely, *second_last, *classes, *reversed(columns)]))


def _needs_task(column: RawColumn, source: str) -> bool:
    """Whether reading would stop again, to ask for the task, if this column were the label."""
    if column.declared not in (None, "numbers"):
        return False
    try:
        check_not_measured(column, source)
        if column.kind == "numbers":
            check_not_continuous(source, column.values)
    except DataError:
        return True
    return False


def _answer(column: RawColumn, source: str, task: str) -> str:
    label = option_for("label", column)
    if task == "auto" and _needs_task(column, source):
        return together(label, REGRESSION_OPTION)
    return label


def label_question(table: RawTable, columns: list[RawColumn], task: str) -> Question:
    """The error that lists the columns which could be the label, with all that each one needs."""
    unfit_kinds = ("text", "categories") if task == "regression" else ("times",)
    splits = list(filter(marks_split, columns))
    fit = [column for column in columns if column.kind not in unfit_kinds and column not in splits]
    candidates = _likeliest_first(table, fit or columns, task)
    answers = {
        _answer(column, table.source, task): _description(column)
        for column in candidates[:_MOST_LISTED]
    }
    remarks = []
    if len(candidates) > _MOST_LISTED:
        remark = f"{option('label')} takes any other column too, by its name or number"
        if task == "auto":
            remark += f", with {REGRESSION_OPTION} to predict a quantity"
        remarks.append(remark)
    if splits:
        drop = option_for("drop", splits[0])
        remarks.append(f"{_title(splits[0])} seems to mark a split, and {drop} leaves it out")
    return Question(table.source, "the label could be one of several columns", answers, remarks)
