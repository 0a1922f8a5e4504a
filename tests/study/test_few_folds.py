"""Folds that agree by luck do not make a lead significant: the test rows must bear it out."""

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import KFold

import boostsvm


class Copy(ClassifierMixin, BaseEstimator):
    """Predicts the class that one feature names, so that a test decides which rows are wrong."""

    def __init__(self, feature=0):
        self.feature = feature

    def fit(self, features, labels):
        self.classes_ = np.unique(labels)
        return self

    def predict(self, features):
        return features[:, self.feature].astype(int)


def compared(rows, folds, lead_per_fold, metric="accuracy"):
    """The result of a method that wins so many rows of each fold, and each row's gain."""
    labels = np.arange(rows) % 2
    is_won = np.zeros(rows, dtype=bool)
    for _, test in KFold(folds).split(labels):
        is_won[test[:lead_per_fold]] = True
    features = np.column_stack([labels ^ is_won, labels, np.random.default_rng(0).random(rows)])
    methods = {"worse": Copy(0), "better": Copy(1)}
    study = boostsvm.compare(features, labels, methods=methods, folds=KFold(folds), metric=metric)
    return study.results[1], 100.0 * is_won


@pytest.mark.parametrize("metric", ["accuracy", "f1", "mcc"])
@pytest.mark.parametrize("folds", [2, 3])
def test_a_lead_of_one_row_in_each_fold_is_not_significant(folds, metric):
    result, _ = compared(151, folds, lead_per_fold=1, metric=metric)
    assert result["p"] > 0.05
    assert result["difference_low"] < 0


@pytest.mark.parametrize("lead_per_fold", [1, 10])
def test_folds_that_agree_exactly_leave_it_to_the_paired_t_test_of_the_rows(lead_per_fold):
    result, gains = compared(300, 3, lead_per_fold)
    expected = stats.ttest_1samp(gains, 0)
    assert np.log(result["p"]) == pytest.approx(np.log(expected.pvalue), rel=0.01)
    limits = result["difference_low"], result["difference_high"]
    assert limits == pytest.approx(expected.confidence_interval(), abs=0.01)


def test_a_method_that_is_always_right_beats_the_majority_significantly():
    labels = np.arange(60) % 2
    features = np.column_stack([labels, np.random.default_rng(0).random(60)])
    (result,) = boostsvm.compare(features, labels, methods=[Copy()], folds=3).results
    assert result["over_baseline_p"] < 0.001
