"""Tables on which a model could silently fail, or seem to succeed."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import boostsvm
from boostsvm.methods.boost_plus import run


def measurements(rows, width=4):
    return np.random.default_rng(0).normal(size=(rows, width))


def towns(rows, count):
    return [f"town {number}" for number in np.random.default_rng(1).integers(count, size=rows)]


def test_a_stray_value_does_not_flatten_its_column():
    points = measurements(800)
    labels = (points[:, 0] + points[:, 1] > 0).astype(int)
    points[7, 0] = 19991231
    assert boostsvm.train(points[:300], labels[:300]).evaluate(points[300:], labels[300:]) > 96


@pytest.mark.parametrize("strays", [[9999], [400, 500, 650, 900], [-1e6, 300, 310]])
def test_a_few_stray_targets_spoil_little(strays):
    points = measurements(500)
    targets = points[:, 0] - points[:, 1]
    typed = np.append(strays, targets[len(strays) : 250])
    model = boostsvm.train(points[:250], typed, task="regression")
    assert model.evaluate(points[250:], targets[250:], metric="r2") > 0.9


def test_a_rare_class_that_lies_far_out_is_not_taken_for_strays():
    points = measurements(1500, 10)
    labels = (np.arange(1500) % 75 == 0).astype(int)
    points[:, 0] += 40 * labels
    model = boostsvm.train(points[:450], labels[:450])
    assert model.evaluate(points[450:], labels[450:], metric="balanced-accuracy") > 99


def test_far_targets_that_a_column_explains_are_learned():
    points = np.random.default_rng(0).uniform(1, 10, (800, 3))
    points[::70, 0] += 85
    targets = 3 * points[:, 0] + measurements(800)[:, 0]
    model = boostsvm.train(points[:400], targets[:400], task="regression")
    assert model.evaluate(points[400:], targets[400:], metric="r2") > 0.99


def test_on_few_rows_every_value_of_a_large_category_is_learned():
    table = pd.DataFrame({"town": pd.Categorical(towns(800, 60)), "a": measurements(800)[:, 0]})
    labels = table.town.cat.codes.to_numpy() % 2
    model = boostsvm.train(table[:400], labels[:400])
    assert model.evaluate(table[400:], labels[400:]) > 97


def test_a_useless_category_of_over_a_thousand_values_costs_little():
    table = pd.DataFrame(measurements(2600) * [0.1, 1, 30, 5] + 100, columns=list("abcd"))
    labels = ((table.a - 100) * 10 + (table.b - 100) * (table.c - 100) / 30 > 0).to_numpy()
    table["town"] = pd.Categorical(towns(2600, 2500))
    assert table.town[:1600].nunique() > 1000
    model = boostsvm.train(table[:1600], labels[:1600], keep="town", tune_rows=900, tune_folds=3)
    assert model.evaluate(table[1600:], labels[1600:]) > 97


def test_a_class_of_two_in_a_thousand_is_ranked_and_keeps_its_rate():
    points = measurements(20_000)
    labels = (np.arange(20_000) % 500 == 0).astype(int)
    points[:, :3] += 2.2 * labels[:, None]
    model = boostsvm.train(points[:10_000], labels[:10_000], sample_size=400)
    chances = model.probabilities(points[10_000:])[:, 1]
    assert roc_auc_score(labels[10_000:], chances) > 0.98
    assert chances.mean() == pytest.approx(0.002, rel=0.5)


@pytest.mark.parametrize("options", [{}, {"cost": 1}], ids=["squared slack", "usual slack"])
def test_a_table_of_counts_gives_the_model_of_its_rows_spelled_out(options):
    cells = np.array(list(product(range(10), repeat=2)), dtype=float)
    yes_counts = (5 + 4 * np.tanh((cells[:, 0] + cells[:, 1] - 8) / 3)).round().astype(int)
    table = pd.DataFrame(np.vstack([cells, cells]), columns=["a", "b"])
    table["count"] = np.append(yes_counts, 10 - yes_counts)
    table["label"] = np.repeat(["yes", "no"], len(cells))
    model = boostsvm.train(table, weight="count", label="label", **options)
    spelled_out = table.loc[table.index.repeat(table["count"])].drop(columns="count")
    best_possible = 10 * np.maximum(yes_counts, 10 - yes_counts).mean()
    assert model.evaluate(spelled_out) > best_possible - 1


@pytest.mark.parametrize("rows_per_subject", [1, 6])
def test_random_labels_score_chance_with_large_categories_and_groups(rows_per_subject):
    subjects = np.arange(1200) // rows_per_subject
    table = pd.DataFrame(measurements(1200)[subjects] + measurements(1200)[::-1] / 20)
    table.columns = list("abcd")
    table["town"] = pd.Categorical(np.array(towns(1200, 300))[subjects])
    table["street"] = pd.Categorical(np.array(towns(1200, 40))[::-1][subjects])
    table["subject"] = subjects
    table["label"] = np.random.default_rng(2).choice(["yes", "no"], 1200)[subjects]
    model = boostsvm.train(table[:900], label="label", group="subject", keep="town")
    assert all(one["ensemble_error"] > 0.4 for one in model.inspect()["rounds"])
    assert abs(model.probabilities(table[900:]) - 0.5).mean() < 0.1


def test_held_out_predictions_miss_by_as_much_as_new_ones(monkeypatch):
    results, train = [], run.train
    monkeypatch.setattr(run, "train", lambda setup: results.append(train(setup)) or results[0])
    points = measurements(1000)
    targets = 500 + 40 * points[:, 0] + np.random.default_rng(1).normal(0, 10, 1000)
    model = boostsvm.train(points[:300], targets[:300], task="regression")
    rows, predictions = results[0].held_out
    new_misses = model.predict(points[300:]) - targets[300:]
    assert (predictions - targets[rows]).std() == pytest.approx(new_misses.std(), rel=0.15)
