"""A cell means what the file says: text, numbers, dates and missing values."""

import numpy as np
import pytest
from helpers import write
from tables import (
    COUNT,
    LABELS,
    categories,
    cycled,
    feature_names,
    noise,
    table,
    with_feature,
    with_label,
)

import boostsvm
from boostsvm import BoostSVMError

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")


@pytest.mark.parametrize(
    "values",
    [
        ("250.1", "250.10", "V45"),
        ("1.1", "1.10", "1.2"),
        ("007", "7", "8"),
        ("AABB", "AaBb", "aabb"),
        ("AAA", "Aaa", "BB"),
        ("MPa", "bar", "mPa"),
        ("Ca", "K", "Na"),
        ("AS", "EU", "NA"),
        ("high", "low", "null"),
    ],
)
def test_distinct_labels_stay_distinct(values):
    data = with_label(cycled(*values))
    assert [data.schema.classes[code] for code in data.targets] == cycled(*values)


@pytest.mark.parametrize("values", [("Yes", "YES", "no"), ("1", "1.0", "2"), ("up", "up.", "down")])
def test_slips_are_one_value_and_said_to_be(values):
    data = with_label(cycled(*values))
    assert set(data.schema.classes) == {values[0], values[2]}
    assert "read as one value" in data.notes[0]


def test_a_categorical_column_is_read_as_spelled():
    assert categories(with_feature(cycled("Polish", "polish"), categorical=1)) == cycled(
        "Polish", "polish"
    )


def test_na_is_missing_among_numbers_or_when_it_is_named():
    assert len(with_label(cycled("0", "1", "NA"))) == 40
    assert len(with_label(cycled("u", "v", "NA"), missing="NA")) == 40
    assert with_feature(cycled("EU", "NA", "?")).schema.columns[0].categories == ("EU", "NA")


