"""The library."""

import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import blobs, curve, sample, write
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from threadpoolctl import threadpool_info

import boostsvm


def test_arrays_sparse_matrices_and_the_command_agree(cli):
    features, labels = load_svmlight_file(sample("wine"))
    cli("train", "sample:wine", "--rounds", 5, "--search", "fast", "-o", "m")
    expected = boostsvm.load_model("m").scores("sample:wine")
    for matrix in (features, sparse.coo_array(features), features.toarray()):
        model = boostsvm.train(matrix, labels, rounds=5, search="fast")
        assert np.array_equal(model.scores(matrix), expected)
        assert np.array_equal(boostsvm.load_model("m").scores(matrix), expected)


@pytest.mark.parametrize("names", [[3, 7, 9], ["b", "NA", "c"], [0.5, 1.5, 2.5]])
def test_labels_keep_their_type_through_a_file(names):
    points, codes = blobs(spread=0.02)
    labels = np.array(names)[codes]
    boostsvm.train(points, labels, method="svm", cost=100, gamma=1).save("m")
    model = boostsvm.load_model("m")
    assert model.predict(points).tolist() == labels.tolist()
    assert model.evaluate(points[codes > 0], labels[codes > 0]) == 100


def test_a_tables_model_takes_arrays_and_bytes_become_text():
    points, codes = blobs(spread=0.02)
    labels = np.array([b"a", b"b", b"c"])[codes]
    boostsvm.train(points, labels, method="svm", cost=100, gamma=1).save("m")
    assert boostsvm.load_model("m").classes == ("a", "b", "c")
    np.savetxt("d", np.column_stack([points, codes]), "%g")
    assert boostsvm.train("d", method="svm", cost=100, gamma=1).evaluate(points, codes) == 100


def test_a_dataset_read_on_its_own_is_matched_to_the_model():
    model = boostsvm.train(
        write("a", "c,class\nu,x\nv,y\nw,z\nu,x\nv,y\nw,z\n"), method="svm", cost=9, gamma=1
    )
    later = boostsvm.load(write("b", "c,class\nw,z\nv,y\nw,z\nv,y\nv,y\n"))
    assert model.predict(later).tolist() == ["z", "y", "z", "y", "y"]
    assert model.evaluate(later) == 100


def test_nothing_is_printed_and_no_setting_stays_changed(capfd):
    before = threadpool_info(), dict(os.environ), np.geterr(), np.random.get_state()[1].tolist()
    boostsvm.train(*blobs(), rounds=2, search="fast")
    assert (
        threadpool_info(),
        dict(os.environ),
        np.geterr(),
        np.random.get_state()[1].tolist(),
    ) == before
    found = boostsvm.compare({"mine": boostsvm.load(*blobs())}, folds=2, rounds=2, cost=1, gamma=1)
    assert "mine" in found.render("markdown")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("features", "labels", "options", "message"),
    [
        ([[1, np.nan], [0, 1]], [0, 1], {}, "NaN"),
        ([1, 2], [0, 1], {}, "2-D"),
        ([["a"], ["b"]], [0, 1], {}, "numbers"),
        ([[1], [0]], [0], {}, "one label for each"),
        ([[1], [0]], None, {}, "one label for each"),
        ([[1], [0]], [0, np.nan], {}, "NaN"),
        ([[1], [0]], [0, 1], {"round": 3}, "did you mean 'rounds'"),
        ([[1], [0]], [0, 1], {"label": 3}, "no named columns"),
        ([[1], [0]], ["a", None], {}, "none missing"),
        ([[5], [0]], [0, 1], {"gamma": 3}, "scale='none'"),
        (*curve(), {}, "looks continuous"),
    ],
)
def test_bad_arguments_raise_our_error(features, labels, options, message):
    with pytest.raises(boostsvm.BoostSVMError, match=message):
        boostsvm.train(features, labels, **options)


def test_help_loads_no_numpy():
    code = "import sys, boostsvm.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
