"""Quotes in separated values."""

import pytest
from helpers import write
from tables import COUNT, LABELS, categories, cycled, noise, table

import boostsvm
from boostsvm import BoostSVMError


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_quoted_cell_that_looks_like_rows_is_read_with_a_warning(separator):
    note = "readings\nup,1,b\ndown,2,a\nup,3,b\nend".replace(",", separator)
    notes = cycled("none", "some")
    notes[4] = note
    data = boostsvm.load(table({"note": notes, "x": noise(), "class": LABELS}, separator))
    assert (len(data), categories(data)) == (COUNT, notes)
    assert "lines that look like rows: line 6" in data.notes[0]


@pytest.mark.parametrize("closing", ['4.5,up,a"', '4.5,"up,a', "4.5,up,a"])
def test_a_stray_quote_that_makes_the_file_invalid_is_refused(closing):
    rows = ["x,way,class", *["0.5,up,a", "1.5,down,b"] * 9]
    rows[3:3] = ['2.5,"up,a', "3.5,down,b", "3.5,down,b", closing]
    with pytest.raises(BoostSVMError, match="line 4: a quote that opens here"):
        boostsvm.load(write("d", "\n".join(rows)))


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("stamp", ["2024-01-{:02} 11:15:30", "{}/1/2024 9:30"])
def test_several_time_stamps_in_a_row_are_no_libsvm_pairs(separator, quote, stamp):
    rows = [["x", "pickup", "dropoff", "paid", "class"]]
    for row, (x, label) in enumerate(zip(noise(), LABELS, strict=True)):
        when = quote + stamp.format(1 + row * 11 % 28) + quote
        rows.append([str(x), when, when, when, label])
    data = boostsvm.load(write("d", "\n".join(map(separator.join, rows))))
    assert data.features.T.tolist() == [noise()]
