"""A model at work: records, one row at a time, several threads, and frames out."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.predictors import prepared, vote


@pytest.fixture(scope="module")
def frame():
    """It has enough rows for cell members, and a rule that suits them."""
    rng = np.random.default_rng(0)
    rows = 1300
    table = pd.DataFrame(
        {
            "dose": rng.normal(size=rows),
            "age": rng.integers(20, 80, rows),
            "town": rng.choice(["Ayr", "Bath", "Cork"], rows),
            "smokes": rng.random(rows) < 0.5,
        }
    )
    risk = 2.0 * (table.age % 20 < 10) + (table.town == "Bath") * table.dose
    table.loc[::9, "dose"] = np.nan
    return table.assign(ill=(risk + rng.normal(size=rows) / 2 > 1).astype(int))


@pytest.fixture(scope="module")
def model(frame):
    return boostsvm.train(frame, label="ill")


def test_one_row_has_its_answer_in_a_batch_also_from_eight_threads(model, frame, tmp_path):
    assert "cell members" in [kernel["kernel"] for kernel in model.inspect()["kernels"]]
    rows = frame.dropna()[:64]
    # Nothing of a model that was just loaded is prepared yet, so the threads race to do it.
    model.save(tmp_path / "model")
    loaded = boostsvm.load_model(tmp_path / "model")
    with ThreadPoolExecutor(8) as pool:
        chances = list(pool.map(loaded.probabilities, rows.to_dict("records")))
        labels = list(pool.map(loaded.predict, rows.to_dict("records")))
    assert np.vstack(chances) == pytest.approx(model.probabilities(rows), abs=1e-7)
    assert np.array_equal(np.hstack(labels), model.predict(rows))


@pytest.mark.parametrize(("room", "poolings"), [(1 << 23, 1), (100, 16)])
def test_a_vote_is_prepared_once_if_there_is_room(frame, monkeypatch, room, poolings):
    options = {"method": "bagging", "cost": 1, "gamma": 0.5, "rounds": 5, "scale": "minmax"}
    trained = boostsvm.train(frame[:200], label="ill", **options)
    rows = frame[200:216]
    expected = trained.scores(rows)
    pickled = pickle.dumps(trained)
    monkeypatch.setattr(prepared, "_MOST_NUMBERS", room)
    pooled = []
    pool = vote.pool
    monkeypatch.setattr(vote, "pool", lambda svms: pooled.append(svms) or pool(svms))
    model = pickle.loads(pickled)
    one_by_one = [model.scores(record) for record in rows.to_dict("records")]
    assert np.array_equal(np.vstack(one_by_one), expected)
    assert len(pooled) == poolings


def test_records_are_read_as_their_frame_is(model, frame):
    rows = frame[:40]
    expected = model.probabilities(rows)
    records = rows.to_dict("records")
    with_numpy_values = [{name: rows[name].iloc[row] for name in rows} for row in range(40)]
    reordered = [{name.upper(): one[name] for name in reversed(one)} for one in records]
    without_gaps = [{name: cell for name, cell in one.items() if cell == cell} for one in records]
    for given in (records, with_numpy_values, reordered, without_gaps):
        assert np.array_equal(model.probabilities(given), expected)
    assert model.evaluate(records) == model.evaluate(rows)


@pytest.mark.filterwarnings("error")
def test_one_row_of_a_frame_with_a_usual_gap_is_a_record_like_any_other(model, frame):
    assert np.isnan(frame.dose[0])
    assert model.probabilities(frame.iloc[0]) == pytest.approx(model.probabilities(frame)[:1])


@pytest.mark.filterwarnings("ignore::boostsvm.DataWarning")
def test_plain_numbers_take_a_shortcut_to_the_same_answers(frame):
    numbers = frame[["dose", "age"]][:60]
    model = boostsvm.train(numbers, frame.ill[:60], method="svm", cost=1, gamma=1)
    # Columns in another order must be matched by the reader of tables.
    expected = model.scores(numbers[["age", "dose"]])
    assert np.array_equal(model.scores(numbers), expected)
    assert np.array_equal(model.scores(pl.DataFrame(numbers.to_dict("list"))), expected)
    by_record = np.vstack([model.scores(record) for record in numbers.to_dict("records")])
    assert by_record == pytest.approx(expected)
    for odd in (True, np.inf):
        for given in ({"dose": odd, "age": 30}, numbers.assign(dose=odd)):
            with pytest.raises(BoostSVMError, match=r"column 1 \(dose\)"):
                model.predict(given)


def test_records_train_the_model_of_their_frame(frame):
    rows = frame[:60]
    options = {"method": "svm", "cost": 1, "gamma": 1}
    from_frame = boostsvm.train(rows, label="ill", **options)
    labelled = boostsvm.train(rows.to_dict("records"), label="ill", **options)
    apart = boostsvm.train(rows.drop(columns="ill").to_dict("records"), rows.ill, **options)
    for model in (labelled, apart):
        assert model.classes == (0, 1)
        assert np.array_equal(model.scores(rows), from_frame.scores(rows))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"dose": 1.0, "age": 30, "smokes": True}, "lacks the training column 'town'"),
        ({"dose": [1.0, 2.0]}, "'dose' holds several values"),
        ({"town": pd.Series(["Ayr"]), "dose": 1.0, "age": 30, "smokes": True}, "'town' holds"),
        ([{"dose": 1.0}, 2.0], "some are not dicts"),
        ({}, "they are empty"),
        ({"dose": "much", "age": 30, "town": "Ayr", "smokes": True}, "'much' in column 1"),
    ],
)
def test_bad_records_are_refused(model, given, message):
    with pytest.raises(BoostSVMError, match=message):
        model.predict(given)


def test_a_duration_in_a_record_is_the_same_in_any_type():
    waits = pd.to_timedelta(np.arange(1, 21) * 97, unit="s")
    with pytest.warns(boostsvm.DataWarning, match="read as hours"):
        model = boostsvm.train(pd.DataFrame({"wait": waits}), np.arange(20) % 5 < 2)
    wait = waits[7]
    expected = model.probabilities(pd.DataFrame({"wait": [wait]}))
    for value in (wait, wait.to_pytimedelta(), np.timedelta64(wait.value, "ns")):
        assert np.array_equal(model.probabilities({"wait": value}), expected)


def test_a_model_of_an_array_refuses_a_record():
    model = boostsvm.train([[0.0], [1.0]], [0, 1], method="svm", cost=1, gamma=1)
    with pytest.raises(BoostSVMError, match="training columns had none"):
        model.predict({"x": 1.0})


def test_a_frame_in_gives_its_kind_of_frame_out(model, frame):
    rows = frame[20:0:-1]
    answer = model.probabilities(rows, as_frame=True)
    assert answer.index.equals(rows.index)
    assert list(answer.columns) == ["0", "1"]
    assert np.array_equal(answer, model.probabilities(rows))
    polars_answer = model.probabilities(pl.DataFrame(rows.to_dict("list")), as_frame=True)
    assert isinstance(polars_answer, pl.DataFrame)
    assert np.array_equal(polars_answer.to_numpy(), answer)
    with pytest.raises(BoostSVMError, match="as_frame"):
        model.probabilities(rows.to_dict("records"), as_frame=True)


def test_models_and_data_have_a_short_repr(model):
    assert repr(model) == "<Model of data: Boost-plus, 1300 rows, 2 classes>"
    assert (
        repr(boostsvm.load("sample:sonar")) == "<Dataset sonar: 208 rows, 60 features, 2 classes>"
    )
