"""The verdict says who wins, on how many sets, by how much, and whether that is significant."""

import re

import numpy as np
import pytest
from helpers import blobs, curve
from scipy import stats

import boostsvm
from boostsvm.metrics import METRICS
from boostsvm.study.contest import Contest, SetOutcome
from boostsvm.study.summary import Standing

FIXED = {"cost": 4, "gamma": 1, "folds": 2, "jobs": 1}


def result(gains, p_values=None, overall=None):
    pairs = zip(gains, p_values or [0.5] * len(gains), strict=True)
    outcomes = [SetOutcome(f"set{number}", *pair) for number, pair in enumerate(pairs)]
    return Contest("Boost", METRICS["accuracy"], outcomes, overall).result_against("the SVM")


def wilcoxon(p, is_ahead=True):
    return Standing(mean=0, mean_rank=0, is_ahead=is_ahead, p_holm=p)


@pytest.mark.parametrize(
    ("gain", "p", "expected"),
    [
        (2.84, 0.123, "beats the SVM by 2.8 points; that is not significant (p = 0.12)"),
        (-12.3, 0.0004, "loses to the SVM by 12 points; that is significant (p < 0.001)"),
        (1.0, 0.047, "beats the SVM by 1 point; that is significant (p = 0.047)"),
        (-0.4, None, "loses to the SVM by 0.4 points; no test of significance applies"),
        (-0.004, 0.9, "ties with the SVM, to within 0.1 points"),
        (0.04, 0.01, "beats the SVM by less than 0.1 points; that is significant (p = 0.010)"),
        (0.0, 1.0, "ties with the SVM"),
    ],
)
def test_a_result_on_one_set(gain, p, expected):
    assert result([gain], [p]) == expected


def test_a_loss_over_many_sets_is_worded_like_a_win():
    gains = np.array([4, 4, 4, 4, 3, 3, 1.4, -1])
    ending = "the SVM on 7 of 8 sets, by 2.8 points on average; that is not significant (p = 0.12)"
    assert result(gains, overall=wilcoxon(0.12)) == f"beats {ending}"
    assert result(-gains, overall=wilcoxon(0.12, is_ahead=False)) == f"loses to {ending}"


def test_ties_are_not_passed_off_as_losses():
    assert result([3, 0, 0]).startswith("beats the SVM on 1 of 3 sets (2 ties), by 1 point on")
    assert result([0, 0, 0]) == "ties with the SVM on every set"


def test_a_negligible_mean_is_a_tie_unless_some_test_finds_a_difference():
    tie = "ties with the SVM on average, to within 0.1 points (0 wins, 2 ties, 1 loss)"
    assert result([-0.03, 0, 0]) == tie
    assert "the win is significant on set0" in result([5, -5], [0.01, 0.3])


def test_the_verdict_says_when_its_p_is_corrected():
    note = "Each p is raised to allow for testing 2 rivals (Holm)."
    options = {"rounds": 1, "sample_size": 3, **FIXED}
    found = boostsvm.compare(*blobs(), methods="svm,bagging,boost", **options)
    assert found.verdict.endswith(note)
    assert f"p = {found.results[1]['p_holm']:.2f}" in found.verdict
    assert "Holm" not in boostsvm.compare(*blobs(), methods="svm,bagging", **options).verdict


def test_many_small_wins_do_not_hide_a_large_loss():
    assert result([1] * 19 + [-59], overall=wilcoxon(0.002)) == (
        "beats the SVM on 19 of 20 sets and loses on 1, and is 2 points behind on average; "
        "the wins are significant (p = 0.002)"
    )


def test_a_few_sets_are_tested_one_by_one():
    said = result([5, 4, -3], [0.01, 0.3, 0.02])
    assert said.endswith("the win is significant on set0 and the loss is significant on set2")


def test_the_figures_are_those_of_the_results():
    data = {f"set{seed}": boostsvm.load(*blobs(40, spread=0.1, seed=seed)) for seed in range(7)}
    found = boostsvm.compare(data, methods="svm,bagging", rounds=1, sample_size=2, **FIXED)
    gains = [row["difference"] for row in found.results[1::2]]
    assert found.verdict == (
        f"In accuracy, Bagging-SVM loses to the SVM on 7 of 7 sets, by {-np.mean(gains):.0f} "
        f"points on average; that is significant (p = {stats.wilcoxon(gains).pvalue:.3f})."
    )


def test_errors_in_different_units_are_averaged_as_percentages():
    data = {}
    for seed, unit in enumerate([1e-12, 1]):
        points, targets = curve(40, seed)
        data[f"set{seed}"] = boostsvm.load(points, targets * unit, task="regression")
    options = {"rounds": 1, "sample_size": 3, "epsilon": 0}
    found = boostsvm.compare(data, methods="svm,bagging", **options, **FIXED)
    errors = np.array([row["rmse"] for row in found.results]).reshape(2, 2)
    percent = 100 * np.mean(errors[:, 1] / errors[:, 0] - 1)
    said = re.search(r"loses to the SVM on 2 of 2 sets, by ([\d.]+)% on average", found.verdict)
    assert float(said[1]) == pytest.approx(percent, rel=0.05)
    assert found.verdict.endswith("2 data sets are too few to tell in general.")


def test_a_sweep_gets_its_best_its_worst_and_a_count():
    vary = {"rounds": [1, 2, 3], "sample_size": [2, 40]}
    found = boostsvm.compare(*blobs(spread=0.1), methods="svm,bagging,boost", vary=vary, **FIXED)
    rivals = sorted(found.results[1:], key=lambda row: row["difference"])
    _, worst, _, _ = re.split(r"(?<=\.) (?=[A-Z])", found.verdict)
    assert "the best of 12 rivals" in found.verdict
    assert f"loses to the SVM by {-rivals[0]['difference']:.0f} points" in worst
    assert len(found.verdict.split()) < 70


def test_a_lone_method_gets_its_interval_and_a_test_against_the_baseline():
    found = boostsvm.compare(*blobs(), methods="svm", cost=4, gamma=1, holdout=0.4)
    (row,) = found.results
    mean, low, high = (f"{row[key]:.2f}" for key in ("accuracy", "low", "high"))
    assert f"SVM scores {mean}% (95% interval {low} to {high}) and beats the majority" in (
        found.verdict
    )
    assert f"by {row['accuracy'] - row['baseline']:.0f} points; that is significant" in (
        found.verdict
    )
    assert f"{mean} [{low}, {high}]" in found.render()
