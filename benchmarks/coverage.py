"""How often a method's 95% interval holds its true score, on simulated data with real training.

Usage: python benchmarks/coverage.py [RUNS]

Each run draws a data set and scores an SVM on it as `compare` does. The true score is measured on
many new rows. For a single holdout it is that of the model that was tested; for folds, that of
the model that `train` makes from all rows, which is the one that a user goes on to use.
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tabulate import tabulate
from threadpoolctl import threadpool_limits

import boostsvm
from boostsvm.api.keywords import CompareKeywords
from boostsvm.api.session import library_call
from boostsvm.api.studies import run_comparison
from boostsvm.metrics import metrics_for
from boostsvm.options.settings import Protocol
from boostsvm.study.protocols import resampling_for
from boostsvm.support.arrays import Floats, Ints, Targets

RUNS = 500
# The true score is measured on this many new rows.
NEW_ROWS = 6000
FEATURES = 5
ROWS_PER_SUBJECT = 8
SVM: dict[str, Any] = {"cost": 1, "gamma": 0.1, "scale": "none", "jobs": 1}
PROTOCOLS: dict[str, dict[str, Any]] = {"holdout": {"holdout": 0.3}, "10 folds": {"folds": 10}}


class Rows(NamedTuple):
    features: Floats
    targets: Targets
    subjects: Ints | None = None


def two_classes(rng: np.random.Generator, rows: int, distance: float = 1.6) -> Rows:
    """Two normal clouds, with their centres that far apart."""
    labels = rng.integers(2, size=rows)
    features = rng.normal(size=(rows, FEATURES))
    features[:, 0] += distance * labels
    return Rows(features, labels)


def well_apart(rng: np.random.Generator, rows: int) -> Rows:
    return two_classes(rng, rows, distance=3.6)


def pure_noise(rng: np.random.Generator, rows: int) -> Rows:
    return two_classes(rng, rows, distance=0)


def unequal_classes(rng: np.random.Generator, rows: int) -> Rows:
    labels = rng.choice(3, size=rows, p=[0.6, 0.25, 0.15])
    return Rows(rng.normal(size=(rows, FEATURES)) + 2 * np.eye(FEATURES)[labels], labels)


def patients(rng: np.random.Generator, rows: int) -> Rows:
    """Each subject has one class, and several rows that lie close together."""
    centres, labels, _ = two_classes(rng, rows // ROWS_PER_SUBJECT)
    subjects = np.repeat(np.arange(len(labels)), ROWS_PER_SUBJECT)
    features = centres[subjects] + rng.normal(0, 0.4, (len(subjects), FEATURES))
    return Rows(features, labels[subjects], subjects)


def noisy_curve(rng: np.random.Generator, rows: int) -> Rows:
    features = rng.normal(size=(rows, FEATURES))
    return Rows(features, np.sin(features[:, 0]) + features[:, 1] / 2 + rng.normal(0, 0.5, rows))


class Scenario(NamedTuple):
    draw: Callable[[np.random.Generator, int], Rows]
    rows: int


SCENARIOS = {
    "two classes": Scenario(two_classes, 150),
    "well apart": Scenario(well_apart, 150),
    "pure noise": Scenario(pure_noise, 150),
    "unequal classes": Scenario(unequal_classes, 200),
    "40 subjects": Scenario(patients, 40 * ROWS_PER_SUBJECT),
    "regression": Scenario(noisy_curve, 150),
}


def loaded(rows: Rows) -> boostsvm.Dataset:
    if rows.subjects is None:
        task = "regression" if rows.targets.dtype == float else "classification"
        return boostsvm.load(rows.features, rows.targets, task=task)
    frame = pd.DataFrame(rows.features).add_prefix("x")
    frame = frame.assign(subject=rows.subjects, y=rows.targets)
    return boostsvm.load(frame, label="y", group="subject")


def true_scores(training: boostsvm.Dataset, new: Rows) -> dict[str, float | None]:
    model = boostsvm.train(training, method="svm", **SVM)
    features = new.features
    if new.subjects is not None:
        features = pd.DataFrame(features).add_prefix("x")
    predictions = np.asarray(model.predict(features))
    ranking = None
    if model.classes is not None and len(model.classes) == 2:
        decisions = np.ravel(model.scores(features))
        ranking = np.array([-decisions, decisions])
    return {
        metric.name: metric.measure(new.targets, predictions, ranking)
        for metric in metrics_for(training.is_regression)
    }


def one_run(scenario: Scenario, protocol: dict[str, Any], seed: int) -> dict[str, bool]:
    """By metric, whether its interval holds the true score."""
    rng = np.random.default_rng(seed)
    data = loaded(scenario.draw(rng, scenario.rows))
    options = {"methods": "svm", "seed": seed, **SVM, **protocol}
    with library_call(options, CompareKeywords) as session:
        summary = run_comparison(session, [data], None, None, None)
    training = data
    resampling = resampling_for(data, None, Protocol(**protocol), seed)
    if len(resampling.splits) == 1:
        training, _ = resampling.rows(data, resampling.splits[0])
    truths = true_scores(training, scenario.draw(rng, NEW_ROWS))
    covered = {}
    for name, score in summary.sets[0].methods["svm"].scores.items():
        truth = truths[name]
        if truth is not None and score.low is not None and score.high is not None:
            covered[name] = score.low <= truth <= score.high
    return covered


def coverage(scenario: Scenario, protocol: dict[str, Any], runs: int) -> dict[str, float]:
    """By metric, the percentage of runs in which its interval holds the true score."""
    outcomes = defaultdict(list)
    for seed in range(runs):
        for name, is_covered in one_run(scenario, protocol, seed).items():
            outcomes[name].append(is_covered)
    return {name: 100 * float(np.mean(covered)) for name, covered in outcomes.items()}


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else RUNS
    rows = [
        {"data": name, "protocol": title, **coverage(scenario, protocol, runs)}
        for name, scenario in SCENARIOS.items()
        for title, protocol in PROTOCOLS.items()
    ]
    print(tabulate(rows, headers="keys", floatfmt=".1f", tablefmt="github"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", boostsvm.DataWarning)
    with threadpool_limits(1):
        main()
