"""Whole Boost-plus models, on every kind of data."""

from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, curve, write, write_rows
from libsvm import svmutil
from scipy import sparse
from sklearn.metrics import log_loss

import boostsvm
from boostsvm.methods.boost_plus import run
from boostsvm.svm.kernels import Kernel
from boostsvm.views.view import viewed


def plus(*data, **options):
    return boostsvm.train(*data, method="boost-plus", **options)


def members(model):
    return model._trained.predictor.members


def test_probabilities_are_no_worse_than_libsvms():
    points, labels = blobs(1500, 3, spread=0.5)
    shares = (model := plus(points[:300], labels[:300])).scores(points[300:])
    theirs = svmutil.svm_train(labels[:300].tolist(), points[:300].tolist(), "-q -b 1")
    chances = np.array(svmutil.svm_predict([], points[300:].tolist(), theirs, "-q -b 1")[2])
    assert np.array_equal(shares.argmax(axis=1), model.predict(points[300:]))
    loss = log_loss(labels[300:], chances[:, np.argsort(theirs.get_labels())])
    assert log_loss(labels[300:], shares) < 1.03 * loss


def test_it_beats_the_svm_where_most_features_are_noise():
    points = np.random.default_rng(0).uniform(-1, 1, (1200, 20))
    labels = (points[:, 0] ** 2 + points[:, 1] > 0.3).astype(int)
    svm, ours = (
        boostsvm.train(points[:200], labels[:200], method=method, search="fast").evaluate(
            points[200:], labels[200:]
        )
        for method in ("svm", "boost-plus")
    )
    assert ours > svm + 2


@pytest.mark.parametrize("copies", [1, 4])
def test_neither_views_nor_copies_leak_into_the_out_of_fold_error(copies):
    rows = np.repeat(np.arange(120), copies)
    points = np.random.default_rng(0).normal(size=(120, 100))[rows]
    assert plus(points, rows % 2).inspect()["rounds"][-1]["ensemble_error"] > 0.35


def test_a_regression_beats_the_svr_on_steps_in_any_unit():
    points = np.random.default_rng(0).uniform(-1, 1, (900, 8))
    targets = np.sign(points[:, 0]) + np.floor(2 * points[:, 1])
    scores = [
        boostsvm.train(points[:200], y[:200], method=method, task="regression").evaluate(
            points[200:], y[200:], metric="r2"
        )
        for method, y in (
            ("svm", targets),
            ("boost-plus", targets),
            ("boost-plus", targets * 1e-7 + 3),
        )
    ]
    assert scores[0] + 0.03 < scores[1] == pytest.approx(scores[2], abs=1e-3)


def text_like(rows, width=40_000):
    rng, labels = np.random.default_rng(0), np.arange(rows) % 3
    words = np.hstack([rng.integers(width, size=(rows, 30)), rng.integers(9, size=(rows, 4))])
    words[:, 30:] += 9 * labels[:, None]
    starts = np.arange(rows + 1) * 34
    return sparse.csr_array((np.ones(words.size), words.ravel(), starts), (rows, width)), labels


def one_lonely_class(rows):
    points, labels = blobs(rows, spread=0.1)
    return points, np.where(np.arange(rows) == 5, 9, labels)


@pytest.mark.parametrize(
    "make",
    [
        text_like,
        one_lonely_class,
        lambda rows: blobs(rows, 2, 1500, spread=1),
        lambda rows: blobs(2 * rows, 100, 12, spread=0.05),
    ],
    ids=["wide", "lonely", "genes", "100 classes"],
)
def test_it_learns_every_kind_of_data_and_survives_a_file(make):
    points, labels = make(300)
    half = len(labels) // 3 * 2
    (model := plus(points[:half], labels[:half])).save("m")
    assert model.evaluate(points[half:], labels[half:]) > 90
    assert np.array_equal(
        boostsvm.load_model("m").scores(points[half:]), model.scores(points[half:])
    )


def test_wide_data_is_never_filled_in():
    model = plus(*text_like(300))
    vectors = model._trained.predictor.vectors
    assert all(sparse.issparse(viewed(vectors, one.views).values) for one in members(model))


