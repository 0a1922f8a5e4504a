"""Parquet files."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table
from workbooks import zipped

import boostsvm
from boostsvm import BoostSVMError

SVM = ["--method", "svm", "-c", 100, "-g", 100]
COLUMNS = {
    "x": noise(),
    "n": cycled(1, None, 321),
    "colour": cycled("red", "grün", None, "blue"),
    "class": LABELS,
}


def saved(columns):
    pq.write_table(pa.table(columns), "d.parquet")
    return "d.parquet"


@pytest.mark.parametrize(
    "save",
    [
        lambda: saved(COLUMNS),
        lambda: saved(COLUMNS | {"class": [label.encode() for label in LABELS]}),
        lambda: pq.write_table(pa.table(COLUMNS), "d.parquet", row_group_size=7),
        lambda: pl.DataFrame(COLUMNS).write_parquet("d.parquet"),
        lambda: pd.DataFrame(COLUMNS).astype({"colour": "category"}).to_parquet("d.parquet"),
        lambda: pd.DataFrame(COLUMNS, index=np.arange(COUNT) ** 2 % 61).to_parquet("d.parquet"),
        lambda: write("d.parquet", gzip.compress(Path(saved(COLUMNS)).read_bytes())),
        lambda: write("d.parquet", zipped({"a.parquet": Path(saved(COLUMNS)).read_bytes()})),
    ],
    ids=["arrow", "bytes", "groups", "polars", "categories", "unnamed index", "gzip", "zip"],
)
def test_parquet_reads_as_its_csv_file_does(save):
    save()
    data = boostsvm.load("d.parquet")
    assert (data.name, data.fingerprint()) == ("d", boostsvm.load(table(COLUMNS)).fingerprint())


def test_parquet_serves_to_train_test_and_predict(cli):
    assert "(60/60)" in cli("train", saved(COLUMNS), "--test", table(COLUMNS), *SVM, "-o", "m").out
    assert "(60/60)" in cli("train", "d", "--test", "d.parquet", *SVM, "-o", "m").out
    unlabelled = {name: COLUMNS[name] for name in ("colour", "n", "x")}
    assert cli("predict", "m", saved(unlabelled)).lines == LABELS


def test_a_named_index_is_no_feature_and_holds_its_rows_together():
    animals = [row // 6 for row in range(COUNT)]
    pd.DataFrame(COLUMNS, index=pd.Index(animals, name="cage")).to_parquet("d.parquet")
    data = boostsvm.load("d.parquet")
    assert (feature_names(data), data.subjects.codes.tolist()) == (["x", "n", "colour"], animals)


def test_the_index_of_a_row_of_sums_is_left_out_with_it():
    cages = pd.Index([f"cage {'abcdefghij'[row // 6]}" for row in range(COUNT)], name="cage")
    frame = pd.DataFrame({name: np.abs(noise(n)) for n, name in enumerate("uvy")}, index=cages)
    frame.loc["Total"] = frame.sum()
    frame.to_parquet("d.parquet")
    data = boostsvm.load("d.parquet", task="regression")
    assert data.subjects.codes.tolist() == [row // 6 for row in range(COUNT)]


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch, cli):
    file = saved(COLUMNS)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for module in ("formats.parquet", "sources.parquet_files"):
        monkeypatch.delitem(sys.modules, f"boostsvm.data.{module}", raising=False)
    assert "pip install '.[parquet]'" in cli("train", file, status=1).err


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": np.zeros(2_000_001, dtype=np.int8)}, "over 2,000,000 rows"),
        ({f"x{n}": np.zeros(1_000_000, dtype=np.int8) for n in range(5)}, "over the budget"),
        ({"x": pa.DictionaryArray.from_arrays([0] * 3000, ["x" * 30_000])}, "over the budget"),
        ({"x": [[1, 2]] * COUNT, "class": LABELS}, "'x' holds lists"),
        ({"x": pa.array([], pa.float64())}, "it is empty"),
    ],
    ids=["rows", "cells", "text", "lists", "empty"],
)
def test_what_is_too_large_or_no_table_is_refused(columns, message):
    with pytest.raises(BoostSVMError, match=message):
        boostsvm.load(saved(columns), memory="256M")


def test_a_cut_off_file_gets_a_message():
    whole = Path(saved(COLUMNS)).read_bytes()
    with pytest.raises(BoostSVMError, match="cannot be read as Parquet"):
        boostsvm.load(write("d", whole[:-50]))


def test_a_table_may_start_with_the_letters_of_parquets_signature():
    assert len(boostsvm.load(table({"PAR1": noise(), "class": LABELS}))) == COUNT
