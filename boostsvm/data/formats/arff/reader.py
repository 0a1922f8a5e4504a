"""From the text of an ARFF file to a Table, with the label and weights that the file states."""

import re
from collections.abc import Iterator
from itertools import compress, repeat
from typing import Any

import numpy as np

from boostsvm.data.formats.arff.columns import dense_columns, sparse_columns
from boostsvm.data.formats.arff.syntax import (
    BEFORE_COMMENT,
    BEFORE_SPACED_COMMENT,
    Attribute,
    parse_attribute,
    split_cells,
    unquoted,
)
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.formats.sizes import check_column_count
from boostsvm.data.formats.tokens import number
from boostsvm.errors import DataError, quoted
from boostsvm.support.arrays import Floats

_DECLARATION = re.compile(r"(?im)^[ \t]*@(relation|attribute)\s")
# The first declaration is looked for within this many characters, since comments may be long.
_SEARCHED_CHARACTERS = 1_000_000


class _Header:
    def __init__(self) -> None:
        self.attributes: list[Attribute] = []
        # The names that KEEL lists after @inputs and @outputs.
        self.inputs: list[str] = []
        self.outputs: list[str] = []

    def has_unquoted_percent(self) -> bool:
        values = (value.strip() for attribute in self.attributes for value in attribute.values)
        return any("%" in value and value[0] not in "'\"" for value in values)

    def label(self) -> int:
        """KEEL's output, or else an attribute named class, or else the last attribute."""
        names = [attribute.name for attribute in self.attributes]
        outputs = [names.index(name) for name in self.outputs if name in names]
        # In a bag of words, a numeric "class" is just one more count.
        named_class = [
            place
            for place, attribute in enumerate(self.attributes)
            if attribute.name.lower() == "class" and attribute.kind != "numbers"
        ]
        candidates = outputs or named_class
        return candidates[-1] if candidates else len(names) - 1

    def unused(self) -> list[int]:
        """The attributes that KEEL does not list as inputs."""
        if not self.inputs:
            return []
        inputs = set(self.inputs)
        attributes = enumerate(self.attributes)
        return [place for place, attribute in attributes if attribute.name not in inputs]


def looks_like_arff(text: str) -> bool:
    declaration = _DECLARATION.search(text[:_SEARCHED_CHARACTERS])
    if declaration is None:
        return False
    # After an open quote, the line is part of a table's cell.
    before = re.sub("[%#].*", "", text[: declaration.start()])
    return before.count('"') % 2 == 0


def _filled_lines(
    lines: Iterator[tuple[int, str]], before_comment: re.Pattern[str]
) -> Iterator[tuple[int, str]]:
    """The numbered lines without their comments, and without those that are then empty."""
    for line_number, line in lines:
        if "%" in line and (before := before_comment.match(line)):
            line = before[0]
        line = line.strip()
        if line.strip(","):
            yield line_number, line


def _read_header(lines: Iterator[tuple[int, str]], source: str) -> _Header:
    """Takes the lines up to and including @data."""
    header = _Header()
    for line_number, line in _filled_lines(lines, BEFORE_SPACED_COMMENT):
        keyword = line.split()[0].lower().rstrip(",")
        if keyword == "@data":
            break
        if keyword == "@attribute":
            header.attributes.append(parse_attribute(line, source, line_number))
        elif keyword.startswith("@input"):
            header.inputs = list(map(unquoted, split_cells(line[len(keyword) :])))
        elif keyword.startswith("@output"):
            header.outputs = list(map(unquoted, split_cells(line[len(keyword) :])))
        elif header.attributes and not line.startswith("#"):
            cause = f"expected @attribute or @data, not {quoted(line)}"
            raise DataError(source, cause, line_number)
    return header


def _take_weights(rows: list[str]) -> Floats | None:
    """Cut each {weight} off its row. A row without one weighs 1."""
    weights = np.ones(len(rows))
    for place in compress(range(len(rows)), map(str.endswith, rows, repeat("}"))):
        row = rows[place]
        start = row.rfind("{")
        # A brace at the row's start opens a sparse row.
        weight = number(row[start + 1 : -1]) if start > 0 else None
        if weight is not None:
            weights[place] = weight
            rows[place] = row[:start].rstrip(", \t")
    return None if (weights == 1).all() else weights


def read_arff(text: str, source: str, memory: int) -> Table:
    numbered_lines = enumerate(text.split("\n"), 1)
    header = _read_header(numbered_lines, source)
    before_comment = BEFORE_SPACED_COMMENT if header.has_unquoted_percent() else BEFORE_COMMENT
    rows = []
    line_numbers = []
    for line_number, row in _filled_lines(numbered_lines, before_comment):
        rows.append(row)
        line_numbers.append(line_number)
    attributes = header.attributes
    if not attributes or not rows:
        raise DataError(source, "it needs @attribute lines, then @data and rows; check the file")
    check_column_count(len(attributes), source)

    lines = np.array(line_numbers)
    weights = _take_weights(rows)
    columns: Iterator[Any]
    if any(row[0] == "{" for row in rows):
        columns = sparse_columns(rows, attributes, lines, source, memory)
    else:
        columns = dense_columns(rows, attributes, lines, source)
    fields = [
        Field(attribute.name, cells, attribute.kind)
        for attribute, cells in zip(attributes, columns, strict=True)
    ]
    return Table(fields, lines, label=header.label(), unused=header.unused(), weights=weights)
