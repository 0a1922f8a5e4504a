"""A researcher's own method: what it is given, what comes free, and how it is named."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED, ROOT, blobs, curve, example_files, run_program, write
from libsvm import svmutil
from scipy import sparse

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.errors import OutsideCodeError

GIVEN = {"cost": 4, "gamma": 0.5}
SCALED = {**GIVEN, "scale": "minmax"}
SUBSPACE = "subspace:RandomSubspace"
STUDY = ["compare", "sample:iris", *FIXED, "--folds", 2, "--rounds", 3]


@pytest.fixture(autouse=True)
def page_files(scratch_folder, monkeypatch):
    """The manual's modules, in a folder that the next test does not inherit."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("boostsvm.support.outside_code._first_keys", {})
    files = example_files(ROOT / "docs" / "extending.md")
    yield files
    for name in [*files, "mine.py", "parts.py"]:
        sys.modules.pop(name.removesuffix(".py"), None)


def method_of(members, **attributes):
    """As a script would define it. For this module's own class, all the tests would be hashed."""
    attributes |= {"members": staticmethod(members), "__module__": "__main__"}
    return type("Mine", (boostsvm.Method,), attributes)


def test_the_manuals_first_method_is_short(page_files):
    assert next(iter(page_files)) == "subspace.py"
    assert len(Path("subspace.py").read_text().splitlines()) <= 40


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("is_regression", [False, True])
def test_the_vote_is_that_of_libsvms_models_of_those_rows_and_features(matrix, is_regression):
    points, targets = curve(60) if is_regression else blobs(60, 3)
    plans = [(np.arange(0, 60, 2), [0, 2], 1.0), (np.arange(50).repeat(2), [1], 0.7), (None,) * 3]

    def members(training):
        return [(training.fit(rows, features), weight or 0.5) for rows, features, weight in plans]

    task = "regression" if is_regression else "classification"
    boostsvm.train(matrix(points), targets, method=method_of(members), task=task, **GIVEN).save("m")
    total = 0
    for rows, features, weight in plans:
        seen = points if features is None else points[:, features]
        rows = np.arange(60) if rows is None else rows
        options = f"-q -c 4 -g 0.5 -s {3 * is_regression}"
        model = svmutil.svm_train(targets[rows].tolist(), seen[rows].tolist(), options)
        answers = np.array(svmutil.svm_predict([], seen.tolist(), model, "-q")[0])
        total += (weight or 0.5) * (answers if is_regression else np.eye(3)[answers.astype(int)])
    loaded = boostsvm.load_model("m")
    found = loaded.predict(points) if is_regression else loaded.scores(points)
    np.testing.assert_allclose(found, total / 2.2, atol=1e-6)


def test_a_model_opens_without_its_module(cli):
    cli("train", "sample:iris", "--method", SUBSPACE, *FIXED, "-b", 1)
    expected = cli("predict", "iris.RandomSubspace.boostsvm", "sample:iris", "-b", 1).out
    Path("subspace.py").unlink()
    assert (
        run_program("predict", "iris.RandomSubspace.boostsvm", "sample:iris", "-b", 1) == expected
    )
    assert "Random subspace" in cli("inspect", "iris.RandomSubspace.boostsvm").out


def test_results_ignore_the_jobs_even_if_the_method_keeps_state():
    class Counting(boostsvm.Method):
        def __init__(self):
            self.used = []

        def members(self, training):
            while True:
                self.used.append(len(self.used) % 4)
                yield training.fit(training.draw(), self.used[-1:]), 1

    def accuracies(jobs):
        study = boostsvm.compare(*blobs(), methods=[Counting], rounds=3, jobs=jobs, **GIVEN)
        return study.results[0]["accuracy"]

    assert accuracies(1) == accuracies(2)


def test_a_sweep_equals_separate_runs_even_if_the_method_plans_by_its_rounds():
    def members(training):
        return [(training.fit(features=[training.rounds % 4]), 1)] * training.rounds

    def accuracies(**options):
        study = boostsvm.compare(
            *blobs(), methods=[method_of(members)], folds=3, **GIVEN, **options
        )
        return [row["accuracy"] for row in study.results]

    separate = accuracies(rounds=2) + accuracies(rounds=3)
    assert accuracies(vary={"rounds": [2, 3]}) == separate
    assert separate[0] != separate[1]


def test_only_a_method_that_never_sees_a_label_has_an_out_of_bag_score():
    def blind(training):
        yield training.fit(training.draw()), 1

    def choosy(training):
        correlations = abs(training.features.T @ (training.targets - training.targets.mean()))
        yield training.fit(training.draw(), [correlations.argmax()]), 1

    def score(members):
        return boostsvm.train(*blobs(), method=method_of(members), **GIVEN).inspect()["out_of_bag"]

    assert score(blind) > 50
    assert score(choosy) is None


