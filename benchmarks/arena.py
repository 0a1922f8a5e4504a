"""Boost-plus on TabArena's tables, among that benchmark's published entries."""

import csv
import io
import lzma
import time
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sets import FOLDER, write_split
from threadpoolctl import threadpool_limits
from timing import JOBS

import boostsvm

ARENA = FOLDER / "arena"
# Errors are given as ratios to this entry's.
REFERENCE = "CAT (default)"
METRICS = {"binary": "1 - AUC", "multiclass": "log loss", "regression": "RMSE"}


class Result(NamedTuple):
    error: float
    cpu_seconds: float


@cache
def arena_sets() -> dict[str, dict[str, str]]:
    with (ARENA / "sets.tsv").open() as file:
        return {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}


@cache
def published() -> dict[str, dict[str, float]]:
    """By entry and set, the error on the first fold."""
    errors = defaultdict(dict)
    with (ARENA / "published.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            errors[row["method"]][row["name"]] = float(row["error"])
    return dict(errors)


def error_ratios(errors: dict[str, float]) -> dict[str, float]:
    return {name: error / published()[REFERENCE][name] for name, error in errors.items()}


def mean_place(errors: dict[str, float]) -> float:
    """On each set, the place is 1 plus the number of published entries with a lower error."""
    places = [
        1 + sum(entry.get(name, np.inf) < error for entry in published().values())
        for name, error in errors.items()
    ]
    return float(np.mean(places))


def fold_files(name: str, fold: int = 0) -> tuple[Path, Path]:
    """The training and the test file, written to the current folder."""
    text = lzma.decompress((ARENA / f"{name}.csv.xz").read_bytes()).decode()
    test_rows = (ARENA / "splits" / f"{name}.txt").read_text().splitlines()[fold].split()
    lines = io.StringIO(text).readlines()
    return write_split(name, lines, np.array(test_rows, dtype=int), header=1)


def training_rows(name: str, training_file: Path) -> boostsvm.Dataset:
    about = arena_sets()[name]
    with training_file.open() as file:
        width = len(next(csv.reader(file)))
    # The benchmark has chosen its columns, and splits repeated rows at random.
    return boostsvm.load(
        training_file,
        label=int(about["label"]),
        categorical=about["categorical"] or None,
        keep=list(range(1, width + 1)),
        group="none",
        time="none",
        task="regression" if about["task"] == "regression" else "classification",
    )


def _boost_plus(name: str, files: tuple[Path, Path], seed: int) -> Result:
    task = arena_sets()[name]["task"]
    label = int(arena_sets()[name]["label"])
    data = training_rows(name, files[0])
    started = time.process_time()
    model = boostsvm.train(data, seed=seed, jobs=1)
    seconds = time.process_time() - started
    if task == "binary":
        return Result(1 - model.evaluate(files[1], metric="auc", jobs=1), seconds)
    if task == "regression":
        return Result(model.evaluate(files[1], metric="mse", jobs=1) ** 0.5, seconds)
    with files[1].open() as file:
        truth = [model.classes.index(row[label - 1]) for row in list(csv.reader(file))[1:]]
    chances = model.probabilities(files[1], jobs=1)[np.arange(len(truth)), truth]
    return Result(float(-np.log(chances.clip(1e-15)).mean()), seconds)


def _catboost_seconds(name: str, training_file: Path) -> float:
    """The CPU time of one fit at CatBoost's defaults, on one thread."""
    import pandas as pd
    from catboost import CatBoostClassifier, CatBoostRegressor

    about = arena_sets()[name]
    table = pd.read_csv(training_file)
    numbers = [int(number) for number in about["categorical"].split(",") if number]
    categorical = [table.columns[number - 1] for number in numbers]
    labels = table.pop(table.columns[int(about["label"]) - 1])
    table[categorical] = table[categorical].fillna("?").astype(str)
    kind = CatBoostRegressor if about["task"] == "regression" else CatBoostClassifier
    model = kind(thread_count=1, verbose=False, allow_writing_files=False)
    started = time.process_time()
    model.fit(table, labels, cat_features=categorical)
    return time.process_time() - started


def _on_one_thread(work, *arguments):
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", boostsvm.DataWarning)
        return work(*arguments)


def run_arena(seeds: range) -> tuple[list[dict[str, Result]], dict[str, float]]:
    """Boost-plus's results by seed and set; and by set, the CPU seconds of a CatBoost fit.

    Each core takes one fit at a time, of either kind, so both meet the same conditions.
    """
    largest_first = sorted(arena_sets(), key=lambda name: -int(arena_sets()[name]["rows"]))
    ours = [{} for _ in seeds]
    theirs = {}
    with ProcessPoolExecutor(JOBS) as pool:
        for name in largest_first:
            files = fold_files(name)
            theirs[name] = pool.submit(_on_one_thread, _catboost_seconds, name, files[0])
            for by_set, seed in zip(ours, seeds, strict=True):
                by_set[name] = pool.submit(_on_one_thread, _boost_plus, name, files, seed)
    results = [{name: by_set[name].result() for name in arena_sets()} for by_set in ours]
    return results, {name: theirs[name].result() for name in arena_sets()}
