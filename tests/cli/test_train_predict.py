"""The contract that every method keeps, through the commands."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FIXED,
    SMALL_GRID,
    blobs,
    curve,
    sample,
    scaled,
    tool,
    write,
    write_rows,
)

import boostsvm
from boostsvm.options.settings import METHODS

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
@pytest.mark.parametrize("name", ["sonar", "glass"])
def test_jobs_and_test_rows_leave_the_model_unchanged(cli, method, name):
    train = ["train", sample(name), "--method", method, "--rounds", 6, *SMALL_GRID, "-o", "m"]
    rows = sample(name).read_text().splitlines(keepends=True)
    write("a", "".join(rows[:50]))
    write("b", "".join(rows[-50:]).replace(" 1:", " 1:9"))
    models = []
    for extra in (["--jobs", 1, "--test", "a"], ["--jobs", 2, "--test", "b"], ["--jobs", 3]):
        cli(*train, *extra)
        models.append(Path("m").read_bytes())
    assert models[0] == models[1] == models[2]


@every_method
def test_a_row_alone_gets_the_answer_that_it_gets_in_a_batch(cli, method):
    trained = cli(
        "train", "sample:glass", "--method", method, "--rounds", 5, *FIXED, "--test", "sample:glass"
    )
    model = f"glass.{method}.boostsvm"
    batch = cli("predict", model, "sample:glass", "--scores")
    assert batch.err.splitlines()[-1] == trained.lines[-1]
    rows = sample("glass").read_text().splitlines()
    for place in (0, 100, 213):
        assert cli("predict", model, write("one", rows[place]), "--scores").lines == [
            batch.lines[place]
        ]
    unlabelled = cli("predict", model, write("bare", rows[7].partition(" ")[2]))
    assert unlabelled.lines == [batch.lines[7].split()[0]]
    assert "Accuracy" not in unlabelled.err


@pytest.mark.parametrize("kernel", range(4))
def test_the_svm_gives_svm_predicts_labels_and_line(cli, kernel):
    rows = scaled("glass").read_text().splitlines()
    write("train", "\n".join(rows[::2]))
    # A feature that training never saw still adds to the RBF distance.
    write("test", "\n".join(row + "12:0.9" * (place % 2) for place, row in enumerate(rows[1::2])))
    options = ["-t", kernel, "-c", 8, "-g", 0.7]
    tool("svm-train", *options, "train", "theirs")
    line = tool("svm-predict", "test", "theirs", "labels").removesuffix(" (classification)\n")
    assert (
        cli("train", "train", "--method", "svm", *options, "--test", "test", "-o", "m").lines[-1]
        == line
    )
    assert cli("predict", "m", "test").out == Path("labels").read_text()


def test_labels_are_spelled_as_in_training_and_fractions_stay_distinct(cli):
    points, labels = blobs(60, 4, spread=0.02)
    spelled = np.array(["1.2", "1.7", "+3", "4000000000"])[labels]
    cli("train", write_rows("d", points, spelled), "-c", 100, "-g", 1, "--rounds", 3, "-o", "m")
    respelled = write_rows("t", points, [float(label) for label in spelled])
    predicted = cli("predict", "m", respelled)
    assert predicted.lines == spelled.tolist()
    assert "Accuracy = 100% (60/60)" in predicted.err


@pytest.mark.parametrize(
    "command",
    [["train", "--method", "svm"], ["train", "-t", 2], ["compare"], ["compare", "sample:sonar"]],
)
@pytest.mark.parametrize("given", [["-c", 2], ["-g", 2]])
def test_c_or_gamma_on_unscaled_data_needs_a_scaling(cli, command, given):
    refused = cli(*command, "sample:wine", *given, status=1)
    assert "--scale none or --scale minmax" in refused.err
    assert not refused.out


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ""),
        (["--scale", "standard"], ""),
        (["-c", 2], "-c 2"),
        (["-t", "rbf"], "--scale minmax -t rbf"),
    ],
)
def test_boost_plus_names_and_needs_a_scaling_only_where_it_uses_one(cli, options, expected):
    trained = cli("train", "sample:iris", *options, "-o", "m", "--format", "json")
    assert trained.json["options"] == expected
    assert ("Repeat with" in cli("inspect", "m").out) == bool(expected)


@pytest.mark.parametrize(("name", "scale"), [("sonar", "none"), ("wine", "minmax")])
def test_auto_scales_only_what_is_outside_the_unit_range(cli, name, scale):
    assert (
        cli("train", sample(name), "--method", "svm", *SMALL_GRID, "--format", "json").json["scale"]
        == scale
    )


@pytest.mark.parametrize(
    "options",
    [
        ["--method", "svm", "-t", "poly", "-d", 2, "-w2", 3],
        ["--method", "bagging", "--sample-size", 0.3, "--scale", "standard"],
        ["--method", "boost", "--balance"],
        ["--method", "boost-plus", "--search", "fast"],
    ],
)
def test_the_printed_options_repeat_the_model(cli, options):
    common = ["train", "sample:wine", *options[:2], "--rounds", 4, "--format", "json"]
    tuned = cli(*common, *options[2:], *SMALL_GRID, "-o", "tuned").json
    repeated = cli(*common, *shlex.split(tuned["options"]), "-o", "repeated").json
    assert repeated["tuning"] is None
    assert cli("predict", "tuned", "sample:wine", "--scores") == cli(
        "predict", "repeated", "sample:wine", "--scores"
    )


@pytest.mark.parametrize("scale", ["auto", "minmax"])
def test_grids_options_carry_its_scaling_to_train(cli, scale):
    searched = cli("grid", "sample:wine", "--scale", scale, "-gnuplot", "null")
    options = shlex.split(searched.err.rpartition("Repeat with: ")[2])
    found = cli("train", "sample:wine", "--method", "svm", *options, "--format", "json").json
    assert [found["cost"], found["gamma"]] == [
        float(word) for word in searched.lines[-1].split()[:2]
    ]
    assert found["scale"] == scale.replace("auto", "none")


def test_tune_rows_searches_on_a_sample(cli):
    found = cli(
        "train", "sample:wdbc", "--method", "svm", "--tune-rows", 60, "--format", "json"
    ).json
    assert (found["tuning"]["rows"], found["rows"]) == (60, 569)


def test_a_default_name_never_replaces_a_model_of_other_data(cli):
    paths = []
    for folder in ("a", "b", "a", "b"):
        data = write_rows(f"{folder}/train.libsvm", *blobs(seed=ord(folder)))
        paths.append(cli("train", data, *FIXED, "--rounds", 2, "--format", "json").json["model"])
    assert paths[0] == "train.boost-plus.boostsvm" != paths[1]
    assert paths[:2] == paths[2:]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-c", "nan"], "--cost"),
        (["-c", 0], "--cost"),
        (["-g", "inf"], "--gamma"),
        (["-e", -1], "--tolerance"),
        (["-t", "rfb"], "did you mean 'rbf'"),
        (["--rounds", 0], "--rounds"),
        (["--sample-size", 1.5], "--sample-size"),
        (["--sample-size", 999_999], "--sample-size"),
        (["--target-error", 5], "--target-error"),
        (["--jobs", 0], "--jobs"),
        (["--seed", -1], "--seed"),
        (["--memory", "lots"], "--memory"),
        (["-s", 1, "-n", 1], "infeasible"),
        (["-o", "no/such/folder/m"], "folder does not exist"),
        (["-o", "."], "is a folder"),
        (["-o", "-"], "file name"),
        (["-o", "./d"], "also an input"),
        (["--test", "absent"], "cannot read"),
        (["--label", 1], "no columns"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(cli, options, message):
    before = write("d", sample("sonar").read_text()).read_bytes()
    assert message in cli("train", "d", *options, status=1).err
    assert [path.name for path in Path().iterdir()] == ["d"]
    assert Path("d").read_bytes() == before


def test_one_class_is_refused(cli):
    assert "only one class" in cli("train", write("d", "1 1:1\n1 1:0\n"), status=1).err


@pytest.mark.parametrize("digits", [4, 0])
def test_a_continuous_target_is_never_taken_for_classes(cli, digits):
    points, targets = curve(400)
    data = write_rows("d", points, (targets * 8).round(digits))
    assert "--task regression" in cli("train", data, status=1).err
    assert "needs classes" in cli("train", data, "-s", 3, "--method", "boost", status=1).err


def test_regression_from_training_to_predictions(cli):
    points, targets = curve(160)
    train = write_rows("d", points[:100], targets[:100])
    test = write_rows("t", points[100:], targets[100:])
    options = ["-s", 3, "--method", "bagging", "--rounds", 5, *SMALL_GRID]
    found = cli("train", train, *options, "--test", test, "-o", "m")
    error = np.mean((np.array(cli("predict", "m", test).lines, dtype=float) - targets[100:]) ** 2)
    assert found.lines[-2:] == [
        f"Mean squared error = {error:g}",
        f"R^2 = {1 - error / targets[100:].var():g}",
    ]
    assert error < 0.3
    assert "Out-of-bag MSE" in cli("inspect", "m").out


@pytest.mark.parametrize(
    ("method", "shown"),
    [("svm", "Margin 2/||w||"), ("bagging", "Out-of-bag accuracy"), ("boost", "mislabelled")],
)
def test_inspect_shows_what_suits_the_method(cli, method, shown):
    cli("train", "sample:sonar", "--method", method, "--rounds", 3, *FIXED, "-o", "m")
    assert shown in cli("inspect", "m").out
    assert cli("inspect", "m", "--format", "json").json["settings"]["cost"] == 4


@pytest.mark.parametrize("factor", [0.002, 1e6])
def test_tuned_regression_works_at_any_scale_of_the_target(cli, factor):
    points, targets = curve(60)
    data = write_rows("d", points, targets * factor)
    train = ["train", data, "-s", 3, "--method", "svm", "--test", data, "--format", "json"]
    tuned = cli(*train, "--search", "fast").json
    assert tuned["test"]["r2"] > 0.95
    assert cli(*train, *shlex.split(tuned["options"])).json["test"] == tuned["test"]


def test_files_in_an_output_folder_that_are_not_ours_are_left_alone(cli):
    cli("train", "sample:iris", *FIXED, "--method", "svm", "-o", "m")
    mine = [write("out/weights", "mine"), write("out/rounds.png", "mine")]
    assert "weights" in cli("export", "m", "out", status=1).err
    assert "rounds.png" in cli("compare", "sample:iris", "--out", "out", status=1).err
    assert [path.read_text() for path in mine] == ["mine"] * 2


@every_method
def test_a_feature_that_training_rows_lack_changes_nothing(method):
    points, labels = blobs()
    padded = np.column_stack([np.zeros(len(points)), points])
    options = {"method": method, "rounds": 5, "search": "fast"}
    plain, wider = (boostsvm.train(rows, labels, **options) for rows in (points, padded))
    np.testing.assert_allclose(plain.scores(points), wider.scores(padded), atol=1e-9)


@every_method
@pytest.mark.parametrize(
    "text", ["1 1:5\n2 1:5\n" * 3, "1 1:1\n2 1:-1\n", "a 1:1\nb 1:2\nc 1:3\n", "1\n2\n1 1:0\n"]
)
def test_degenerate_data_trains_saves_and_predicts(cli, method, text):
    cli("train", write("d", text), "--method", method, "--rounds", 3, *SMALL_GRID, "-o", "m")
    assert len(cli("predict", "m", "d", "--scores").lines) == text.count("\n")
    assert "Members kept" in cli("inspect", "m").out


@pytest.mark.parametrize("method", ["svm", "bagging"])
def test_a_model_without_support_vectors_predicts_its_constant(cli, method):
    data = write_rows("d", curve()[0], np.full(80, 2.5))
    cli("train", data, "-s", 3, *FIXED, "--method", method, "--rounds", 2, "-o", "m")
    assert set(cli("predict", "m", data).lines) == {"2.5"}
    assert "member-001" in cli("export", "m", "out").out
