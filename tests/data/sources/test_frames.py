"""DataFrames are tables."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import COUNT, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError

SVM = {"method": "svm", "cost": 10, "gamma": 1}
COLUMNS = {
    "size": [None if n % 20 == 7 else x for n, x in enumerate(noise())],
    "far": [100 * x for x in noise(1)],
    "colour": cycled("red", "green", None, "blue", "red"),
    "fresh": cycled(True, False, False),
    "class": ["big" if x > 0 else "small" for x in noise()],
}
pytestmark = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


def without(name):
    return {key: values for key, values in COLUMNS.items() if key != name}


def test_a_frame_reads_as_its_csv_file_does(frame):
    expected = boostsvm.load(table(COLUMNS)).fingerprint()
    assert boostsvm.load(frame(COLUMNS)).fingerprint() == expected
    assert boostsvm.load(frame(without("class")), COLUMNS["class"]).fingerprint() == expected


def test_columns_go_by_name_between_frames_and_files(frame):
    backwards = dict(reversed(without("class").items()))
    for training in (frame(COLUMNS), table(COLUMNS)):
        boostsvm.train(training, **SVM).save("m")
        model = boostsvm.load_model("m")
        expected = model.predict(training).tolist()
        assert model.predict(frame(backwards)).tolist() == expected
        assert model.predict(table(backwards, name="new")).tolist() == expected
        assert model.evaluate(frame(backwards), COLUMNS["class"]) == model.evaluate(training) > 90
        with pytest.raises(BoostSVMError, match="lacks the training column 'far'"):
            model.predict(frame(without("far")))


@pytest.mark.parametrize("classes", [(1, 10), (False, True), (0.5, 1.5), ("1.1", "1.10")])
def test_labels_keep_their_type(frame, classes):
    labels = [classes[x > 0] for x in noise()]
    whole = frame({"x": noise(), "kind": labels})
    for model in (
        boostsvm.train(whole, label="kind", **SVM),
        boostsvm.train(whole[["x"]], whole["kind"], **SVM),
    ):
        assert list(map(repr, model.classes)) == list(map(repr, classes))
        assert model.evaluate(whole) == pytest.approx(100 * np.mean(model.predict(whole) == labels))
        assert model.evaluate(whole[["x"]], labels) == model.evaluate(whole) > 90


def test_ids_and_dates_are_left_out_and_columns_take_roles(frame):
    days = [datetime.datetime(2020, 1, 1 + n // 2) for n in range(COUNT)]
    more = {"patient": np.arange(COUNT) // 4, "day": days, "w": cycled(1, 3)}
    data = boostsvm.load(frame(more | COLUMNS), drop="far", weight="w")
    assert feature_names(data) == ["size", "colour", "fresh"]
    assert data.grouping().codes.tolist() == more["patient"].tolist()
    assert data.weights[1] == 3 * data.weights[0]


def test_a_model_of_arrays_takes_a_frame_by_position(frame):
    points = np.array([noise(), noise(1)]).T
    model = boostsvm.train(points, COLUMNS["class"], scale="none", **SVM)
    with pytest.warns(boostsvm.DataWarning, match="by position"):
        assert (model.predict(frame({"u": noise(), "v": noise(1)})) == model.predict(points)).all()
    with pytest.raises(BoostSVMError, match="out of order"):
        model.predict(pd.DataFrame(points)[[1, 0]])


def test_what_cannot_be_a_table_is_refused(frame):
    whole = frame(COLUMNS)
    for arguments, message in [
        ((whole[:0],), "it is empty"),
        ((whole, whole["class"]), "label='class' in place of y"),
        ((whole, [1, 2]), "one label for each"),
        ((frame({"x": [1.0, np.inf], "class": ["a", "b"]}),), "line 2: 'inf'"),
    ]:
        with pytest.raises(BoostSVMError, match=message):
            boostsvm.load(*arguments)
    with pytest.raises(BoostSVMError, match="numbered from 0"):
        boostsvm.load(pd.DataFrame(np.eye(3)), label=2)
