"""Class weights reach a scikit-learn baseline, or the study is refused."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import boostsvm

POINTS, CLASSES = blobs(120, classes=4, spread=0.6)
IS_RARE = (CLASSES == 0).astype(int)


def piped(model):
    return make_pipeline(StandardScaler(), model)


def searched(model):
    return GridSearchCV(model, {}, cv=2)


WRAPPERS = [piped, searched, lambda m: searched(piped(m)), lambda m: piped(searched(piped(m)))]


@pytest.mark.parametrize("wrapped", WRAPPERS)
@pytest.mark.parametrize(
    ("options", "class_weight"),
    [({"balance": True}, "balanced"), ({"class_weight": {1: 5}}, {1: 5})],
)
def test_class_weights_reach_the_model_inside(wrapped, options, class_weight):
    methods = {"wrapped": wrapped(LogisticRegression())}
    boostsvm.compare(POINTS, IS_RARE, methods=methods, holdout=0.5, out="s", **options)
    found = pd.read_csv("s/predictions.csv")
    held_out = found.line - 1
    expected = wrapped(LogisticRegression(class_weight=class_weight))
    expected.fit(np.delete(POINTS, held_out, axis=0), np.delete(IS_RARE, held_out))
    assert found.score.tolist() == pytest.approx(expected.predict_proba(POINTS[held_out])[:, 1])


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(),
        searched(piped(KNeighborsClassifier())),
        OneVsRestClassifier(LogisticRegression()),
        CalibratedClassifierCV(piped(LogisticRegression())),
    ],
)
def test_a_baseline_that_cannot_take_weights_is_refused_before_any_work(work, estimator):
    with pytest.raises(boostsvm.BoostSVMError, match="mine takes no sample_weight, so balance"):
        boostsvm.compare(POINTS, IS_RARE, methods={"svm": "svm", "mine": estimator}, balance=True)
    assert not work
