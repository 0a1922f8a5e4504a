"""The sheets of a workbook, and what their cells mean."""

import datetime
import re

import pytest
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table
from workbooks import edited, ods, ods_cell, ods_row, rows_of, workbook

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.formats.values import cell_text

SVM = ["--method", "svm", "-c", 1, "-g", 1]
COLUMNS = {
    "x": noise(),
    "n": cycled(1.598, 321, None),
    "v": cycled("1.0", "b"),
    "class": cycled(1, 2, 3),
}


def test_a_sheet_reads_as_its_csv_file_does_whatever_surrounds_the_table():
    columns = {name: values * 3 for name, values in COLUMNS.items()}
    rows = [
        [],
        ["Results of 2020"],
        [],
        *rows_of(columns),
        [],
        ["Weighed twice"],
        ["Source: our lab"],
    ]
    data = boostsvm.load(workbook(about=[["Please cite us"], ["Thanks"]], data=rows))
    assert data.fingerprint() == boostsvm.load(table(columns)).fingerprint()
    assert (data.name, data.lines[0], data.schema.classes) == ("d", 5, ("1", "2", "3"))
    assert boostsvm.load("d.xlsx", decimal=",").features[0, 1] == 1.598


def test_blocks_of_a_sheet_may_hold_numbers_text_or_nothing(monkeypatch):
    monkeypatch.setattr("boostsvm.data.formats.workbook.reader._BLOCK_CELLS", 0)
    columns = {
        "doors": [2, None, 4, 2] * 50 + [None] * 100 + ["many", "5more", 2, "x"] * 25,
        "x": [0.5, 1.25, None, 3] * 25 + [None] * 150 + [2.5, 7, 1] * 50,
        "class": ["a", "b"] * 200,
    }
    data = boostsvm.load(workbook(data=rows_of(columns)))
    as_text = {name: ["" if v is None else v for v in own] for name, own in columns.items()}
    assert data.fingerprint() == boostsvm.load(table(as_text)).fingerprint()
    assert data.schema.columns[0].categories == ("2", "4", "5more", "many", "x")


def test_a_sheets_dates_times_and_errors_mean_what_they_show():
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(n) for n in range(COUNT)]
    columns = {
        "day": days,
        "at": cycled(datetime.time(8, 30)),
        "for": cycled(datetime.timedelta(1.5)),
    }
    columns |= {"x": ["#DIV/0!", *noise()[1:]], "class": LABELS}
    with pytest.raises(BoostSVMError, match="line 2: '#DIV/0!'"):
        boostsvm.load(workbook(data=rows_of(columns)))
    assert boostsvm.load("d.xlsx", missing="#DIV/0!").features[1].tolist() == [8.5, 36, noise()[1]]


def test_an_opendocument_sheet_is_read():
    columns = {"x": noise(), "class": LABELS}
    found = boostsvm.load(ods(s=[ods_row(*map(ods_cell, row)) for row in rows_of(columns)]))
    assert found.fingerprint() == boostsvm.load(table(columns)).fingerprint()


def test_one_of_several_sheets_must_be_named(cli):
    workbook(train=rows_of(COLUMNS), test=rows_of(COLUMNS)[:11])
    assert "--sheet train" in cli("train", "d.xlsx", status=1).err
    assert [len(boostsvm.load("d.xlsx", sheet=sheet)) for sheet in ("test", 3)] == [10, 10]
    assert "test: 10 rows" in cli("train", "d.xlsx/train", "--test", "d.xlsx/test", *SVM).err
    for sheet, message in [("other", "no sheet 'other'; choose from"), ("Sheet", "is empty")]:
        with pytest.raises(BoostSVMError, match=message):
            boostsvm.load("d.xlsx", sheet=sheet)


