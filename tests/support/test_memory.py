"""Work in blocks and on sparse data: the same answers, in memory that follows the job."""

import gzip
import json
import re
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from helpers import FIXED, MEMORY, blobs, curve, write, write_rows

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.preprocessing.preprocessor import Preprocessor
from boostsvm.support.arrays import dense, is_dense
from boostsvm.support.memory import memory_bytes

SVM = {"method": "svm", "cost": 4, "gamma": 0.25, "scale": "minmax"}


@contextmanager
def peak_below(size):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("options", [["--method", "svm"], ["--method", "bagging", "--rounds", 3]])
def test_blocks_change_no_prediction(cli, monkeypatch, options):
    data = write_rows("d", *blobs(classes=4))
    cli("train", data, *options, *FIXED, "-o", "m")
    command = ["predict", "m", data, "--scores", "--metric", "auc"]
    text, facts = cli(*command), cli(*command, "--format", "json").json
    monkeypatch.setattr("boostsvm.predictors.svm_pool._BLOCK_SCORES", 50)
    assert cli(*command) == text
    cli(*command, "--format", "json", "-o", "out")
    blocked = json.loads(Path("out").read_text())
    for scores in (blocked.pop("scores"), boostsvm.load_model("m").scores(data)):
        np.testing.assert_allclose(scores, facts["scores"], atol=1e-12)
    assert blocked == {key: value for key, value in facts.items() if key != "scores"}


def test_a_regression_has_an_empty_list_of_scores_for_each_row(cli, monkeypatch):
    monkeypatch.setattr("boostsvm.predictors.svm_pool._BLOCK_SCORES", 7)
    data = write_rows("d", *curve(20))
    cli("train", data, "--method", "svm", "-s", 3, *FIXED, "-o", "m")
    facts = cli("predict", "m", data, "--scores", "--format", "json").json
    assert facts["scores"] == [[]] * 20
    assert len(facts["predictions"]) == 20


def test_scores_are_written_without_being_held(cli, monkeypatch):
    monkeypatch.setattr("boostsvm.predictors.svm_pool._BLOCK_SCORES", 2000)
    points, labels = blobs(1000, classes=20)
    boostsvm.train(points[:100], labels[:100], **SVM).save("m")
    cli("predict", "m", write_rows("few", points[:3], labels[:3]), "--scores")
    data = write_rows("d", points, labels)
    with peak_below(8 * 1000 * 190):
        cli("predict", "m", data, "--scores", "-o", "out")
    assert np.loadtxt("out").shape == (1000, 191)


def test_a_failure_between_blocks_leaves_the_old_output(cli, monkeypatch):
    data = write_rows("d", *blobs())
    cli("train", data, "--method", "svm", *FIXED, "-o", "m")
    monkeypatch.setattr("boostsvm.predictors.svm_pool._BLOCK_SCORES", 30)
    apply = Preprocessor.apply

    def fail_late(self, rows, memory):
        if rows.lines[0] > 50:
            raise MemoryError
        return apply(self, rows, memory)

    monkeypatch.setattr(Preprocessor, "apply", fail_late)
    cli("predict", "m", data, "-o", write("out", "old"), status=1)
    assert Path("out").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["d", "m", "out"]


def test_the_library_refuses_scores_beyond_the_budget():
    model = boostsvm.train(*blobs(200, classes=40), **SVM)
    with pytest.raises(BoostSVMError, match=r"780 scores for each of 50,000 rows .* raise memory"):
        model.scores(np.zeros((50_000, 4)), memory="256M")


def towns(rows, count):
    rng = np.random.default_rng(0)
    town, year = rng.integers(0, count, rows), rng.integers(1990, 2021, rows)
    lines = (f"{t},{y},{'ab'[int(t % 2 ^ (y > 2015))]}\n" for t, y in zip(town, year, strict=True))
    return boostsvm.load(write("t.csv", "town,year,class\n" + "".join(lines)), categorical=["town"])


def test_a_wide_category_stays_sparse_and_a_year_is_still_shifted():
    data = towns(30_000, 900)
    values = Preprocessor.fitted(data, "auto", 256 << 20, "rbf")[1]
    assert values.nnz <= 2 * len(data)
    year = dense(values[:, [-1]])
    assert (year.min(), year.max()) == (-1, 1)
    with pytest.raises(BoostSVMError, match="scaling needs"):
        Preprocessor.fitted(data, "auto", 256 << 20, "polynomial")


