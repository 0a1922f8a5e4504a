"""MATLAB's .mat files."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, write, write_rows
from scipy.io import savemat
from scipy.sparse import csc_array
from workbooks import zipped

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.support.arrays import dense

SVM = ["--method", "svm", "-c", 1000, "-g", 100, "--scale", "minmax"]
X, CODES = blobs(rows=30)
NAMES = np.array(["cat", "horse", "émeu"])[CODES]


def saved(name="d.mat", compressed=True, **variables):
    savemat(name, variables, do_compression=compressed)
    return name


def labels_of(data):
    return [data.schema.classes[code] for code in data.targets]


@pytest.mark.parametrize("layout", [np.asarray, csc_array])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (CODES[:, None] - 1.0, CODES - 1),
        (CODES[None, :].astype(np.uint8), CODES),
        (csc_array(CODES[:, None] * 1.0), CODES),
        (CODES == 1, (CODES == 1).astype(int)),
        (NAMES, NAMES),
        (NAMES.astype(object), NAMES),
        (NAMES.astype(object)[:, None], NAMES),
    ],
    ids=["column", "row", "sparse", "logical", "characters", "row of cells", "column of cells"],
)
def test_a_matrix_and_its_labels_are_read(layout, labels, expected):
    others = {
        "about": "our study",
        "k": 3,
        "names": np.array(list("abcd"), dtype=object),
        "s": {"a": 1},
    }
    data = boostsvm.load(saved(fea=layout(X), gnd=labels, **others))
    assert np.array_equal(dense(data.features), X)
    assert (data.name, labels_of(data)) == ("d", list(map(str, expected)))


def test_a_file_may_be_plain_compressed_or_zipped():
    plain = Path(saved(compressed=False, X=X, Y=CODES)).read_bytes()
    for content in (plain, gzip.compress(plain), zipped({"d.mat": plain, "README": "Hello"})):
        assert np.array_equal(boostsvm.load(write("d", content)).features, X)


def test_a_sparse_matrix_is_its_libsvm_file():
    expected = boostsvm.load(write_rows("d", X * (X > 0), CODES)).fingerprint()
    assert boostsvm.load(saved(X=csc_array(X * (X > 0)), Y=CODES)).fingerprint() == expected


@pytest.mark.parametrize("training", [np.asarray, csc_array])
@pytest.mark.parametrize("later", [np.asarray, csc_array])
def test_new_rows_may_be_dense_or_sparse_and_lack_labels(cli, training, later):
    files = saved(X=training(X), Y=CODES), "--test", saved("t.mat", A=later(X), b=CODES)
    assert "(30/30)" in cli("train", *files, *SVM, "-o", "m").out
    for rows in (30, 1):
        assert cli("predict", "m", saved("t.mat", A=later(X[:rows]))).lines == list(
            map(str, CODES[:rows])
        )


def test_nan_is_missing_in_a_dense_matrix_and_refused_in_a_sparse_one():
    gaps = X.copy()
    gaps[4, 1] = np.nan
    np.testing.assert_array_equal(boostsvm.load(saved(X=gaps, Y=CODES)).features, gaps)
    with pytest.raises(BoostSVMError, match="line 5: sparse rows cannot hold nan"):
        boostsvm.load(saved(X=csc_array(gaps), Y=CODES))


def test_the_label_may_be_a_column_or_a_file():
    assert labels_of(boostsvm.load(saved(all=np.column_stack([CODES, X])), label=1)) == list(
        map(str, CODES)
    )
    labels = write("labels", "\n".join(NAMES))
    assert labels_of(boostsvm.load(saved(X=X, Y=CODES), labels=labels)) == list(NAMES)


def test_among_several_variables_the_path_or_the_label_option_chooses(cli):
    saved(Xtrain=X, Ytrain=CODES, Xtest=X[:10], Ytest=CODES[:10], fold=np.arange(30) % 2)
    refusal = cli("train", "d.mat", status=1).err
    assert "could be the features among 'Xtrain' (30×4)" in refusal
    assert "d.mat/MATRIX,LABELS" in refusal
    assert "could be the labels" in cli("train", "d.mat/Xtrain", status=1).err
    for training in (["d.mat/Xtrain,Ytrain"], ["d.mat/Xtrain", "--label", "Ytrain"]):
        assert "(10/10)" in cli("train", *training, "--test", "d.mat/Xtest", *SVM, "-o", "m").out


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": X.T, "Y": CODES}, "transpose the matrix"),
        ({"X": X, "Y": CODES[1:]}, "no vector has a label for each of the 30 rows"),
        ({"data": {"X": X, "Y": CODES}}, "no matrix of numbers among 'data'"),
        ({"X": X * 1j, "Y": NAMES}, "no matrix of numbers"),
        ({"X": np.zeros((3000, 3000), dtype=np.uint8), "Y": np.arange(3000) % 2}, "the budget"),
        ({"X": csc_array((3_000_000, 2))}, "over 2,000,000 rows"),
    ],
    ids=["transposed", "too few labels", "struct", "complex", "cells", "rows"],
)
def test_what_is_no_matrix_with_labels_or_too_large_is_refused(variables, message):
    with pytest.raises(BoostSVMError, match=message):
        boostsvm.load(saved(**variables), memory="256M")


def test_the_size_limit_holds_after_unpacking(monkeypatch):
    monkeypatch.setattr("boostsvm.support.limits.FILE_BYTES", 1 << 20)
    with pytest.raises(BoostSVMError, match="it is over 1M"):
        boostsvm.load(saved(X=np.zeros((1000, 200))))


def test_version_7_3_and_a_damaged_file_get_a_message():
    with pytest.raises(BoostSVMError, match=r"version 7\.3.*'-v7'"):
        boostsvm.load(write("d", b"MATLAB 7.3 MAT-file, Platform: GLNXA64".ljust(512, b"\0")))
    whole = Path(saved(X=X, Y=CODES)).read_bytes()
    with pytest.raises(BoostSVMError, match="cannot be read as a MATLAB file"):
        boostsvm.load(write("d", whole[:400]))


def test_an_element_of_an_unknown_type_does_not_reach_scipy():
    whole = Path(saved(compressed=False, X=X, Y=CODES)).read_bytes()
    doubles = np.array([9, X.nbytes], dtype=np.uint32).tobytes()
    with pytest.raises(BoostSVMError, match="an unknown type"):
        boostsvm.load(write("d", whole.replace(doubles, b"\x08" + doubles[1:])))
