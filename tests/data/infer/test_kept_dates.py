"""A kept date becomes elapsed time, weekday and season."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from tables import table

import boostsvm
from boostsvm import BoostSVMError

SVM = {"method": "svm", "cost": 8, "gamma": 0.1}
DAYS = [date(2020, 1, 1) + timedelta(days=5 * n) for n in range(150)]
LATER = [date(2022, 2, 1) + timedelta(days=n) for n in range(11)]
pytestmark = pytest.mark.filterwarnings("ignore::boostsvm.DataWarning")


def weekends(days):
    return ["rest" if day.weekday() > 4 else "work" for day in days]


def dated(days, spelling="%d/%m/%Y", name="d"):
    cells = [day.strftime(spelling) for day in days]
    return table({"day": cells, "class": weekends(days)}, name=name)


def parts(data):
    return [column.date_part for column in data.schema.columns]


def test_the_features_are_those_of_the_calendar():
    data = boostsvm.load(dated(DAYS), keep="day")
    assert parts(data) == ["elapsed days", "weekday", "season sine", "season cosine"]
    elapsed, weekday, sine, cosine = data.features.T
    assert elapsed.tolist() == [(day - date(1970, 1, 1)).days for day in DAYS]
    assert weekday.tolist() == [day.weekday() for day in DAYS]
    angles = np.array([2 * np.pi * day.timetuple().tm_yday / 365.25 for day in DAYS])
    np.testing.assert_allclose([sine, cosine], [np.sin(angles), np.cos(angles)], atol=0.03)


def test_months_have_no_weekday_and_time_stamps_have_an_hour():
    assert "weekday" not in parts(boostsvm.load(dated(DAYS, "%Y-%m"), keep="day"))
    stamps = [datetime(2020, 1, 1) + timedelta(hours=7.5 * n) for n in range(60)]
    data = boostsvm.load(dated(stamps, "%Y-%m-%d %H:%M"), keep="day")
    assert data.features[:, parts(data).index("hour")].tolist() == [7.5 * n % 24 for n in range(60)]


def test_a_saved_model_reads_new_dates_as_it_read_those_of_training():
    boostsvm.train(dated(DAYS), keep="day", **SVM).save("m")
    model = boostsvm.load_model("m")
    # By themselves, 01/02/2022 to 11/02/2022 could have the month first.
    cells = [day.strftime("%d/%m/%Y") for day in LATER]
    new_rows = [
        dated(LATER, name="named"),
        dated(LATER, "%Y-%m-%d", "iso"),
        table([cells, weekends(LATER)], name="headless"),
        pd.DataFrame({"day": pd.to_datetime(LATER)}),
        pl.DataFrame({"day": LATER}),
        boostsvm.load(dated(LATER, "%Y-%m-%d", "own"), keep="day"),
    ]
    for rows in new_rows:
        assert model.predict(rows).tolist() == weekends(LATER)
    with pytest.raises(BoostSVMError, match=r"'02/13/2022' .* no date with the day first"):
        model.predict(dated([date(2022, 2, 13)] * 3, "%m/%d/%Y"))


def test_later_dates_and_gaps_get_an_answer_without_a_warning_on_their_range(cli):
    cli("train", dated(DAYS), "--keep", "day", "--method", "svm", "-c", 8, "-g", 0.1, "-o", "m")
    cells = ["?", *(day.replace(year=2030) for day in LATER)]
    outcome = cli("predict", "m", table({"day": cells, "class": ["work"] * 12}, name="new"))
    assert "outside the training range" not in outcome.err
    assert "day (weekday)" in cli("inspect", "m", "--importance", "d").out
    header, _, first, *_ = cli("predict", "m", "new", "--format", "csv").out.splitlines()
    assert (header, first.split(",")[0]) == ("day,predicted", str(cells[1]))


def test_the_time_of_day_beside_a_date_is_passed_on_with_it(cli):
    clock = [f"{row % 24}:00" for row in range(len(DAYS))]
    columns = {"day": DAYS, "at": clock, "n": np.arange(len(DAYS)) % 7, "lap": clock[::-1]}
    rows = table({**columns, "class": weekends(DAYS)})
    boostsvm.train(rows, drop="day", time="none", scale="minmax", **SVM).save("m")
    header, first, *_ = cli("predict", "m", rows, "--format", "csv").lines
    assert header == "day,at,predicted"
    assert first.startswith("2020-01-01,0:00,")
    hours = {name: cells[:24] for name, cells in columns.items()}
    one_day = table({**hours, "day": LATER[:1] * 24}, name="new")
    assert cli("predict", "m", one_day, "--format", "csv").lines[0] == header


def test_a_workbook_and_a_frame_give_the_features_of_a_file():
    expected = boostsvm.load(dated(DAYS), keep="day").features
    frame = pd.DataFrame({"day": pd.to_datetime(DAYS), "class": weekends(DAYS)})
    frame.to_excel("d.xlsx", index=False)
    for given in (frame, "d.xlsx"):
        assert boostsvm.load(given, keep="day").features.tolist() == expected.tolist()
