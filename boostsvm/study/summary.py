"""From stored folds to means, differences from the reference, and rankings."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from boostsvm.data.dataset import Label
from boostsvm.errors import BoostSVMError, option
from boostsvm.metrics import (
    LOG_LOSS,
    POSITIVE_METRICS,
    R2,
    STUDY_METRICS,
    Metric,
    chosen_metric,
    metrics_for,
)
from boostsvm.study import evidence, significance
from boostsvm.study.columns import references
from boostsvm.study.mcnemar import mcnemar_test
from boostsvm.study.results import BASELINE, FoldResult, Manifest, MethodColumn, SetRecord
from boostsvm.study.scores import (
    Curve,
    Score,
    Scorer,
    pooled_rows,
    pooled_tally,
    positive_code,
    row_losses,
)
from boostsvm.study.significance import DIGITS, LEVEL, Difference
from boostsvm.study.store import Store


@dataclass(frozen=True)
class MethodResult:
    folds: list[FoldResult]
    scores: dict[str, Score]
    # From its reference.
    difference: Difference | None = None
    p_holm: float | None = None

    def average(self, field: str) -> float | None:
        values = [getattr(fold, field) for fold in self.folds]
        return None if None in values else float(np.mean(values))

    @property
    def differs(self) -> bool:
        return self.p_holm is not None and self.p_holm < LEVEL


@dataclass(frozen=True)
class SetResult:
    record: SetRecord
    metric: Metric
    baseline: dict[str, Score]
    methods: dict[str, MethodResult]

    @property
    def name(self) -> str:
        return self.record.name

    @cached_property
    def curves(self) -> dict[str, Curve]:
        """The metric round by round, for the columns that have rounds."""
        scorer = Scorer(self.record)
        found = {name: scorer.curve(one.folds, self.metric) for name, one in self.methods.items()}
        return {name: curve for name, curve in found.items() if curve}

    @cached_property
    def thresholds(self) -> dict[str, dict[int, evidence.Thresholds]]:
        """By column and class, the points of the ROC and precision-recall curves."""
        rows = ((name, pooled_rows(one.folds)) for name, one in self.methods.items())
        found = {name: evidence.class_thresholds(own, self.record) for name, own in rows if own}
        return {name: curves for name, curves in found.items() if curves}

    def is_ahead(self, method: str) -> bool:
        difference = self.methods[method].difference
        return difference is not None and self.metric.merit(difference.mean) > 0

    def merit(self, method: str, metric: Metric | None = None) -> float:
        metric = metric or self.metric
        return metric.merit(self.methods[method].scores[metric.name].mean)

    def never_predicted(self) -> dict[str, list[Label]]:
        """By method, the classes that have test rows but that it predicted for none."""
        never = {}
        for method, result in self.methods.items() if self.record.classes else ():
            _, actual, predicted = pooled_tally(result.folds)
            by_class = zip(self.record.classes or (), actual * (predicted == 0), strict=False)
            never[method] = [label for label, is_missed in by_class if is_missed]
        return {method: labels for method, labels in never.items() if labels}

    def why_undefined(self) -> str | None:
        """What it is about the test rows that leaves the metric undefined for every method."""
        results = list(self.methods.values())
        if any(result.scores[self.metric.name].mean is not None for result in results):
            return None
        subject = "the test file has" if self.record.test else "the test rows have"
        if self.metric == R2:
            return f"{subject} one value of the target"
        if self.record.classes and np.count_nonzero(pooled_tally(results[0].folds).actual) == 1:
            return f"{subject} one class"
        return None

    def best(self, metric: Metric | None = None) -> list[str]:
        """The methods with the best mean: several if they tie, none if it is undefined."""
        merits = {method: self.merit(method, metric) for method in self.methods}
        top = max(merits.values())
        return [m for m in merits if math.isfinite(top) and math.isclose(merits[m], top)]


@dataclass(frozen=True)
class Standing:
    """One method over the data sets."""

    mean: float
    mean_rank: float
    wins_ties_losses: tuple[int, int, int] | None = None
    mean_gain: float | None = None
    # Whether Wilcoxon's signed ranks favour the method over its reference.
    is_ahead: bool = False
    p_holm: float | None = None


@dataclass(frozen=True)
class Section:
    """The data sets of one task, which share their metrics."""

    metric: Metric
    sets: list[SetResult]
    columns: dict[str, MethodColumn]
    # For each column that is tested, its reference.
    against: dict[str, str]
    # The sets on which the metric is defined for every method, and the metric they are ranked by.
    ranked_sets: int
    ranked_by: Metric
    standings: dict[str, Standing]
    friedman_p: float | None

    @property
    def methods(self) -> list[str]:
        return list(self.columns)

    @property
    def rivals(self) -> list[str]:
        return list(self.against)

    @property
    def metrics(self) -> list[Metric]:
        return [STUDY_METRICS[name] for name in self.sets[0].baseline]

    @property
    def variants(self) -> dict[str, list[str]]:
        """By the title of each variant, its columns."""
        found: dict[str, list[str]] = {}
        for name, column in self.columns.items():
            found.setdefault(column.variant_title, []).append(name)
        return found

    def at(self, point: int) -> list[str]:
        """Each variant's column at that point of the sweep."""
        return [name for name, column in self.columns.items() if point in column.points]


@dataclass(frozen=True)
class Summary:
    manifest: Manifest
    sections: list[Section]
    # Why each data set that is missing from the sections is missing.
    failures: dict[str, str]


