"""How `train` ends: the model's prospects, and the next commands."""

import shlex

import numpy as np
import pytest
from helpers import FIXED, SMALL_GRID, blobs, curve, write, write_rows


def ending(outcome):
    return " ".join(outcome.out.partition("\n\n")[2].split())


@pytest.fixture
def uneven():
    points, labels = blobs(80, 4)
    return write_rows("d", points, labels.clip(max=1))


def test_boost_plus_gives_its_error_out_of_fold_beside_the_commonest_class(cli, uneven):
    said = cli("train", uneven, "-o", "m")
    error = cli("inspect", "m", "--format", "json").json["rounds"][-1]["ensemble_error"]
    assert f"accuracy of about {100 * (1 - error):.1f}%" in ending(said)
    assert "commonest class gives 75.0%" in ending(said)
    assert "too hopeful" in ending(said)
    assert "Kernels" not in said.out
    assert "Kernels" in cli("inspect", "m").out


def test_a_regression_has_its_error_in_the_targets_unit(cli):
    points, targets = curve()
    said = cli(
        "train", write_rows("d", points, targets), "-s", 3, "--method=bagging", *FIXED, "-om"
    )
    mse = cli("inspect", "m", "--format", "json").json["out_of_bag"]
    assert f"(RMSE) of about {np.sqrt(mse):.4f}" in ending(said)
    assert f"the mean gives {targets.std():.3f}" in ending(said)


def test_a_search_speaks_in_its_own_metric_and_only_for_one_svm(cli, uneven):
    options = ["--method", "boost", "--rounds", 2, "--metric", "balanced-accuracy", *SMALL_GRID]
    text = ending(cli("train", uneven, *options))
    assert "expect balanced accuracy of about" in text
    assert "commonest class gives 50.0%" in text
    assert "the ensemble itself was not measured" in text


def test_nothing_is_claimed_where_nothing_was_measured(cli, uneven):
    said = cli("train", uneven, "--method", "svm", *FIXED, "--test", uneven)
    assert "expect" not in said.out
    assert said.lines[-1].startswith("Accuracy = ")


def test_the_next_commands_run_as_they_are_printed(cli):
    points, labels = blobs(30, 2)
    rows = (f"{a}|{b}|{'xy'[label]}\n" for (a, b, *_), label in zip(points, labels, strict=True))
    data = write("my rows.txt", "".join(rows))
    layout = ["--separator", "|", "--no-header"]
    said = cli("train", data, *layout, "--method", "svm", *FIXED, "--output=-it's.model")
    inspect, predict = (shlex.split(line)[1:] for line in said.lines[-2:])
    assert "Support vectors" in cli(*inspect).out
    assert len(cli(*predict).lines) >= 30
    assert set(layout) <= set(predict)


@pytest.mark.parametrize(
    ("rows", "options", "added", "columns"),
    [
        (blobs(40, 2), [], ["--probabilities"], 3),
        (blobs(40, 2), ["--method", "svm", *FIXED, "-b", 1], ["--probabilities"], 3),
        (blobs(40, 2), ["--method", "svm", *FIXED], [], 1),
        (curve(40), ["-s", 3], ["--interval", "0.9"], 3),
        (curve(40), ["-s", 3, "--method", "svm", *FIXED], [], 1),
        # Its error bars come from too few rows for that level.
        (curve(6), ["-s", 3], [], 1),
    ],
)
def test_the_next_command_asks_how_sure_the_model_is_if_it_can_tell(
    cli, rows, options, added, columns
):
    said = cli("train", write_rows("d", *rows), *options, "-o", "m")
    predict = shlex.split(said.lines[-1])[1:]
    assert predict == ["predict", "m", "d", *added]
    assert len(cli(*predict).lines[0].split()) == columns
