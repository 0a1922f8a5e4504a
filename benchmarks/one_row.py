"""Time one row's probabilities from a loaded default model, beside HistGradientBoosting's.

python benchmarks/one_row.py
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits
from timing import show

import boostsvm

CALLS = 300


def milliseconds(call: Callable, rows: list) -> float:
    """The median over the rows."""
    seconds = []
    for row in rows:
        started = time.perf_counter()
        call(row)
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def saved_and_loaded(model: boostsvm.Model) -> boostsvm.Model:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return boostsvm.load_model(Path(folder, "model"))


def peer_milliseconds(call: Callable, rows: list) -> float:
    """With all its threads or with one, whichever is quicker."""
    with threadpool_limits(1):
        on_one_thread = milliseconds(call, rows)
    return min(on_one_thread, milliseconds(call, rows))


def timings(name: str, features: np.ndarray, labels: np.ndarray) -> list[list]:
    frame = pd.DataFrame(features).add_prefix("x")
    known = slice(-CALLS)
    new = range(len(frame) - CALLS, len(frame))
    frames = [frame[row : row + 1] for row in new]
    ways = {
        "array": (features, [features[row : row + 1] for row in new]),
        "DataFrame": (frame, frames),
    }
    rows = []
    for way, (training, given) in ways.items():
        model = saved_and_loaded(boostsvm.train(training[known], labels[known]))
        peer = HistGradientBoostingClassifier().fit(training[known], labels[known])
        theirs = peer_milliseconds(peer.predict_proba, given)
        ours = milliseconds(model.probabilities, given)
        rows.append([f"{name}, {way}", ours, theirs, theirs / ours])
    # The peer takes no dict, so it is timed on a ready DataFrame.
    ours = milliseconds(model.probabilities, frame[-CALLS:].to_dict("records"))
    return [*rows, [f"{name}, dict", ours, theirs, theirs / ours]]


def main() -> None:
    features, labels = make_classification(1500 + CALLS, 30, n_informative=12, random_state=0)
    rows = timings("smooth, 1,500 × 30", features, labels)
    # Steps in single columns call for cell members.
    steps = (np.sin(3 * features[:, :8]) > 0).sum(axis=1) + labels > 4
    rows += timings("steps, 1,500 × 30", features, steps)
    larger = make_classification(20_000 + CALLS, 20, n_informative=10, n_classes=4, random_state=0)
    rows += timings("4 classes, 20,000 × 20", *larger)
    show("One row", ["model and input", "ms", "peer's ms", "× peer"], rows)


if __name__ == "__main__":
    main()
