"""A stray value that flattens its column is named."""

import numpy as np
import pytest
from helpers import FIXED, write_rows
from tables import LABELS, noise, table

FINDING = "20240117 in line 7 flattens column 2 (dose)"


def with_value(value):
    doses = noise()
    doses[5] = value
    return table({"x": noise(1), "dose": doses, "class": LABELS})


@pytest.mark.parametrize(
    "command",
    [
        ["train", "--method", "svm", *FIXED],
        ["train", "--method", "bagging", "--rounds", 2, "-c", 1, "-g", 1, "--scale", "standard"],
        ["compare", "--methods", "boost", "--rounds", 2, "--folds", 2, *FIXED],
        ["grid", "-c", 1, "-log2g", "0,0,1", "-png", "null"],
    ],
)
def test_the_line_the_value_and_the_remedy_are_named(cli, command):
    warnings = cli(*command, with_value(20240117)).err
    assert FINDING in warnings
    assert "--missing 20240117" in warnings


def test_nothing_is_said_where_no_column_is_flattened(cli):
    svm = ["train", "--method", "svm", *FIXED]
    assert "flattens" not in cli(*svm, with_value(25)).err
    stray = with_value(20240117)
    assert "flattens" not in cli(*svm, stray, "--missing", 20240117).err
    assert "flattens" not in cli(*svm, stray, "--scale", "none").err
    assert "flattens" not in cli("train", stray, "--rounds", 2).err


def test_a_libsvm_file_has_its_feature_named(cli):
    points = np.column_stack([noise(1), noise()])
    points[5, 1] = -1e6
    warnings = cli("train", write_rows("d", points, [0, 1] * 30), "--method", "svm", *FIXED).err
    assert "-1000000 in line 6 flattens feature 2" in warnings
