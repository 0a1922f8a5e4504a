"""A model whose arrays are damaged, with checksums that fit, gives answers or a plain refusal."""

import io
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, blobs, curve, write
from hypothesis import given, settings
from hypothesis import strategies as st

import boostsvm
from boostsvm import BoostSVMError

RELEASE = ROOT / "tests" / "released" / "0.2.0"
# Between them, these hold every view and every kind of predictor that release 0.2.0 wrote.
RELEASED = {
    "table.boost-plus": "table.csv",
    "rings.local": "rings.csv",
    "rings.given-gamma": "rings.csv",
    "words.boost-plus": "words.libsvm",
    "table.calibrated-boost": "table.csv",
}
ODD_NUMBERS = [np.nan, np.inf, -np.inf, 1e308, -1e150, 1e90, 1e-320, 0, -1, 0.5, 7, 10**6, 2**62]


class Subspace(boostsvm.Method):
    def members(self, training):
        yield training.fit(features=[0, 2]), 1


def mixed_table(rows, regression):
    points, labels = curve(rows) if regression else blobs(rows, 3, 3)
    colours = np.random.default_rng(0).choice(["red", "green", "blue", "?"], rows)
    cells = zip(*points.T, colours, labels, strict=True)
    return "a,b,c,colour,target\n" + "".join(",".join(map(str, row)) + "\n" for row in cells)


FRESH = {
    "classes": (900, False, {}),
    "numbers": (900, True, {"task": "regression"}),
    "subspace": (60, False, {"method": Subspace, "cost": 1, "gamma": 1}),
    "linear": (60, False, {"method": "svm", "kernel": 0, "cost": 1, "probabilities": True}),
}


@cache
def model_and_rows(name):
    if name in RELEASED:
        return (RELEASE / f"{name}.model").read_bytes(), (RELEASE / RELEASED[name]).read_text()
    rows, regression, options = FRESH[name]
    boostsvm.train(write("whole.csv", mixed_table(rows, regression)), **options).save("whole")
    return Path("whole").read_bytes(), mixed_table(30, regression)


def with_cells_changed(array, data):
    value = data.draw(st.sampled_from(ODD_NUMBERS))
    is_whole = isinstance(value, int) and array.dtype.kind in "iu"
    changed = array.astype(np.int64 if is_whole else float)
    if changed.size:
        one = data.draw(st.integers(0, changed.size - 1))
        changed.flat[data.draw(st.sampled_from([one, slice(None)]))] = value
    return changed


RESHAPINGS = [
    lambda array: array[:-1],
    lambda array: array[:0],
    lambda array: array[::-1],
    lambda array: array[None],
    lambda array: array.T,
    lambda array: array.ravel(),
    lambda array: np.concatenate([array, array]),
    lambda array: array.astype(float),
    lambda array: array.astype(str),
    lambda array: np.array(1),
]


def damaged(content, data):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile("damaged", "w") as new:
        chosen = data.draw(st.sampled_from([n for n in old.namelist() if n.endswith(".npy")]))
        for name in old.namelist():
            with new.open(name, "w") as entry:
                if name != chosen:
                    entry.write(old.read(name))
                    continue
                array = np.load(old.open(name))
                reshaping = data.draw(st.none() | st.sampled_from(RESHAPINGS))
                np.save(entry, reshaping(array) if reshaping else with_cells_changed(array, data))
    return "damaged"


@pytest.mark.parametrize("name", [*RELEASED, *FRESH])
def test_a_damaged_array_gives_finite_answers_or_a_refusal(name):
    content, rows = model_and_rows(name)
    write("rows", rows)

    def outcome(path):
        try:
            model = boostsvm.load_model(path)
            model.inspect()
            answers = model.scores("rows", jobs=1) if model.classes else model.predict("rows")
            if model.inspect()["probabilities"]:
                answers = np.hstack([answers, model.probabilities("rows", jobs=1)])
            if model.inspect()["error_bars"]:
                answers = np.append(answers, model.intervals("rows", 0.5))
        except BoostSVMError:
            return "refused"
        assert np.isfinite(answers).all()
        return "answered"

    assert outcome(write("sound", content)) == "answered"
    outcomes = set()

    @settings(max_examples=50)
    @given(st.data())
    def check(data):
        outcomes.add(outcome(damaged(content, data)))

    check()
    assert "refused" in outcomes