def test_a_table_with_categories_and_gaps(cli):
    rows = [f"{'uvw?'[n % 4]},{n % 7 or '?'},{'ab'[n % 4 in (1, 3)]}" for n in range(60)]
    data = write("d", "\n".join(["c,x,class", *rows]))
    assert "(60/60)" in cli("train", data, "--test", data).lines[-1]


@pytest.mark.parametrize("kernel", ["linear", "polynomial", "rbf", "sigmoid"])
def test_a_given_kernel_c_and_gamma_are_every_members(kernel):
    model = plus(*blobs(spread=0.2), kernel=kernel, cost=3, gamma=0.4, degree=2, coef0=0.5)
    assert {(one.svm.kernel.name, one.cost) for one in members(model)} == {(kernel, 3)}
    assert max(abs(one.svm.coef).max() for one in members(model)) == pytest.approx(3)
    if kernel == "polynomial":
        assert {one.svm.kernel for one in members(model)} == {Kernel(kernel, 0.4, 2, 0.5)}
    assert model.evaluate(*blobs(spread=0.2)) > 85


@pytest.mark.parametrize(
    "options",
    [{"svm_type": 1, "nu": 0.9}, {"svm_type": 4}, {"svm_type": 3, "cost": 20, "epsilon": 0.2}],
)
def test_other_formulations_are_obeyed(options):
    if options["svm_type"] == 1:
        assert plus(*blobs(spread=0.2), **options).evaluate(*blobs(spread=0.2)) > 85
    else:
        model = plus(*curve(), **options)
        assert model.evaluate(*curve(), metric="r2") > 0.9
        assert "cost" not in options or max(abs(m.svm.coef).max() for m in members(model)) < 20.001


@pytest.mark.parametrize(
    "options", [{"balance": True}, {"class_weight": {1: 9}}, {"metric": "g-mean"}]
)
def test_weights_and_metrics_favour_a_rare_class(options):
    points, labels = blobs(2000, 10, spread=0.4, seed=4)
    rare = (labels == 0).astype(int)
    usual, favoured = (
        plus(points[:400], rare[:400], **given).evaluate(points[400:], rare[400:], metric="g-mean")
        for given in ({}, options)
    )
    assert favoured > usual + 10


def test_rounds_and_the_target_error_end_the_loop():
    rounds = plus("sample:sonar").inspect()["rounds"]
    assert [r["beta"] for r in plus("sample:sonar", rounds=7).inspect()["rounds"]] == [
        r["beta"] for r in rounds[:7]
    ]
    errors = [one["ensemble_error"] for one in rounds]
    stopped = plus("sample:sonar", target_error=min(errors)).inspect()
    assert len(stopped["rounds"]) == 1 + np.argmin(errors)


@pytest.mark.parametrize("data", [blobs(), curve()], ids=["classes", "numbers"])
def test_a_sweep_over_rounds_trains_once_and_equals_separate_runs(data, monkeypatch):
    task = "regression" if data[1].dtype.kind == "f" else "auto"
    options = {"methods": "boost-plus", "folds": 2, "task": task}
    separate = [boostsvm.compare(*data, rounds=n, **options).results[0] for n in (2, 30)]
    runs, fitted = [], run.train
    monkeypatch.setattr(run, "train", lambda setup: runs.append(setup) or fitted(setup))
    swept = boostsvm.compare(*data, vary={"rounds": [2, 30]}, **options)
    assert len(runs) == 2
    for key in ("members", "mse" if task == "regression" else "log_loss"):
        assert [row[key] for row in swept.results] == pytest.approx([row[key] for row in separate])
    assert "several kernels" in swept.render()


def test_parts_of_one_class_and_repeated_cuts_survive_a_file():
    points, labels = blobs(600, 2, spread=0.12)
    plus(points[:400], labels[:400], sample_size=60).save("m")
    model = boostsvm.load_model("m")
    assert len({member.partition for member in members(model)}) >= 3
    assert min(len(member.svm.support) for member in members(model)) == 0
    assert model.evaluate(points[400:], labels[400:]) > 97