@pytest.mark.parametrize(
    "values",
    [
        ("#f00", "#0f0", 'a "b", c'),
        ("#1", "#2"),
        ("#", "%", "x"),
        ("# 5 bolt", "nut", "nut"),
        ("#tag", "tag", "// path"),
        ("1 Main St,\nTown, IL", "Elm"),
        ("#1,\n# 2", "a\n\nb;c;d\ne"),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("has_header", [True, False])
def test_any_text_that_rfc_4180_allows_is_a_cell(values, separator, has_header):
    columns = {"v": cycled(*values), "x": noise(), "class": LABELS}
    data = boostsvm.load(
        table(columns if has_header else list(columns.values()), separator), label=3
    )
    assert (categories(data), data.features[:, 1].tolist()) == (cycled(*values), noise())


@pytest.mark.parametrize("name", ["%fat", "% fat", "#rooms", "# of rooms"])
@pytest.mark.parametrize("header", [None, True])
def test_a_header_may_begin_with_a_mark(name, header):
    data = with_feature(noise(), name, header=header)
    assert (feature_names(data), len(data)) == ([name], COUNT)


@pytest.mark.parametrize(
    "values",
    [
        {"NA": "NA", "na": "na", "'?'": "?"},
        {"1.1": "1.1", "1.10": "1.10", "1.2": "1.2"},
        {"#1": "#1", "yes": "yes", "Yes": "Yes"},
        {r"'\'(0-4]\''": "'(0-4]'", r"'a\tb\n'": "a\tb\n", r'"5\% \u00e9"': "5% é"},
        {"' a'": " a", "a": "a", "''": ""},
        {"10%": "10%", "20%": "20%", "'a,b'": "a,b"},
    ],
)
def test_declared_values_are_exact(values):
    head = "".join(f"@attribute {name} {{{','.join(values)}}}\n" for name in ("v", "class"))
    rows = "".join(f"{value},{value}\n" for value in [*values, "?"])
    data = boostsvm.load(write("d", f"{head}@data\n{rows}"))
    assert categories(data) == [data.schema.classes[c] for c in data.targets] == [*values.values()]


@pytest.mark.parametrize(
    "cells",
    [
        ("2,696.62", "321", "1,598"),
        ("2.696,62", "321", "1.598"),
        ("2 696,62", "321", "1 598"),
        ("2\u202f696.62", "321", "1\xa0598"),
        ("2'696.62", "321", "1'598"),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_grouped_thousands_are_numbers(cells, separator):
    data = with_feature(cycled(*cells), separator=separator)
    assert data.features[:, 0].tolist() == cycled(2696.62, 321, 1598)


@pytest.mark.parametrize(("cell", "other"), [("1,598", "56.0"), ("1.598", "56,0")])
def test_another_column_shows_the_decimal_mark(cell, other):
    data = boostsvm.load(table({"u": cycled(cell, 321), "v": cycled(other), "class": LABELS}, ";"))
    assert data.features[0].tolist() == [1598, 56]


@pytest.mark.parametrize(
    ("cell", "separator"), [("1.598", ";"), ("1,598", ";"), ("1.598", "\t"), ("1,598", ",")]
)
def test_a_number_with_two_readings_stops_until_the_mark_is_given(cell, separator):
    with pytest.raises(BoostSVMError, match=f"line 3: '{cell}' .* decimal="):
        with_feature(cycled("321", cell), separator=separator)
    found = {mark: boostsvm.load("d", decimal=mark).features[1, 0] for mark in ".,"}
    assert (found.pop(cell[1]), *found.values()) == (1.598, 1598)


@pytest.mark.parametrize(
    ("cells", "separator"), [(("1.598", "321"), ","), (("1,598", "2,125"), ";")]
)
def test_the_usual_mark_needs_no_option(cells, separator):
    assert with_feature(cycled(*cells), separator=separator).features[0, 0] == 1.598


def test_a_separator_can_be_named():
    data = table({"v": noise(), "class": LABELS}, "~")
    assert boostsvm.load(data, separator="~").features[:, 0].tolist() == noise()
    with pytest.raises(BoostSVMError, match="separator must be one character"):
        boostsvm.load(data, separator="~~")


@pytest.mark.parametrize(
    "form",
    [
        "2020-01-{:02}",
        "{}.01.2020",
        "1/{}/20",
        "{} Jan 2020",
        "March {}, 2021",
        "{}. März 2021",
        "Fri Jan {} 08:00:00 2021",
        "{:02}/01",
        "2020-01-{:02}T08:00:00Z",
    ],
)
def test_dates_are_left_out(form):
    days = [form.format(1 + n // 5) for n in range(COUNT)]
    data = boostsvm.load(table({"when": days, "x": noise(), "class": LABELS}))
    assert (feature_names(data), data.grouping()) == (["x"], None)
    assert "holds dates" in data.notes[0]
    assert categories(boostsvm.load("d", categorical="when")) == days


@pytest.mark.parametrize(
    "times",
    [("8:30", "18:00"), ("08.30.00", "18.00.00"), ("8:30 AM", "6:00 pm"), ("08:30:00", "18:00:00")],
)
def test_times_of_day_are_hours(times):
    data = table({"class": LABELS, "start": cycled(*times), "end": cycled(*times[::-1])}, "\t")
    assert boostsvm.load(data).features[:2].tolist() == [[8.5, 18], [18, 8.5]]


def test_codes_among_whole_numbers_are_text():
    codes = [f"QX {700 + n}" if n % 4 == 0 else 31_000 + 37 * n for n in range(COUNT)]
    assert feature_names(boostsvm.load(table({"v": codes, "x": noise(), "class": LABELS}))) == ["x"]


def measured(code, every=10):
    return [code if n % every == 3 else 20 + n * 7 % 31 + n / 100 for n in range(COUNT)]


@pytest.mark.parametrize(
    "code", ["-200", "-1", "-9", "-99.9", "999", "9998", "999999", "-999.25", "65535"]
)
def test_a_missing_code_is_pointed_out_and_stops_a_target(code):
    assert f"missing='{code}'" in with_feature(measured(code)).notes[0]
    assert np.isnan(with_feature(measured(code), missing=code).features).sum() == 6
    with pytest.raises(BoostSVMError, match=f"line 5: {code} in the target"):
        with_label(measured(code), task="regression")
    assert len(with_label(measured(code), task="regression", missing=code)) == COUNT - 6
    assert len(with_label(measured(code), task="regression", keep="target")) == COUNT


@pytest.mark.parametrize(
    "values", [cycled(-1, 1, 2), cycled(*range(-3, 12)), cycled(*range(85, 100)), measured(200)]
)
def test_ordinary_extremes_are_no_codes(values):
    assert with_feature(values).notes == ()


def test_a_marker_matches_its_number_in_any_spelling_and_text_as_it_is(cli):
    data = table({"v": cycled("1,5", "-200,0", "-200", "n.d."), "class": LABELS}, ";")
    read = cli("convert", data, "-o", "out", "--missing", "-200", "--missing", "n.d.")
    assert "45 missing values" in read.err


@pytest.mark.parametrize("values", [("1.100", "1.200", "2.100"), ("1 200", "1 300"), ("1,2", "3")])
@pytest.mark.parametrize("categorical", [(), "class"])
def test_labels_keep_their_spelling(values, categorical):
    columns = {"x": [str(x).replace(".", ",") for x in noise()], "class": cycled(*values)}
    options = {"method": "svm", "cost": 1, "gamma": 1, "categorical": categorical}
    model = boostsvm.train(table(columns, ";"), **options)
    assert set(model.classes) == set(values)
    right = np.mean(model.predict("d") == cycled(*values))
    assert model.evaluate("d") == pytest.approx(100 * right)


def test_a_row_that_looks_switched_off_is_kept_if_it_is_quoted_or_by_request():
    rows = "".join(f"{'CD'[n % 2]},{n % 7}\n" for n in range(30))
    assert len(boostsvm.load(write("d", f'class,x\n{rows}"#C",1\n'))) == 31
    assert "no_comments=True" in boostsvm.load(write("d", f"class,x\n{rows}#C,1\n")).notes[0]
    assert boostsvm.load("d", no_comments=True).schema.classes == ("#C", "C", "D")


def test_no_new_row_is_dropped_silently():
    columns = {"v": cycled("#f00", "#0f0", "#00f"), "x": noise(), "class": LABELS}
    model = boostsvm.train(table(columns), method="svm", cost=1, gamma=1)
    assert len(model.predict(write("new", "v,x\n#f00,1\n#0f0,\n#00f,2\n"))) == 3
    with pytest.warns(boostsvm.DataWarning, match="no answer: line 3"):
        model.predict(write("new", "v,x\n#f00,1\n,\n#00f,2\n"))


def test_a_quoted_cell_may_hold_a_line_of_arff():
    assert categories(with_feature(cycled("a\n@attribute b", "c", "d")))[0] == "a\n@attribute b"


def test_a_quoted_per_cent_sign_leaves_arff_its_comments():
    text = "@attribute v {'5%',b}\n@attribute class {p,q}\n@data\n'5%',p% one\nb,q\n"
    assert categories(boostsvm.load(write("d", text))) == ["5%", "b"]


@pytest.mark.parametrize(
    "values", [("1:10", "1:20", "1:50"), ("2010-11", "2011-12"), ("1.2.10", "1.3.11", "2.0.12")]
)
def test_a_few_ratios_seasons_or_versions_are_categories(values):
    assert categories(with_feature(cycled(*values))) == cycled(*values)


def test_durations_keep_their_order_and_two_layouts_are_asked_about():
    data = with_feature(cycled("14:30", "31:15", "9:45"))
    assert (data.features[:3, 0].tolist(), "as hours" in data.notes[0]) == ([14.5, 31.25, 9.75], 1)
    with pytest.raises(BoostSVMError, match="hours or with minutes"):
        with_feature(cycled("20:16", "1:17:50"))
    assert boostsvm.load("d", keep="v").features[1, 0] == pytest.approx(1 + 17 / 60 + 50 / 3600)


def test_another_column_settles_the_point_between_tabs():
    data = table({"u": cycled("1.125", "2", "3"), "v": noise(), "class": LABELS}, "\t")
    assert boostsvm.load(data).features[0, 0] == 1.125


def test_an_encoding_is_shown_by_a_word_and_kept_for_new_rows():
    text = "x,class\n" + "".join(f"{n % 7},{('zły', 'dobry')[n % 2]}\n" for n in range(30))
    file = write("d", text.encode("cp1250"))
    assert "'z³y' is wrong" in boostsvm.load(file).notes[0]
    boostsvm.train(file, method="svm", cost=1, gamma=1, encoding="cp1250").save("m")
    model = boostsvm.load_model("m")
    assert model.evaluate(file) == model.evaluate(write("utf8", text))
    with pytest.raises(BoostSVMError, match="encoding='cp1252' if 'Á¼ÐÔ' is right"):
        boostsvm.load(write("d", text.replace("zły", "良性").encode("gbk")))


@pytest.mark.parametrize("form", ["–{}", "{}-"])
def test_other_minus_signs_are_errors_and_not_text(form):
    with pytest.raises(BoostSVMError, match="is not a plain number"):
        with_feature([form.format(x) if n % 3 else x for n, x in enumerate(np.abs(noise()))])


def test_a_fault_that_a_guessed_encoding_may_have_caused_says_so():
    text = table({"x": ["groß", *noise()[1:]], "class": LABELS}).read_text("utf-8")
    with pytest.raises(BoostSVMError, match=r"not a plain number.*Windows-1252.*encoding='utf-8'"):
        boostsvm.load(write("d", text.encode("cp1252")))