def test_a_method_can_stop_with_its_reason():
    def members(training):
        yield training.fit(), 1
        return "one is enough"

    facts = boostsvm.train(*blobs(), method=method_of(members), **GIVEN).inspect()
    assert (facts["members"], facts["stopped"]) == (1, "one is enough")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (lambda training: [], "gave no member"),
        (lambda training: None, "must yield its SVMs"),
        (lambda training: training.weights.fill(0) or training.draw(), "weights are all 0"),
        (lambda training: [training.fit()], "must give pairs"),
        (lambda training: [(training.fit(), -1)], "finite number from 0"),
        (lambda training: [(training.fit(), np.nan)], "finite number from 0"),
        (lambda training: [(training.fit([0.5]), 1)], "whole numbers"),
        (lambda training: [(training.fit(features=[9]), 1)], "out of bounds"),
        (lambda training: [(training.fit(gamma=0), 1)], "gamma must be"),
        (lambda training: training.features.fill(0), "read-only"),
        (lambda training: [(training.fit(), 1)] * 51, "gave 51 members; raise rounds"),
    ],
)
def test_a_slip_in_a_method_is_named(members, message):
    with pytest.raises((OutsideCodeError, BoostSVMError), match=message):
        boostsvm.train(*blobs(), method=method_of(members), **GIVEN)


def bags(training):
    while True:
        yield training.fit(training.draw()), 1


def test_a_methods_own_attributes_may_have_any_name():
    method = method_of(bags, train=None, check=True)()
    vars(method).update(sample_size=7, options={}, version="1.0", identity=None)
    study = boostsvm.compare(*blobs(), methods=["bagging", method], rounds=3, folds=3, **GIVEN)
    assert study.results[1]["accuracy"] == study.results[0]["accuracy"]
    assert boostsvm.train(*blobs(), method=method, rounds=3, **GIVEN).inspect()["members"] == 3


def test_a_method_without_members_is_told_so():
    with pytest.raises(BoostSVMError, match="lacks members"):
        boostsvm.train(*blobs(), method=type("Mine", (boostsvm.Method,), {"train": bags}))


def test_weights_may_be_a_list():
    def members(training):
        training.weights = [1 / len(training)] * len(training)
        svm = training.fit()
        assert svm.error() == pytest.approx(np.mean(svm.predictions != training.targets))
        yield svm, 1

    boostsvm.train(*blobs(), method=method_of(members), **GIVEN)


def test_a_sweep_never_cuts_a_list():
    method = method_of(lambda training: [(training.fit(), 1)] * 4)
    study = boostsvm.compare(*blobs(), methods=[method], vary={"rounds": [2, 5]}, **GIVEN)
    assert "gave 4 members" in str(study.failures)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"balance": True}, "set draws = False"),
        ({"sample_size": 20}, "set draws = False"),
        ({"weight": np.arange(1, 91)}, "weights, which Mine ignores"),
    ],
)
def test_a_method_that_never_draws_cannot_ignore_an_option(option, message):
    with pytest.raises(BoostSVMError, match=message):
        boostsvm.train(*blobs(), method=method_of(lambda t: [(t.fit(), 1)]), **GIVEN, **option)


def test_without_draws_balance_weighs_c_and_a_sample_size_has_no_effect():
    points, labels = blobs()
    labels = np.minimum(labels, 1)
    method = method_of(lambda training: [(training.fit(), 1)], draws=False)
    with pytest.warns(boostsvm.DataWarning, match="sample_size has no effect"):
        own = boostsvm.train(points, labels, method=method, balance=True, sample_size=9, **GIVEN)
    plain = boostsvm.train(points, labels, method="svm", balance=True, **GIVEN)
    np.testing.assert_array_equal(own.predict(points), plain.predict(points))


SLOTTED = """
from dataclasses import dataclass
import boostsvm

@dataclass(slots=True)
class Mine(boostsvm.Method):
    feature: int

    def members(self, training):
        yield training.fit(features=[self.feature]), 1
"""


def test_objects_that_differ_only_in_slots_do_not_share_their_folds():
    write("mine.py", SLOTTED)
    sys.path.insert(0, str(Path.cwd()))
    from mine import Mine

    study = boostsvm.compare("sample:iris", methods={"a": Mine(1), "b": Mine(3)}, folds=2, **SCALED)
    assert study.results[0]["accuracy"] < 70 < study.results[1]["accuracy"]


SCRIPT = """
import boostsvm, parts, mine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

method = mine.Mine()
method.features = parts.features
methods = {"own": method, "pipe": make_pipeline(FunctionTransformer(parts.columns), SVC())}
study = boostsvm.compare("sample:iris", methods=methods, folds=2, out="study", **%r)
print(*(row["accuracy"] > 80 for row in study.results))
"""
PARTS = "def features():\n    return [{0}]\ndef columns(X):\n    return X[:, [{0}]]\n"


def test_editing_code_that_an_object_holds_never_returns_stale_folds():
    write("mine.py", MINE.replace("import parts", "").replace("parts.", "self."))
    write("script.py", SCRIPT % SCALED)

    def are_accurate(feature):
        write("parts.py", PARTS.format(feature))
        return subprocess.check_output([sys.executable, "-B", "script.py"], text=True).split()

    assert are_accurate(1) == ["False", "False"]
    assert are_accurate(3) == ["True", "True"]


