"""Error bars hold the share of true values that was asked for, and widen where errors are large."""

import csv
import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import write_rows

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.calibration import conformal
from boostsvm.calibration.spread import learned_spread
from boostsvm.predictors.error_bars import ErrorBars


def noisy_on_the_right(rows, seed):
    """The noise is five times as large where the second column is positive."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, 3))
    return X, 3 * X[:, 0] + rng.normal(size=rows) * np.where(X[:, 1] > 0, 0.5, 0.1)


def share_inside(intervals, y):
    return np.mean((intervals[:, 0] <= y) & (y <= intervals[:, 1]))


@pytest.fixture(scope="module")
def model():
    return boostsvm.train(*noisy_on_the_right(500, 0), task="regression")


def test_the_bound_is_the_conformal_rank():
    no_spread = learned_spread(np.ones(3), np.ones(3), np.ones((3, 1)))
    bars = ErrorBars(no_spread, np.arange(1.0, 20.0))
    assert [bars.half_width(level) for level in (0.5, 0.9, 0.91, 0.95)] == [10, 18, 19, 19]
    with pytest.raises(BoostSVMError, match=r"19 held-out rows .* at most 0\.95"):
        bars.half_width(0.96)


def test_errors_of_one_size_get_one_spread():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1000, 20))
    spread = learned_spread(abs(rng.normal(size=1000)), features[:, 0], features)
    assert np.log(spread.of(features[:, 0], features)).std() < 0.15


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_the_default_model_holds_its_share_on_either_side(model, level):
    X, y = noisy_on_the_right(4000, 1)
    intervals = model.intervals(X, level)
    is_noisy = X[:, 1] > 0
    assert share_inside(intervals, y) == pytest.approx(level, abs=0.04)
    assert share_inside(intervals[is_noisy], y[is_noisy]) == pytest.approx(level, abs=0.1)
    widths = intervals[:, 1] - intervals[:, 0]
    assert widths[is_noisy].mean() > 2.5 * widths[~is_noisy].mean()
    assert intervals.mean(axis=1) == pytest.approx(model.predict(X))


@pytest.mark.parametrize("method", ["svm", "bagging"])
def test_other_methods_have_them_on_request(method):
    training = noisy_on_the_right(300, 0)
    options = {"task": "regression", "method": method, "cost": 4, "gamma": 0.5}
    X, y = noisy_on_the_right(2000, 1)
    plain = boostsvm.train(*training, **options)
    with pytest.raises(BoostSVMError, match="no error bars; train it again"):
        plain.intervals(X)
    asked = boostsvm.train(*training, **options, probabilities=True)
    assert np.array_equal(asked.predict(X), plain.predict(X))
    assert share_inside(asked.intervals(X), y) == pytest.approx(0.9, abs=0.05)


def test_the_gain_from_all_rows_is_that_of_least_squares():
    rows, width = 2000, 200
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, width))
    y = X.sum(axis=1) + rng.normal(size=rows)
    places = np.arange(rows)

    def weights(is_used):
        return np.linalg.solve(X[is_used].T @ X[is_used], X[is_used].T @ y[is_used])

    by_fold = np.array([weights(places % 5 != fold) for fold in range(5)])
    errors = abs(y - (X * by_fold[places % 5]).sum(axis=1))
    final = SimpleNamespace(
        predict=lambda points, *_: SimpleNamespace(outcome=points @ weights(places >= 0))
    )
    setup = SimpleNamespace(
        problem=SimpleNamespace(points=X, targets=y),
        settings=SimpleNamespace(tune_folds=5),
        workers=None,
    )

    def expected_error(count):
        return np.sqrt(1 + width / (count - width - 1))

    expected = 1 - expected_error(rows) / expected_error(0.8 * rows)
    gain = conformal._gain_from_all_rows(final, places, errors, setup)
    assert gain == pytest.approx(expected, rel=0.3)


def test_the_gain_counts_by_the_explained_share():
    y = np.tile([-2.0, 2.0], 5)
    final = SimpleNamespace(predict=lambda points, *_: SimpleNamespace(outcome=y - 0.25))
    setup = SimpleNamespace(
        problem=SimpleNamespace(points=y, targets=y),
        settings=SimpleNamespace(tune_folds=10),
        workers=None,
    )
    # The errors are 0.25 in training, 1 held out, and 2 for the median.
    gain = conformal._gain_from_all_rows(final, np.arange(10), np.ones(10), setup)
    assert gain == pytest.approx(0.75 * 0.5 / 19)


def test_a_model_that_memorises_noise_keeps_its_share():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (5000, 20))
    y = X[:, 0] + rng.normal(size=5000)
    options = {"method": "svm", "cost": 8, "gamma": 1, "probabilities": True}
    model = boostsvm.train(X[:1000], y[:1000], task="regression", **options)
    assert share_inside(model.intervals(X[1000:]), y[1000:]) == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize(
    ("options", "is_narrowed"),
    [({}, True), ({"group": np.arange(120) % 12}, False), ({"time": np.arange(120)}, False)],
)
def test_only_independent_rows_get_that_gain(monkeypatch, options, is_narrowed):
    monkeypatch.setattr(conformal, "_gain_from_all_rows", lambda *arguments: 1.0)
    X, y = noisy_on_the_right(120, 0)
    given = {"method": "svm", "cost": 4, "gamma": 0.5, "probabilities": True}
    model = boostsvm.train(X, y, task="regression", **given, **options)
    assert (np.diff(model.intervals(X)) == 0).all() == is_narrowed


def test_rows_in_time_order_get_the_errors_of_the_latest():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (1500, 2))
    noise = np.where(np.arange(1500) < 360, 0.1, 1.0)
    y = X[:, 0] + noise * rng.normal(size=1500)
    # The file runs backwards in time.
    backwards = np.arange(450)[::-1]
    timed = boostsvm.train(X[backwards], y[backwards], task="regression", time=backwards)
    assert share_inside(timed.intervals(X[450:]), y[450:]) == pytest.approx(0.9, abs=0.06)


def test_the_rows_of_a_group_count_as_one():
    X, y = noisy_on_the_right(120, 0)
    model = boostsvm.train(X, y, task="regression", group=np.arange(120) % 12)
    assert model.intervals(X, 0.92).shape == (120, 2)
    with pytest.raises(BoostSVMError, match=r"12 held-out rows or groups .* at most 0\.923"):
        model.intervals(X, 0.95)


def test_a_few_subjects_in_time_order_have_them_too():
    X, y = noisy_on_the_right(200, 0)
    rows = np.arange(200)
    model = boostsvm.train(X, y, task="regression", time=rows, group=rows // 25)
    later = noisy_on_the_right(1000, 1)
    assert share_inside(model.intervals(later[0]), later[1]) > 0.8


def test_rows_count_by_their_weights():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (300, 1))
    is_heavy = np.arange(300) % 2 == 0
    y = rng.normal(size=300) * np.where(is_heavy, 0.1, 5)
    model = boostsvm.train(X, y, task="regression", weight=np.where(is_heavy, 1000, 1))
    assert np.ptp(model.intervals(X), axis=1).mean() < 1


@pytest.mark.parametrize("targets", [[1.0, 2.0], [5.0] * 30])
def test_two_rows_and_a_constant_target_have_them_too(targets):
    X = np.arange(len(targets), dtype=float)[:, None]
    intervals = boostsvm.train(X, targets, task="regression").intervals(X, 0.5)
    assert (intervals[:, 0] <= intervals[:, 1]).all()


def test_they_survive_saving(model, tmp_path):
    X, _ = noisy_on_the_right(50, 1)
    model.save(tmp_path / "model")
    assert np.array_equal(boostsvm.load_model(tmp_path / "model").intervals(X), model.intervals(X))


def test_refusals(model):
    X, y = noisy_on_the_right(40, 1)
    with pytest.raises(BoostSVMError, match=r"level.* between 0 and 1, such as 0\.9"):
        model.intervals(X, 90)
    with pytest.raises(BoostSVMError, match="intervals are for a regression"):
        boostsvm.train(X, y > 0, method="svm", cost=1, gamma=1).intervals(X)


@pytest.mark.parametrize(("unit", "offset"), [(1, 1e7), (1e-9, 0), (1e9, 0)])
def test_text_has_the_digits_that_an_interval_warrants_and_json_has_all(cli, unit, offset):
    X, y = noisy_on_the_right(80, 0)
    table = pd.DataFrame(X, columns=list("abc")).assign(y=unit * y + offset)
    table.to_csv("rows.csv", index=False)
    cli("train", "rows.csv", "--task", "regression", "-o", "model")
    model = boostsvm.load_model("model")
    predictions = model.predict("rows.csv")
    intervals = model.intervals("rows.csv", 0.8)
    command = "predict", "model", "rows.csv", "--interval", "0.8"

    text = cli(*command)
    shown = np.loadtxt(io.StringIO(text.out))
    changes = abs(shown - np.column_stack([predictions, intervals])).max(axis=1)
    assert (changes < 0.0005 * np.ptp(intervals, axis=1)).all()
    assert max(map(len, text.out.split())) <= 13
    assert f"intervals = {100 * share_inside(intervals, table.y):.1f}%" in text.err
    header, *rows = csv.reader(io.StringIO(cli(*command, "--format", "csv").out))
    assert header == ["predicted", "low", "high"]
    assert np.array_equal(np.array(rows, dtype=float), shown)

    assert cli(*command, "--format", "json").json["intervals"] == intervals.tolist()
    # Without an interval, the output stands in for svm-predict's, which has every digit.
    assert list(map(float, cli(*command[:3]).lines)) == predictions.tolist()


def test_an_interval_of_no_width_is_not_rounded(cli):
    data = write_rows("d", noisy_on_the_right(30, 0)[0], [0.123456789] * 30)
    cli("train", data, "-s", 3, "-o", "m")
    shown = np.loadtxt(cli("predict", "m", data, "--interval", 0.9).lines)
    assert shown == pytest.approx(0.123456789, rel=1e-12)
