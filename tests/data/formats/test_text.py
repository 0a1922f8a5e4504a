"""From bytes to text: encodings, and files that are not text."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
from helpers import write

import boostsvm
from boostsvm import BoostSVMError

SVM = ["--method", "svm", "-c", 1, "-g", 1]


def labelled(first, second, pairs=3):
    return "x,class\n" + f"0.5,{first}\n7.5,{second}\n" * pairs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "word", ["élevé", "É", "groß", "população", "hyvää", "café – 5 µm", "«très»", "20 °C", "5 €"]
)
def test_a_small_file_keeps_its_letters(encoding, word):
    data = boostsvm.load(write("d", labelled(word, "ok").encode(encoding)), label="class")
    assert set(data.schema.classes) == {word, "ok"}
    assert any("Windows-1252" in note for note in data.notes) == (encoding == "cp1252")


def test_an_accent_in_the_last_line_of_a_long_file_is_read():
    text = labelled("a", "b", 20_000) + "1.5,é\n"
    assert boostsvm.load(write("d", text.encode("cp1252"))).schema.classes == ("a", "b", "é")


@pytest.mark.parametrize("named", [[], ["--encoding", "windows-1252"]])
def test_utf_8_is_read_as_such_after_training_on_windows_1252(cli, named):
    text = labelled("É", "ok")
    write("western", text.encode("cp1252"))
    write("unicode", text)
    assert "(6/6)" in cli("train", "western", "--test", "unicode", *named, *SVM, "-o", "m").out
    for name in ("western", "unicode"):
        assert "(6/6)" in cli("predict", "m", name).err


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gbk", ("良性", "恶性")),
        ("gbk", ("男", "女")),
        ("big5", ("良性", "惡性")),
        ("shift_jis", ("良性", "悪性")),
        ("euc_kr", ("양성", "악성")),
        ("cp1251", ("да", "нет")),
        ("cp1253", ("ναι", "όχι")),
    ],
)
def test_another_script_is_refused_until_its_encoding_is_named(encoding, labels):
    file = write("d", labelled(*labels).encode(encoding))
    with pytest.raises(BoostSVMError, match="encoding="):
        boostsvm.load(file)
    assert set(boostsvm.load(file, encoding=encoding).schema.classes) == set(labels)


@pytest.mark.parametrize("wrong", ["utf-8", "klingon", "hex"])
def test_a_wrong_or_unknown_encoding_is_refused(wrong):
    with pytest.raises(BoostSVMError, match="correct encoding"):
        boostsvm.load(write("d", labelled("良性", "恶性").encode("gbk")), encoding=wrong)


def test_utf_16_without_its_mark_is_named():
    for encoding in ("utf-16-le", "utf-16-be"):
        file = write("d", labelled("é", "ok").encode(encoding))
        with pytest.raises(BoostSVMError, match=f"add encoding='{encoding}'"):
            boostsvm.load(file)
        assert set(boostsvm.load(file, encoding=encoding).schema.classes) == {"é", "ok"}


def numpy_file(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        numpy_file(np.eye(3)),
        numpy_file(np.zeros(2_400_000)),
        pickle.dumps({"x": [1.5, 2.5]}),
        b"\x89HDF\r\n\x1a\n" + bytes(100),
        bytes(np.random.default_rng(0).integers(1, 256, 500).tolist()),
    ],
    ids=["npy", "large npy", "pickle", "hdf5", "no zero byte"],
)
def test_a_binary_file_is_called_that(content):
    with pytest.raises(BoostSVMError, match="it is a binary file") as refusal:
        boostsvm.load(write("d", content))
    assert "encoding" not in str(refusal.value)


def test_a_zero_byte_in_a_text_is_refused_with_its_line():
    with pytest.raises(BoostSVMError, match="line 3: it holds a zero byte"):
        boostsvm.load(write("d", labelled("a", "b\0")))


def test_an_ascii_file_does_not_wait_for_the_decoder_to_be_imported():
    program = "import sys, boostsvm; boostsvm.load('sample:iris'); assert 'bs4' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
