"""Datasets from the UCI Machine Learning Repository, known as uci:ID."""

from dataclasses import replace

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.cells import Kind, Table
from boostsvm.data.formats.text import text_of
from boostsvm.data.sources.from_cells import table_rows
from boostsvm.data.sources.text_files import text_table
from boostsvm.data.sources.uci_cache import Entry, Variable, fetched
from boostsvm.data.sources.unpacking import read_content
from boostsvm.errors import DataError, listed, option, quoted
from boostsvm.options.settings import ReadOptions

# The types of UCI's that settle a column's kind. The cells decide for its other types.
_KINDS: dict[str, Kind] = {"Categorical": "categories", "Date": "dates"}
# A column that UCI does not list is a feature.
_UNLISTED = Variable(name="", role="Feature", type="")


def _with_listed_roles(table: Table, entry: Entry) -> Table:
    """With the roles and types that UCI gives the columns."""
    by_name = {variable.name.strip(): variable for variable in entry.variables}
    variables = [by_name.get(field.name or "", _UNLISTED) for field in table.fields]
    targets = [place for place, variable in enumerate(variables) if variable.role == "Target"]
    pairs = zip(table.fields, variables, strict=True)
    return table._replace(
        fields=[field._replace(declared=_KINDS.get(variable.type)) for field, variable in pairs],
        label=targets[0] if len(targets) == 1 else None,
        unused=[place for place, variable in enumerate(variables) if variable.role != "Feature"],
    )


def _training_options(entry: Entry, options: ReadOptions, source: str) -> ReadOptions:
    """With the task that the target's type implies."""
    targets = [variable for variable in entry.variables if variable.role == "Target"]
    if options.label is not None:
        targets = [variable for variable in entry.variables if variable.name == options.label]
    elif len(targets) > 1:
        names = listed((quoted(variable.name) for variable in targets), 30)
        remedy = f"choose one, as with {option('label', targets[0].name)}"
        raise DataError(source, f"it has the targets {names}; {remedy}")
    is_continuous = [variable.type for variable in targets] == ["Continuous"]
    if is_continuous and options.task == "auto":
        return options.updated(task="regression")
    return options


def uci_dataset(source: str, options: ReadOptions, schema: Schema | None, memory: int) -> Dataset:
    entry = fetched(source)
    if schema is None:
        options = _training_options(entry, options, source)
    # The cache's file is always written in this one way, so nothing about it is guessed.
    text = text_of(read_content(entry.path, source, memory).data, source, "utf-8", None).text
    layout = ReadOptions(header=True, separator=",", no_comments=True)
    table = _with_listed_roles(text_table(text, source, layout, schema, memory), entry)
    return replace(table_rows(table, source, options, schema, memory), citation=entry.citation)
