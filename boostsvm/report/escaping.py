"""Users' text, made to stay text in each kind of output."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

# How LaTeX spells each character that it would obey, or could not print.
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After the \\ that ends a row, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "²": r"$^2$",
    "γ": r"$\gamma$",
}
# pdfLaTeX stops at a letter from this code point on, where the Latin ones end.
_FIRST_NON_LATIN = 0x180
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")
# A signed number starts like a formula, but is harmless.
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?")


def printable(text: object) -> str:
    """On one line, with control characters spelled out so that no terminal obeys them."""
    text = str(text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def latin(text: str) -> str:
    """The text as LaTeX shows it, with a code point for each letter that pdfLaTeX lacks."""
    return "".join(
        char if char in _LATEX or ord(char) < _FIRST_NON_LATIN else f"(U+{ord(char):04X})"
        for char in printable(text)
    )


def latex(text: str) -> str:
    spelled = "".join(_LATEX.get(char, char) for char in latin(text))
    # LaTeX would join two hyphens into a dash.
    return re.sub(r"-(?=-)", "-{}", spelled)


def html_text(text: str) -> str:
    # Every command uses this file, but few need HTML's table of entities.
    import html

    return html.escape(printable(text))


def markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def csv_cell(value: Any) -> Any:
    if value is None:
        return "n/a"
    if not isinstance(value, str):
        return value
    text = printable(value)
    if text.lstrip().startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text):
        # After an apostrophe, a spreadsheet takes the cell for text.
        return "'" + text
    return text


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return out.getvalue()


def csv_text(rows: Iterable[Mapping[str, Any]], columns: list[str]) -> str:
    cells = ([csv_cell(row.get(column)) for column in columns] for row in rows)
    return csv_lines([columns]) + csv_lines(cells)


def csv_blocks(columns: list[str], blocks: Iterable[list[Any]]) -> Iterator[bytes]:
    """A CSV file in pieces: its header, and then each block of rows.

    For each column, a block has either an array of finished cells or one value for all its rows.
    """
    yield csv_lines([columns]).encode()
    for block in blocks:
        by_column = (
            column.tolist() if hasattr(column, "tolist") else repeat(csv_cell(column))
            for column in block
        )
        yield csv_lines(zip(*by_column, strict=False)).encode(errors="replace")
