"""svm-train's models and svm-scale's range files, against svm-predict."""

from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, curve, sample, scaled, tool, write, write_rows

import boostsvm


def answers(*arguments, **reading):
    tool("svm-predict", *arguments, "out")
    return np.loadtxt("out", **reading)


@pytest.mark.parametrize("kernel", ["-t 0", "-t 1 -d 2 -r 1", "-t 2", "-t 3 -g 0.1 -r -0.5"])
@pytest.mark.parametrize("kind", [0, 1, 3, 4])
def test_each_kernel_and_type_predicts_as_svm_predict(cli, kind, kernel):
    points, targets = blobs(200, 5) if kind < 3 else curve(200)
    targets = np.array([10, -3, 2, 7, 0])[targets] if kind < 3 else targets
    write_rows("a", points[:100], targets[:100])
    # With a feature that training never saw.
    write_rows("b", np.column_stack([points, points[::-1, 0]])[100:], targets[100:])
    tool("svm-train", "-s", kind, *kernel.split(), "a", "l")
    found = cli("predict", "l", "b").lines
    np.testing.assert_allclose(np.array(found, float), answers("b", "l"), atol=1e-9)
    boostsvm.load_model("l").save("m")
    assert cli("predict", "m", "b").lines == found


@pytest.mark.parametrize("kernel", ["-t 1 -d 0", "-t 1 -d 200 -g 0.01 -r 1"])
def test_a_model_of_any_degree_that_svm_train_takes_is_read(cli, kernel):
    tool("svm-train", *kernel.split(), write_rows("a", *blobs(50)), "l")
    boostsvm.load_model("l").save("m")
    for model in ("l", "m"):
        assert np.array_equal(np.array(cli("predict", model, "a").lines, float), answers("a", "l"))


@pytest.mark.parametrize("limits", [[], ["-l", 0, "-u", 3]])
@pytest.mark.parametrize("name", ["glass", "ionosphere"])
def test_a_range_file_scales_the_rows_and_probabilities_match(cli, name, limits):
    rows = sample(name).read_text().splitlines(keepends=True)
    write("a", tool("svm-scale", *limits, "-s", "range", write("raw", "".join(rows[::-2]))))
    write("b", tool("svm-scale", "-r", "range", sample(name)))
    tool("svm-train", "-b", 1, "-c", 8, "a", "l")
    found = cli("predict", "l", sample(name), "--range", "range").lines
    assert np.array_equal(np.array(found, float), answers("b", "l"))
    theirs = answers("-b", 1, "b", "l", skiprows=1)[:, 1:]
    order = np.argsort(np.loadtxt("out", dtype=str, max_rows=1)[1:])
    ours = boostsvm.load_model("l", range="range").probabilities(sample(name))
    np.testing.assert_allclose(ours, theirs[:, order], atol=0.005)


def test_inspect_claims_only_what_the_file_records(cli):
    tool("svm-train", "-c", 8, "-g", 0.5, scaled("sonar"), "l")
    facts = cli("inspect", "l", "--format", "json").json
    assert f"total_sv {facts['support_vectors']}\n" in Path("l").read_text()
    assert (facts["gamma"], facts["cost"]) == (0.5, None)
    assert "Repeat with" not in cli("inspect", "l").out


def test_a_model_or_range_that_is_cut_anywhere_is_refused():
    tool("svm-train", write_rows("a", *blobs(6, features=2)), "l")
    text = Path("l").read_text()
    for length in range(len(text)):
        with pytest.raises(boostsvm.BoostSVMError, match="truncated"):
            boostsvm.load_model(write("cut", text[:length]))
    tool("svm-scale", "-s", "range", "a")
    text = Path("range").read_text()
    for length in range(len(text)):
        with pytest.raises(boostsvm.BoostSVMError, match=r"truncated|lacks feature 2"):
            boostsvm.load_model("l", range=write("cut", text[:length]))


@pytest.mark.parametrize(
    ("trained", "limits", "message"),
    [
        (["-s", 2], "x\n-1 1\n1 0 1\n", "one-class"),
        ([], "junk\n", "svm-scale -s"),
        ([], "x\n-1 1\n1 nan 1\n", "svm-scale -s"),
        ([], "y\n0 1\n1 3\nx\n-1 1\n1 0 1\n", "without -y"),
        ([], "x\n-1 1\n1 0 1\n", "give --range the file"),
    ],
)
def test_what_cannot_be_used_says_why(cli, trained, limits, message):
    tool("svm-train", *trained, sample("iris"), "l")
    assert message in cli("inspect", "l", "--range", write("r", limits), status=1).err
