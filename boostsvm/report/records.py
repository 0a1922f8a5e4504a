"""A study's results as plain rows, for CSV, JSON and the library."""

from dataclasses import asdict
from typing import Any

from boostsvm.errors import with_flags
from boostsvm.metrics import BRIER, LOG_LOSS, MAE, POSITIVE_METRICS, RMSE
from boostsvm.report.escaping import csv_text
from boostsvm.study.summary import MethodResult, Section, SetResult, Summary
from boostsvm.study.verdict import verdict

Row = dict[str, Any]
# These fields of a FoldResult are columns of folds.csv.
_FOLD_FIELDS = ("test_rows", "members", "cost", "gamma", "scale", "seconds", "tuning_seconds")
# Scripts can count on these columns of a CSV file, even when every data set failed.
_FIRST_COLUMNS = ("dataset", "method", "accuracy")
# Columns whose names start with these words go to the end, the first tuple's before the second's.
# So the other columns have the same places in every study's file, for scripts that count them.
_LAST_COLUMNS = (
    (*(metric.key for metric in (LOG_LOSS, *POSITIVE_METRICS)), "reference", "variant", "vary_"),
    (*(metric.key for metric in (RMSE, MAE, BRIER)), "low", "high", "over_baseline"),
)


def _sweep_fields(summary: Summary, method: str) -> Row:
    sweep = summary.manifest.sweep
    if not sweep:
        return {}
    column = summary.manifest.columns[method]
    values = {f"vary_{setting}": column.at.get(setting) for setting in sweep}
    return {"variant": column.variant, **values}


def _baseline_test_fields(result: MethodResult) -> Row:
    if result.over_baseline is None:
        return {}
    return {
        "over_baseline": result.over_baseline.mean,
        "over_baseline_low": result.over_baseline.low,
        "over_baseline_high": result.over_baseline.high,
        "over_baseline_p": result.over_baseline.p,
    }


def _result_row(section: Section, dataset: SetResult, method: str) -> Row:
    result = dataset.methods[method]
    row: Row = {"dataset": dataset.name, "method": method}
    for metric in section.metrics:
        row[metric.key] = result.scores[metric.name].mean
        row[f"{metric.key}_sd"] = result.scores[metric.name].sd
    score = result.scores[dataset.metric.name]
    difference, low, high, p = result.difference or (None, None, None, None)
    return row | {
        "metric": dataset.metric.name,
        "baseline": dataset.baseline[dataset.metric.name].mean,
        "best": method in dataset.best_methods(),
        "difference": difference,
        "difference_low": low,
        "difference_high": high,
        "p": p,
        "p_holm": result.p_holm,
        "folds": len(result.folds),
        "members": result.average("members"),
        "seconds": result.average("seconds"),
        "reference": section.references.get(method),
        "low": score.low,
        "high": score.high,
        **_baseline_test_fields(result),
    }


def result_rows(summary: Summary) -> list[Row]:
    """A row for each data set and method. A data set that failed has only its error."""
    rows = [
        _result_row(section, dataset, method) | _sweep_fields(summary, method)
        for section in summary.sections
        for dataset in section.sets
        for method in dataset.methods
    ]
    for name, error in summary.failures.items():
        for method in summary.manifest.methods:
            rows.append({"dataset": name, "method": method, "error": with_flags(error)})
    return rows


def _fold_row(section: Section, dataset: SetResult, method: str, split: int) -> Row:
    result = dataset.methods[method]
    repeat, fold = dataset.record.splits[split]
    row: Row = {"dataset": dataset.name, "method": method, "repeat": repeat + 1, "fold": fold + 1}
    for metric in section.metrics:
        row[metric.key] = result.scores[metric.name].by_fold[split]
    for field in _FOLD_FIELDS:
        row[field] = getattr(result.folds[split], field)
    return row


def fold_rows(summary: Summary) -> list[Row]:
    """A row for each data set, method and fold."""
    return [
        _fold_row(section, dataset, method, split) | _sweep_fields(summary, method)
        for section in summary.sections
        for dataset in section.sets
        for method in dataset.methods
        for split in range(len(dataset.record.splits))
    ]


def _place_of_column(name: str) -> int:
    """0 for most columns, or else the number of its tuple in `_LAST_COLUMNS`."""
    places = (place for place, starts in enumerate(_LAST_COLUMNS, 1) if name.startswith(starts))
    return next(places, 0)


def rows_as_csv(rows: list[Row]) -> str:
    columns = dict.fromkeys([*_FIRST_COLUMNS, *(name for row in rows for name in row)])
    return csv_text(rows, sorted(columns, key=_place_of_column))


def study_record(summary: Summary) -> Row:
    """What it takes to repeat the study: versions, seeds, data hashes and settings."""
    record = asdict(summary.manifest)
    for dataset in record["datasets"]:
        del dataset["keys"], dataset["splits"], dataset["groups"]
        if dataset["error"]:
            dataset["error"] = with_flags(dataset["error"])
    return record


def as_json(summary: Summary) -> Row:
    return {
        "verdict": verdict(summary),
        "results": result_rows(summary),
        "across_datasets": [
            {
                "metric": section.ranked_by.name,
                "datasets": section.ranked_sets,
                "friedman_p": section.friedman_p,
                "methods": {name: asdict(standing) for name, standing in section.standings.items()},
            }
            for section in summary.sections
        ],
        "failures": {name: with_flags(cause) for name, cause in summary.failures.items()},
        "folds": fold_rows(summary),
        "study": study_record(summary),
    }
