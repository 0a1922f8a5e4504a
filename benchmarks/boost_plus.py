"""Measure Boost-plus against each of its targets, and print them as one Markdown table.

    python benchmarks/boost_plus.py DATA_FOLDER [PART ...]

docs/results.md lists what the folder must hold and what must be installed. Linux only.
The parts `small`, `readme` and `many_flights` check that nothing has slowed down. For them, set
RELEASED to an earlier release's boostsvm command.
"""

import os
import statistics
from statistics import geometric_mean

import numpy as np
from accuracy import uci_folds
from arena import METRICS, arena_sets, error_ratios, mean_place, published, run_arena
from defaults import RELEASED, flights, train
from sets import uci_peers
from timing import BOOSTSVM, run_once, run_parts, show

SEEDS = range(int(os.environ.get("SEEDS", 3)))
# The published entries that are listed beside Boost-plus, besides all those that beat it.
FAMILIAR = ("CAT (tuned + ensemble)", "CAT (default)", "GBM (default)", "RF (default)")
# Each measure's row: what was measured, the least that will do, and the aim.
TARGETS: dict[str, list[object]] = {}


def _with_spread(values: list[float], digits: int) -> str:
    ends = f"{min(values):.{digits}f} to {max(values):.{digits}f}"
    return f"{statistics.mean(values):.{digits}f} ({ends} over {len(values)} seeds)"


def _entries_ahead(place: float) -> None:
    rows = [
        [name, geometric_mean(error_ratios(errors).values()), mean_place(errors), len(errors)]
        for name, errors in published().items()
    ]
    shown = [row for row in rows if row[2] < place or row[0] in FAMILIAR]
    shown.sort(key=lambda row: row[2])
    show("Published entries", ["entry", "error", "place", "sets"], shown, digits=3)


def arena() -> None:
    by_seed, catboost = run_arena(SEEDS)
    errors = [{name: result.error for name, result in one.items()} for one in by_seed]
    ratios = [error_ratios(one) for one in errors]
    seconds = {name: np.mean([one[name].cpu_seconds for one in by_seed]) for name in catboost}
    rows = [
        [
            name,
            int(about["rows"]),
            METRICS[about["task"]],
            *(one[name] for one in ratios),
            mean_place({name: errors[0][name]}),
            seconds[name],
            catboost[name],
        ]
        for name, about in arena_sets().items()
    ]
    by_seed_headers = [f"error, seed {seed}" for seed in SEEDS]
    headers = ["set", "rows", "metric", *by_seed_headers, "place", "CPU s", "CatBoost's"]
    show("TabArena, first fold", headers, rows, digits=3)
    places = list(map(mean_place, errors))
    _entries_ahead(statistics.mean(places))
    means = [geometric_mean(one.values()) for one in ratios]
    worst = [max(one.values()) for one in ratios]
    time_ratio = geometric_mean(seconds[name] / catboost[name] for name in seconds)
    TARGETS["error against CAT (default)"] = [_with_spread(means, 3), 0.945, 0.92]
    TARGETS["mean place among the published entries"] = [_with_spread(places, 1), 22, 16]
    TARGETS["worst set"] = [_with_spread(worst, 2), 1.16, 1.05]
    TARGETS["CPU time against one default CatBoost fit"] = [f"{time_ratio:.2f}", 1, 0.5]


def small() -> None:
    """The gain is over the accuracy of the tuned SVM, as peers.tsv gives it."""
    ours, old = (uci_folds(program, "boost-plus") for program in (BOOSTSVM, RELEASED))
    svm = statistics.mean(float(row["svm"]) for row in uci_peers().values())
    gain = statistics.mean(fold["accuracy"] for fold in ours) - svm
    seconds = sum(fold["seconds"] for fold in ours) / sum(fold["seconds"] for fold in old)
    TARGETS["gain over the SVM on the small sets"] = [f"{gain:.2f}", 2.2, 2.7]
    TARGETS["time on those, against the release"] = [f"{seconds:.2f}", 1.25, 1]


def readme() -> None:
    ours, old = (run_once([one, "compare", "--rounds", 50]) for one in (BOOSTSVM, RELEASED))
    ratio = f"{ours.seconds / old.seconds:.2f} ({ours.seconds:.0f} s)"
    TARGETS["time of the README's compare, against the release"] = [ratio, 1.25, 1]


def large() -> None:
    TARGETS["speed of default train over one svm-train fit"] = [f"{train():.2f}", 1, 2]


def many_flights() -> None:
    lead, seconds = flights()
    old = run_once([RELEASED, "train", "flights.csv", "-o", "m"])
    TARGETS["300,000 flights: points over the trees"] = [f"{lead:+.2f}", "level", "ahead"]
    TARGETS["time on the flights, against the release"] = [f"{seconds / old.seconds:.2f}", 1, 0.5]


if __name__ == "__main__":
    run_parts(arena, small, readme, large, many_flights)
    rows = [[measure, *map(str, row)] for measure, row in TARGETS.items()]
    show("Targets", ["measure", "measured", "at least", "aim"], rows, digits=3)
