"""How often `compare` finds a significant difference between two methods that are equally good.

Usage: python benchmarks/false_positives.py [RUNS]

Each run draws a data set and compares two methods on it, with real training. An honest test calls
at most 5% of the runs significant. The last pair does differ, and shows how often that is found.
"""

import sys
import warnings
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from tabulate import tabulate
from threadpoolctl import threadpool_limits

import boostsvm
from boostsvm.study.significance import is_significant

RUNS = 500
# No number of folds divides this, so the folds differ a little in size, as they mostly do.
ROWS = 151
# The distance between the two classes' centres, along each feature.
DISTANCES = np.array([1.5, 1.5, 0.5])
FOLDS = (2, 3, 5, 10)


def svm_on(feature: int) -> Pipeline:
    return make_pipeline(FunctionTransformer(lambda rows: rows[:, [feature]]), SVC())


def bagging(seed: int) -> dict[str, Any]:
    return {"method": "bagging", "rounds": 5, "cost": 1, "gamma": 0.3, "seed": seed}


PAIRS: dict[str, dict[str, Any]] = {
    "bagging with two seeds": {"first": bagging(1), "second": bagging(2)},
    "SVMs on two equally good features": {"first": svm_on(0), "second": svm_on(1)},
    "SVMs on a good and a poor feature": {"first": svm_on(0), "second": svm_on(2)},
}


def differs(methods: dict[str, Any], folds: int, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=ROWS)
    features = rng.normal(np.outer(labels, DISTANCES))
    study = boostsvm.compare(features, labels, methods=methods, folds=folds, scale="none", jobs=1)
    return is_significant(study.results[1]["p"])


def percent_significant(methods: dict[str, Any], folds: int, runs: int) -> float:
    return 100 * sum(differs(methods, folds, seed) for seed in range(runs)) / runs


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else RUNS
    rows = [
        [name, *(percent_significant(methods, folds, runs) for folds in FOLDS)]
        for name, methods in PAIRS.items()
    ]
    headers = ["methods", *(f"{folds} folds" for folds in FOLDS)]
    print(tabulate(rows, headers, floatfmt=".1f", tablefmt="github"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", boostsvm.DataWarning)
    with threadpool_limits(1):
        main()
