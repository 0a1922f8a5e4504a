"""Row weights set the starting D_i."""

import numpy as np
import pytest
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError

POINTS = np.array([noise(), noise(1)]).T
FIXED = {"cost": 1, "gamma": 1, "scale": "minmax", "rounds": 5}


def weighed(weights, **options):
    return boostsvm.load(table({"x": noise(), "class": LABELS, "w": weights}), **options)


def test_a_column_an_array_and_arff_give_the_same_weights():
    expected = pytest.approx(np.array(cycled(1, 3)) / (2 * COUNT))
    data = weighed(cycled(1, 3), weight="w")
    assert (feature_names(data), data.weights) == (["x"], expected)
    assert boostsvm.load(POINTS, LABELS, sample_weight=np.array(cycled(2, 6))).weights == expected
    head = "@attribute x numeric\n@attribute class {a,b}\n@data\n"
    for rows in ("1,a\n2,b,{3}\n", "{0 1}\n{0 2, 1 b}, {3}\n"):
        assert boostsvm.load(write("d", head + rows * 30)).weights == expected
        assert not boostsvm.load("d", weight="none").is_weighted


@pytest.mark.parametrize("method", ["bagging", "boost", "adaboost-svm", "boost-plus"])
def test_heavy_rows_win_where_the_labels_are_noise(method):
    options = {"rounds": 1} if method in ("boost", "adaboost-svm") else {}
    for heavy, weights in (("a", cycled(9, 1)), ("b", cycled(1, 9))):
        model = boostsvm.train(
            POINTS, LABELS, method=method, sample_weight=weights, **FIXED | options
        )
        assert np.mean(model.predict(POINTS) == heavy) > 0.8


def test_what_cannot_honour_weights_refuses_them_unless_they_are_equal():
    data = weighed(cycled(1, 3), weight="w")
    with pytest.raises(BoostSVMError, match="svm cannot honour; choose among the methods bagging"):
        boostsvm.train(data, method="svm")
    with pytest.raises(BoostSVMError, match="cannot honour"):
        boostsvm.grid_search(data)
    assert boostsvm.train(weighed(cycled(2), weight="w"), method="svm", **FIXED).classes


def test_only_unequal_weights_change_the_fingerprint():
    plain = weighed(cycled(1), drop="w").fingerprint()
    found = [weighed(cycled(*w), weight="w").fingerprint() for w in ([5], [1, 3], [3, 1])]
    assert found[0] == plain and len(set(found)) == 3


def test_rows_of_weight_zero_are_left_out():
    data = boostsvm.load(POINTS, LABELS, weight=cycled(0, 1, 1), group=np.arange(COUNT) // 3)
    assert (data.lines[:4].tolist(), data.grouping().codes[:4].tolist()) == (
        [2, 3, 5, 6],
        [0, 0, 1, 1],
    )


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (cycled(1, -1), "line 3: the row's weight is -1"),
        (cycled(1, "?"), "line 3: the row's weight is missing"),
        (cycled(1, "much"), "line 3: 'much'"),
        (cycled(0), "every row's weight is zero"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(BoostSVMError, match=message):
        weighed(weights, weight="w")


@pytest.mark.parametrize("weights", [[1, 2], np.ones((COUNT, 2)), cycled("a"), "w"])
def test_an_array_needs_a_number_for_each_row(weights):
    with pytest.raises(BoostSVMError, match="for each"):
        boostsvm.load(POINTS, LABELS, sample_weight=weights)
