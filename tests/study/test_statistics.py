"""Metrics and tests of significance against independent implementations and worked examples."""

import math
from itertools import product

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.libqsturng import qsturng
from statsmodels.stats.multitest import multipletests

from boostsvm.metrics import METRICS
from boostsvm.study import significance
from boostsvm.study.mcnemar import mcnemar_test


def measure(name, *arrays):
    return METRICS[name].measure(*arrays)


@pytest.mark.parametrize("classes", [2, 5])
def test_class_metrics_equal_scikit_learns(classes):
    rng = np.random.default_rng(classes)
    truth = rng.integers(0, classes, 200)
    scores = (rng.random((classes, 200)) + 0.4 * np.eye(classes)[:, truth]).round(1)
    said = scores.argmax(axis=0)
    expected = {
        "accuracy": 100 * metrics.accuracy_score(truth, said),
        "balanced-accuracy": 100 * metrics.balanced_accuracy_score(truth, said),
        "f1": 100 * metrics.f1_score(truth, said, average="macro"),
        "g-mean": 100 * stats.gmean(metrics.recall_score(truth, said, average=None)),
        "mcc": metrics.matthews_corrcoef(truth, said),
        "auc": np.mean([metrics.roc_auc_score(truth == c, scores[c]) for c in range(classes)]),
    }
    assert {name: measure(name, truth, said, scores) for name in expected} == pytest.approx(
        expected
    )


def test_regression_metrics_equal_scikit_learns():
    truth, said = np.random.default_rng(0).normal(size=(2, 50))
    assert measure("mse", truth, said, None) == pytest.approx(
        metrics.mean_squared_error(truth, said)
    )
    assert measure("r2", truth, said, None) == pytest.approx(metrics.r2_score(truth, said))


def test_undefined_values_are_none_and_a_true_zero_is_zero():
    mixed, constant = np.array([0, 1, 1]), np.array([1, 1, 1])
    assert measure("mcc", mixed, constant, None) is None
    assert measure("g-mean", mixed, constant, None) == 0
    for name in ("balanced-accuracy", "f1", "g-mean", "mcc", "auc"):
        assert measure(name, constant, mixed, np.zeros((2, 3))) is None
    assert measure("r2", np.ones(3), np.zeros(3), None) is None


def test_the_corrected_t_test_is_the_paired_one_with_a_wider_variance():
    differences = np.random.default_rng(0).normal(0.8, 1, 30)
    # For r repeats of k folds, the variance grows by the factor 1 + r k / (k - 1).
    widened = differences.mean() + (differences - differences.mean()) * math.sqrt(1 + 30 / 9)
    expected = stats.ttest_1samp(widened, 0)
    found = significance.corrected_t_test(differences, 1 / 9)
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_differences_without_spread_claim_nothing():
    assert significance.corrected_t_test(np.zeros(10), 1 / 9).p == 1
    assert significance.corrected_t_test(np.ones(2), 1).p is None


@pytest.mark.parametrize(("first", "second"), [(2, 11), (30, 30), (7, 0), (0, 0)])
def test_mcnemar_equals_statsmodels(first, second):
    expected = mcnemar([[50, first], [second, 9]], exact=True).pvalue
    assert mcnemar_test(first, second, 59 + first + second).p == pytest.approx(expected)


def test_mcnemars_interval_excludes_zero_just_when_p_is_small_and_covers_the_truth():
    rows = 14
    counts = [(wins, losses) for wins in range(rows + 1) for losses in range(rows + 1 - wins)]
    found = [mcnemar_test(wins, losses, rows) for wins, losses in counts]
    for difference in found:
        assert -100 <= difference.low <= difference.mean + 1e-6
        assert difference.mean - 1e-6 <= difference.high <= 100
        assert (difference.low > 0 or difference.high < 0) == (difference.p < 0.05)
    outcomes = [(wins, losses, rows - wins - losses) for wins, losses in counts]
    for win, loss in product([0.01, 0.1, 0.3, 0.45], repeat=2):
        chances = stats.multinomial.pmf(outcomes, rows, [win, loss, 1 - win - loss])
        assert chances @ [one.low <= 100 * (win - loss) <= one.high for one in found] >= 0.95


def test_on_many_rows_mcnemars_interval_is_that_of_the_paired_t_test():
    differences = np.repeat([100, -100, 0], [3000, 2000, 45000])
    found = mcnemar_test(3000, 2000, 50000)
    expected = stats.ttest_1samp(differences, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=0.005)


def test_holm_equals_statsmodels():
    p_values = [0.04, 0.001, 0.03, 0.6, 0.012]
    assert significance.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert significance.holm([0.02, None]) == [0.04, None]


@pytest.mark.parametrize(
    "differences",
    [
        [0.5, -0.1, 1.7, 0, 3.3, 0.6, -0.7, 6.3, 2.2, 4.7],
        [1] * 11 + [-1] * 3,
        [2, -2, 1, 1, 5],
        [3],
    ],
)
def test_wilcoxon_equals_a_count_over_all_signs(differences):
    differences = np.array(differences, dtype=float)
    nonzero = differences[differences != 0]
    ranks = stats.rankdata(abs(nonzero))
    sums = np.array(list(product((-1, 1), repeat=len(ranks)))) @ ranks
    expected = np.mean(abs(sums) >= abs(np.sign(nonzero) @ ranks))
    assert significance.wilcoxon(differences) == pytest.approx(expected)
    assert significance.ranks_favour(np.array([1, 1, 1, 1, -90.0]))


@pytest.mark.parametrize("comparisons", [1, 2, 3, 4])
def test_the_sets_needed_are_the_fewest_on_which_a_clean_sweep_is_significant(comparisons):
    needed = significance.sets_needed(comparisons)
    enough, short = (significance.wilcoxon(np.arange(1.0, n + 1)) for n in (needed, needed - 1))
    assert comparisons * enough < 0.05 <= comparisons * short


def test_ranks_and_friedman_follow_the_textbook_formula():
    merits = np.random.default_rng(0).normal([0, 0.5, 1, 0.2], 1, (12, 4))
    ranks = (np.argsort(np.argsort(-merits)) + 1).mean(axis=0)
    statistic = 12 * 12 / (4 * 5) * ((ranks**2).sum() - 4 * 25 / 4)
    assert significance.mean_ranks(merits) == pytest.approx(ranks)
    assert significance.friedman(merits) == pytest.approx(stats.chi2.sf(statistic, 3))
    assert significance.mean_ranks(np.array([[1.0, 1.0, 0.0]])).tolist() == [1.5, 1.5, 3]
    assert significance.friedman(np.ones((3, 3))) == 1


def test_the_critical_difference_equals_statsmodels_studentized_range():
    expected = qsturng(0.95, 4, np.inf) / math.sqrt(2) * math.sqrt(4 * 5 / (6 * 14))
    assert significance.critical_difference(4, 14) == pytest.approx(expected, abs=1e-3)