def _difference_on_one_split(
    own: FoldResult, other: FoldResult, metric: Metric
) -> Difference | None:
    """By a test that pairs the test rows, if the metric has one."""
    if not (metric.is_row_mean or metric.regression):
        return None
    extra_losses = row_losses(own) - row_losses(other)
    if not metric.regression:
        wins, losses = int((extra_losses < 0).sum()), int((extra_losses > 0).sum())
        return mcnemar_test(wins, losses, len(extra_losses))
    if metric == R2:
        rows = pooled_rows([own], scored=False)
        if rows is None:
            return None
        return significance.corrected_t_test(-extra_losses / rows.truth.var(), 0)
    return significance.corrected_t_test(extra_losses, 0)


def _difference(
    own: MethodResult, other: MethodResult, metric: Metric, test_to_train: float | None
) -> Difference | None:
    ours, theirs = own.scores[metric.name], other.scores[metric.name]
    if ours.mean is None or theirs.mean is None:
        return None
    untested = Difference(ours.mean - theirs.mean, None, None, None)
    if test_to_train is None:
        return _difference_on_one_split(own.folds[0], other.folds[0], metric) or untested
    if ours.pooled or theirs.pooled:
        return untested
    values = np.array([ours.by_fold, theirs.by_fold])
    return significance.corrected_t_test(values[0] - values[1], test_to_train)


# A data set, with the folds of each of its columns.
_Stored = tuple[SetRecord, dict[str, Any]]


def _set_result(
    stored: _Stored, metric: Metric, metrics: list[Metric], against: dict[str, str]
) -> SetResult:
    (record, folds), scorer = stored, Scorer(stored[0])
    results = {
        name: MethodResult(own, {m.name: scorer.score(own, m) for m in metrics})
        for name, own in folds.items()
    }
    floor = results.pop(BASELINE).scores
    differences = {
        name: _difference(results[name], results[reference], metric, record.test_to_train)
        for name, reference in against.items()
    }
    adjusted = significance.holm([one and one.p for one in differences.values()])
    for (name, difference), p in zip(differences.items(), adjusted, strict=True):
        results[name] = replace(results[name], difference=difference, p_holm=p)
    return SetResult(record, metric, floor, results)


def _measured(stored: list[_Stored], metric: Metric) -> list[Metric]:
    """The task's metrics, and those that some data set or learner makes possible."""
    metrics = metrics_for(metric.regression)
    if any(LOG_LOSS.name in own[0].metrics for _, folds in stored for own in folds.values()):
        metrics.append(LOG_LOSS)
    if any(positive_code(record) is not None for record, _ in stored):
        metrics += POSITIVE_METRICS
    if metric not in metrics:
        lacking = option("probabilities", True) if metric == LOG_LOSS else option("positive")
        cause = f"{option('metric', metric.name)} needs {lacking}"
        raise BoostSVMError(f"{cause}; add that, or choose another metric")
    return metrics


def _section(stored: list[_Stored], metric: Metric, manifest: Manifest) -> Section:
    columns = {name: manifest.columns[name] for name in stored[0][1] if name != BASELINE}
    against, metrics = references(manifest.reference, columns), _measured(stored, metric)
    sets = [_set_result(one, metric, metrics, against) for one in stored]
    # A metric in the target's unit cannot be compared across data sets.
    ranked_by = next(one for one in (metric, *metrics) if one.span)
    merits = np.array([[one.merit(name, ranked_by) for name in columns] for one in sets])
    merits = merits[np.isfinite(merits).all(axis=1)]
    if not len(merits):
        return Section(metric, sets, columns, against, 0, ranked_by, {}, None)
    by_name, turned = dict(zip(columns, merits.T, strict=True)), ranked_by.merit
    standings = {
        name: Standing(turned(float(by_name[name].mean())), float(rank))
        for name, rank in zip(columns, significance.mean_ranks(merits), strict=True)
    }
    gains = {
        name: (by_name[name] - by_name[other]).round(DIGITS) for name, other in against.items()
    }
    adjusted = significance.holm(list(map(significance.wilcoxon, gains.values())))
    for (name, gain), p in zip(gains.items(), adjusted, strict=True):
        standings[name] = replace(
            standings[name],
            wins_ties_losses=(int(sum(gain > 0)), int(sum(gain == 0)), int(sum(gain < 0))),
            mean_gain=turned(float(gain.mean())),
            is_ahead=significance.ranks_favour(gain),
            p_holm=p,
        )
    friedman_p = significance.friedman(merits)
    return Section(metric, sets, columns, against, len(merits), ranked_by, standings, friedman_p)


def shown_metric(manifest: Manifest, name: str | None, regression: bool) -> Metric:
    """In a study of both tasks, a metric is meant for the one that it suits."""
    tasks = {record.classes is None for record in manifest.datasets if record.keys}
    for one in filter(None, (name, manifest.metric)):
        if len(tasks) == 1 or STUDY_METRICS[one].regression == regression:
            return chosen_metric(one, regression)
    return chosen_metric(None, regression)


def summarise(manifest: Manifest, store: Store, metric: str | None = None) -> Summary:
    """A data set with any fold missing is a failure: nothing is averaged over what is there."""
    by_task: dict[bool, list[_Stored]] = {False: [], True: []}
    failures = {}
    for record in manifest.datasets:
        folds = {n: [store.get(k, FoldResult) for k in keys] for n, keys in record.keys.items()}
        if record.error or any(None in results for results in folds.values()):
            cause = "some folds are unfinished or damaged; run the same compare command again"
            failures[record.name] = record.error or f"{record.name}: {cause}"
        else:
            by_task[record.classes is None].append((record, folds))
    sections = [
        _section(stored, shown_metric(manifest, metric, regression), manifest)
        for regression, stored in by_task.items()
        if stored
    ]
    return Summary(manifest, sections, failures)
