"""Numbers that are written with a unit, and durations."""

import numpy as np
import pandas as pd
import pytest
from helpers import write
from tables import COUNT, LABELS, categories, cycled, noise, table, with_feature, with_label

import boostsvm
from boostsvm import BoostSVMError, DataWarning

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")
SVM = {"method": "svm", "cost": 10, "gamma": 1, "scale": "minmax"}
AMOUNTS = [100 + n * 37 % 45 for n in range(COUNT)]


def written(form, values=AMOUNTS):
    return [form.format(value) for value in values]


@pytest.mark.parametrize(
    "form",
    ["{}%", "{} %", "${}", "{} €", "Rs. {}", "USD {}", "{} CC", "{}kg", "{} km/h", "{}°C", "{} m2"],
)
@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("separator", ",\t")
def test_numbers_with_one_prefix_or_suffix_are_numbers(form, has_header, separator):
    columns = {"v": written(form), "class": LABELS}
    data = boostsvm.load(table(columns if has_header else list(columns.values()), separator))
    assert data.features[:, 0].tolist() == AMOUNTS
    assert data.notes == ()


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["$67,349", "$950", "-$1,200", "($75)", "$-3"], ",", [67349, 950, -1200, -75, -3]),
        (["1.234,50 €", "7,25 €", "€3"], ";", [1234.5, 7.25, 3]),
        (["1 year", "2 years", "0", "?"], ",", [1, 2, 0, np.nan]),
        (["-0.5%", "+8.90%", "1e-3%"], "\t", [-0.5, 8.9, 0.001]),
    ],
)
def test_signs_thousands_plurals_and_gaps(cells, separator, numbers):
    data = with_feature(cycled(*cells), separator=separator)
    np.testing.assert_array_equal(data.features[:, 0], cycled(*numbers))


def test_a_unit_does_not_hide_a_doubt_about_thousands():
    for cells in (["1,598 kg", "321 kg"], ["€1.598", "€321"]):
        with pytest.raises(BoostSVMError, match="could be in thousands"):
            with_feature(cycled(*cells))


@pytest.mark.parametrize(
    "codes",
    [
        ["A11", "A12", "A14"],
        ["1st", "2nd", "3rd"],
        ["4th", "5th", "6th"],
        ["3G", "4G", "5G"],
        ["Room 12", "Room 14"],
        ["01 A", "02 A"],
        ["2", "3", "4", "5more"],
        ["1 year", "2 years", "10+ years"],
        [f"P{n:03}" for n in range(15)],
    ],
)
def test_codes_stay_categories(codes):
    assert categories(with_feature(cycled(*codes))) == cycled(*codes)


def test_categorical_keeps_the_spelling():
    doses = cycled("5 mg", "10 mg")
    assert categories(with_feature(doses, categorical="v")) == doses


def test_a_cell_in_another_unit_is_an_error_with_its_line():
    cells = written("{} kg")
    cells[20] = "250 lb"
    with pytest.raises(BoostSVMError, match=r"line 22: '250 lb' .* not a number in 'kg'"):
        with_feature(cells)
    assert np.isnan(with_feature(cells, missing="250 lb").features[20, 0])


def test_a_missing_code_may_be_stated_with_or_without_its_unit():
    for marker in ("-999 kg", "-999"):
        data = with_feature(["-999 kg", *written("{} kg")[1:]], missing=marker)
        np.testing.assert_array_equal(data.features[:, 0], [np.nan, *AMOUNTS[1:]])


def test_numbers_with_two_common_suffixes_are_codes():
    seats = [f"{1 + n % 15}{'A' if n % 2 or n % 15 == 0 else 'B'}" for n in range(COUNT)]
    assert categories(with_feature(seats, keep="v")) == seats


def test_a_header_is_found_over_columns_that_all_have_units():
    columns = {"mass": written("{} kg"), "price": written("${}")}
    assert len(boostsvm.load(table(columns), label="price", task="regression")) == COUNT


def test_a_target_with_a_unit_is_a_number_but_classes_keep_their_spelling():
    assert with_label(written("${}"), task="regression").targets.tolist() == AMOUNTS
    with pytest.raises(BoostSVMError, match="looks continuous"):
        with_label(written("{}%", noise()))
    assert set(with_label(cycled("5 mg", "10 mg")).schema.classes) == {"5 mg", "10 mg"}


def saved_model(feature_form, target_form="${}"):
    columns = {"v": written(feature_form), "target": written(target_form)}
    boostsvm.train(table(columns), task="regression", **SVM).save("m")
    return boostsvm.load_model("m")


def test_new_rows_are_read_in_the_training_unit():
    plain = saved_model("{}", "{}").predict(write("new", "v\n120\n131\n")).tolist()
    model = saved_model("{}kg")
    assert model.predict(write("new", "v,id\n120kg,a\n131 kg,b\n")).tolist() == plain
    assert model.predict(write("new", "120kg\n"))[0] == pytest.approx(plain[0])
    assert model.predict(pd.DataFrame({"v": ["120kg", "131kg"]})).tolist() == plain
    assert model.evaluate("d", metric="r2") > 0.99
    with pytest.warns(DataWarning, match="taken to be in 'kg'"):
        assert model.predict(write("new", "v\n120\n131\n")).tolist() == plain


@pytest.mark.parametrize(
    ("form", "rows", "message"),
    [
        ("{} kg", "120 lb,$1\n121 lb,$2", "'120 lb' .* not a number in 'kg'"),
        ("{} kg", "120 kg,€1\n121 kg,€2", "'€1' .* not a number in '\\$'"),
        ("{}", "120 kg,$1\n121 kg,$2", "'120 kg' .* not a plain number"),
        ("{}%", "1.2,$1\n1.3,$2", "'1.2' .* a fraction or a percentage"),
    ],
)
def test_new_rows_in_another_unit_are_refused(form, rows, message):
    with pytest.raises(BoostSVMError, match=f"line 2: {message}"):
        saved_model(form).evaluate(write("new", f"v,target\n{rows}\n"))


@pytest.mark.parametrize("forms", [("{} lb", "${}"), ("{} kg", "€{}")])
def test_a_loaded_dataset_in_another_unit_is_refused(forms):
    model = saved_model("{} kg")
    other = table({"v": written(forms[0]), "target": written(forms[1])}, name="new")
    with pytest.raises(BoostSVMError, match="not those of the training data"):
        model.evaluate(boostsvm.load(other, task="regression"))


@pytest.mark.parametrize(
    "durations",
    [
        {"-1:30": -1.5, "0:45": 0.75, "-0:15": -0.25},
        {"1234:05:00": 1234 + 5 / 60, "0:00:36": 0.01, "-100000:00:00": -1e5},
        {"2 days 03:00:00": 51, "-1 days +22:30:00": -1.5, "0 days 00:06:00": 0.1},
        {"1 day, 0:30:00": 24.5, "-1 day, 23:00:00": -1, "2:00:00": 2, "3 days": 72},
        {"2h 30m": 2.5, "19h": 19, "45m": 0.75},
        {"PT1H30M": 1.5, "P2DT3H": 51},
    ],
)
def test_durations_of_any_length_or_sign_are_hours(durations):
    hours = pytest.approx(cycled(*durations.values()))
    assert with_feature(cycled(*durations)).features[:, 0].tolist() == hours
    assert with_label(cycled(*durations), task="regression").targets.tolist() == hours
    model = boostsvm.train("d", task="regression", **SVM)
    assert model.evaluate("d") == pytest.approx(
        np.mean((model.predict("d") - cycled(*durations.values())) ** 2)
    )
