"""Importance on wide data, on training rows, as a figure, and for the estimators."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, curve, write_rows
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel

import boostsvm
from boostsvm import DataWarning
from boostsvm.model.trained import TrainedModel
from boostsvm.sklearn import BaggingSVMRegressor, BoostSVMClassifier, SVMClassifier

FIXED = {"cost": 4, "gamma": 0.002, "scale": "minmax"}
WIDTH = 600
PLANTED = 411


def wide(rows=80, share=1.0):
    rng = np.random.default_rng(0)
    labels = np.arange(rows) % 3
    points = rng.normal(size=(rows, WIDTH)) * (rng.random((rows, WIDTH)) < share)
    points[:, PLANTED] = 4 * labels + rng.normal(size=rows)
    return points.round(3), labels


@pytest.fixture
def predicted_rows(monkeypatch):
    """The number of rows in each call for predictions."""
    counts = []
    predict_blocks = TrainedModel.predict_blocks

    def counting(model, data, *others):
        counts.append(len(data))
        return predict_blocks(model, data, *others)

    monkeypatch.setattr(TrainedModel, "predict_blocks", counting)
    return counts


@pytest.mark.parametrize("share", [1.0, 0.05], ids=["dense", "sparse"])
@pytest.mark.parametrize("method", ["svm", "bagging", "boost-plus"])
def test_a_planted_column_comes_first_after_few_shuffles(method, share, predicted_rows):
    points, labels = wide(share=share)
    options = {} if method == "boost-plus" else FIXED
    model = boostsvm.train(points[:60], labels[:60], method=method, **options)
    found = model.importance(points[60:], labels[60:])
    assert found["columns"][0]["column"] == str(PLANTED + 1)
    assert len(found["columns"]) == WIDTH
    assert sum(one["loss"] is None for one in found["columns"]) == found["not_shuffled"] == 590
    assert sum(predicted_rows) < 20 * 200


@pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")
def test_groups_lead_to_a_used_column_that_the_labels_do_not_point_to():
    points, labels = wide()
    model = boostsvm.train(
        points[:60], labels[:60], method="svm", kernel="linear", cost=1, scale="none"
    )
    unrelated = np.random.default_rng(1).permutation(labels[60:])
    assert model.importance(points[60:], unrelated)["columns"][0]["column"] == str(PLANTED + 1)


def test_wide_figures_depend_neither_on_the_jobs_nor_on_sparse_storage(monkeypatch):
    points, labels = wide(share=0.08)
    model = boostsvm.train(points[:60], labels[:60], method="svm", **FIXED)
    expected = model.importance(points[60:], labels[60:], metric="auc", jobs=1)
    monkeypatch.setattr("boostsvm.data.sources.indexed.assemble", boostsvm.support.arrays.sparse)
    rows = sparse.csr_array(points[60:])
    assert model.importance(rows, labels[60:], metric="auc", jobs=2) == expected


def test_the_work_is_bounded_however_many_rows_wide_data_has(predicted_rows):
    points, labels = wide(rows=1060)
    model = boostsvm.train(points[:60], labels[:60], method="svm", **FIXED)
    found = model.importance(points[60:], labels[60:])
    assert found["columns"][0]["column"] == str(PLANTED + 1)
    assert (found["rows"], found["not_shuffled"]) == (400, WIDTH - 40)
    assert sum(predicted_rows) < 110_000


@pytest.mark.parametrize(
    ("metric", "most_numbers", "rows"),
    [("accuracy", 60_000_000, 400), ("f1", 60_000_000, 500), ("f1", 1, 150)],
)
def test_a_metric_of_a_rare_class_gets_more_rows(monkeypatch, metric, most_numbers, rows):
    monkeypatch.setattr("boostsvm.model.inspection.importance._MOST_NUMBERS", most_numbers)
    labels = np.arange(700) % 25 == 0
    points = np.random.default_rng(0).normal(0, 0.1, (700, 130)) * (np.arange(130) < 3)
    points[:, 0] += labels
    model = boostsvm.train(points[:100], labels[:100], method="svm", cost=10, gamma=1, scale="none")
    assert model.importance(points[100:], labels[100:], metric=metric)["rows"] == rows


def test_rows_that_a_shuffle_leaves_alone_are_not_predicted_again(predicted_rows):
    flag = np.arange(200) % 10 == 0
    points = np.column_stack([flag, np.ones(200)]).astype(float)
    model = boostsvm.train(points, flag, method="svm", cost=10, gamma=1)
    with pytest.warns(DataWarning, match="training rows"):
        first, constant = model.importance(points, flag)["columns"]
    # The model repeats the flag, so exactly the rows that change become wrong.
    changed_rows = predicted_rows[-1]
    assert first["loss"] == pytest.approx(100 * changed_rows / (5 * 200))
    assert first["loss"] == pytest.approx(100 * 2 * 0.1 * 0.9, abs=2)
    assert constant["loss"] == 0


def test_inspect_says_what_it_left_out_and_draws_the_rest(cli):
    points, labels = wide()
    boostsvm.train(write_rows("d", points[:60], labels[:60]), method="svm", **FIXED).save("m")
    rows = write_rows("t", points[60:], labels[60:])
    said = cli("inspect", "m", "--importance", rows, "--png", "i.svg")
    assert "The other 590 columns were not measured" in said.out
    assert len(said.lines) < 40
    assert "10 of 600 columns" in Path("i.svg").read_text("utf-8")
    assert "add --importance" in cli("inspect", "m", "--png", "i.png", status=2).err
    cli("inspect", "m", "--importance", rows, "--png", rows, status=1)


@pytest.mark.parametrize("most_hashes", [5000, 40])
def test_training_rows_are_known_in_part_and_in_any_order(most_hashes, monkeypatch):
    monkeypatch.setattr("boostsvm.model.inspection.seen_rows._MOST_HASHES", most_hashes)
    points, labels = blobs(200)
    boostsvm.train(points[:100], labels[:100], method="svm", cost=1, gamma=1).save("m")
    model = boostsvm.load_model("m")
    with pytest.warns(DataWarning, match="^these rows are among the training rows"):
        assert model.importance(points[60:30:-1], labels[60:30:-1])["training_share"] == 1
    with pytest.warns(DataWarning, match="% of these rows"):
        assert model.importance(points, labels)["training_share"] == pytest.approx(0.5, abs=0.1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert model.importance(points[100:], labels[100:])["training_share"] == 0


def test_estimators_rank_columns_only_when_asked(predicted_rows):
    points, targets = curve(120)
    points = np.column_stack([points, np.ones(len(points))])
    fitted = BaggingSVMRegressor(C=4, gamma=0.5, rounds=3).fit(points, targets)
    assert not predicted_rows
    shares = pickle.loads(pickle.dumps(fitted)).feature_importances_
    assert shares[0] > shares[1] > shares[2] > shares[3] == 0
    assert shares.sum() == pytest.approx(1)
    assert not hasattr(BaggingSVMRegressor(), "feature_importances_")


def test_feature_selection_works_where_no_label_would_change():
    points, labels = wide()
    selector = RFE(
        SVMClassifier(C=4, gamma=0.002, scale="minmax"), n_features_to_select=1, step=590
    )
    assert selector.fit(points, labels).get_support(indices=True).tolist() == [PLANTED]
    narrow = points[:, PLANTED - 2 : PLANTED + 3]
    assert SelectFromModel(BoostSVMClassifier()).fit(narrow, labels).get_support().argmax() == 2
    shares = SVMClassifier(C=4, gamma=0.002).fit(points, labels).feature_importances_
    assert len(np.unique(shares)) == WIDTH
