"""CSV predictions, the sign of scores, weights and importance."""

import csv

import numpy as np
import pytest
from helpers import blobs, curve, write, write_rows
from scipy import sparse
from sklearn.inspection import permutation_importance
from sklearn.svm import SVC, SVR

import boostsvm

SVM = {"method": "svm", "cost": 4, "gamma": 0.5, "tolerance": 1e-8}


def table():
    points, labels = blobs(60, 2, spread=0.1)
    rows = (
        f'{n:04},{point[0]},{"uv"[label]},"{["=no", "yes, sir"][label]}"\n'
        for n, (point, label) in enumerate(zip(points, labels, strict=True))
    )
    return write("d.csv", "id,x,kind,class\n" + "".join(rows))


def test_csv_carries_each_rows_id_across_blocks_and_keeps_text_as_text(cli, monkeypatch):
    monkeypatch.setattr("boostsvm.predictors.svm_pool._BLOCK_SCORES", 2000)
    model = boostsvm.train(table(), probabilities=True, **SVM)
    model.save("m")
    ids = ["=1+1", "a, b", 'say ""x""', *(f"{n:012}" for n in range(4000))]
    write("n", "x,id,kind\n" + "".join(f'0.1,"{i}",{"uv"[n % 2]}\n' for n, i in enumerate(ids)))
    header, *rows = csv.reader(cli("predict", "m", "n", "--format", "csv", "-b", 1).lines)
    assert header == ["id", "predicted", "p_=no", "p_yes, sir"]
    assert [row[0] for row in rows] == ["'=1+1", "a, b", 'say "x"', *ids[3:]]
    assert [row[1] for row in rows[:2]] == ["'=no", "yes, sir"]
    np.testing.assert_allclose(np.array(rows)[:, 2:].astype(float), model.probabilities("n"), 1e-5)
    header = cli("predict", "m", "d.csv", "--format", "csv", "--scores").lines[0]
    assert header == 'id,predicted,"score_yes, sir vs =no"'


@pytest.mark.parametrize("first", [0, 1])
def test_a_score_is_positive_for_the_class_that_sorts_last(first):
    points, labels = blobs(classes=2)
    rows = np.argsort(labels != first)
    model = boostsvm.train(points[rows], labels[rows], **SVM)
    expected = SVC(C=4, gamma=0.5, tol=1e-8).fit(points, labels).decision_function(points)
    assert model.score_columns == ["1 vs 0"]
    np.testing.assert_allclose(model.scores(points)[:, 0], expected, atol=1e-4)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_linear_weights_are_scikit_learns(task):
    data, peer, sign = (curve(), SVR, 1) if task == "regression" else (blobs(), SVC, -1)
    found = boostsvm.train(*data, kernel="linear", task=task, **SVM).inspect()["weights"]
    ours = [[*one["weights"], one["intercept"]] for one in sorted(found, key=lambda w: w["score"])]
    fitted = peer(kernel="linear", C=4, tol=1e-8).fit(*data)
    theirs = np.column_stack([fitted.coef_, fitted.intercept_])
    np.testing.assert_allclose(ours, sign * theirs, atol=1e-4)


def test_weights_name_categories_and_importance_names_whole_columns(cli):
    cli("train", table(), "--method", "svm", "-t", 0, "-c", 1, "-o", "m")
    facts = cli("inspect", "m", "--importance", "d.csv", "--format", "json").json
    assert facts["weights"][0]["features"] == ["x", "kind=u", "kind=v"]
    assert [one["column"] for one in facts["importance"]["columns"]] == ["kind", "x"]
    text = cli("inspect", "m", "--importance", "d.csv").out
    assert "kind=v" in text
    assert "Accuracy = 100% on 60 rows" in text


def test_importance_agrees_with_scikit_learn():
    points, targets = curve(400)
    model = boostsvm.train(points, targets, task="regression", **SVM)
    peer = SVR(C=4, gamma=0.5).fit(points, targets)
    expected = permutation_importance(
        peer, points, targets, scoring="neg_mean_squared_error", random_state=0
    )
    found = model.importance(points, targets)
    assert [one["column"] for one in found["columns"]] == ["1", "2", "3"]
    losses = [one["loss"] for one in found["columns"]]
    assert losses == pytest.approx(expected.importances_mean, rel=0.1, abs=0.01)
    assert model.importance(points, targets, jobs=1) == found


def test_sparse_rows_have_the_importance_of_dense_ones(monkeypatch):
    points, labels = blobs()
    model = boostsvm.train(points, labels, **SVM)
    expected = model.importance(points, labels)
    monkeypatch.setattr("boostsvm.data.sources.indexed.assemble", boostsvm.support.arrays.sparse)
    assert model.importance(sparse.csr_array(points), labels) == expected


def test_doubtful_uses_get_a_word(cli):
    points, labels = blobs()
    said = cli("train", write_rows("raw", 500 * points, labels), "-t", 0, "-o", "m")
    assert "--method svm trains the one" in said.err
    assert "far smaller" in cli("predict", "m", write_rows("scaled", points, labels)).err
    assert "far smaller" not in cli("predict", "m", "raw").err
    assert "memorised" in cli("inspect", "m", "--importance", "raw").err
    twice = write_rows("twice", np.tile(points, (2, 1)), np.tile(labels, 2))
    assert "Kept in one fold: repeated rows" in cli("train", twice, "-o", "m").err


def test_uneven_grades_point_to_a_regression():
    grades = np.repeat(np.arange(12), [2, 3, 5, 9, 20, 30, 30, 20, 9, 5, 3, 2])
    path = write_rows("d", blobs(len(grades))[0], grades)
    assert "task='regression' predicts a number" in boostsvm.load(path).notes[0]
