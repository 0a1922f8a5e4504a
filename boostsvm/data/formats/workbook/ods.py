"""The survey of an OpenDocument workbook.

Its cells have no addresses. An attribute may repeat a cell or a row any number of times, or make a
cell span several rows. Only the rows with such attributes are taken apart; the others are counted.
"""

import html
import re

import numpy as np

from boostsvm.data.formats.workbook.parts import Parts
from boostsvm.data.formats.workbook.survey import MergedRange, Survey
from boostsvm.data.formats.zips import ODS_PART
from boostsvm.support.arrays import Ints

_ROW_START = b"<table:table-row"
_ROW_END = b"</table:table-row>"
_ROW = re.compile(rb"<table:table-row([^>]*?)(?:/>|>(.*?)</table:table-row>)", re.DOTALL)
_CELL = re.compile(
    rb"<table:(?:covered-)?table-cell([^>]*?)(?:/>|>(.*?)</table:(?:covered-)?table-cell>)",
    re.DOTALL,
)
_HAS_VALUE = b"office:value-type="
_SHEET_TAG = re.compile(rb'<table:table\s[^>]*?table:name="([^"]*)"')
# A row needs a closer look if it repeats, if a cell spans rows, or if a cell repeats 100 times or
# more. The empty cells that pad a row to the sheet's edge take no memory.
_NOTABLE = re.compile(rb'table:number-(?:rows-|columns-repeated="\d{3,}"(?!/></table:table-row>))')


def _find_all(xml: bytes, text: bytes, rare_letter: bytes) -> Ints:
    """Each position of the text. Starting from its rarest letter is far quicker than a pattern."""
    characters = np.frombuffer(xml, np.uint8)
    starts = np.flatnonzero(characters == ord(rare_letter)) - text.index(rare_letter)
    for offset, letter in enumerate(text):
        starts = starts[characters.take(starts + offset, mode="clip") == letter]
    return starts


def _row_starts(xml: bytes) -> Ints:
    starts = _find_all(xml, _ROW_START, b"w")
    # The tags table-rows and table-row-group only enclose rows.
    following = np.frombuffer(xml, np.uint8).take(starts + len(_ROW_START), mode="clip")
    return starts[(following != ord("s")) & (following != ord("-"))]


def _count(attributes: bytes, name: bytes) -> int:
    """An attribute such as number-rows-repeated, which is 1 if it is absent."""
    found = re.search(rb"number-" + name + rb'="(\d{1,18})', attributes)
    return int(found[1]) if found else 1


class _SheetScan:
    """One sheet's survey, built from its rows in their order."""

    def __init__(self) -> None:
        self._next_row = 0
        self.survey = Survey()

    def add_rows(self, xml: bytes) -> None:
        starts = _row_starts(xml)
        # The last row with a value gives the sheet's height, and the width of its plain rows.
        positions = [xml.rfind(_HAS_VALUE)]
        if len(_find_all(xml, b":number-", b"m")):
            positions += [found.start() for found in _NOTABLE.finditer(xml)]
        places = np.searchsorted(starts, positions) - 1
        rows_done = 0
        for place in sorted(set(places[places >= 0].tolist())):
            if row := _ROW.match(xml, starts[place]):
                self._next_row += place - rows_done
                self._add_row(_count(row[1], b"rows-repeated"), row[2] or b"")
                rows_done = place + 1
        self._next_row += len(starts) - rows_done

    def _add_row(self, copies: int, cells: bytes) -> None:
        survey = self.survey
        column = 0
        for attributes, content in _CELL.findall(cells):
            is_plain = b"number-" not in attributes
            repeats = 1 if is_plain else _count(attributes, b"columns-repeated")
            spanned = 1 if is_plain else _count(attributes, b"rows-spanned")
            if spanned > 1:
                last_row = self._next_row + spanned - 1
                survey.merged.append(MergedRange(self._next_row, last_row, column))
            column += repeats
            if _HAS_VALUE in attributes:
                survey.rows = self._next_row + copies
                survey.columns = max(survey.columns, column)
                survey.repeated_text += (copies * repeats - 1) * len(content)
        self._next_row += copies


def survey_ods(parts: Parts) -> dict[str, Survey]:
    surveys = {}
    # This scan takes what comes before the first sheet, which has no rows.
    scan = _SheetScan()
    for block in parts.blocks(ODS_PART, _ROW_END):
        has_names = len(_find_all(block, b":name=", b"m")) > 0
        earlier_rows, *names_and_rows = _SHEET_TAG.split(block) if has_names else [block]
        scan.add_rows(earlier_rows)
        for name, rows in zip(names_and_rows[::2], names_and_rows[1::2], strict=True):
            scan = _SheetScan()
            scan.add_rows(rows)
            surveys[html.unescape(name.decode(errors="replace"))] = scan.survey
    return surveys
