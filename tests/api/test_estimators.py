"""The scikit-learn estimators."""

from datetime import datetime, timedelta
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import blobs
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import boostsvm
from boostsvm import BoostSVMError, DataWarning
from boostsvm.sklearn import (
    BaggingSVMClassifier,
    BaggingSVMRegressor,
    BoostSVMClassifier,
    BoostSVMRegressor,
    SVMClassifier,
)
from boostsvm.support import limits

GIVEN = {"C": 4.0, "gamma": 0.5, "scale": "minmax"}
NOT_REPEATS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "draws and folds are random"
    for kind in ("dense", "sparse")
}


@parametrize_with_checks(
    [
        BoostSVMClassifier(),
        BoostSVMClassifier(method="boost", rounds=5, **GIVEN),
        BaggingSVMClassifier(rounds=5, gamma="scale"),
        BaggingSVMRegressor(rounds=5),
        BoostSVMRegressor(kernel="rbf", C=4.0, gamma="scale"),
        SVMClassifier(C=4.0, gamma="scale"),
        SVMClassifier(probability=True, **GIVEN),
    ],
    expected_failed_checks=lambda estimator: NOT_REPEATS,
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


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


QUICK = {"C": 4.0, "gamma": 1.0}
CLASSIFIERS = [
    SVMClassifier(**QUICK),
    SVMClassifier(probability=True, **QUICK),
    BaggingSVMClassifier(rounds=5, **QUICK),
    BoostSVMClassifier(method="boost", rounds=5, **QUICK),
    BoostSVMClassifier(rounds=5),
]


def with_gap(points):
    points = points.copy()
    points[0, 0] = np.nan
    return points


CONTAINERS = {
    "array with NaN": with_gap,
    "sparse with NaN": lambda points: sparse.csr_array(with_gap(points)),
    "frame with NaN": lambda points: pd.DataFrame(with_gap(points)).add_prefix("x"),
    "frame with text": lambda points: pd.DataFrame(points).add_prefix("x").assign(site="north"),
    "Polars with text": lambda points: pl.DataFrame(points).with_columns(site=pl.lit("north")),
}


# All estimators read their rows with the same code, so each is tried with one container.
@pytest.mark.parametrize(
    ("estimator", "container"), list(zip(CLASSIFIERS, CONTAINERS, strict=True))
)
@pytest.mark.parametrize("names", [["healthy", "Tumour"], ["2", "9", "10"], ["NA", "a", "A", ""]])
def test_classes_orders_every_output(estimator, container, names):
    codes = np.arange(48) % len(names)
    points = np.eye(len(names))[codes] + np.random.default_rng(0).normal(0, 0.05, (48, len(names)))
    rows, labels = CONTAINERS[container](points), np.array(names)[codes]
    fitted = clone(estimator).fit(rows, labels)
    assert fitted.classes_.tolist() == sorted(names)
    assert np.array_equal(fitted.predict(rows)[1:], labels[1:])
    decisions = fitted.decision_function(rows)
    outputs = [np.column_stack([-decisions, decisions]) if len(names) == 2 else decisions]
    if hasattr(fitted, "predict_proba"):
        outputs.append(fitted.predict_proba(rows))
    for output in outputs:
        assert np.array_equal(fitted.classes_[output.argmax(axis=1)][1:], labels[1:])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("gaps_in_training", [False, True])
def test_nan_is_the_training_median_in_any_container(container, gaps_in_training):
    points, labels = blobs(classes=2)
    gappy = np.where(np.random.default_rng(0).random(points.shape) < 0.1, np.nan, points)
    training = gappy if gaps_in_training else points
    options = {"C": 2, "gamma": 0.5, "tol": 1e-8}
    expected = make_pipeline(SimpleImputer(strategy="median"), SVC(**options)).fit(training, labels)
    ours = SVMClassifier(**options).fit(container(training), labels)
    np.testing.assert_allclose(
        ours.decision_function(container(gappy)), expected.decision_function(gappy), atol=1e-4
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_every_column_is_a_feature_of_its_declared_type(frame):
    rows = np.arange(60)
    labels = rows >= 33
    telling_columns = {
        "id": rows,
        "patient": rows // 3,
        "code": ["1.0" if label else "1" for label in labels],
        "region": ["NA" if label else None for label in labels],
        "flag": [None, *labels[1:].tolist()],
        "day": [datetime(2020, 1, 1) + timedelta(days=row) for row in range(60)],
        "wait": [timedelta(minutes=row) for row in range(60)],
    }
    for name, values in telling_columns.items():
        given = frame({name: values, "gappy": [np.nan] + [1.0] * 59})
        assert SVMClassifier(C=100, gamma=1).fit(given, labels).score(given, labels) == 1, name


def test_categories_are_coded_as_scikit_learn_codes_them():
    points, labels = blobs(classes=2, features=1)
    frame = pd.DataFrame({"x": points[:, 0], "grade": pd.Categorical(np.arange(90) % 3 + labels)})
    new = pd.DataFrame({"x": [0.1, 0.2], "grade": pd.Categorical([2, 7])})
    coder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["grade"]), remainder="passthrough"
    )
    options = {"C": 2, "gamma": 0.5, "tol": 1e-8}
    expected = make_pipeline(coder, SVC(**options)).fit(frame, labels).decision_function(new)
    ours = SVMClassifier(scale="none", **options).fit(frame, labels)
    with pytest.warns(DataWarning, match="never saw in 'grade'"):
        np.testing.assert_allclose(ours.decision_function(new), expected, atol=1e-4)
    with pytest.raises(BoostSVMError, match="held numbers in training"):
        ours.predict(new.assign(x="high"))
    with pytest.raises(BoostSVMError, match="give it a DataFrame"):
        ours.predict(np.ones((2, 2)))


