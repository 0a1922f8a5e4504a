"""Where the test rows leave a metric undefined, the verdict says why."""

import numpy as np
import pytest
from helpers import FIXED, blobs, curve, write_rows


@pytest.mark.parametrize("methods", ["svm", "svm,bagging"])
@pytest.mark.parametrize(("metric", "title"), [("auc", "AUC"), ("g-mean", "G-mean")])
def test_a_test_file_of_one_class(cli, methods, metric, title):
    points, labels = blobs(classes=2)
    train = write_rows("train", points, labels)
    test = write_rows("test", points[labels == 0], labels[labels == 0])
    shown = cli("compare", train, "--test", test, "--methods", methods, "--metric", metric, *FIXED)
    assert f"{title} is undefined on train because the test file has one class" in shown.out


def test_a_test_file_of_one_target_value(cli):
    points, targets = curve()
    train, test = write_rows("train", points, targets), write_rows("test", points, np.full(80, 0.1))
    options = ["--task", "regression", "--methods", "svm", "--metric", "r2", *FIXED]
    shown = cli("compare", train, "--test", test, *options)
    assert "R² is undefined on train because the test file has one value" in shown.out


@pytest.mark.parametrize(
    ("metric", "class_weight", "message"),
    [
        ("auc", "1=1", "AUC is undefined on one because the file has one class"),
        ("mcc", "1=1e-9", "MCC is undefined on both because the model predicts one class"),
    ],
)
def test_train_and_predict_say_why_too(cli, metric, class_weight, message):
    points, labels = blobs(classes=2)
    write_rows("both", points, labels)
    write_rows("one", points[labels == 0], labels[labels == 0])
    test = "one" if metric == "auc" else "both"
    model = ["--method", "svm", *FIXED, "--class-weight", class_weight, "-o", "m"]
    assert message in cli("train", "both", *model, "--test", test, "--metric", metric).err
    assert message in cli("predict", "m", test, "--metric", metric).err
    assert "undefined" not in cli("predict", "m", test, "--metric", "accuracy").err
