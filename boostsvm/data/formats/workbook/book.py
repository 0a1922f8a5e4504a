"""Opening a workbook within the memory budget, and choosing the sheet to read."""

import io
from dataclasses import replace
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from boostsvm.data.formats.signatures import ZIP
from boostsvm.data.formats.sizes import check_file_size, check_row_count
from boostsvm.data.formats.workbook.binary import has_password, survey_xls, survey_xlsb
from boostsvm.data.formats.workbook.ods import survey_ods
from boostsvm.data.formats.workbook.parts import Parts
from boostsvm.data.formats.workbook.survey import MergedRange, Survey, require_room
from boostsvm.data.formats.workbook.xlsx import survey_xlsx
from boostsvm.data.formats.zips import XLSB_PART, XLSX_PART, open_zip
from boostsvm.errors import DataError, listed, option, quoted

# A message lists at most this many sheets.
_LISTED_SHEETS = 30
_HAS_PASSWORD = "it has a password; save a copy without one"


class OpenSheet(NamedTuple):
    cells: CalamineSheet
    survey: Survey


def _survey_sheets(data: bytes, source: str, memory: int) -> dict[str, Survey]:
    """The surveys by sheet name, for the formats whose surveys know the names."""
    if not ZIP.match(data):
        if has_password(data):
            raise DataError(source, _HAS_PASSWORD)
        # calamine loads all sheets of an .xls or .ods file as it opens it.
        require_room(survey_xls(data), source, memory)
        return {}
    with open_zip(data, source) as zipped:
        check_file_size(sum(member.file_size for member in zipped.infolist()), source, memory)
        parts = Parts(zipped)
        if b"encryption-data" in parts.read("META-INF/manifest.xml"):
            raise DataError(source, _HAS_PASSWORD)
        surveys = {}
        if XLSX_PART in parts:
            surveys = survey_xlsx(parts)
        elif XLSB_PART in parts:
            require_room(survey_xlsb(parts), source, memory)
        else:
            surveys = survey_ods(parts)
            require_room(list(surveys.values()), source, memory)
        parts.verify_unread()
    return surveys


class _Book:
    def __init__(self, data: bytes, source: str, memory: int) -> None:
        self._source = source
        self._memory = memory
        self._surveys = _survey_sheets(data, source, memory)
        # The surveys of XML find the merged ranges themselves, which saves calamine a second pass.
        self._asks_for_merged = not self._surveys
        self._calamine = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def _load(self, name: str) -> OpenSheet:
        survey = self._surveys.get(name, Survey())
        require_room([survey], self._source, self._memory)
        cells = self._calamine.get_sheet_by_name(name, load_merged_cells=self._asks_for_merged)
        if self._asks_for_merged:
            ranges = cells.merged_cell_ranges
            survey.merged = [MergedRange(start[0], end[0], start[1]) for start, end in ranges]
        return OpenSheet(cells, survey)

    def named_sheet(self, wanted: str) -> OpenSheet:
        """`wanted` is the sheet's name, or its number from 1."""
        names = self._calamine.sheet_names
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        if wanted in names:
            return self._load(wanted)
        if wanted in by_number:
            return self._load(by_number[wanted])
        choices = listed(map(quoted, names), _LISTED_SHEETS)
        raise DataError(self._source, f"it has no sheet {quoted(wanted)}; choose from {choices}")

    def only_table(self) -> OpenSheet:
        """The one visible sheet with a table. A single row or column counts only without one."""
        chosen = None
        tables = []
        for entry in self._calamine.sheets_metadata:
            if entry.visible != SheetVisibleEnum.Visible:
                continue
            sheet = self._load(entry.name)
            if sheet.cells.height > 1 and sheet.cells.width > 1:
                tables.append(entry.name)
                chosen = sheet
            elif sheet.cells.height and chosen is None:
                chosen = sheet
        if len(tables) > 1:
            cause = f"it has the sheets {listed(map(quoted, tables), _LISTED_SHEETS)}"
            remedy = f"choose one, as with {option('sheet', tables[0])}"
            raise DataError(self._source, f"{cause}; {remedy}")
        if chosen is None:
            raise DataError(self._source, "it has no rows; check the file")
        return chosen


def open_sheet(data: bytes, wanted: str | None, source: str, memory: int) -> OpenSheet:
    """The sheet that the user names, or else the workbook's one table."""
    try:
        book = _Book(data, source, memory)
        cells, survey = book.only_table() if wanted is None else book.named_sheet(wanted)
    except CalamineError as error:
        cause = f"it cannot be read as a workbook ({error}); save it again, or as CSV"
        raise DataError(source, cause) from None
    if cells.end is None or not cells.height:
        raise DataError(source, f"the sheet {quoted(cells.name)} is empty; choose another")
    check_row_count(cells.height, source)
    last_row, last_column = cells.end
    # Now the true extent is known, which the surveys of the binary formats only bound.
    survey = replace(survey, rows=last_row + 1, columns=last_column + 1)
    require_room([survey], source, memory)
    return OpenSheet(cells, survey)
