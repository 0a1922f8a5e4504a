"""How many held-out values the default model's 90% intervals hold.

python benchmarks/error_bars.py DATA_FOLDER [small arena]
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from arena import arena_sets, first_fold, training_rows
from sets import FOLDER, REGRESSION_SUITE
from timing import run_parts, show

import boostsvm
from boostsvm.splitting.splitter import Splitter

LEVEL = 0.9
FOLDS = 10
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
    """Every row of the regression suite is held out once, together with its copies."""
    rows = []
    for path, options in REGRESSION_SUITE.items():
        data = boostsvm.load(FOLDER / path, task="regression", **options)
        intervals = np.empty((len(data), 2))
        folds = Splitter.of(data.grouping()).folds(data.strata, FOLDS, np.random.default_rng(0))
        for training, test in folds:
            intervals[test] = boostsvm.train(data[training]).intervals(data[test], LEVEL)
        rows.append(figures(Path(path).name, intervals, data.targets))
    show("The regression suite", HEADERS, rows, digits=1)


def arena() -> None:
    """TabArena's regressions, on its first fold."""
    rows = []
    for name, about in arena_sets().items():
        if about["task"] == "regression":
            training, test = first_fold(name)
            model = boostsvm.train(training_rows(name, training))
            truth = pd.read_csv(test).iloc[:, int(about["label"]) - 1].to_numpy()
            rows.append(figures(name, model.intervals(test, LEVEL), truth))
    show("TabArena", HEADERS, rows, digits=1)


if __name__ == "__main__":
    warnings.simplefilter("ignore", boostsvm.DataWarning)
    run_parts(small, arena)
