"""Rows to predict are read as the training file was, and compared with it."""

import warnings

import numpy as np
import pytest
from helpers import MEMORY, blobs, write, write_rows
from tables import COUNT, LABELS, cycled, noise, table

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.sources.files import read
from boostsvm.model.file.storage import load_model
from boostsvm.options.settings import ReadOptions

SVM = {"method": "svm", "cost": 100, "gamma": 2, "scale": "minmax"}


def saved(*data, **options):
    boostsvm.train(*data, **SVM, **options).save("m")
    return boostsvm.load_model("m")


def features(data, **options):
    return read(data, ReadOptions(**options), load_model("m", MEMORY).schema, MEMORY).features


def warned(model, data):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(data)
    return " ".join(str(warning.message) for warning in caught)


def test_the_model_keeps_the_number_format_markers_and_times():
    columns = {
        "rent": cycled("321,5", "1.598,5", "-"),
        "at": cycled("8:30", "9:00"),
        "class": LABELS,
    }
    saved(table(columns, ";"), missing="-")
    new = write("new", "rent;at\n2.500;10:15\n-;?\n")
    np.testing.assert_array_equal(features(new), [[2500, 10.25], [np.nan, np.nan]])
    assert features(new, decimal=".")[0, 0] == 2.5


def test_new_rows_in_another_format_are_read_only_where_they_are_clear():
    saved(table({"u": cycled("1,5", "2"), "v": cycled("3,5", "4"), "class": LABELS}, ";"))
    assert features(write("new", "u,v\n2.500,60.5\n")).tolist() == [[2.5, 60.5]]
    with pytest.raises(BoostSVMError, match="could be in thousands"):
        features(write("new", "u;v\n2.500;60.5\n"))


def test_names_that_differ_in_case_are_matched_exactly():
    model = saved(table({"T": noise(), "t": noise(1), "class": LABELS}))
    swapped = table({"class": LABELS, "t": noise(1), "T": noise()}, name="new")
    assert features(swapped).T.tolist() == [noise(), noise(1)]
    assert model.predict(boostsvm.load(swapped)).tolist() == model.predict("d").tolist()
    with pytest.raises(BoostSVMError, match="lacks the training column 'T'"):
        features(table({"t": noise(), "class": LABELS}, name="new"))


def test_a_name_given_twice_does_not_turn_names_off():
    saved(write("d", "u,u,v,class\n" + "0.5,1.5,2.5,a\n3.5,4.5,5.5,b\n" * 3))
    assert features(write("new", "v,u,u\n3,1,2\n")).tolist() == [[1, 2, 3]]


def test_columns_far_more_often_missing_or_out_of_range_are_named():
    model = saved(table({"u": ["?", *noise()[1:]], "v": noise(1), "class": LABELS}))
    assert warned(model, table({"u": noise(2), "v": noise(3)}, name="new")) == ""
    found = warned(model, table({"u": cycled("?", 0.5), "v": np.array(noise()) * 100}, name="new"))
    assert "missing than in training: column 1 (u) in 50% of the rows against 2%" in found
    assert "check the units: column 2 (v)" in found


def test_unscaled_rows_for_a_scaled_libsvm_file_are_pointed_out():
    points, labels = blobs()
    model = saved(write_rows("d", points, labels))
    assert warned(model, "d") == ""
    assert "scaled alike" in warned(model, write_rows("new", points * 50, labels))


@pytest.mark.parametrize(
    "classes",
    [
        np.array(["1.1", "1.10", "1.2"]),
        np.array(["NA", "", "?"]),
        np.array(["a", " a", "'a'"]),
        np.array([0.1, 0.2, 0.3], dtype=np.float32),
        np.array([True, False, True]),
    ],
)
def test_evaluate_agrees_with_predict(classes):
    points, codes = blobs(COUNT)
    labels = classes[codes]
    model, others = saved(points, labels), np.roll(labels, 1)
    expected = pytest.approx(100 * np.mean(model.predict(points) == others))
    assert model.evaluate(points, others) == expected
    assert model.evaluate(boostsvm.load(points, others)) == expected


def test_a_column_that_was_nearly_always_missing_is_not_pointed_out():
    rows = 400
    columns = {"u": np.sin(range(rows)), "rare": [1, 2, *"?" * (rows - 2)], "class": [0, 1] * 200}
    model = saved(table(columns))
    assert warned(model, table({"u": columns["u"], "rare": "?" * rows}, name="new")) == ""
