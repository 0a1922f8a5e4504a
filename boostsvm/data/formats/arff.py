"""Weka's ARFF, dense and sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress, repeat
from typing import Any, NamedTuple

import numpy as np

from boostsvm.data.formats.categories import categorise, match
from boostsvm.data.formats.cells import JOINT, Field, JoinedCells, JoinedRows, Kind, Sparse, Table
from boostsvm.data.formats.libsvm import sorted_entries
from boostsvm.data.formats.tokens import MISSING, Tokens, number
from boostsvm.errors import DataError, quoted
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints, group_rows, spans
from boostsvm.support.memory import require_memory

_QUOTED = r"'(?:[^'\\\n]|\\.)*'|" + r'"(?:[^"\\\n]|\\.)*"'
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
# A row may mix both kinds of quote, which no CSV dialect allows.
_CELL = re.compile(rf"(?:^|,)[ \t]*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_ENTRY = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^\s,]+)\s*(?:,|$)|(.+)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
# Files written by hand leave values such as 50% unquoted.
_BEFORE_SPACED_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s,}}'\"])%)*")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_TYPES: dict[str, Kind] = {
    "numeric": "numbers",
    "real": "numbers",
    "integer": "numbers",
    "string": "text",
    "date": "dates",
}
# Only unquoted. <null> is KEEL's.
_MISSING_CELLS = ("?", "<null>", "")
_BLOCK_ROWS = 256
# What a cell takes on its way into the matrix, if it is omitted but does not count as zero.
_FILLED_CELL_BYTES = 48


class _Attribute(NamedTuple):
    name: str
    kind: Kind
    # As they are written, with any quotes.
    values: Sequence[str] = ()


def looks_like_arff(text: str) -> bool:
    found = re.search(r"(?im)^[ \t]*@(relation|attribute)\s", text[:1_000_000])
    # After an open quote, the line is part of a table's cell.
    return found is not None and re.sub("[%#].*", "", text[: found.start()]).count('"') % 2 == 0


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return _ESCAPED.get(code, code) if len(code) == 1 else chr(int(code[1:], 16))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        # \u escapes spell UTF-16, whose surrogates must be paired.
        text = _ESCAPE.sub(_unescaped, cell[1:-1])
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return cell


def _cells(line: str) -> list[str]:
    """A row's cells as they are written, with any quotes."""
    if "'" in line or '"' in line:
        cells = _CELL.findall(line)
        return cells if len(cells) > 1 else _WORD.findall(line)
    return line.split(",") if "," in line else line.split()


def _attribute(line: str, source: str, at: int) -> _Attribute:
    found = _ATTRIBUTE.fullmatch(line)
    name, kind = (_unquoted(found[1]), found[2].strip()) if found else ("", "")
    if kind.startswith("{") and kind.endswith("}"):
        return _Attribute(name, "categories", _cells(kind[1:-1]))
    for word in filter(kind.lower().startswith, _TYPES):
        return _Attribute(name, _TYPES[word])
    cause = "an attribute needs a name and a type: numeric, {a,b,c}, string or date"
    raise DataError(source, cause, at)


def read_arff(text: str, source: str, memory: int) -> Table:
    attributes: list[_Attribute] = []
    roles: dict[str, list[str]] = {}
    rows: list[str] = []
    numbers: list[int] = []
    in_data, before_comment = False, _BEFORE_SPACED_COMMENT
    for at, line in enumerate(text.split("\n"), 1):
        if "%" in line and (before := before_comment.match(line)):
            line = before[0]
        line = line.strip()
        if not line.strip(",") or (line.startswith("#") and not in_data):
            continue
        if in_data:
            rows.append(line)
            numbers.append(at)
            continue
        keyword = line.split()[0].lower().rstrip(",")
        if keyword == "@attribute":
            attributes.append(_attribute(line, source, at))
        elif keyword.startswith(("@input", "@output")):
            roles[keyword.rstrip("s")] = list(map(_unquoted, _cells(line[len(keyword) :])))
        elif keyword == "@data":
            in_data = True
            values = (value.strip() for attribute in attributes for value in attribute.values)
            if not any("%" in value and value[0] not in "'\"" for value in values):
                before_comment = _BEFORE_COMMENT
        elif attributes:
            raise DataError(source, f"expected @attribute or @data, not {quoted(line)}", at)
    if not attributes or not rows:
        raise DataError(source, "it needs @attribute lines, then @data and rows; check the file")
    if len(attributes) > limits.TABLE_COLUMNS:
        raise DataError(source, f"it has over {limits.TABLE_COLUMNS:,} columns; use LIBSVM format")
    lines = np.array(numbers)
    weights = _take_weights(rows)
    if any(row[0] == "{" for row in rows):
        filled = len(rows) * sum(map(_is_filled, attributes))
        require_memory(
            _FILLED_CELL_BYTES * filled, memory, f"filling in the values that {source} omits"
        )
        columns: Any = _sparse_columns(rows, attributes, lines, source)
    else:
        columns = _dense_columns(rows, attributes, lines, source)
    fields = [Field(a.name, cells, a.kind) for a, cells in zip(attributes, columns, strict=True)]
    names = [attribute.name for attribute in attributes]
    outputs = [names.index(name) for name in roles.get("@output", []) if name in names]
    inputs = set(roles.get("@input", []))
    unused = [p for p, name in enumerate(names) if inputs and name not in inputs]
    named_class = [p for p, name in enumerate(names) if name.lower() == "class"]
    # In a bag of words, "class" is just one more count.
    named_class = [place for place in named_class if attributes[place].kind != "numbers"]
    label = (outputs or named_class or [len(names) - 1])[-1]
    return Table(fields, lines, label=label, unused=unused, weights=weights)


