"""Write the files that the tutorial reads: python docs/tutorial/make_files.py

The workbooks hold the bundled glass set. The rentals are made up.
"""

import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from openpyxl import Workbook
from sklearn.datasets import load_svmlight_file

FOLDER = Path(__file__).parent
GLASS = FOLDER.parent.parent / "data" / "glass.libsvm"
MEASUREMENTS = ["RI", "Na", "Mg", "Al", "Si", "K", "Ca", "Ba", "Fe"]
GLASS_TYPES = {
    1: "float",
    2: "nonfloat",
    3: "vehicle",
    5: "container",
    6: "tableware",
    7: "headlamp",
}
# These rows play the new fragments, so the training workbook lacks them.
NEW_FRAGMENTS = [20, 100, 200]

FIRST_DAY = date(2024, 1, 1)
KNOWN_DAYS = 540
NEW_DAYS = 4


def write_workbook(name, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(FOLDER / name)


def write_csv(name, rows):
    with (FOLDER / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_glass():
    features, types = load_svmlight_file(str(GLASS))
    known = [["id", *MEASUREMENTS, "type"]]
    new = [["id", *MEASUREMENTS]]
    for row, values in enumerate(features.toarray().tolist()):
        name = f"G{row + 1:03}"
        if row in NEW_FRAGMENTS:
            new.append([name, *values])
        else:
            known.append([name, *values, GLASS_TYPES[types[row]]])
    write_workbook("glass.xlsx", known)
    write_workbook("new-glass.xlsx", new)


def write_rentals():
    rng = np.random.default_rng(0)
    header = ["date", "temperature", "humidity", "sky", "rentals"]
    rows = []
    # The weather changes slowly, so each day is much like the one before.
    warm_spell = 0.0
    damp_spell = 0.0
    for number in range(KNOWN_DAYS + NEW_DAYS):
        day = FIRST_DAY + timedelta(days=number)
        warm_spell = 0.7 * warm_spell + rng.normal(0, 2)
        damp_spell = 0.7 * damp_spell + rng.normal(0, 7)
        temperature = 13 - 10 * np.cos(2 * np.pi * number / 365) + warm_spell
        humidity = 62 + damp_spell
        gloom = humidity + rng.normal(0, 8)
        sky = "rain" if gloom > 74 else "cloud" if gloom > 60 else "sun"
        expected = 120 + 300 * np.exp(-(((temperature - 21) / 11) ** 2))
        expected *= {"sun": 1.0, "cloud": 0.9, "rain": 0.5}[sky]
        if day.weekday() >= 5:
            expected *= 1.3
        rentals = round(expected * rng.normal(1, 0.08))
        rows.append([day.isoformat(), f"{temperature:.1f}", round(humidity), sky, rentals])
    write_csv("rentals.csv", [header, *rows[:KNOWN_DAYS]])
    write_csv("forecast.csv", [row[:-1] for row in [header, *rows[KNOWN_DAYS:]]])


if __name__ == "__main__":
    write_glass()
    write_rentals()
