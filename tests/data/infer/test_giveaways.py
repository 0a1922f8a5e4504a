"""Features that give the label away."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED
from scipy import sparse
from tables import LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.infer.giveaways import warn_of_giveaway
from boostsvm.data.sources import samples
from boostsvm.support.progress import Listener

pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.errors.DataWarning")


class Unheard(Listener):
    def warn(self, message):
        """These tests read the sentence that is returned."""


def giveaway_note(data):
    return warn_of_giveaway(data, Unheard())


def finding(*data, **options):
    note = giveaway_note(boostsvm.load(*data, **options))
    return note and note.split(" alone")[0]


@pytest.mark.parametrize("words", [(0, 1), ("False", "True"), ("no", "yes")])
@pytest.mark.parametrize(("classes", "spelled"), [("abcd", "abcd"), ("abcd", "bcd"), ("ab", "ab")])
def test_the_label_in_one_hot_form_stops_the_run(words, classes, spelled):
    labels = cycled(*classes)
    flags = {name: [words[label == name] for label in labels] for name in spelled}
    data = table({"x": noise(), **flags, "class": labels})
    with pytest.raises(BoostSVMError, match=r"in one-hot form; add drop='2,3"):
        boostsvm.load(data)
    assert feature_names(boostsvm.load(data, drop=list(spelled))) == ["x"]
    assert len(feature_names(boostsvm.load(data, keep=list(spelled)))) == 1 + len(spelled)


def test_flags_of_a_few_classes_are_features():
    labels = cycled("mammal", "bird", "fish", "insect", "reptile")
    milk = [int(label == "mammal") for label in labels]
    feathers = [int(label == "bird") for label in labels]
    assert finding(table({"milk": milk, "feathers": feathers, "class": labels})) is None


def test_one_column_that_gives_the_label_is_named():
    values = np.array(noise())
    by_interval = np.digitize(values, [-0.5, 0.5])
    for labels in (values > 0, abs(values) > 0.7, by_interval):
        assert finding(table({"u": noise(1), "v": values, "class": labels})) == "column 2 (v)"
    breeds = cycled("pug", "manx", "collie", "tabby", "boxer", "sphynx")
    assert finding(table({"u": noise(), "v": breeds, "class": LABELS})) == "column 2 (v)"
    target = np.exp(values)
    assert finding(table({"v": values, "target": target}), task="regression") == "column 1 (v)"


@pytest.mark.parametrize(("rows", "width"), [(200, 8), (20_000, 8), (200, 3000)])
def test_a_few_coarse_columns_that_give_the_label_are_named(rows, width):
    rng = np.random.default_rng(0)
    parts = rng.integers(0, 2, (rows, 3))
    features = np.hstack([rng.integers(0, 3, (rows, width)), parts])
    names = f"feature {width + 1}, feature {width + 2} and feature {width + 3}"
    labels = parts @ [1, 2, 4]
    assert finding(features, labels) == finding(sparse.csr_array(features), labels) == names
    labels[rows // 2] ^= 1
    assert finding(features, labels) is None


def test_the_first_monks_problem_is_named_and_trains():
    robots = np.array(list(product(range(3), range(3), range(2), range(3), range(4), range(2))))
    labels = (robots[:, 0] == robots[:, 1]) | (robots[:, 4] == 0)
    data = table({**dict(zip("abcdef", robots.T, strict=True)), "class": labels})
    with pytest.warns(boostsvm.DataWarning, match=r"\(a\), .*\(b\) and .*\(e\) alone"):
        boostsvm.train(data, method="svm", cost=1, gamma=1, scale="minmax")


@pytest.mark.parametrize("name", samples.all_samples())
def test_no_sample_gives_its_label_away(name):
    assert finding(name) is None


@pytest.mark.parametrize(("rows", "copies"), [(12, 1), (12, 6), (40, 1)])
def test_random_labels_are_not_given_away_by_one_of_many_columns(rows, copies):
    rng = np.random.default_rng(0)
    for features in (rng.normal(size=(rows, 2000)), rng.integers(0, 2, (rows, 2000))):
        labels = np.arange(rows) % 2
        assert finding(features.repeat(copies, axis=0), labels.repeat(copies)) is None


def test_the_note_stands_beside_the_scores_in_every_format_and_is_stored(cli):
    values = noise()
    data = table({"u": noise(1), "a_b": values, "class": [value > 0 for value in values]})
    assert "(a_b) alone gives the label" in cli("train", data, "--method", "svm", *FIXED).err
    shown = cli("compare", data, "--methods", "svm", "--folds", 3, *FIXED, "--out", "study")
    assert "In d, column 2 (a_b) alone gives the label exactly" in " ".join(shown.out.split())
    for form, name in [
        ("table", "a_b"),
        ("markdown", r"a\_b"),
        ("latex", r"a\_b"),
        ("json", "a_b"),
    ]:
        report = cli("report", "study", "--format", form).out
        assert f"({name}) alone gives the label" in " ".join(report.split())
    assert "alone gives the label" in Path("study/report.html").read_text("utf-8")


def test_a_copy_of_the_label_gets_one_warning_and_the_note_beside_the_scores(cli):
    data = table({"x": noise(), "v": cycled(7, 8, 9), "class": cycled(*"abc")})
    shown = cli("compare", data, "--methods", "svm", "--folds", 3, *FIXED)
    (warning,) = [line for line in shown.err.splitlines() if "column 2 (v)" in line]
    assert "add --drop 2" in warning
    assert "column 2 (v) alone gives the label" in " ".join(shown.out.split())
