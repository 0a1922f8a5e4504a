"""From stored folds to means, differences from the reference, and ranks over the data sets."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.metrics import (
    ACCURACY,
    LOG_LOSS,
    POSITIVE_METRICS,
    PROBABILITY_METRICS,
    RMSE,
    STUDY_METRICS,
    Metric,
    chosen_metric,
    metrics_for,
)
from boostsvm.study import significance
from boostsvm.study.columns import reference_columns
from boostsvm.study.differences import difference, difference_from_baseline
from boostsvm.study.positive_class import positive_code
from boostsvm.study.results import BASELINE, FoldResult, Manifest, SetRecord
from boostsvm.study.scores import Scorer
from boostsvm.study.significance import TIE_DECIMALS
from boostsvm.study.store import Store
from boostsvm.study.summary import MethodResult, Section, SetResult, Standing, Summary
from boostsvm.support.arrays import Floats


class _StoredSet(NamedTuple):
    record: SetRecord
    # The folds of each column, and of the baseline.
    folds: dict[str, list[FoldResult]]


def _set_result(
    stored: _StoredSet, tested: Metric, metrics: list[Metric], references: dict[str, str]
) -> SetResult:
    scorer = Scorer(stored.record, stored.folds[BASELINE])
    results = {
        name: MethodResult(folds, scorer.scores(folds, metrics))
        for name, folds in stored.folds.items()
    }
    baseline = results.pop(BASELINE)
    differences = [
        difference(results[name], results[reference], tested, scorer)
        for name, reference in references.items()
    ]
    adjusted = significance.holm([found.p if found else None for found in differences])
    for name, found, p_holm in zip(references, differences, adjusted, strict=True):
        results[name] = replace(results[name], difference=found, p_holm=p_holm)
    if len(results) == 1:
        # A lone method has no rival, so it is tested against the baseline.
        ((name, result),) = results.items()
        over_baseline = difference_from_baseline(result, baseline, tested, scorer)
        results[name] = replace(result, over_baseline=over_baseline)
    return SetResult(stored.record, tested, baseline.scores, results)


def _available_metrics(sets: list[_StoredSet], tested: Metric) -> list[Metric]:
    """The task's metrics, and those that some data set or learner makes possible."""
    metrics = metrics_for(tested.regression)
    first_folds = (folds[0] for stored in sets for folds in stored.folds.values())
    if any(LOG_LOSS.name in fold.metrics for fold in first_folds):
        metrics += PROBABILITY_METRICS
    if any(positive_code(stored.record) is not None for stored in sets):
        metrics += POSITIVE_METRICS
    if tested not in metrics:
        is_probability = tested in PROBABILITY_METRICS
        lacking = option("probabilities", True) if is_probability else option("positive")
        cause = f"{option('metric', tested.name)} needs {lacking}"
        raise BoostSVMError(f"{cause}; run compare with that, or choose another metric")
    return metrics


def _standings(
    merits: Floats, names: list[str], references: dict[str, str], metric: Metric
) -> dict[str, Standing]:
    """`merits` has a row for each data set, and a column for each name."""
    merits_of = dict(zip(names, merits.T, strict=True))
    # `merit` at most changes a sign, so it also turns a merit back into the metric's value.
    as_value = metric.merit
    standings = {
        name: Standing(as_value(float(merits_of[name].mean())), float(rank))
        for name, rank in zip(names, significance.mean_ranks(merits), strict=True)
    }
    gains_of = {
        name: (merits_of[name] - merits_of[reference]).round(TIE_DECIMALS)
        for name, reference in references.items()
    }
    adjusted = significance.holm(list(map(significance.wilcoxon, gains_of.values())))
    for (name, gains), p_holm in zip(gains_of.items(), adjusted, strict=True):
        standings[name] = replace(
            standings[name],
            wins_ties_losses=(int(sum(gains > 0)), int(sum(gains == 0)), int(sum(gains < 0))),
            mean_gain=as_value(float(gains.mean())),
            is_ahead=significance.ranks_favour(gains),
            p_holm=p_holm,
        )
    return standings


def _section(stored_sets: list[_StoredSet], tested: Metric, manifest: Manifest) -> Section:
    columns = {name: manifest.columns[name] for name in stored_sets[0].folds if name != BASELINE}
    references = reference_columns(manifest.reference, columns)
    metrics = _available_metrics(stored_sets, tested)
    sets = [_set_result(stored, tested, metrics, references) for stored in stored_sets]
    # A metric in the target's unit cannot be compared across data sets.
    ranked_by = next(metric for metric in (tested, *metrics) if metric.is_unitless)
    merits = np.array([[dataset.merit(name, ranked_by) for name in columns] for dataset in sets])
    merits = merits[np.isfinite(merits).all(axis=1)]
    return Section(
        tested,
        sets,
        columns,
        references,
        ranked_sets=len(merits),
        ranked_by=ranked_by,
        standings=_standings(merits, list(columns), references, ranked_by) if len(merits) else {},
        friedman_p=significance.friedman(merits),
    )


def shown_metric(manifest: Manifest, name: str | None, regression: bool) -> Metric:
    """The metric of that name, or else the study's own, or else the task's default.

    In a study of both tasks, a metric is meant only for the task that it suits.
    """
    has_one_task = len({record.classes is None for record in manifest.datasets if record.keys}) == 1
    for candidate in (name, manifest.metric):
        if candidate and (has_one_task or STUDY_METRICS[candidate].regression == regression):
            return chosen_metric(candidate, regression)
    # RMSE ranks methods as MSE does, which they are tuned for, but is in the target's own unit.
    return RMSE if regression else ACCURACY


def _stored_set(record: SetRecord, store: Store) -> _StoredSet | None:
    """None if any of its folds is missing, since a mean of the others could mislead."""
    folds = {}
    for name, keys in record.keys.items():
        found = [store.get(key, FoldResult) for key in keys]
        folds[name] = [fold for fold in found if fold is not None]
        if len(folds[name]) < len(keys):
            return None
    return _StoredSet(record, folds)


def summarise(manifest: Manifest, store: Store, metric: str | None = None) -> Summary:
    """The results of the manifest's study, tested in the named metric or else in its own."""
    complete_sets = []
    failures = {}
    for record in manifest.datasets:
        if record.error:
            failures[record.name] = record.error
        elif stored := _stored_set(record, store):
            complete_sets.append(stored)
        else:
            cause = "some folds are unfinished or damaged; run the same compare command again"
            failures[record.name] = f"{record.name}: {cause}"
    sections = []
    for regression in (False, True):
        sets = [stored for stored in complete_sets if (stored.record.classes is None) == regression]
        if sets:
            sections.append(_section(sets, shown_metric(manifest, metric, regression), manifest))
    return Summary(manifest, sections, failures)
