"""The library's typed keywords are the table of options, and an option with no effect warns."""

import inspect
import warnings

import numpy as np
import pytest
from helpers import FIXED, blobs, write_rows

import boostsvm
from boostsvm import DataWarning, Model
from boostsvm.options import settings as tables

READING = [tables.ReadOptions]
TRAINING = [tables.ReadOptions, tables.Settings]
DECIDING = [tables.FormatOptions, tables.DecisionOptions]


@pytest.mark.parametrize(
    ("function", "own_tables", "others"),
    [
        (boostsvm.load, READING, "data y sample_weight"),
        (boostsvm.train, TRAINING, "data y sample_weight method"),
        (boostsvm.grid_search, TRAINING, "data y sample_weight"),
        (boostsvm.compare, [*TRAINING, tables.Protocol], "data y sample_weight test config out"),
        (boostsvm.load_model, [tables.ModelOptions], "path"),
        (Model.predict, DECIDING, "self data"),
        (Model.evaluate, DECIDING, "self data y metric"),
        (Model.scores, [tables.FormatOptions], "self data as_frame"),
        (Model.probabilities, [tables.FormatOptions], "self data as_frame"),
        (Model.intervals, [tables.FormatOptions], "self data level as_frame"),
        (Model.importance, [tables.FormatOptions], "self data y metric seed"),
    ],
)
def test_each_function_shows_exactly_its_options(function, own_tables, others):
    options = {name for table in [*own_tables, tables.RunOptions] for name in table.options}
    assert set(inspect.signature(function).parameters) == options | set(others.split())


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        (["train", "--search", "full"], "--search has"),
        (["train", "--method", "svm", *FIXED, "--rounds", 5, "-d", 2], "--degree, --rounds have"),
        (["train", "--method", "svm", *FIXED, "--seed", 1, "-v", 3, "--metric", "f1"], None),
        (["train", "--rounds", 5, "-b", 1], None),
        (
            ["compare", *FIXED, "--rounds", 2, "--test", "sample:iris", "--repeats", 5],
            "--repeats has",
        ),
        (["compare", *FIXED, "--methods", "svm", "--vary", "rounds=2,3"], "--rounds has"),
        (["compare", "--methods", "svm,boost-plus", "--search", "fast", "--folds", 2], None),
        (["grid", "-c", 1, "-log2c", "1,3,1", "-gnuplot", "null"], "--log2c has"),
        (["grid", "-t", 0, "-log2g", "null", "-log2c", "1,3,1", "-gnuplot", "null"], None),
    ],
)
def test_an_option_without_effect_gets_one_warning(cli, command, unused):
    err = cli(command[0], "sample:iris", *command[1:]).err
    assert err.count("no effect") == (unused is not None)
    assert unused is None or f"Warning: {unused} no effect" in err


def test_the_library_warns_of_a_keyword_without_effect():
    with pytest.warns(DataWarning, match="rounds has no effect"):
        boostsvm.grid_search(*blobs(), rounds=5, cost=1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        boostsvm.grid_search(*blobs(), balance=False, probabilities=False, cost=1)


def test_a_grid_says_when_the_commonest_class_does_as_well(cli):
    points, labels = blobs(100, 10, spread=50)
    grid = ["grid", "-c", 1, "-gnuplot", "null", "-out", "null"]
    noise = write_rows("noise", points, [1 if label == 0 else -1 for label in labels])
    assert "always answering -1 gives 90%" in cli(*grid, noise).err
    assert "always answering" not in cli(*grid, "sample:iris").err
    easy = write_rows("easy", np.c_[labels == 0, points] * 1.0, np.where(labels == 0, 1, -1))
    assert "For comparison, always answering -1 gives 90%" in cli(*grid, easy).err
