"""Rows in time order flatter no method."""

import numpy as np
import pytest
from helpers import FIXED, write_rows
from tables import days, reordered, table, walks

import boostsvm
from boostsvm import BoostSVMError, DataWarning
from boostsvm.splitting.splitter import Splitter

SVM = ["--methods", "svm", *FIXED]
JSON = ["--format", "json"]
DATED = {"date": days(200), **walks()}
SHUFFLED = np.random.default_rng(0).permutation(200)
pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.DataWarning")


def study(cli, *arguments):
    found = cli("compare", *arguments, *SVM, *JSON).json
    return found["results"][0], found["study"]["datasets"][0]


def test_a_dated_series_gets_forward_folds_however_it_is_sorted(cli):
    in_order, record = study(cli, table(DATED))
    assert in_order["accuracy"] < 62
    assert record["protocol"] == "mean ± sd over 10 forward folds in time"
    shuffled, _ = study(cli, table(reordered(DATED, SHUFFLED)))
    assert shuffled["accuracy"] == pytest.approx(in_order["accuracy"], abs=1)
    leaky, record = study(cli, table(DATED), "--time", "none", "-g", 8)
    assert record["protocol"] == "mean ± sd over 10 folds"
    assert leaky["accuracy"] > in_order["accuracy"] + 10


def test_without_a_date_a_series_stops_the_comparison_but_no_training(cli):
    points = np.column_stack(list(walks().values())[:4])
    for data in (table(walks()), write_rows("rows", points, np.arange(200) // 10 % 2)):
        assert "add --time rows" in cli("compare", data, *SVM, status=1).err
        assert study(cli, data, "--time", "rows")[0]["accuracy"] < 62
        cli("compare", data, *SVM, "--test", data)
        cli("train", data, "--method", "svm", *FIXED)


def test_train_promises_no_score_from_the_shuffled_rows_of_a_series(cli):
    training = ["train", table(walks()), "--method", "bagging", "--rounds", 5, *FIXED]
    unasked = cli(*training)
    assert "add --time rows" in unasked.err
    assert "On new rows" not in unasked.out
    answered = cli(*training, "--time", "none")
    assert "add --time rows" not in answered.err
    assert "On new rows" in answered.out


def test_the_t_test_allows_for_the_growing_training_sets(cli, work):
    _, record = study(cli, table(DATED), "--folds", 4)
    assert sorted(len(rows) for _, rows in work) == [40, 80, 120, 160]
    assert record["test_to_train"] == pytest.approx(40 / 100)


def test_a_holdout_is_the_last_share_and_nothing_is_repeated(cli, work):
    data = table(reordered(DATED, SHUFFLED))
    outcome = cli("compare", data, *SVM, "--holdout", 0.25, "--repeats", 3)
    ((_, training),) = work
    assert sorted(SHUFFLED[training.lines - 2]) == list(range(150))
    assert "on the last 25% of the rows in time" in outcome.out
    assert "--repeats has no effect" in outcome.err


def test_the_first_fold_waits_for_a_second_class_and_a_late_class_is_named(cli, work):
    labels = np.array(list("a" * 70 + "ab" * 50 + "abc" * 10))
    outcome = cli("compare", table({**DATED, "class": labels}), "--methods", "svm", *FIXED)
    assert min(len(rows) for _, rows in work) == 72
    assert len(work) == 10
    assert "the earliest training rows lack the class 'c'" in outcome.err
    failed = cli("compare", "d", *SVM, "--holdout", 0.7, status=1)
    assert "leave fewer than two classes to train on" in failed.err


def test_few_times_give_fewer_folds_unless_more_were_asked_for(cli):
    data = table({"year": 2000 + np.arange(200) // 50, **walks()})
    assert study(cli, data, "--time", "year")[0]["folds"] == 3
    failed = cli("compare", data, *SVM, "--time", "year", "--folds", 5, status=1)
    assert "leaves room for 3 forward folds" in failed.err


def test_stored_folds_are_keyed_by_the_order(cli, work):
    data = table({"up": np.arange(200), "down": -np.arange(200), **walks()})
    command = ["compare", data, *SVM, "--drop", "up,down", "--out", "study"]
    for protocol in (["--folds", 2], ["--test", data]):
        for time, is_stored in [("up", False), ("rows", True), ("down", False), ("none", False)]:
            work.clear()
            cli(*command, *protocol, "--time", time)
            assert (not work) == is_stored


@pytest.mark.parametrize(
    "options",
    [
        {"method": "svm", "log2c": (1, 3, 2), "gamma": 1},
        {"method": "bagging", "cost": 1, "gamma": 1, "rounds": 3, "probabilities": True},
        {"method": "boost-plus", "rounds": 3},
    ],
    ids=["tuning", "calibration", "boost-plus"],
)
def test_training_holds_out_whole_blocks_of_time(options, monkeypatch):
    spans = []
    folds = Splitter.folds

    def logged_folds(splitter, *arguments):
        found = folds(splitter, *arguments)
        spans.extend(np.ptp(splitter.times[test]) + 1 - len(test) for test in found.tests)
        return found

    monkeypatch.setattr(Splitter, "folds", logged_folds)
    model = boostsvm.train(table(reordered(DATED, SHUFFLED)), **options)
    assert set(spans) == {0}
    assert model.inspect()["out_of_bag"] is None


def test_grid_keeps_the_folds_of_grid_py_unless_it_is_asked():
    def rate(**options):
        return boostsvm.grid_search(table(DATED), log2c=(5, 5, 1), gamma=8, **options).rate

    with pytest.warns(DataWarning, match="grid.py's folds shuffle the rows"):
        assert rate() == rate(time="none") > rate(time="date") + 15


def test_subjects_that_come_and_go_stay_whole_in_forward_folds(cli, work):
    # Each patient's two visits are a week apart.
    patients = np.arange(200) // 14 * 7 + np.arange(200) % 7
    _, record = study(cli, table({"who": patients, **DATED}), "--group", "who", "--folds", 3)
    assert "forward" in record["protocol"]
    assert "(who)" in record["held_together"]


def test_subjects_that_last_cannot_be_held_out_along_with_later_rows():
    data = table({"patient": [f"P{n % 8}" for n in range(200)], **DATED})
    by_time = boostsvm.load(data)
    assert by_time.subjects is None
    assert by_time.time_order is not None
    (on_subjects,) = [note for note in by_time.notes if "share a fold" in note]
    assert "do not share a fold" in on_subjects
    by_subject = boostsvm.load(data, group="patient")
    assert by_subject.time_order is None
    assert by_subject.subjects is not None
    with pytest.raises(BoostSVMError, match="occur both early and late"):
        boostsvm.load(data, group="patient", time="date")


def test_subjects_that_decide_the_label_stay_whole_though_they_last():
    patients = np.arange(200) % 8
    columns = {"patient": [f"P{n}" for n in patients], **DATED, "class": patients % 2}
    data = boostsvm.load(table(columns))
    assert data.time_order is None
    assert data.subjects.codes.tolist() == patients.tolist()
