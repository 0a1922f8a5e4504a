import bz2
import gzip
import lzma

import numpy as np
import pytest
from clean_files import CLEAN
from helpers import sample, write
from sklearn.datasets import load_svmlight_file

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.sources.description import describe
from boostsvm.support.arrays import dense

ROWS = [[0.5, 0, -2], [0, 0.001, 0], [0, 0, 0], [7, 8, 9]]


@pytest.mark.parametrize("name", ["sonar", "vote", "wdbc"])
def test_the_samples_read_as_scikit_learn_reads_them(name):
    features, labels = load_svmlight_file(sample(name))
    data = boostsvm.load(f"sample:{name}")
    assert np.array_equal(data.features, features.toarray())
    assert np.array(data.schema.classes, dtype=float)[data.targets].tolist() == labels.tolist()
    assert data.weights.tolist() == [1 / len(data)] * len(data)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\xa0").replace("-2", "\u22122"),
        CLEAN.replace(":", ": "),
        CLEAN.replace("\n", " # note 4:4\n"),
        "# a comment, 1:2\n" + CLEAN,
        "My data: second try\nHeart\n" + CLEAN,
        CLEAN.replace("1 ", "1 qid:3 "),
        CLEAN.replace("1:7 2:8 3:9", "3:9 1:7 2:8"),
        CLEAN.replace("+1\n", "1.0\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(content):
    data = boostsvm.load(write("misleading.csv", content))
    assert data.features.tolist() == ROWS
    assert (data.schema.classes, data.targets.tolist()) == (("-1", "+1"), [1, 0, 1, 0])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 1:1 1:2", "appears twice"),
        ("1 1:1 2:", "cut off"),
        ("1 1: 2:3", "cut off"),
        ("1 1:1 2", "not a pair"),
        ("1 1:2:3", "cut off"),
        ("1 :3", "without an index"),
        ("1 -1:3", "index"),
        ("1 1.5:3", "index"),
        ("1 " + "9" * 30 + ":3", "index"),
        ("1 1:nan", "not a number"),
        ("1 1:0x10", "not a number"),
        ("1 1:1_0", "not a number"),
        ("1 1:0,5 2:1", "not a number"),
        ("1 1:inf", "infinite"),
        ("1 1:1e999", "infinite"),
        ("1 1:1e308", "beyond"),
        ("1:1 2:2", "label is missing"),
        ("nan 1:1", "not a label"),
        ("inf 1:1", "infinite"),
        ("1,2 1:1", "several labels"),
        ("END", "not a row"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(line, cause):
    with pytest.raises(BoostSVMError, match=f"^d, line 7: .*{cause}"):
        boostsvm.load(write("d", f"# data\n{CLEAN}\n{line}\n{CLEAN}"))


def test_line_numbers_hold_across_blocks():
    with pytest.raises(BoostSVMError, match="line 40001:"):
        boostsvm.load(write("d", CLEAN * 10_000 + "1 2:\n"))


def test_an_index_is_the_same_column_in_every_file():
    huge = 2**40 + 1
    train = write("a", f"cat 0:1\ndog 1:1\nemu {huge}:1\n")
    assert dense(boostsvm.load(train).features).shape == (3, 3)
    model = boostsvm.train(train, method="svm", cost=10, gamma=1)
    assert model.predict(write("b", f"{huge}:1\n1:1\n")).tolist() == ["emu", "dog"]


def test_too_many_classes_are_refused():
    with pytest.raises(BoostSVMError, match="limit of 500"):
        boostsvm.load(write("d", "".join(f"c{n} 1:1\n" for n in range(501))))


def test_index_zero_counts_as_a_feature():
    assert "2 features" in describe(boostsvm.load(write("d", "1 0:1 1:2\n-1 0:2 1:1\n")))


def test_labels_are_compared_as_numbers_unless_some_are_text():
    def classes(*labels):
        return boostsvm.load(write("d", "".join(f"{y} 1:1\n" for y in labels))).schema.classes

    assert classes("1.1", "1.10", "2") == ("1.1", "2")
    assert classes("1.1", "1.10", "NA", "V2") == ("1.1", "1.10", "NA", "V2")


def test_pairs_of_two_digit_values_are_not_times():
    text = "".join(f"{n % 2} 1:{10 + n} 2:{50 - n}\n" for n in range(20))
    assert boostsvm.load(write("d", text)).features[3].tolist() == [13, 47]


def test_a_code_in_the_target_stops_the_run():
    data = write("d", "".join(f"{n / 4 if n % 9 else -999} 1:{n + 1}\n" for n in range(30)))
    with pytest.raises(BoostSVMError, match=r"line 1: -999 .* missing='-999'.* keep=1"):
        boostsvm.load(data, task="regression")
    assert len(boostsvm.load(data, task="regression", missing=-999)) == 26
    assert len(boostsvm.load(data, task="regression", keep=1)) == 30
    with pytest.raises(BoostSVMError, match="line 2: 2 is a missing value"):
        boostsvm.load(data, task="regression", missing=2)