def test_inspect_shows_kernels_rounds_and_the_mislabelled_row(cli):
    points, labels = blobs(80, 2, spread=0.08, seed=1)
    labels[17] = 1 - labels[17]
    cli("train", write_rows("d", points, labels))
    facts = cli("inspect", "d.boost-plus.boostsvm", "--format", "json").json
    assert facts["hardest_rows"][0]["line"] == 18
    for kind in facts["kernels"]:
        steps = [one["beta"] for one in facts["rounds"] if one["kernel"] == kind["kernel"]]
        assert kind["beta"] == pytest.approx(sum(steps))
    shown = cli("inspect", "d.boost-plus.boostsvm").out
    assert all(part in shown for part in ("Kernels:", "Out-of-fold error", "mislabelled"))


@pytest.mark.parametrize("regression", [False, True])
def test_local_members_match_whole_ones(regression):
    points, targets = curve(1600)
    y, metric = (targets, "r2") if regression else (np.digitize(targets, [-1, 1]), None)
    options = {"task": "regression" if regression else "auto", "tune_rows": 200}
    whole = plus(points[:800], y[:800], **options).evaluate(points[800:], y[800:], metric=metric)
    files = []
    for jobs in (1, 3):
        plus(points[:800], y[:800], sample_size=150, jobs=jobs, **options).save("m")
        files.append(Path("m").read_bytes())
    local = boostsvm.load_model("m")
    assert files[0] == files[1]
    assert {kind["svms"] for kind in local.inspect()["kernels"]} == {8}
    assert local.evaluate(points[800:], y[800:], metric=metric) > 0.97 * whole
    np.testing.assert_allclose(
        local.predict(points[800:803]), local.predict(points)[800:803], atol=1e-6
    )


def test_classes_of_one_row_each_are_still_learned():
    points = np.random.default_rng(0).normal(size=(30, 4))
    assert plus(points, np.arange(30), task="classification").evaluate(points, np.arange(30)) == 100


def test_a_regressions_target_error_is_its_mse():
    points = np.random.default_rng(0).normal(size=(100, 3))
    targets = 1000 * points.sum(axis=1)
    rounds = plus(points, targets, task="regression", target_error=3e5).inspect()["rounds"]
    assert rounds[-1]["ensemble_error"] <= 3e5 < rounds[-2]["ensemble_error"]


def test_every_round_has_the_shift_of_a_run_that_ends_there():
    rng = np.random.default_rng(0)
    labels = (np.arange(300) < 30).astype(int)
    points = rng.normal(size=(300, 3)) + labels[:, None]
    long, short = (plus(points, labels, metric="g-mean", rounds=n).inspect() for n in (10, 3))
    assert long["rounds"][2]["ensemble_error"] == short["rounds"][2]["ensemble_error"]


def test_a_view_judged_on_few_rows_is_learned_on_all():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 10
    # Most columns are constant in a sample, so only there is the encoded view cheap.
    points = np.hstack([labels[:, None] == np.arange(10), np.eye(300)]) + rng.integers(2)
    assert plus(points, labels, tune_rows=100).evaluate(points, labels) == 100


@pytest.mark.parametrize("kernel", [None, "rbf"])
@pytest.mark.parametrize("variance", [1e-60, 5e-13, 5e11, 1e60])
def test_unscaled_rows_may_have_any_unit(variance, kernel):
    points, labels = blobs()
    unit = (variance / points.var(axis=0).sum()) ** 0.5
    usual, found = (plus(points * one, labels, scale="none", kernel=kernel) for one in (1, unit))
    np.testing.assert_allclose(found.scores(points * unit), usual.scores(points), atol=0.05)


def test_members_of_a_nu_svc_are_labelled_by_nu():
    kinds = plus(*blobs(), svm_type="nu-svc", nu=0.3).inspect()["kernels"]
    assert all(kind["kernel"].endswith("nu=0.3") for kind in kinds)
