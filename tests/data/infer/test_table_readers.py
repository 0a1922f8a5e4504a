"""CSV and its relatives, ARFF, and the roles of columns."""

import numpy as np
import pytest
from clean_files import ARFF_HEAD, BODY, CSV, NAMES, ROWS, SPARSE, joined
from helpers import write

import boostsvm
from boostsvm import BoostSVMError


def with_column(values, name=None, rows=ROWS):
    body = [[str(value), *row] for value, row in zip(values, rows, strict=True)]
    return write("d", joined([[name, *NAMES]] * bool(name) + body))


SAVED = {
    "plain": CSV,
    "no header": BODY,
    "comma and space": joined(ROWS, ", "),
    "semicolons": CSV.replace(",", ";"),
    "decimal commas": BODY.replace(",", ";").replace(".", ","),
    "quoted decimal commas": joined(
        [[c.replace(".", ",") for c in row] for row in ROWS], ",", '"{}"'
    ),
    "tabs": CSV.replace(",", "\t").replace("?", ""),
    "doubled tabs": BODY.replace(",", "\t").replace("red\t", "red\t\t"),
    "aligned": joined([NAMES, *ROWS], " ", "{:>8}"),
    "spaces and decimal commas": BODY.replace(",", " ").replace(".", ","),
    "pipes": CSV.replace(",", "|"),
    "quoted": joined([NAMES, *ROWS], ",", '"{}"'),
    "single quotes": joined(ROWS, ",", "'{}'"),
    "empty for missing": CSV.replace("?", ""),
    "NA": CSV.replace("?", "NA"),
    "title": "Things we weighed\n\n" + CSV,
    "padded title": "Things we weighed,,,\n,,,\n" + CSV + ",,,\n",
    "title without header": "|1x3 Cross validator\n" + BODY,
    "comments": '# a "note\n' + CSV.replace("\n2.25", "\n#9,red,9,No\n% why, indeed\n2.25"),
    "commented header": "# " + CSV,
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "trailing separator": CSV.replace("\n", ",\n"),
    "repeated header": joined([NAMES, *ROWS[:9], NAMES, *ROWS[9:]]),
    "separator after the header": CSV.replace("kind", "kind,"),
    "separator after the rows": joined([NAMES]) + BODY.replace("\n", ",\n"),
    "two sections": joined([NAMES, *ROWS[:9], [], ["Second batch"], NAMES, *ROWS[9:]]),
    "two padded sections": joined([NAMES, *ROWS[:9], ["Second", "", "", ""], NAMES, *ROWS[9:]]),
    "footnote": CSV + "\nSource: our own scales\n",
    "orange": joined([NAMES, "cdcd", ["", "", "", "class"], *ROWS], "\t"),
    "orange without roles": joined([NAMES, "cdcd", *ROWS], "\t"),
    "record numbers": "".join(f"{row}.|{n}\n" for n, row in enumerate(BODY.split())),
    "quote in a comment": '# sizes in,"inches\n' + joined([NAMES, *ROWS], ",", '"{}"'),
    "arff dense and sparse": ARFF_HEAD + joined(ROWS[:9]) + "".join(SPARSE.splitlines(True)[9:]),
    "arff tight comment": ARFF_HEAD + BODY.replace("No", "No%note"),
    "mixed case": CSV.replace("0.5,Yes", "0.5,YES").replace("10.25,red", "10.25,Red"),
    "full stops": CSV.replace("0.5,Yes", "0.5,Yes."),
    "full-width letters": CSV.replace("0.5,Yes", "0.5,Ｙｅｓ"),
    "minus signs": CSV.replace("-", "\u2212"),
    "tabs and spaces in text": CSV.replace(",", "\t").replace("blue", "a blue"),
    "utf-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": CSV.replace("length", "Länge").encode("cp1252"),
    "arff": ARFF_HEAD + BODY,
    "arff quoted": ARFF_HEAD + BODY.replace("red", "'red'").replace("No", '"No" % a note'),
    "arff tabs": ARFF_HEAD + BODY.replace(",", "\t"),
    "arff sparse": ARFF_HEAD + SPARSE,
    "keel": ARFF_HEAD.replace("numeric", "real[1.0, 13.0]").replace(
        "@data", "@inputs length, colour, weight\n@outputs kind\n@data"
    )
    + joined(ROWS, ", ").replace("?", "<null>"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(way):
    data = boostsvm.load(write("d.txt", SAVED[way]), label=4)
    colours = {"blue": 0, "green": 1, "red": 2, "?": np.nan}
    expected = [[float(a.replace("?", "nan")), colours[b], float(c)] for a, b, c, _ in ROWS]
    np.testing.assert_array_equal(data.features, expected)
    assert [data.schema.classes[code] for code in data.targets] == [row[3] for row in ROWS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.replace("2.25,green,", "2.25,"), "line 4: the row has 3 cells"),
        (BODY.replace("1.25,red,", "1.25,", 1), "line 1: the row has 3 cells"),
        (
            CSV.replace("\n2.25", "\n2.2o"),
            "line 4: '2.2o' in column 1 .length. is not a plain number",
        ),
        (BODY.replace("1.25", "l.25", 1), "line 1: 'l.25'"),
        (CSV.replace("\n2.25", '\n"2,25"'), "line 4: '2,25' .* decimal mark"),
        (CSV.replace("\n2.25", "\n#DIV/0!"), "line 4: '#DIV/0!'"),
        (
            CSV.replace("2.25,green", '2.25,"green').replace("4.25,red", '4.25,red"'),
            "line 4: a quote",
        ),
        (joined([[n % 4 or "-", n / 2, "ab"[n % 2]] for n in range(1, 30)]), "line 4: '-'"),
        (
            joined([[n / 2, 3 * n + n % 2, "ab"[n % 2]] for n in range(30)]),
            "column 2 looks like an ID",
        ),
        (
            "@attribute x real\n@attribute y real\n@data\n" + "0.5,1\n1.5,2\n2.5,3\n" * 9,
            "declared numeric",
        ),
        (CSV.replace("\n2.25", "\ninf"), "line 4: 'inf' .* infinite"),
        (CSV.replace(".5,Y", ".5%,Y"), "line 3: .* a fraction or a percentage"),
        (joined([NAMES]), "only a header"),
        (CSV.replace(",No\n", ',"No\n', 1), "line 3: a quote"),
        ("\n<!DOCTYPE html>\n<html><p>1,2</p>\n", "web page"),
        (ARFF_HEAD + BODY.replace("red", "RED", 1), "line 9: 'RED' is not a value"),
        (ARFF_HEAD + BODY.replace("2.25,green", "2.25,grey", 1), "line 11: 'grey' is not a value"),
        (ARFF_HEAD + BODY.replace("2.25,green", "2.25", 1), "line 11: the row has 3 values"),
        (ARFF_HEAD + "{0 1, 0 2}\n", "line 9: index 0 appears twice"),
        (ARFF_HEAD + "{9 1}\n", "line 9: index 9 is past"),
        (ARFF_HEAD + "{0 1, 2\n", "line 9: a sparse row"),
        (ARFF_HEAD.replace("numeric", "relational") + BODY, "line 3: an attribute needs"),
        (ARFF_HEAD, "rows"),
    ],
)
def test_a_damaged_table_is_refused_with_its_line(content, message):
    with pytest.raises(BoostSVMError, match=message):
        boostsvm.train(write("d", content))