def test_one_hot_vectors_take_little_room_in_a_file_and_come_back_whole():
    model = boostsvm.train(data := towns(600, 60), **SVM)
    model.save("m")
    vectors, stored = (
        m._trained.predictor.vectors.values for m in (model, boostsvm.load_model("m"))
    )
    assert Path("m").stat().st_size < vectors.nbytes / 4
    assert np.array_equal(stored, vectors) and len(vectors) <= len(data)


@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_features_left_sparse_differ_only_by_a_shift(monkeypatch, scale):
    data = towns(4000, 600)
    usual = Preprocessor.fitted(data, scale, MEMORY, "rbf")[1]
    monkeypatch.setattr("boostsvm.data.preprocessing.scaling._MAX_DENSIFIED_CELLS", 0)
    shifted = Preprocessor.fitted(data, scale, MEMORY, "rbf")[1]
    assert is_dense(usual) and not is_dense(shifted)
    assert np.ptp(dense(shifted) - usual, axis=0).max() < 2e-4


def arff(name, kinds, cells, sparse):
    """`cells` has None where a sparse row omits the value."""
    omitted = ["0" if kind == "numeric" else kind[1] for kind in kinds]

    def line(row):
        if sparse:
            return "{" + ",".join(f"{j} {cell}" for j, cell in enumerate(row) if cell) + "}\n"
        return ",".join(cell or zero for cell, zero in zip(row, omitted, strict=True)) + "\n"

    head = "".join(f"@attribute w{place} {kind}\n" for place, kind in enumerate(kinds))
    return write(name, f"@relation r\n{head}@data\n" + "".join(map(line, cells)))


def test_sparse_arff_stays_sparse_and_means_what_dense_rows_do():
    rng = np.random.default_rng(0)
    kinds = ["numeric", "{z,a}", *["numeric", "{0,1}"] * 300, "{n,p}"]
    cells = np.full((3400, len(kinds)), None)
    rows = np.arange(len(cells))
    for _ in range(3):
        cells[rows, rng.integers(2, 602, len(rows))] = rng.choice(
            ["1", "?"], len(rows), p=[0.9, 0.1]
        )
    cells[:, 0], cells[::7, 1], cells[::2, -1] = (
        rng.integers(1990, 2020, 3400).astype(str),
        "a",
        "p",
    )
    sparse, full = (boostsvm.load(arff("d.arff", kinds, cells, flag)) for flag in (True, False))
    assert not is_dense(sparse.features)
    assert sparse.fingerprint() == full.fingerprint()
    assert sparse.schema.columns == full.schema.columns
    for scale in ("none", "minmax"):
        learned, values, _ = Preprocessor.fitted(sparse, scale, MEMORY)
        assert np.array_equal(dense(values), dense(Preprocessor.fitted(full, scale, MEMORY)[1]))
        assert np.array_equal(dense(values[:50]), dense(learned.apply(full[:50], MEMORY)[0]))


def test_a_long_and_wide_sparse_arff_trains_in_the_least_budget():
    head = "".join(f"@attribute w{j} {'{0,1}' if j % 2 else 'real'}\n" for j in range(1200))
    rows = (f"{{{i % 2} 1,{2 + i % 1198} 1,1200 {'np'[i % 2]}}}\n" for i in range(15_000))
    path = write("d.arff", f"@relation r\n{head}@attribute class {{n,p}}\n@data\n{''.join(rows)}")
    data = boostsvm.load(path, memory="256M")
    options = {**SVM, "method": "bagging", "rounds": 1, "sample_size": 100, "memory": "256M"}
    assert boostsvm.train(data, **options).evaluate(data, memory="256M") == 100


@pytest.mark.parametrize("cell", ["{}", '"{}"'])
def test_a_table_is_read_without_a_string_for_each_cell(cell):
    numbers = np.random.default_rng(0).integers(10, 99, (4000, 30)).tolist()
    rows = [",".join(map(cell.format, row)) + f",{'ab'[row[0] % 2]}\n" for row in numbers]
    boostsvm.load(write("few.csv", "".join(rows[:50])))
    path = write("d.csv", "".join(rows))
    with peak_below(48 * 4000 * 30):
        data = boostsvm.load(path)
    assert data.features.tolist() == numbers


def test_a_refusal_states_the_need_of_the_whole_file():
    path = write("d.gz", gzip.compress((b"1 1:1" + b" " * 9999 + b"\n") * 8000, 1))
    needs = set()
    for memory in ("256M", "400M"):
        with pytest.raises(BoostSVMError, match="raise memory") as refusal:
            boostsvm.load(path, memory=memory)
        needs.add(memory_bytes(re.search(r"about (\S+)", str(refusal.value))[1]))
    assert len(needs) == 1
    assert needs.pop() > 400 << 20
