"""Options, methods and metrics are declared once, and mean the same through every way in."""

import os
import shlex
import subprocess

import numpy as np
import pytest
from helpers import FIXED, PROGRAM, blobs, curve, write

import boostsvm
from boostsvm import BoostSVMError, DataWarning
from boostsvm.methods.lookup import built_in_method
from boostsvm.methods.recipe import Recipe
from boostsvm.options.settings import Settings
from boostsvm.version import result_key


def key(method="svm", regression=False, **given):
    return result_key(
        Recipe.of(built_in_method(method), Settings(**given), regression).settings.given
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"log2c": "-5,15,2", "coef0": -0.0, "svm_type": 0, "metric": "ACCURACY"}),
        ({"log2g": (1, -3, -2)}, {"log2g": [1.0, -3.0, -2.0]}),
        ({}, {"degree": 5, "coef0": 1, "nu": 0.2, "epsilon": 3, "rounds": 7, "sample_size": 9}),
        ({"cost": 2, "gamma": 1}, {"cost": 2.0, "gamma": 1, "search": "fast", "seed": 4}),
        ({"kernel": 0}, {"kernel": "linear", "gamma": 3, "log2g": None}),
    ],
)
def test_a_key_holds_only_what_can_change_the_result(one, other):
    assert key(**one) == key(**other)


def test_whatever_can_change_a_result_changes_its_key():
    changes = [{}, {"seed": 1}, {"rounds": 3}, {"shrinking": False}, {"log2c": None}, {"cost": 1}]
    changes += [{"kernel": 1}, {"kernel": 1, "degree": 2}, {"balance": True}, {"target_error": 0}]
    assert len({key("bagging", **change) for change in changes}) == len(changes)
    assert key(regression=True) != key(regression=True, log2c=(-5, 15, 2))


def test_a_given_range_of_c_is_kept_on_a_large_target():
    points, targets = curve(30)
    options = {"method": "svm", "task": "regression", "gamma": 1, "search": "fast"}
    assert boostsvm.train(points, targets * 1e7, **options).inspect()["cost"] > 2**15
    given = boostsvm.train(points, targets * 1e7, log2c=(-5, 15, 2), **options)
    assert given.inspect()["cost"] == 2**15


def test_the_task_reaches_a_dataset_that_was_read_before():
    points, targets = curve(60)
    data, options = boostsvm.load(points, targets.round()), {"cost": 4, "gamma": 1}
    model = boostsvm.train(data, method="svm", task="regression", **options)
    direct = boostsvm.train(points, targets.round(), method="svm", task="regression", **options)
    assert np.array_equal(model.predict(points), direct.predict(points))
    for given in (data, [data], {"named": data}):
        assert "r2" in boostsvm.compare(given, methods="svm", svm_type=3, **options).results[0]
    with pytest.raises(BoostSVMError, match="task='regression'"):
        boostsvm.train(boostsvm.load(points, targets.astype(str) > "1"), task="regression")


def test_a_metric_is_spelled_and_checked_alike_everywhere(cli):
    model = boostsvm.train(*blobs(), method="svm", search="fast", metric="balanced_accuracy")
    assert model.evaluate(*blobs(), metric="Balanced_Accuracy") == model.evaluate(*blobs())
    cli("compare", "sample:iris", "--methods", "svm", *FIXED, "--out", "study")
    assert "--metric mse does not suit" in cli("report", "study", "--metric", "mse", status=1).err


def test_the_repeat_line_has_every_option_that_shaped_the_model(cli):
    options = ["--rounds", 7, "--target-error", 0.01, "--seed", 3, "--sample-size", "1.0", "-h", 0]
    train = ["train", "sample:iris", "--method", "boost", "--format", "json"]
    tuned = cli(*train, *options, "--search", "fast", "-o", "a").json
    assert " ".join(map(str, options[:2])) in tuned["options"]
    cli(*train, *shlex.split(tuned["options"]), "-o", "b")
    first, second = (boostsvm.load_model(name).inspect() for name in "ab")
    assert (first["rounds"], first["options"]) == (second["rounds"], second["options"])


def test_the_library_names_keywords_and_commands_name_flags(cli):
    with pytest.raises(BoostSVMError, match=r"^sample_size must be") as raised:
        boostsvm.train("sample:iris", sample_size=1.5)
    assert repr(raised.value).isascii()
    assert (
        "--sample-size must be" in cli("train", "sample:iris", "--sample-size", 1.5, status=1).err
    )
    with pytest.warns(DataWarning, match="absent"):
        found = boostsvm.compare(["absent", "sample:iris"], methods="svm", search="fast", folds=2)
    assert list(found.failures) == ["absent"]


def test_the_readers_warnings_reach_the_caller():
    rows = "".join(f"{n},{n * 7 % 5}.5,{'ab'[n % 2]}\n" for n in range(20))
    with pytest.warns(DataWarning, match="keep=1") as caught:
        boostsvm.load(write("d", "id,x,class\n" + rows))
    assert caught[0].filename == __file__


def test_shell_completion_succeeds():
    asked = {"_BOOSTSVM_COMPLETE": "bash_complete", "COMP_WORDS": "boostsvm tr", "COMP_CWORD": "1"}
    done = subprocess.run(PROGRAM, env=os.environ | asked, capture_output=True, check=True)
    assert b"train" in done.stdout
