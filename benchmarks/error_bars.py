"""How many held-out values the default model's 90% intervals hold.

python benchmarks/error_bars.py DATA_FOLDER [small arena]
"""

import math
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from arena import arena_sets, fold_files, training_rows
from sets import FOLDER, REGRESSION_SUITE
from timing import run_parts, show

import boostsvm
from boostsvm.splitting.splitter import Splitter

LEVEL = 0.9
FOLDS = 10
# On a few hundred rows, the share moves by a point or two with the folds. So they are drawn again
# until about this many rows have been tested.
ENOUGH_TESTS = 1000
ARENA_FOLDS = 3
HEADERS = ["set", "test rows", "% inside", "% of narrow third", "% of wide third", "wide / narrow"]


def figures(name: str, intervals: np.ndarray, truth: np.ndarray) -> list:
    """Bars that widen in the right places hold their share among narrow and wide ones alike."""
    low, high = intervals.T
    is_inside = 100.0 * ((low <= truth) & (truth <= high))
    widths = high - low
    narrow, _, wide = np.array_split(np.argsort(widths, kind="stable"), 3)
    shares = is_inside.mean(), is_inside[narrow].mean(), is_inside[wide].mean()
    return [name, len(truth), *shares, widths[wide].mean() / widths[narrow].mean()]


def small() -> None:
    """Every row of the regression suite is held out, together with its copies."""
    rows = []
    for path, options in REGRESSION_SUITE.items():
        data = boostsvm.load(FOLDER / path, task="regression", **options)
        splitter = Splitter.of(data.grouping())
        intervals = []
        truth = []
        for seed in range(math.ceil(ENOUGH_TESTS / len(data))):
            for training, test in splitter.folds(data.strata, FOLDS, np.random.default_rng(seed)):
                intervals.append(boostsvm.train(data[training]).intervals(data[test], LEVEL))
                truth.append(data.targets[test])
        rows.append(figures(Path(path).name, np.vstack(intervals), np.concatenate(truth)))
    show("The regression suite", HEADERS, rows, digits=1)


def arena() -> None:
    """TabArena's regressions, on the three folds of its first repeat."""
    rows = []
    for name, about in arena_sets().items():
        if about["task"] != "regression":
            continue
        intervals = []
        truth = []
        for fold in range(ARENA_FOLDS):
            training, test = fold_files(name, fold)
            intervals.append(boostsvm.train(training_rows(name, training)).intervals(test, LEVEL))
            truth.append(pd.read_csv(test).iloc[:, int(about["label"]) - 1].to_numpy())
        rows.append(figures(name, np.vstack(intervals), np.concatenate(truth)))
    show("TabArena", HEADERS, rows, digits=1)


if __name__ == "__main__":
    warnings.simplefilter("ignore", boostsvm.DataWarning)
    run_parts(small, arena)
