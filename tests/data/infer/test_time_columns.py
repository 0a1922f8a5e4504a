"""How dates are read, and which column puts the rows in time order."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import blobs
from tables import days, feature_names, reordered, table, walks

import boostsvm
from boostsvm import BoostSVMError

COUNT = 200
SHUFFLED = np.random.default_rng(0).permutation(COUNT)
STAMPS = [datetime(2019, 11, 5, 3, 4, 5) + n * timedelta(hours=31, seconds=61) for n in SHUFFLED]
pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.DataWarning")


def loaded(columns, **options):
    return boostsvm.load(table(columns), **options)


def order_of(data):
    return data.time_order and np.unique(data.time_order.times, return_inverse=True)[1].tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H.%M.%S",
        "%d/%m/%y",
        "%y-%m-%d",
        "%m/%d/%Y %I:%M:%S %p",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S %Y",
        "%Y年%m月%d日",
    ],
)
def test_dates_are_read_as_python_reads_them(spelling):
    cells = [stamp.strftime(spelling) for stamp in STAMPS]
    # Both 19-11-05 and 05-11-19 are dates, so only the user can tell.
    order = "ymd" if spelling.startswith("%y") else None
    times = loaded({"when": cells, **walks()}, time="when", date_order=order).time_order.times
    expected = [datetime.strptime(cell, spelling).replace(tzinfo=UTC).timestamp() for cell in cells]
    np.testing.assert_allclose(times * 86400, expected, rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    "ascending",
    [
        ["2021-10-31 02:30+02:00", "2021-10-31 02:10+01:00", "2021-10-30 23:00-0500"],
        ["2021-01-01 00:00:00.25", "2021-01-01 00:00:00.5", "2021-01-01 00:00:01"],
        ["2019Q4", "2020Q1", "2020-Q2"],
        ["2019-W52", "2020-W01", "2020-W10"],
        ["Dec-19", "Jan-20", "Feb-20"],
        ["30. März 2021", "2 juin 2021", "1er juillet 2021"],
        ["12/2019", "1/2020", "10/2020"],
        ["9:30", "10:15", "1:00 PM"],
        ["-1.5", "2", "10"],
        # Either way of reading these gives one order.
        ["01/12/2019", "01/02/2020", "01/03/2020"],
    ],
)
def test_other_ways_to_write_a_time(ascending):
    places = SHUFFLED % 3
    data = loaded({"when": np.array(ascending)[places], **walks()}, time=1)
    assert order_of(data) == places.tolist()
    assert feature_names(data) == list("pqrs")


def test_several_columns_order_the_rows_from_the_coarsest():
    columns = {"month": SHUFFLED % 12 + 1, "year": 2000 + SHUFFLED // 12, **walks()}
    assert order_of(loaded(columns, time="year,month")) == SHUFFLED.tolist()
    assert feature_names(loaded(columns, time="year,month", keep="month"))[0] == "month"


def test_an_ambiguous_date_is_never_guessed_silently():
    cells = [f"{day:02}/{month:02}/2024" for month in range(1, 11) for day in range(1, 11)]
    columns = {"date": cells, **walks(100)}
    in_order = loaded(columns)
    assert order_of(in_order) == list(range(100))
    assert "'02/01/2024' in column 1 (date) is read with the day first" in "".join(in_order.notes)
    rows = np.random.default_rng(0).permutation(100)
    for options in ({}, {"time": "date"}, {"time": "none", "keep": "date"}):
        with pytest.raises(BoostSVMError, match="add date_order='dmy' or date_order='mdy'"):
            loaded(reordered(columns, rows), **options)
    assert order_of(loaded(reordered(columns, rows), date_order="dmy")) == rows.tolist()


def test_a_date_is_joined_with_the_time_of_day_beside_it():
    stamps = [datetime(2004, 3, 10) + timedelta(hours=4 * n) for n in range(COUNT)]
    cells = {"Date": "%d/%m/%Y", "Time": "%H.%M.%S"}
    columns = {name: [stamp.strftime(one) for stamp in stamps] for name, one in cells.items()}
    data = loaded(reordered({**columns, **walks()}, SHUFFLED))
    assert order_of(data) == SHUFFLED.tolist()
    assert data.time_order.how == "column 1 (Date) and column 2 (Time)"


def test_several_series_in_one_table_are_found_by_their_own_neighbours():
    shops = [
        {"shop": [f"shop {'ABCD'[n]}"] * 60, "date": days(60), **walks(60, n)} for n in range(4)
    ]
    columns = {name: np.concatenate([shop[name] for shop in shops]) for name in shops[0]}
    assert order_of(loaded(columns)) == list(range(60)) * 4


@pytest.mark.parametrize(
    ("name", "cells", "is_found"),
    [
        ("date", days(COUNT), True),
        ("timestamp", 1.6e9 + np.arange(COUNT) * 0.5, True),
        ("time", [f"8:{n // 60:02}:{n % 60:02}" for n in range(COUNT)], True),
        ("date", days(COUNT)[SHUFFLED], False),
        ("date_of_birth", days(COUNT), False),
        ("dose", np.arange(COUNT) * 0.5, False),
        ("time", [f"{n % 24}:00" for n in range(COUNT)], False),
    ],
)
def test_a_time_is_found_only_where_close_rows_are_alike(name, cells, is_found):
    data = loaded({name: cells, **walks()}, drop=name)
    assert order_of(data) == (list(range(COUNT)) if is_found else None)


def test_a_row_without_a_time_has_that_of_the_row_above_only_in_a_sorted_file():
    cells = days(COUNT).astype(str)
    cells[5] = ""
    assert order_of(loaded({"date": cells, **walks()}))[3:7] == [3, 4, 4, 5]
    with pytest.raises(BoostSVMError, match=r"column 1 \(date\) gives the row no time"):
        loaded(reordered({"date": cells, **walks()}, SHUFFLED))


@pytest.mark.parametrize(
    ("cells", "time", "message"),
    [
        (
            ["2021-02-30", *days(COUNT - 1)],
            "when",
            "line 2: '2021-02-30' in column 1 .* no full date",
        ),
        (["3 maja 2021"] * COUNT, "when", "is no full date; write it like 2024-01-31"),
        ([7] * COUNT, "when", "gives all rows the same time"),
        (days(COUNT), "class", "names the label"),
        (days(COUNT), [1, 2], "has 2 times for its 200 rows"),
    ],
)
def test_unusable_times_are_refused(cells, time, message):
    with pytest.raises(BoostSVMError, match=message):
        loaded({"when": cells, **walks()}, time=time, label="class")


@pytest.mark.parametrize("times", [SHUFFLED / 8, days(COUNT)[SHUFFLED], pd.Series(STAMPS), STAMPS])
def test_an_array_takes_a_time_for_each_row(times):
    assert order_of(boostsvm.load(*blobs(COUNT), time=times)) == SHUFFLED.tolist()


def test_a_frame_is_timed_by_a_column_or_by_its_index():
    frame = pd.DataFrame(walks(), index=pd.date_range("2021-03-01", periods=COUNT, tz="CET"))
    frame = frame.iloc[SHUFFLED]
    for given in (frame, frame.rename_axis("day"), frame.reset_index(names="day")):
        assert order_of(boostsvm.load(given)) == SHUFFLED.tolist()
    numbered = frame.set_axis(pd.Index(SHUFFLED, name="step"))
    assert order_of(boostsvm.load(numbered)) is None
    assert order_of(boostsvm.load(numbered, time="step")) == SHUFFLED.tolist()


NEWEST_FIRST = days(COUNT)[::-1]


@pytest.mark.parametrize(
    "cells",
    [
        NEWEST_FIRST,
        [day.strftime("%d/%m/%y") for day in NEWEST_FIRST.tolist()],
        [day.strftime("%Y%m%d") for day in NEWEST_FIRST.tolist()],
        NEWEST_FIRST[np.arange(COUNT) // 50],
        np.tile(NEWEST_FIRST[:50], 4),
        np.tile(NEWEST_FIRST[:8], 25),
        [f"{NEWEST_FIRST[row // 8]} 1{row % 8}:00" for row in range(COUNT)],
        [f"{NEWEST_FIRST[row % 50 // 17]} {20 - row % 50 % 17}:00" for row in range(COUNT)],
    ],
    ids=[
        "days",
        "day first",
        "numbers",
        "four days",
        "four series",
        "short series",
        "hours rise",
        "hourly series",
    ],
)
def test_the_order_of_the_rows_is_refused_as_their_time_if_the_newest_is_first(cells):
    with pytest.raises(BoostSVMError, match=r"1 \(date\) shows that the newest row is first"):
        loaded({"date": cells, **walks()}, time="rows", drop="date")
    oldest_first = loaded({"date": cells[::-1], **walks()}, time="rows", drop="date")
    assert order_of(oldest_first) == list(range(COUNT))


def test_an_index_shows_that_the_newest_row_is_first():
    with pytest.raises(BoostSVMError, match="the index shows that the newest row is first"):
        boostsvm.load(pd.DataFrame(walks(), index=NEWEST_FIRST), time="rows")


@pytest.mark.parametrize(
    "columns",
    [
        {"date": days(COUNT)[SHUFFLED]},
        {"time": np.arange(COUNT)[::-1] / 2},
        {"built": NEWEST_FIRST, "sold": days(COUNT)},
    ],
    ids=["unsorted", "countdown", "another date rises"],
)
def test_other_times_leave_the_order_of_the_rows_to_the_user(columns):
    assert order_of(loaded({**columns, **walks()}, time="rows")) == list(range(COUNT))
