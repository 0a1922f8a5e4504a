"""A model's file comes back whole or, once damaged, is refused without a traceback."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from clean_files import CSV
from helpers import blobs, write
from hypothesis import strategies as st
from mutations import assert_some_pass, edits, mutated, unless_refused

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.options.settings import METHODS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("classes", [2, 4])
def test_a_saved_model_is_the_model(method, classes):
    points, labels = blobs(classes=classes)
    model = boostsvm.train(points * 9, labels, method=method, rounds=5, search="fast")
    model.save("m")
    loaded = boostsvm.load_model("m")
    assert np.array_equal(loaded.scores(points * 7), model.scores(points * 7))
    assert np.array_equal(loaded.predict(points * 7), model.predict(points * 7))
    assert loaded.inspect() == model.inspect()


@cache
def saved_model():
    model = boostsvm.train(write("d", CSV), method="boost-plus", rounds=3, search="fast")
    model.save("m")
    return Path("m").read_bytes(), model.scores("d").tolist()


def with_entry(name, content):
    with zipfile.ZipFile(io.BytesIO(saved_model()[0])) as old, zipfile.ZipFile("m", "w", 8) as new:
        for entry in old.namelist():
            new.writestr(entry, content(old.read(entry)) if entry == name else old.read(entry))
    return "m"


def test_a_mutated_model_is_refused_or_unharmed():
    content, scores = saved_model()

    def opens(changes):
        loaded = unless_refused(boostsvm.load_model, write("m", mutated(content, changes)))
        assert loaded is None or loaded.scores(write("d", CSV)).tolist() == scores
        return loaded is not None

    assert_some_pass(opens, edits)


def test_a_model_with_an_edited_header_works_or_is_refused(cli):
    def works(data, value):
        def edited(content):
            header = node = json.loads(content)
            while True:
                keys = list(node) if isinstance(node, dict) else range(len(node))
                key = data.draw(st.sampled_from(keys))
                is_branch = isinstance(node[key], dict | list) and node[key]
                if not (is_branch and data.draw(st.integers(0, 5))):
                    node[key] = value
                    return json.dumps(header)
                node = node[key]

        model = unless_refused(boostsvm.load_model, with_entry("model.json", edited))
        assert model is None or "Members kept" in cli("inspect", "m").out
        labels = model and unless_refused(model.predict, write("d", CSV))
        assert labels is None or len(labels) == 24
        return labels is not None

    values = st.sampled_from([None, -1, 0, 10**12, 1.5, "x", [], {}, [1], True])
    assert_some_pass(works, st.data(), values)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_truncated_model_is_refused(share):
    content = saved_model()[0]
    with pytest.raises(BoostSVMError, match="truncated"):
        boostsvm.load_model(write("m", content[: int(share * len(content))]))


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_loading_runs_no_pickle():
    pickled = io.BytesIO()
    np.save(pickled, np.array([Trap()]), allow_pickle=True)
    with pytest.raises(BoostSVMError, match="damaged"):
        boostsvm.load_model(with_entry("rho.npy", lambda _: pickled.getvalue()))
    assert not Path("sprung").exists()


def test_a_newer_format_and_an_oversized_model_are_refused():
    with pytest.raises(BoostSVMError, match="too new"):
        boostsvm.load_model(
            with_entry("model.json", lambda old: old.replace(b'"version": ', b'"version": 9'))
        )
    with pytest.raises(BoostSVMError, match="raise memory"):
        boostsvm.load_model(with_entry("rho.npy", lambda _: bytes(140 << 20)), memory="100M")