def visits():
    """Ten patients of six visits each, with the patient and the class on every row."""
    patients = [row // 6 for row in range(COUNT)]
    return {
        "patient": [f"P{patient:03}" for patient in patients],
        "x": noise(),
        "dose": [patient % 3 + 0.5 for patient in patients],
        "class": ["ab"[patient % 2] for patient in patients],
    }


@pytest.mark.parametrize("margin", [0, 2])
def test_a_merged_range_gives_each_of_its_rows_the_value(margin):
    rows = [[]] * margin + [[None] * margin + row for row in rows_of(visits())]
    letters = ["ABCDEF"[margin + column] for column in (0, 2, 3)]
    starts = range(margin + 2, margin + 2 + COUNT, 6)
    merged = [f"{letter}{start}:{letter}{start + 5}" for letter in letters for start in starts]
    data = boostsvm.load(workbook(data=rows, merged=merged))
    assert data.fingerprint() == boostsvm.load(table(visits())).fingerprint()
    assert data.subjects.codes.tolist() == [row // 6 for row in range(COUNT)]


@pytest.mark.parametrize("span", [6, 14], ids=["exact", "overlapping"])
def test_a_spanned_cell_of_an_opendocument_sheet_gives_each_of_its_rows_the_value(span):
    header, *body = rows_of(visits())
    rows = [ods_row(ods_cell(), repeats=3), ods_row(*map(ods_cell, header))]
    for number, (patient, x, dose, label) in enumerate(body):
        is_first = number % 6 == 0
        spanned = [
            ods_cell(value, rows_spanned=span) if is_first else "<table:covered-table-cell/>"
            for value in (patient, dose, label)
        ]
        rows.append(ods_row(spanned[0], ods_cell(x), *spanned[1:]))
    data = boostsvm.load(ods(about=[ods_row(ods_cell("Notes"))], data=rows))
    assert data.fingerprint() == boostsvm.load(table(visits())).fingerprint()


@pytest.mark.parametrize(
    ("head", "merged"),
    [
        ([["Results"], ["x", "y", "class"]], ["A1:C1"]),
        ([["Results"], [], ["x", "y", "class"]], ["A1:C2"]),
        ([["x", "y", "class"], []], ["A1:A2", "B1:B2", "C1:C2"]),
        ([["Sizes", None, "class"], ["x", "y"]], ["A1:B1", "C1:C2"]),
    ],
)
def test_a_merged_title_or_header_is_no_data(head, merged):
    columns = {"x": noise(), "y": noise(1), "class": LABELS}
    data = boostsvm.load(workbook(data=head + rows_of(columns)[1:], merged=merged))
    assert data.fingerprint() == boostsvm.load(table(columns)).fingerprint()
    assert (feature_names(data), data.schema.label.name) == (["x", "y"], "class")


def with_formulas(saved="<v></v>"):
    """A workbook whose second column is all formulas, with `saved` in place of each value."""
    columns = {"x": noise(), "twice": [f"=A{row + 2}*2" for row in range(COUNT)], "class": LABELS}
    file = workbook(data=rows_of(columns))
    return edited(file, lambda _, xml: re.sub(r"</f>(<v ?/>|<v></v>)", f"</f>{saved}", xml))


@pytest.mark.parametrize("saved", ["<v></v>", "<v/>", "", "<v>0</v>"])
def test_formulas_without_saved_values_stop_the_run_unless_they_are_dropped(saved):
    with pytest.raises(BoostSVMError, match=r"line 2: column 2 \(twice\) has formulas with no"):
        boostsvm.load(with_formulas(saved))
    model = boostsvm.train("d.xlsx", drop="twice", method="svm", cost=1, gamma=1)
    assert len(model.predict("d.xlsx")) == COUNT


def test_a_formula_is_read_by_its_saved_value():
    data = boostsvm.load(with_formulas("<v>1.5</v>"), keep="twice")
    assert data.features[:, 1].tolist() == [1.5] * COUNT


def test_an_uncomputed_formula_outside_the_table_does_no_harm():
    rows = [["Results", "=TODAY()"], [], *rows_of(COLUMNS)]
    assert len(boostsvm.load(workbook(data=rows))) == COUNT


@pytest.mark.parametrize(
    ("duration", "text"),
    [
        (datetime.timedelta(minutes=-90), "-1:30:00"),
        (datetime.timedelta(seconds=-0.25), "-0:00:00.25"),
        (datetime.timedelta(hours=1234, minutes=5), "1234:05:00"),
        (datetime.timedelta(seconds=59.9999999), "0:01:00"),
    ],
)
def test_a_duration_is_spelled_with_one_sign_and_all_its_hours(duration, text):
    assert cell_text(duration) == text


def test_durations_of_any_length_or_sign_are_hours():
    hours = [37.5 * row - 300 for row in range(COUNT)]
    columns = {"x": noise(), "took": [datetime.timedelta(hours=h) for h in hours], "class": LABELS}
    assert boostsvm.load(workbook(data=rows_of(columns))).features[:, 1].tolist() == hours


def test_a_workbook_with_a_password_is_called_that():
    container = b"\xd0\xcf\x11\xe0" + bytes(508)
    xls_start = b"\x09\x08\x10\x00\x00\x06\x05\x00" + bytes(12)
    for content in (
        container + "EncryptedPackage\0".encode("utf-16-le"),
        container + xls_start + b"\x2f\0\x06\0" + bytes(6),
        ods(manifest="<manifest:encryption-data/>").read_bytes(),
    ):
        with pytest.raises(BoostSVMError, match="it has a password"):
            boostsvm.load(write("d", content))
