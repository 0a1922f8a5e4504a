"""`folds=` with one of scikit-learn's splitters."""

import numpy as np
import pytest
from helpers import blobs, curve
from sklearn import model_selection as selection
from sklearn.metrics import r2_score
from sklearn.svm import SVC, SVR

import boostsvm
from boostsvm import BoostSVMError, DataWarning

SVM = {"methods": "svm", "cost": 4, "gamma": 0.25, "scale": "none"}
X, Y = blobs()
GROUPS = np.arange(90) // 6


@pytest.mark.parametrize(
    ("splitter", "groups"),
    [
        (selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), None),
        (selection.TimeSeriesSplit(3), None),
        (selection.ShuffleSplit(1, test_size=0.3, random_state=0), None),
        (selection.GroupKFold(3), GROUPS),
    ],
)
def test_the_scores_are_those_of_scikit_learn_on_the_same_splits(splitter, groups):
    expected = selection.cross_val_score(SVC(C=4, gamma=0.25), X, Y, cv=splitter, groups=groups)
    study = boostsvm.compare(X, Y, folds=splitter, group=groups, **SVM)
    assert study.results[0]["accuracy"] == pytest.approx(100 * expected.mean())
    assert f"by {type(splitter).__name__}" in study.render()


def test_r2_is_pooled_within_each_repeat():
    points, targets = curve()
    splitter = selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
    splits = list(splitter.split(points))
    by_repeat = [
        r2_score(targets, selection.cross_val_predict(SVR(C=4, gamma=0.25), points, targets, cv=cv))
        for cv in (splits[:3], splits[3:])
    ]
    study = boostsvm.compare(points, targets, task="regression", folds=splitter, **SVM)
    assert study.results[0]["r2"] == pytest.approx(np.mean(by_repeat), abs=1e-3)


def test_stored_folds_are_keyed_by_the_splits_themselves(work):
    for seed, fits in [(0, 2), (0, 2), (1, 4)]:
        splitter = selection.KFold(2, shuffle=True, random_state=seed)
        boostsvm.compare(X, Y, folds=splitter, out="study", **SVM)
        assert len(work) == fits


@pytest.mark.parametrize(
    ("options", "warning"),
    [({"group": GROUPS}, "KFold parts rows of one group"), ({"time": "rows"}, "not later than")],
)
def test_a_splitter_that_breaks_the_rules_of_the_rows_gets_a_warning(options, warning):
    with pytest.warns(DataWarning, match=warning):
        boostsvm.compare(X, Y, folds=selection.KFold(4), **SVM, **options)


@pytest.mark.parametrize(
    ("splitter", "message"),
    [
        (selection.GroupKFold(3), "give group"),
        (selection.PredefinedSplit(np.arange(100) % 2), "beyond the 90 rows"),
        (selection.PredefinedSplit(np.where(Y == 0, -1, 0)), "only one class"),
        (selection.PredefinedSplit(np.zeros(90)), "without row numbers both"),
        ("five", "must be a whole number"),
    ],
)
def test_unusable_splits_are_refused(splitter, message):
    with pytest.raises(BoostSVMError, match=message):
        boostsvm.compare(X, Y, folds=splitter, **SVM)