def _take_weights(rows: list[str]) -> Floats | None:
    """Cut each {weight} off its row. A row without one weighs 1."""
    weights = np.ones(len(rows))
    for place in compress(range(len(rows)), map(str.endswith, rows, repeat("}"))):
        row = rows[place]
        if (start := row.rfind("{")) > 0 and (weight := number(row[start + 1 : -1])) is not None:
            weights[place], rows[place] = weight, row[:start].rstrip(", \t")
    return None if (weights == 1).all() else weights


def _is_filled(attribute: _Attribute) -> bool:
    """Whether an omitted value is other than the number 0 or the category that sorts first."""
    if attribute.kind == "numbers" or not attribute.values:
        return attribute.kind != "numbers"
    return bool(categorise(Tokens.of(list(map(_unquoted, attribute.values)), exact=True)).codes[0])


def _column(
    attribute: _Attribute, packed: JoinedCells, lines: Ints, source: str
) -> JoinedCells | Tokens:
    name, kind, declared = attribute
    if kind == "numbers" and '"' not in packed.text:
        return packed
    cells = packed.unpacked()
    if kind == "numbers":
        return JoinedCells(JOINT.join(_unquoted(cell).replace(JOINT, "\ufffd") for cell in cells))
    written = Tokens.of(cells, exact=True)
    words = [MISSING if w.strip() in _MISSING_CELLS else _unquoted(w) for w in written.words]
    if kind == "categories":
        values = list(map(_unquoted, declared))
        places, unknown = match(Tokens(words, np.arange(len(words)), exact=True), values)
        if unknown:
            cause = f"{quoted(unknown[0])} is not a value of {quoted(name)}; correct or declare it"
            raise DataError(source, cause, int(lines[written.first_row(words.index(unknown[0]))]))
        words = [MISSING if place < 0 else values[place] for place in places.tolist()]
    return Tokens(words, written.codes, exact=True)


def _dense_row(row: str, width: int, source: str, line: int) -> list[str]:
    cells = _cells(row)
    if len(cells) < width or "".join(cells[width:]).strip():
        cause = f"the row has {len(cells)} values for {width} attributes; write ? for a missing"
        raise DataError(source, f"{cause} value", line)
    return cells[:width]


def _entries(row: str, width: int, source: str, line: int) -> list[Any]:
    """A row's indices and cells. Dense rows may stand among sparse ones."""
    if row[0] != "{":
        return list(enumerate(_dense_row(row, width, source, line)))
    entries = _ENTRY.findall(row[1:-1].strip())
    if row[-1] != "}" or (entries and entries[-1][2]):
        raise DataError(source, "a sparse row must look like {0 1.5, 3 yes}", line)
    return entries


def _dense_columns(
    rows: list[str], attributes: list[_Attribute], lines: Ints, source: str
) -> Iterator[JoinedCells | Tokens]:
    width, pairs = len(attributes), zip(rows, lines.tolist(), strict=True)
    joined = JoinedRows(
        [JOINT.join(_dense_row(row, width, source, line)) for row, line in pairs], JOINT
    )
    for attribute, packed in zip(attributes, joined.columns(width), strict=True):
        yield _column(attribute, packed, lines, source)


def _sparse_entries(
    rows: list[str], width: int, lines: Ints, source: str
) -> Iterator[tuple[Ints, Ints, Any]]:
    """The row, index and cell of each entry, for a block of rows at a time."""
    for block in spans(len(rows), _BLOCK_ROWS):
        pairs = zip(rows[block], lines[block].tolist(), strict=True)
        found = [_entries(row, width, source, line) for row, line in pairs]
        flat = [entry for entries in found for entry in entries]
        yield (
            np.repeat(np.arange(block.start, block.stop), list(map(len, found))),
            np.array([entry[0] for entry in flat], dtype=np.int64),
            np.array([entry[1] for entry in flat], dtype=object),
        )


def _sparse_columns(
    rows: list[str], attributes: list[_Attribute], lines: Ints, source: str
) -> Iterator[Sparse]:
    blocks = _sparse_entries(rows, len(attributes), lines, source)
    owners, indices, words = map(np.concatenate, zip(*blocks, strict=True))
    indices, words = sorted_entries(owners, indices, words, lines, source)
    for entry in np.flatnonzero(indices >= len(attributes))[:1]:
        cause = f"index {indices[entry]} is past the last attribute; indices count from 0"
        raise DataError(source, cause, int(lines[owners[entry]]))
    order, bounds = group_rows(indices, len(attributes))
    for place, attribute in enumerate(attributes):
        own = order[bounds[place] : bounds[place + 1]]
        given, texts, is_numeric = owners[own], words[own].tolist(), attribute.kind == "numbers"
        # The first row that omits its value stands for all that do.
        first = int(np.count_nonzero(given == np.arange(len(given)))) % len(rows)
        if len(given) < len(rows):
            given = np.concatenate([given[:first], [first], given[first:]])
            # An omitted value is 0, or the first one declared.
            texts.insert(first, "0" if is_numeric else (attribute.values or ["?"])[0])
        cells: JoinedCells | Tokens | Floats
        cells = _column(attribute, JoinedCells(JOINT.join(texts)), lines[given], source)
        with suppress(ValueError):
            cells = np.array(list(map(float, texts))) if is_numeric else cells
        yield Sparse(given, cells, first, len(rows))
