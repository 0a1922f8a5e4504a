"""Round trips, and mutated input: a right result or our own error, never a traceback."""

import csv
import io
from functools import partial

import numpy as np
import pytest
from clean_files import ARFF_HEAD, BODY, CLEAN, CSV, SPARSE
from helpers import write, write_rows
from hypothesis import given
from hypothesis import strategies as st
from mutations import assert_some_pass, edits, mutated, unless_refused

import boostsvm

numbers = st.floats(-1e100, 1e100) | st.integers(-99, 9999).map(float)
matrices = st.integers(2, 5).flatmap(
    lambda width: st.lists(
        st.lists(numbers, min_size=width, max_size=width), min_size=3, max_size=8
    )
)
words = st.text("abé ,;'\"%{}:", min_size=1, max_size=6).map(lambda text: f"w{text}w")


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
