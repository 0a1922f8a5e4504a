"""ARFF's quotes, comments, cells and attribute declarations."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from boostsvm.data.formats.cells import Kind
from boostsvm.errors import DataError

# A value in single or double quotes, with backslash escapes.
QUOTED = r"'(?:[^'\\\n]|\\.)*'|" + r'"(?:[^"\\\n]|\\.)*"'
# The part of a line before any % outside quotes.
BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%])*")
# Files written by hand leave values such as 50% unquoted. Here a % inside a word is no comment.
BEFORE_SPACED_COMMENT = re.compile(rf"(?:{QUOTED}|[^%]|(?<=[^\s,}}'\"])%)*")

# The groups are the attribute's name and its type.
_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
# A row may mix both kinds of quote, which no CSV dialect allows.
_CELL_BETWEEN_COMMAS = re.compile(rf"(?:^|,)[ \t]*((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
_CELL_BETWEEN_SPACES = re.compile(rf"{QUOTED}|\S+")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind] = {
    "numeric": "numbers",
    "real": "numbers",
    "integer": "numbers",
    "string": "text",
    "date": "dates",
}


class Attribute(NamedTuple):
    name: str
    kind: Kind
    # A nominal attribute's values as they are written, with any quotes.
    values: Sequence[str] = ()


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return _ESCAPED_LETTERS.get(code, code)
    return chr(int(code.removeprefix("u"), 16))


def unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        text = _ESCAPE.sub(_unescaped, cell[1:-1])
        # Escapes of four digits spell UTF-16, whose surrogates must be paired.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return cell


def split_cells(line: str) -> list[str]:
    """A row's cells as they are written, with any quotes. Commas or spaces separate them."""
    if "'" in line or '"' in line:
        cells = _CELL_BETWEEN_COMMAS.findall(line)
        return cells if len(cells) > 1 else _CELL_BETWEEN_SPACES.findall(line)
    return line.split(",") if "," in line else line.split()


def parse_attribute(line: str, source: str, line_number: int) -> Attribute:
    if declaration := _ATTRIBUTE.fullmatch(line):
        name = unquoted(declaration[1])
        type_text = declaration[2].strip()
        if type_text.startswith("{") and type_text.endswith("}"):
            return Attribute(name, "categories", split_cells(type_text[1:-1]))
        # A range or a date's format may follow the type.
        for type_name, kind in _KINDS.items():
            if type_text.lower().startswith(type_name):
                return Attribute(name, kind)
    cause = "an attribute needs a name and a type: numeric, {a,b,c}, string or date"
    raise DataError(source, cause, line_number)