def test_a_grid_search_over_c_after_a_scaler_needs_no_scale():
    pipeline = make_pipeline(StandardScaler(), BoostSVMClassifier(rounds=5))
    grid = {"boostsvmclassifier__C": [1, 10]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(*blobs(spread=0.15))
    assert search.best_score_ > 0.85


def test_errors_name_only_the_estimators_own_parameters():
    points, labels = blobs()
    with pytest.raises(BoostSVMError, match=r"^C must be a finite number"):
        SVMClassifier(C=-1).fit(points, labels)
    with pytest.raises(BoostSVMError, match=r"^n_jobs must be"):
        SVMClassifier(n_jobs=0).fit(points, labels)
    many = np.arange(2 * limits.CLASSES + 2) // 2
    # The library would go on to advise `label` and `task`.
    with pytest.raises(BoostSVMError, match=rf"over the limit of {limits.CLASSES}$"):
        SVMClassifier().fit(many[:, None], many)


@pytest.mark.parametrize("kind", [BaggingSVMClassifier, BaggingSVMRegressor])
def test_a_series_in_another_order_than_the_frame_is_refused(kind):
    points, labels = blobs()
    frame, y = pd.DataFrame(points), pd.Series(labels)
    estimator = kind(rounds=2, **QUICK)
    with pytest.raises(BoostSVMError, match=r"^y has the DataFrame's index in another order"):
        estimator.fit(frame, y[::-1])
    with pytest.raises(BoostSVMError, match=r"^sample_weight has"):
        estimator.fit(frame, y, sample_weight=y[::-1] + 1)
    with pytest.raises(BoostSVMError, match=r"^y has"):
        estimator.fit(frame[::-1], y[::-1]).score(frame, y[::-1])


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (SVMClassifier(C=8, gamma=8, probability=True), {"method": "svm", "cost": 8, "gamma": 8}),
        (BoostSVMClassifier(rounds=3, probability=True), {"rounds": 3}),
    ],
)
def test_groups_reach_the_folds_inside_a_fit(estimator, options):
    """Each subject's rows are alike and its label is noise, so a new subject is a coin toss."""
    rng = np.random.default_rng(0)
    subjects = np.arange(120) // 4
    points = rng.normal(size=(30, 3))[subjects] + rng.normal(0, 0.02, (120, 3))
    labels = subjects % 2
    careless = estimator.fit(points, labels).predict_proba(points)
    careful = estimator.fit(points, labels, groups=subjects).predict_proba(points)
    assert careless.max(axis=1).mean() > 0.9
    assert careful.max(axis=1).mean() < 0.8
    model = boostsvm.train(
        points, labels, group=subjects, scale="minmax", probabilities=True, **options
    )
    np.testing.assert_array_equal(careful, model.probabilities(points))
    with pytest.raises(ValueError, match="groups has 2 IDs for its 120 rows"):
        estimator.fit(points, labels, groups=[1, 2])
