"""The scikit-learn estimators."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, curve
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from boostsvm.sklearn import (
    BaggingSVMClassifier,
    BaggingSVMRegressor,
    BoostSVMClassifier,
    BoostSVMRegressor,
    SVMClassifier,
)

GIVEN = {"C": 4.0, "gamma": 0.5, "scale": "minmax"}
NOT_REPEATS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "draws and folds are random"
    for kind in ("dense", "sparse")
}


@parametrize_with_checks(
    [
        BoostSVMClassifier(),
        BoostSVMClassifier(method="boost", rounds=5, **GIVEN),
        BaggingSVMClassifier(),
        BaggingSVMRegressor(),
        BoostSVMRegressor(kernel="rbf", C=4.0, gamma="scale"),
        SVMClassifier(C=4.0, gamma="scale"),
        SVMClassifier(probability=True, **GIVEN),
    ],
    expected_failed_checks=lambda estimator: NOT_REPEATS,
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (BoostSVMClassifier, blobs(spread=0.15)),
        (BaggingSVMClassifier, blobs(spread=0.15)),
        (BaggingSVMRegressor, curve()),
    ],
)
def test_estimators_work_in_pipelines_and_survive_pickling(kind, data):
    pipeline = make_pipeline(StandardScaler(), kind(rounds=5, search="fast"))
    assert cross_val_score(pipeline, *data, cv=3).mean() > 0.85
    pipeline.fit(*data)
    assert np.array_equal(
        pickle.loads(pickle.dumps(pipeline)).predict(data[0]), pipeline.predict(data[0])
    )


@pytest.mark.parametrize("gamma", ["scale", "auto"])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_plain_svm_decides_as_svc(classes, gamma):
    points, labels = blobs(classes=classes)
    points, options = 3 * points + 1, {"C": 2, "gamma": gamma, "tol": 1e-8}
    expected = SVC(**options).fit(points, labels).decision_function(points)
    for rows in (points, sparse.csr_array(points)):
        ours = SVMClassifier(scale="none", n_jobs=-2, **options).fit(rows, labels)
        np.testing.assert_allclose(ours.decision_function(rows), expected, atol=1e-4)


@pytest.mark.parametrize("weights", [{True: 9}, {0: 1, 1: 9}])
def test_boolean_labels_take_class_weights(weights):
    points, labels = blobs(classes=2, spread=0.6)
    options = {"C": 1, "gamma": 1, "class_weight": weights}
    said = SVMClassifier(**options).fit(points, labels == 1).predict(points)
    assert said.dtype == bool
    assert np.array_equal(said, SVC(**options).fit(points, labels == 1).predict(points))


@pytest.mark.parametrize(
    "kind", [partial(BoostSVMClassifier, method="boost"), BaggingSVMClassifier]
)
def test_heavy_rows_outweigh_their_mislabelled_neighbours(kind):
    points, labels = blobs(classes=2, spread=0.1)
    rows, told = np.vstack([points, 0.99 * points]), np.append(labels, 1 - labels)
    for weights, expected in (([50, 1], labels), ([1, 50], 1 - labels)):
        fitted = kind(rounds=1, **GIVEN).fit(rows, told, np.repeat(weights, len(points)))
        assert fitted.score(points, expected) > 0.9


def test_a_frame_with_text_and_gaps_is_a_table():
    points, labels = blobs(classes=2, spread=5)
    frame = pd.DataFrame({"x": points[:, 0], "colour": np.array(["red", "blue"])[labels]})
    frame.loc[:4, ["x", "colour"]] = None
    fitted = SVMClassifier(C=1, gamma="scale").fit(frame, labels)
    assert np.array_equal(fitted.predict(frame[5:]), labels[5:])
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(frame[["colour", "x"]])


@pytest.mark.parametrize("unit", [0.9, 40])
def test_a_frame_of_numbers_trains_as_its_array_does_and_keeps_its_names(unit):
    points, labels = blobs()
    frame, labels = pd.DataFrame(unit * points).add_prefix("x"), pd.Series(labels, name="kind")
    named, plain = (BoostSVMClassifier().fit(one, labels) for one in (frame, frame.to_numpy()))
    assert np.array_equal(named.predict_proba(frame), plain.predict_proba(frame.to_numpy()))
    frame.assign(kind=labels).iloc[:, ::-1].to_csv("reversed.csv", index=False)
    assert named.model_.evaluate("reversed.csv") == pytest.approx(100 * named.score(frame, labels))
    assert len(named.predict(frame.mask(frame > 0.8 * unit))) == len(frame)
