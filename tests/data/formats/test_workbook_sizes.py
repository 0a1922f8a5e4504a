"""A small workbook that would take gigabytes is refused before calamine allocates them."""

import re
import struct
import zipfile

import pytest
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from tables import COUNT, LABELS, noise
from workbooks import edited, ods, ods_cell, ods_row, rows_of, workbook, zipped

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.formats.workbook import book, parts
from boostsvm.data.formats.workbook.ods import survey_ods
from boostsvm.data.formats.workbook.survey import column_letters
from boostsvm.data.formats.workbook.xlsx import survey_xlsx

ROWS = rows_of({"x": noise(), "class": LABELS})
LONG_TEXT = 30_000


@pytest.fixture
def refusal(monkeypatch):
    """The message for a file. The test fails if calamine gets to open that file."""
    monkeypatch.setattr(book, "CalamineWorkbook", None)

    def message(file):
        with pytest.raises(BoostSVMError, match="over the budget of 256M") as error:
            boostsvm.load(file, memory="256M")
        return str(error.value)

    return message


def xlsx_refusal(file):
    """calamine opens an .xlsx file without loading a sheet, so the sheet is made unreadable."""
    edited(file, lambda part, xml: xml.replace("sheetData>", "x><", 1) if "sheet2" in part else xml)
    with pytest.raises(BoostSVMError, match="over the budget of 256M") as error:
        boostsvm.load(file, memory="256M")
    return str(error.value)


def with_more_rows(xml_rows):
    file = workbook(data=ROWS)
    ending = f"{xml_rows}</sheetData>"
    return edited(
        file, lambda part, xml: xml.replace("</sheetData>", ending) if "sheet2" in part else xml
    )


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_a_far_cell_is_named(prefix):
    file = with_more_rows('<row r="90000"><c s="0" r="XA90000"><v>1</v></c></row>')
    edited(
        file, lambda part, xml: re.sub("<(/?)", rf"<\1{prefix}", xml) if "sheet2" in part else xml
    )
    assert "whose cells reach XA90000" in xlsx_refusal(file)


def test_far_cells_that_are_only_formatted_take_no_room():
    file = with_more_rows('<row r="900000"><c r="XA900000" s="0"/><c r="XB900000"></c></row>')
    assert len(boostsvm.load(file, memory="256M")) == COUNT


def test_a_far_cell_in_another_sheet_does_not_matter():
    file = workbook(data=ROWS, other=[[1]])
    edited(file, lambda part, xml: xml.replace("A1", "XA90000") if "sheet3" in part else xml)
    assert len(boostsvm.load(file, sheet="data", memory="256M")) == COUNT


def test_a_shared_text_counts_for_each_cell_that_shows_it():
    rows = (f'<row r="{n}"><c r="A{n}" t="s"><v>1</v></c></row>' for n in range(100, 2100))
    file = with_more_rows("".join(rows))
    with zipfile.ZipFile(file, "a") as archive:
        strings = f"<sst><si><t>a</t></si><si><t>{'x' * LONG_TEXT}</t></si></sst>"
        archive.writestr("xl/SharedStrings.xml", strings)
    assert "hold 60,000,000 characters" in xlsx_refusal(file)


def test_a_merged_text_counts_for_each_of_its_rows():
    rows = [["x" * LONG_TEXT, 0]] + [[None, n] for n in range(2000)]
    with pytest.raises(BoostSVMError, match="hold 60,000,000 characters"):
        boostsvm.load(workbook(data=rows, merged=["A1:A2001"]), memory="256M")


def test_repeats_in_an_opendocument_sheet_count(refusal):
    table = [ods_row(*map(ods_cell, row)) for row in ROWS]
    far = [
        ods_row(ods_cell(), repeats=89_938),
        ods_row(ods_cell(columns_repeated=624), ods_cell(1)),
    ]
    assert "whose cells reach XA90000" in refusal(ods(s=table + far))
    assert "characters" in refusal(ods(s=[ods_row(ods_cell("x" * LONG_TEXT), repeats=2000)]))


def test_the_empty_edge_of_an_opendocument_sheet_takes_no_room():
    padding = ods_cell(columns_repeated=16_000)
    rows = [ods_row(*map(ods_cell, row), padding) for row in ROWS]
    file = ods(s=[*rows, ods_row(padding, repeats=1_000_000)])
    assert len(boostsvm.load(file, memory="256M")) == COUNT


def xls(*records):
    start = (0x809, b"\x00\x06\x05\x00" + bytes(12))
    stream = (struct.pack("<HH", kind, len(body)) + body for kind, body in (start, *records))
    return write("d.xls", b"\xd0\xcf\x11\xe0" + bytes(508) + b"".join(stream))


def test_an_xls_workbook_is_sized(refusal):
    extent = (0x200, struct.pack("<IIHHH", 0, 65_536, 0, 256, 0))
    assert "whose cells reach IV65536" in refusal(xls(extent))

    # The second string goes on in another record, and there with two bytes for each character.
    strings = bytes(8) + b"\1\0\0a" + struct.pack("<HB", 10_000, 0) + b"x" * 8000
    continuation = b"\1" + b"x\0" * 2000 + b"\1\0\0b"
    cells = [(0xFD, struct.pack("<HHHI", row, 0, 0, 1)) for row in range(6000)]
    file = xls((0xFC, strings), (0x3C, continuation), (0x0A, b""), *cells)
    assert "hold 60,000,000 characters" in refusal(file)


def xlsb(last_row, last_column, cells=b"", strings=b""):
    extent = b"\x94\x01\x10" + struct.pack("<4I", 0, last_row, 0, last_column)
    members = {"xl/worksheets/sheet1.bin": extent + cells, "xl/sharedStrings.bin": strings}
    return write("d.xlsb", zipped({"xl/workbook.bin": "", **members}))


def test_an_xlsb_workbook_is_sized(refusal):
    assert "whose cells reach XA90000" in refusal(xlsb(89_999, 624))

    # 60,005, the record's size, in bytes of seven bits.
    string = b"\x13\xe5\xd4\x03\0" + struct.pack("<I", LONG_TEXT) + b"x\0" * LONG_TEXT
    cells = (b"\x07\x0c" + bytes(12)) * 2000
    assert "hold 60,000,000 characters" in refusal(xlsb(1999, 0, cells, string))


@settings(max_examples=25)
@given(st.sets(st.tuples(st.integers(1, 150), st.integers(1, 800)), min_size=1, max_size=8))
def test_the_surveyed_extent_is_the_one_that_calamine_finds(monkeypatch, cells):
    monkeypatch.setattr(parts, "_CHUNK_BYTES", 100)
    xlsx_rows = [{} for _ in range(150)]
    ods_rows = []
    rows_so_far = 0
    for row, column in sorted(dict(cells).items()):
        xlsx_rows[row - 1] = {column_letters(column): 1}
        gap = [ods_cell(columns_repeated=column - 1)] if column > 1 else []
        if row > rows_so_far + 1:
            ods_rows.append(ods_row(ods_cell(), repeats=row - rows_so_far - 1))
        ods_rows.append(ods_row(*gap, ods_cell(1)))
        rows_so_far = row
    for file, survey in ((workbook(s=xlsx_rows), survey_xlsx), (ods(s=ods_rows), survey_ods)):
        with zipfile.ZipFile(file) as archive:
            found = survey(parts.Parts(archive))["s"]
        sheet = CalamineWorkbook.from_path(file).get_sheet_by_name("s", load_merged_cells=False)
        assert (found.rows - 1, found.columns - 1) == sheet.end