@pytest.mark.parametrize(
    "header", ["400,410,420,kind", "0,1,2,target", "7,3,9,class", "#,a,b,class"]
)
@pytest.mark.parametrize("labels", ["ab", "01"])
def test_a_header_of_numbers_or_marks_is_not_a_row(header, labels):
    rows = [[n * 7 % 20 + 0.5, n % 3 + 0.25, n / 8, labels[n % 2]] for n in range(20)]
    data = boostsvm.load(write("d", f"{header}\n{joined(rows)}"), label=header.split(",")[-1])
    assert (len(data), data.schema.classes) == (20, tuple(labels))


@pytest.mark.parametrize("last", [[n * 1.5 for n in range(20)], ["m", "f"] * 10])
def test_named_ends_that_could_both_be_the_label_stop_the_run(last):
    rows = [[n % 2, n / 7, value] for n, value in enumerate(last)]
    with pytest.raises(BoostSVMError, match=r"(?s)label=1 .* label=3\b"):
        boostsvm.load(write("d", joined([["survived", "age", "other"], *rows])))


@pytest.mark.parametrize(
    ("data", "note"),
    [
        (lambda: with_column([n // 2 for n in range(24)], "index"), "if it is an ID"),
        (lambda: write("d", CSV + "300,red,40,Total\n"), "line 26 is the only row of the class"),
    ],
)
def test_doubtful_readings_are_pointed_out(data, note):
    assert note in boostsvm.load(data(), label="kind").notes[0]


def test_a_row_without_its_id_is_not_taken_for_one_without_its_label(predict, cli):
    assert "(24/24)" in predict(BODY).err
    data = write("d", "id,a,class\n" + joined([[n, n % 2 + 0.5, n % 2] for n in range(20)]))
    cli("train", data, "-c", 9, "-g", 1, "-o", "m")
    assert predict("7,1.5\n8,0.5\n").lines == ["1", "0"]
    assert "add a header" in predict("1.5,1\n0.5,0\n", status=1).err


def test_a_later_file_of_categories_may_add_a_header():
    rows = [[row[1], row[3]] for row in ROWS]
    model = boostsvm.train(
        boostsvm.load(write("d", joined(rows)), label=2), cost=1, gamma=1, rounds=1
    )
    assert len(model.predict(write("t", joined([["colour", "kind"], *rows])))) == 24


def test_dense_rows_have_their_label_first():
    data = boostsvm.load(
        write("d", joined([[n % 2, n * 0.3, n * n + 0.5] for n in range(20)], " "))
    )
    assert (data.schema.label.position, data.features.shape) == (0, (20, 2))


def test_an_ambiguous_label_names_the_candidates():
    data = with_column(["a", "b", "c"] * 8)
    with pytest.raises(BoostSVMError, match=r"(?s)label=1 .* label=5 "):
        boostsvm.load(data)
    assert boostsvm.load(data, label=1).schema.classes == ("a", "b", "c")


def test_columns_go_by_name_or_by_number_in_the_file_as_it_is():
    data = boostsvm.load(write("d", CSV), label="Colour", drop=[1, "kind"])
    assert [column.name for column in data.schema.columns] == ["weight"]
    assert "without a label are left out: line 8" in data.notes[0]
    with pytest.raises(BoostSVMError, match="did you mean 'weight'"):
        boostsvm.load("d", drop="wieght")


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (range(1, 25), None),
        ([n * 5 % 24 for n in range(24)], None),
        ([f"P{n}" for n in range(24)], None),
        ([n * n % 97 for n in range(24)], "patient_id"),
    ],
)
def test_an_identifier_is_left_out_and_said_to_be(values, name):
    data = boostsvm.load(with_column(values, name))
    assert len(data.schema.columns) == 3
    assert "keep=1" in data.notes[0]
    assert len(boostsvm.load("d", keep=1, label=5).schema.columns) == 4


@pytest.mark.parametrize("name", [None, "order_number", "x"])
def test_a_doubtful_identifier_stops_the_run(name):
    with pytest.raises(BoostSVMError, match="drop=1, or keep=1"):
        boostsvm.load(with_column([842_302 + n * 7919 % 1000 for n in range(24)], name))


def test_a_header_may_lack_the_first_name():
    rows = [["ab"[n % 2], n + 0.5, n * 0.25, n * 1.5] for n in range(20)]
    data = boostsvm.load(write("d", ";;; note\n\nu,v,w\n\n" + joined(rows)))
    assert [column.name for column in data.schema.columns] == ["u", "v", "w"]
    assert data.schema.classes == ("a", "b")


def test_a_header_above_categories_alone_is_found():
    rows = [[row[1], row[3]] for row in ROWS]
    assert len(boostsvm.load(write("d", joined([["colour", "class"], *rows])))) == 24
    assert len(boostsvm.load(write("d", joined(rows)), label=2)) == 24


@pytest.fixture
def predict(cli):
    cli("train", with_column(range(24), "id"), "-c", 1000, "-g", 30, "--method", "svm", "-o", "m")
    return lambda text, status=0: cli("predict", "m", write("new", text), status=status)


@pytest.mark.parametrize(
    "text",
    [
        joined([row[::-1] for row in [NAMES, *ROWS]]),
        joined([row[:3] for row in [[name.upper() for name in NAMES], *ROWS]], ";"),
        joined([[7, *row] for row in ROWS]),
        joined([[7, *row[:3]] for row in ROWS]),
        joined([row[:3] for row in ROWS]),
        joined([[7, *row[:3], "?"] for row in ROWS]),
        ARFF_HEAD + BODY,
    ],
)
def test_predict_reads_by_the_stored_schema(predict, text):
    assert predict(text).lines == [row[3] for row in ROWS]


def test_one_row_with_or_without_a_header_is_predicted(predict):
    assert predict(joined([NAMES, ROWS[1]])).lines == predict(joined([ROWS[1][:3]])).lines == ["No"]


def test_labels_with_trailing_dots_are_scored(predict):
    assert "(24/24)" in predict(CSV.replace("Yes", "Yes.").replace("No", "No.")).err


def test_unseen_categories_are_counted(predict):
    assert "8 in column 2 (colour), such as 'pink'" in predict(CSV.replace("green", "pink")).err


def test_unknown_labels_are_never_scored_silently(predict, cli):
    assert (
        "12 rows, from line 2 on, have a label that training never"
        in predict(CSV.replace("Yes", "Ja")).err
    )
    none_match = predict(CSV.replace("Yes", "1").replace("No", "0")).err
    assert "match no training label" in none_match
    assert "Accuracy" not in none_match
    assert "match no training label" in cli("train", "d", "--test", "new", status=1).err


def test_a_missing_column_is_named(predict):
    assert "'weight'" in predict(CSV.replace("weight", "mass"), status=1).err
