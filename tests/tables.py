"""Small tables for tests, given by their columns."""

import csv
import io

import numpy as np
from helpers import write

import boostsvm

COUNT = 60
LABELS = ["a", "b"] * (COUNT // 2)


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=COUNT).round(4).tolist()


def cycled(*values):
    return [values[n % len(values)] for n in range(COUNT)]


def table(columns, separator=",", name="d"):
    """A dict gives a header, and a list of columns none."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    if isinstance(columns, dict):
        writer.writerow(columns)
        columns = columns.values()
    writer.writerows(zip(*columns, strict=True))
    return write(name, text.getvalue())


def with_feature(values, name="v", separator=",", **options):
    return boostsvm.load(table({name: values, "class": LABELS}, separator), **options)


def with_label(values, **options):
    return boostsvm.load(table({"x": noise(), "target": values}), **options)


def feature_names(data):
    return [column.name for column in data.schema.columns]


def categories(data):
    """The first feature's cells, as text."""
    return [data.schema.columns[0].categories[int(code)] for code in data.features[:, 0]]


def days(count, start="2021-03-01"):
    return np.datetime64(start) + np.arange(count)


def walks(count=200, seed=0):
    """The columns of a time series: random walks, and a label in runs that nothing predicts."""
    steps = np.random.default_rng(seed).normal(size=(count, 4))
    columns = dict(zip("pqrs", steps.cumsum(axis=0).round(3).T, strict=True))
    return {**columns, "class": np.array(["a", "b"])[np.arange(count) // 10 % 2]}


def reordered(columns, rows):
    return {name: np.asarray(values)[rows] for name, values in columns.items()}
