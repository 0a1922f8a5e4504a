"""Exported models and converted data, checked with LIBSVM's own tools."""

from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED, blobs, curve, sample, tool, write, write_rows

import boostsvm


def libsvm_labels(folder, data, member="member-001.model"):
    if Path(folder, "range").exists():
        data = write("scaled", tool("svm-scale", "-r", f"{folder}/range", data))
    tool("svm-predict", data, f"{folder}/{member}", "labels")
    return Path("labels").read_text().split()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("glass", ["--scale", "minmax"]),
        ("wine", ["--scale", "standard", "-t", 1, "-r", 1]),
        ("ionosphere", ["--scale", "minmax", "-t", 3]),
        ("sonar", ["-t", 0]),
        ("vote", ["-s", 1, "-n", 0.2]),
    ],
)
def test_an_exported_svm_gives_our_labels(cli, name, options):
    write("half", "\n".join(sample(name).read_text().splitlines()[::-2]))
    cli("train", "half", "--method", "svm", "-c", 4, "-g", 0.1, *options, "-o", "m")
    cli("export", "m", "out")
    assert libsvm_labels("out", sample(name)) == cli("predict", "m", sample(name)).lines


def test_exported_members_and_weights_give_our_vote(cli):
    # Draws of 15 rows lack some of the six classes.
    options = ["--method", "boost", *FIXED, "--rounds", 8, "--sample-size", 15]
    cli("train", "sample:glass", *options, "-o", "m")
    cli("export", "m", "out")
    votes = np.zeros((214, 8))
    for line in Path("out/weights").read_text().splitlines():
        member, weight = line.split()
        labels = list(map(int, libsvm_labels("out", sample("glass"), member)))
        votes[np.arange(214), labels] += float(weight)
    assert votes.argmax(axis=1).astype(str).tolist() == cli("predict", "m", "sample:glass").lines


def test_an_exported_regression_gives_our_numbers(cli):
    data = write_rows("d", *curve())
    cli("train", data, "-s", 3, "--method", "svm", *FIXED, "-o", "m")
    cli("export", "m", "out")
    ours = np.array(cli("predict", "m", data).lines, dtype=float)
    np.testing.assert_allclose(np.array(libsvm_labels("out", data), dtype=float), ours, atol=1e-9)


def test_text_labels_become_numbers_with_a_map(cli):
    points, labels = blobs()
    rows = (
        ",".join(map(str, [*row, "xyz"[label]])) for row, label in zip(points, labels, strict=True)
    )
    data = write("d.csv", "\n".join(rows))
    cli("train", data, "--method", "svm", "-c", 1, "-g", 1, "-o", "m")
    cli("export", "m", "out")
    cli("convert", data, "-o", "d.svm")
    names = dict(line.split("\t") for line in Path("out/labels").read_text().splitlines())
    assert [names[code] for code in libsvm_labels("out", "d.svm")] == cli(
        "predict", "m", data
    ).lines
    assert Path("d.svm.labels").read_text() == "1\tx\n2\ty\n3\tz\n"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("c,x,class\nu,1,a\nv,2,b\nu,3,a\nv,4,b\n", [], "coding of column 1"),
        ("1 0:5 1:1\n2 0:7 1:3\n", [], "index 0"),
        ("1 1:1 3000000000:2\n2 1:3\n", [], "index 3000000000"),
        (sample("iris").read_text(), ["--method", "boost-plus"], "Boost-plus's kernels"),
    ],
)
def test_what_libsvm_cannot_express_is_refused_by_name(cli, text, options, cause):
    cli("train", write("d", text), *FIXED, "--method", "svm", *options, "-o", "m")
    assert cause in cli("export", "m", "out", status=1).err
    assert not Path("out").exists()


def test_members_of_another_model_are_not_left_among_the_new(cli):
    bagging = ["train", "sample:iris", "--method", "bagging", *FIXED]
    for rounds in (3, 2):
        cli(*bagging, "--rounds", rounds, "-o", f"m{rounds}")
    cli("export", "m3", "out")
    assert "member-003.model" in cli("export", "m2", "out", status=1).err


@pytest.mark.parametrize("name", ["wdbc", "glass", "ionosphere"])
def test_minmax_gives_svm_scales_numbers(cli, name):
    cli("convert", sample(name), "--scale", "minmax", "-o", "ours")
    theirs = write("theirs", tool("svm-scale", sample(name)))
    assert boostsvm.load("ours").fingerprint() == boostsvm.load(theirs).fingerprint()


def test_convert_codes_the_test_file_as_the_training_file(cli):
    write("a.csv", "size,colour,class\n1,red,no\n?,blue,yes\n5,?,no\n2,red,yes\n")
    write("b.csv", "colour,class,size\ngreen,yes,?\nblue,maybe,100\n")
    cli("convert", "a.csv", "-o", "a", "--test", "b.csv")
    # The features are size, then colour missing, blue and red; 2 is the training median.
    assert Path("a").read_text() == "1 1:1 4:1\n2 1:2 3:1\n1 1:5 2:1\n2 1:2 4:1\n"
    assert Path("a.t").read_text() == "2 1:2\n3 1:100 3:1\n"