def test_reloading_an_imported_module_never_returns_stale_folds():
    write("mine.py", MINE)
    write("parts.py", PARTS.format(1))

    def accuracy():
        study = boostsvm.compare("sample:iris", methods="mine:Mine", folds=2, out="out", **SCALED)
        return study.results[0]["accuracy"]

    before = accuracy()
    write("parts.py", PARTS.format(-1))
    assert accuracy() == before
    importlib.reload(sys.modules["parts"])
    assert accuracy() > before + 20


def test_in_compare_a_class_that_forgot_its_base_is_told_so(cli):
    write("mine.py", "class Mine:\n    def members(self, training): ...")
    assert "derive it from boostsvm.Method" in cli(*STUDY, "--methods", "mine:Mine", status=1).err


MINE = """
import boostsvm
import parts

class Mine(boostsvm.Method):
    def members(self, training):
        yield training.fit(features=parts.features()), 1
"""


def test_editing_a_module_or_one_that_it_imports_never_returns_stale_folds():
    def folds(feature, mine=MINE):
        write("mine.py", mine)
        write("parts.py", f"def features():\n    return [{feature}]\n")
        run_program(*STUDY, "--methods", "mine:Mine", "--out", "study", "--format", "csv")
        return Path("study/folds.csv").read_text(), Path("study/predictions.csv").read_text()

    first = folds(0)
    # The seconds are the same too, so the folds were not computed again.
    assert folds(0) == first
    assert folds(3)[1] != first[1]
    assert folds(3, MINE.replace("parts.features()", "[0]"))[1] == first[1]


@pytest.mark.parametrize("command", [["train", "--method"], ["compare", "--methods"]])
@pytest.mark.parametrize("fault", ["def features():\n    open('absent')\n", "1 / 0\n"])
def test_an_exception_shows_the_authors_traceback(cli, command, fault):
    write("mine.py", MINE)
    write("parts.py", fault)
    err = cli(command[0], "sample:iris", *FIXED, command[1], "mine:Mine", status=1).err
    files = [Path(path).name for path in re.findall(r'File "(.*)", line', err)]
    assert files == ["mine.py", "parts.py"]
    assert fault.splitlines()[-1].strip() in err


def test_an_exception_in_an_estimator_of_ones_own_shows_its_traceback(cli):
    source = (
        "from sklearn.svm import SVC\nclass Mine(SVC):\n    def fit(self, X, y):\n        1 / 0"
    )
    write("mine.py", source)
    assert 'mine.py", line 4, in fit' in cli(*STUDY, "--methods", "mine:Mine", status=1).err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent:Method", "no module 'absent'"),
        ("subspace:Absent", "subspace.py defines no 'Absent'"),
        ("subspace.py:RandomSubspace", "must be MODULE:NAME"),
        ("rivals:neighbours", "works in compare only"),
        ("subspace.RandomSubspace", "is named MODULE:NAME"),
    ],
)
def test_a_wrong_name_gets_a_plain_message(cli, name, message):
    assert message in cli("train", "sample:iris", "--method", name, status=1).err


@pytest.mark.parametrize(
    "config", ['[protocol]\nmethods = ["mine:Mine"]', '[method.own]\nmethod = "mine:Mine"']
)
def test_a_config_imports_code_only_if_the_command_names_it_too(cli, config):
    write("mine.py", MINE)
    write("parts.py", "open('imported', 'w').close()\ndef features():\n    return [0]\n")
    study = [*STUDY, "--config", write("c.toml", config)]
    assert "name it in --methods too" in cli(*study, status=1).err
    assert not Path("imported").exists()
    cli(*study, "--methods", "svm,mine:Mine")
    assert Path("imported").exists()


def test_the_name_of_code_stands_for_a_configs_variants_of_it(cli):
    tables = [f'[method.{name}]\nmethod = "{SUBSPACE}"\n' for name in ("short", "long")]
    study = [*STUDY, "--config", write("c.toml", "rounds = 2\n".join(tables)), "--format", "json"]

    def members(methods):
        results = cli(*study, "--methods", methods).json["results"]
        return {row["method"]: row["members"] for row in results}

    assert members(f"svm,{SUBSPACE}") == {"svm": 1, "short": 2, "long": 3}
    assert members(f"short,{SUBSPACE}") == {"short": 2}
    assert "name it in --methods too" in cli(*study, "--methods", "short", status=1).err


def test_objects_of_one_class_get_columns_of_their_own(cli):
    names = [SUBSPACE, "rivals:quarter", "rivals:neighbours", "sklearn.naive_bayes:GaussianNB"]
    results = cli(*STUDY, "--methods", ",".join(names), "--format", "json").json["results"]
    assert [row["method"] for row in results] == names
    assert min(row["accuracy"] for row in results) > 50
