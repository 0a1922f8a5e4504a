"""Users' text, made to stay text in each kind of output."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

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
}
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?")


def printable(text: object) -> str:
    """On one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def latex(text: str) -> str:
    # pdfLaTeX stops at a letter beyond the Latin ones, so those are written as code points.
    spelled = (_LATEX.get(c, c if ord(c) < 0x180 else f"(U+{ord(c):04X})") for c in printable(text))
    return re.sub(r"-(?=-)", "-{}", "".join(spelled))


def markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _csv_cell(value: Any) -> Any:
    if value is None:
        return "n/a"
    if not isinstance(value, str):
        return value
    text = printable(value)
    # A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _PLAIN_NUMBER.fullmatch(
        text
    )
    return "'" + text if is_formula else text


def csv_text(rows: Iterable[Mapping[str, Any]], columns: list[str]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    return out.getvalue()
