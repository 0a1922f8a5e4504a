"""The survey of an .xlsx workbook.

A cell looks like <c r="B7" t="s"><v>3</v></c>. Here it shows shared string number 3. An XML parser
would take longer than all the rest of the reading, so patterns pick out the few cells that matter.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from boostsvm.data.formats.workbook.parts import Parts
from boostsvm.data.formats.workbook.survey import (
    SHORT_TEXT,
    MergedRange,
    Survey,
    column_letters,
    column_number,
)
from boostsvm.data.formats.zips import XLSX_PART

_ATTRIBUTE = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)')""")
_PREFIXED_ROOT = re.compile(rb"<(\w+:)worksheet\b")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si\b[^>]*>")
_TAG = re.compile(rb"<[^>]*>")
_SHARED_CELL = re.compile(rb't="s"[^>]*>\s*<v>(\d{1,9})<')
_CELL_ROW = re.compile(rb'<c\b[^>]* r="[A-Z]+(\d{1,10})"')
_MERGED_RANGE = re.compile(rb'<mergeCell ref="([A-Z]{1,3})(\d{1,9}):[A-Z]+(\d{1,9})"')
_FORMULA_TAG = re.compile(rb"<f[ >]")
# The groups are the column, the row, the later attributes, and the saved value.
_FORMULA_CELL = re.compile(
    rb' r="([A-Z]{1,3})(\d{1,9})"([^>]*)>\s*<f\b[^>]*(?:/>|>[^<]*</f>)\s*(?:<v\b[^>]*>([^<]*))?'
)


def _elements(xml: bytes, tag: str) -> Iterator[dict[str, str]]:
    """The attributes of each element with this tag, without their namespace prefixes."""
    text = xml.decode(errors="replace")
    for attributes in re.findall(rf"""<(?:\w+:)?{tag}\s((?:"[^"]*"|'[^']*'|[^>])*+)>""", text):
        found = _ATTRIBUTE.findall(attributes)
        yield {name: html.unescape(double or single) for name, double, single in found}


def _sheet_parts(parts: Parts, workbook: bytes) -> dict[str, str]:
    """The name of the part that holds each sheet."""
    targets = {}
    for link in _elements(parts.read("xl/_rels/workbook.xml.rels"), "Relationship"):
        target = link.get("Target", "").removeprefix("/").removeprefix("xl/")
        targets[link.get("Id")] = f"xl/{target}"
    sheets = _elements(workbook, "sheet")
    return {sheet.get("name", ""): targets.get(sheet.get("id"), "") for sheet in sheets}


def _long_shared_strings(parts: Parts) -> dict[int, int]:
    """The length of each shared string that is not short, by its number."""
    # XML cannot hold a zero byte, so one can mark the start of each string.
    marked = _SHARED_STRING.sub(b"\0", parts.read("xl/sharedStrings.xml"))
    lengths = map(len, _TAG.sub(b"", marked).split(b"\0")[1:])
    return {number: length for number, length in enumerate(lengths) if length > SHORT_TEXT}


def _row_blocks(parts: Parts, name: str) -> Iterator[bytes]:
    """The sheet's XML in blocks of whole rows, without a namespace prefix on its tags."""
    prefixed = _PREFIXED_ROOT.search(next(parts.chunks(name), b""))
    prefix = prefixed[1] if prefixed else b""
    for block in parts.blocks(name, b"</" + prefix + b"row>"):
        yield block.replace(b"<" + prefix, b"<").replace(b"/" + prefix, b"/") if prefix else block


@cache
def _filled_cell_beyond(columns: int) -> re.Pattern[bytes]:
    """Matches a cell with content to the right of that many columns. The group is its letters."""
    letters = column_letters(columns)
    # A later column has more letters, or it has a later letter after the same first ones.
    later = [f"[A-Z]{{{len(letters) + 1},7}}"]
    for place, letter in enumerate(letters):
        if letter != "Z":
            remaining = len(letters) - place - 1
            later.append(f"{letters[:place]}[{chr(ord(letter) + 1)}-Z]{'[A-Z]' * remaining}")
    return re.compile(rf' r="({"|".join(later)})\d+"[^>]*(?<!/)>\s*<(?!/)'.encode())


def _widen(survey: Survey, block: bytes) -> None:
    for letters in set(_filled_cell_beyond(survey.columns).findall(block)):
        survey.columns = max(survey.columns, column_number(letters.decode()))


def _lengthen(survey: Survey, block: bytes) -> None:
    """Rows come in order, so the block's last value is in its lowest row."""
    last_value = max(block.rfind(b"</v>"), 0)
    last_value = max(block.rfind(b"</is>", last_value), last_value)
    cell = _CELL_ROW.match(block, max(block.rfind(b"<c ", 0, last_value), 0))
    if cell is not None:
        survey.rows = max(survey.rows, int(cell[1]))


def _merged_ranges(last_block: bytes) -> list[MergedRange]:
    return [
        MergedRange(int(first_row) - 1, int(last_row) - 1, column_number(letters.decode()) - 1)
        for letters, first_row, last_row in _MERGED_RANGE.findall(last_block)
    ]


class _Formulas:
    """Collects the formulas that the program which wrote the file did not compute."""

    def __init__(self, asks_for_recalculation: bool) -> None:
        self._without_value: list[tuple[bytes, bytes]] = []
        # XlsxWriter saves 0 for every formula, and asks Excel to compute them all on opening.
        self._zeros: list[tuple[bytes, bytes]] = []
        self._zeros_are_stand_ins = asks_for_recalculation

    def add(self, block: bytes) -> None:
        if _FORMULA_TAG.search(block) is None:
            return
        for letters, row, attributes, value in _FORMULA_CELL.findall(block):
            is_text = b't="str"' in attributes
            if not value.strip() and not is_text:
                self._without_value.append((letters, row))
            elif value != b"0":
                self._zeros_are_stand_ins = False
            elif self._zeros_are_stand_ins:
                self._zeros.append((letters, row))

    def uncomputed(self) -> Iterator[tuple[int, int]]:
        """The row and the column of each, from 0."""
        zeros = self._zeros if self._zeros_are_stand_ins else []
        for letters, row in self._without_value + zeros:
            yield int(row) - 1, column_number(letters.decode()) - 1


def _survey_sheet(
    blocks: Iterator[bytes], long_strings: dict[int, int], formulas: _Formulas
) -> Survey:
    survey = Survey()
    block = b""
    for block in blocks:
        _widen(survey, block)
        _lengthen(survey, block)
        formulas.add(block)
        if long_strings:
            for number, cells in Counter(_SHARED_CELL.findall(block)).items():
                survey.repeated_text += cells * long_strings.get(int(number), 0)
    survey.merged = _merged_ranges(block)
    for row, column in formulas.uncomputed():
        survey.uncomputed[column].append(row)
    return survey


def survey_xlsx(parts: Parts) -> dict[str, Survey]:
    workbook = parts.read(XLSX_PART)
    asks_for_recalculation = b'fullCalcOnLoad="1"' in workbook
    long_strings = _long_shared_strings(parts)
    return {
        sheet: _survey_sheet(
            _row_blocks(parts, part), long_strings, _Formulas(asks_for_recalculation)
        )
        for sheet, part in _sheet_parts(parts, workbook).items()
    }
