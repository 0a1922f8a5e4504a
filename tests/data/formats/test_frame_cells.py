"""The cells of a DataFrame, whichever library holds it."""

import pandas as pd
import polars as pl
import pytest

import boostsvm

LONG_IDS = [2**62 + row // 2 for row in range(40)]
COLUMNS = {"x": [row % 7 / 7 for row in range(40)], "class": ["a", "b"] * 20}


def arrow_table(columns):
    return pytest.importorskip("pyarrow").table(columns)


def arrow_backed_pandas(columns):
    return arrow_table(columns).to_pandas(types_mapper=pd.ArrowDtype)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, arrow_table, arrow_backed_pandas])
def test_integers_beyond_a_floats_precision_are_numbers_and_stay_distinct_as_ids(frame):
    given = frame({"long": LONG_IDS, **COLUMNS})
    assert boostsvm.load(given, keep="long").features[:, 0].tolist() == list(map(float, LONG_IDS))
    groups = boostsvm.load(given, group="long").subjects.codes
    assert groups.tolist() == [row // 2 for row in range(40)]


@pytest.mark.parametrize("frame", [pl.DataFrame, arrow_table, arrow_backed_pandas])
@pytest.mark.parametrize("number", [5, 2**62])
def test_a_null_among_integers_is_missing(frame, number):
    given = frame({"count": [number, None] * 20, **COLUMNS})
    cells = boostsvm.load(given, keep="count").features[:2, 0]
    assert cells.tolist() == pytest.approx([number, float("nan")], nan_ok=True)
