"""Round trips, and mutated input: a right result or our own error, never a traceback."""

import csv
import io
import json
import zipfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from clean_files import ARFF_HEAD, BODY, CLEAN, CSV, SPARSE
from helpers import blobs, write, write_rows
from hypothesis import given
from hypothesis import strategies as st

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.options.settings import METHODS

numbers = st.floats(-1e100, 1e100) | st.integers(-99, 9999).map(float)
matrices = st.integers(2, 5).flatmap(
    lambda width: st.lists(
        st.lists(numbers, min_size=width, max_size=width), min_size=3, max_size=8
    )
)
words = st.text("abé ,;'\"%{}:", min_size=1, max_size=6).map(lambda text: f"w{text}w")
PIECES = [
    b"",
    b" ",
    b"\n",
    b",",
    b";",
    b":",
    b"\t",
    b'"',
    b"'",
    b"#",
    b"%",
    b"{",
    b"}",
    b"?",
    b"-",
    b"e",
    b"9" * 25,
    b"\xff",
    b"\0",
    b"@data",
    b"nan",
    b"\\",
    b"\x0c",
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 9, 400]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)


def mutated(content, changes):
    for share, length, piece in changes:
        place = int(share * len(content))
        content = content[:place] + piece + content[place + length :]
    return content


def unless_refused(action, *arguments):
    try:
        return action(*arguments)
    except BoostSVMError:
        return None


def assert_some_pass(check, *strategies):
    """Run `check`, which tells whether its input was taken. Refusing them all is a failure."""
    taken = []

    @given(st.tuples(*strategies))
    def run(arguments):
        taken.append(check(*arguments))

    run()
    assert any(taken)
    assert not all(taken)


def labels_of(data):
    return [data.schema.classes[code] for code in data.targets]


@given(matrices)
def test_libsvm_rows_come_back(rows):
    matrix = np.array([*rows, [1.0] * len(rows[0])])
    data = boostsvm.load(write_rows("d", matrix, np.arange(len(matrix)) % 2))
    assert data.features.tolist() == matrix.tolist()


@given(matrices, st.lists(words, min_size=2, max_size=2), st.sampled_from(",;\t"))
def test_csv_rows_come_back(rows, names, separator):
    labels, text = [names[n % 2] for n in range(len(rows))], io.StringIO()
    header = [f"x{j}" for j in range(len(rows[0]))] + ["class"]
    csv.writer(text, delimiter=separator).writerows(
        [header, *([*r, c] for r, c in zip(rows, labels, strict=True))]
    )
    data = boostsvm.load(write("d", text.getvalue()))
    assert (data.features.tolist(), labels_of(data)) == (rows, labels)


@given(matrices, st.lists(words, min_size=2, max_size=2, unique=True), st.booleans())
def test_arff_rows_come_back(rows, names, is_sparse):
    spelled = ["'" + name.replace("'", "\\'") + "'" for name in names]
    lines = [f"@attribute x{j} numeric" for j in range(len(rows[0]))]
    lines += ["@attribute class {" + ",".join(spelled) + "}", "@data"]
    for n, row in enumerate(rows):
        cells = [*map(repr, row), spelled[n % 2]]
        pairs = (f"{j} {cell}" for j, cell in enumerate(cells) if cell != "0.0")
        lines.append("{" + ",".join(pairs) + "}" if is_sparse else ",".join(cells))
    data = boostsvm.load(write("d", "\n".join(lines)))
    assert (data.features.tolist(), labels_of(data)) == (
        rows,
        [names[n % 2] for n in range(len(rows))],
    )


@pytest.mark.parametrize(
    "text",
    [CLEAN * 3, CSV, BODY.replace(",", " "), ARFF_HEAD + BODY, ARFF_HEAD + SPARSE],
    ids=["libsvm", "csv", "spaces", "arff", "sparse"],
)
@pytest.mark.parametrize("use", ["train", "predict"])
def test_mutated_data_is_used_or_refused(text, use):
    train = partial(boostsvm.train, method="svm", cost=1, gamma=1, scale="minmax")
    model = train(write("d", text))

    def trains(changes):
        data = unless_refused(boostsvm.load, write("damaged", mutated(text.encode(), changes)))
        trained = data and unless_refused(train, data)
        assert not trained or len(trained.predict(data)) == len(data)
        return bool(trained)

    def predicts(changes):
        labels = unless_refused(model.predict, write("damaged", mutated(text.encode(), changes)))
        assert labels is None or set(labels) <= set(model.classes)
        return labels is not None

    assert_some_pass(trains if use == "train" else predicts, edits)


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
