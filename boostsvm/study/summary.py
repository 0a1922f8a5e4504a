"""A study's results, as reports read them. `summarising.py` computes them from the stored folds.

A Summary has a Section for each task, which has a SetResult for each data set, which has a
MethodResult for each of the study's columns. A column is a method at some settings.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boostsvm.data.dataset import Label
from boostsvm.metrics import LOG_LOSS, R2, SENSITIVITY, STUDY_METRICS, Metric
from boostsvm.study.bias_variance import Decomposition, decomposition
from boostsvm.study.diversity import MeanDiversity, mean_diversity
from boostsvm.study.evidence import Reliability, Thresholds, class_thresholds, reliability
from boostsvm.study.importance import PooledImportance, pooled_importance
from boostsvm.study.pooling import pooled_rows, pooled_tally
from boostsvm.study.results import FoldResult, Manifest, MethodColumn, SetRecord
from boostsvm.study.scores import Curve, Score, Scorer
from boostsvm.study.significance import Difference, is_significant


@dataclass(frozen=True)
class MethodResult:
    """One column on one data set."""

    folds: list[FoldResult]
    # By the metric's name.
    scores: dict[str, Score]
    # The column's score minus its reference's.
    difference: Difference | None = None
    # That difference's p, after Holm's correction for all columns that are tested.
    p_holm: float | None = None
    # For a study's only column, its score minus that of the majority class or the mean target.
    over_baseline: Difference | None = None

    def average(self, field: str) -> float | None:
        """The mean over the folds of that field of FoldResult, if every fold has it."""
        values = [getattr(fold, field) for fold in self.folds]
        return None if None in values else float(np.mean(values))

    @property
    def is_significant(self) -> bool:
        return is_significant(self.p_holm)


@dataclass(frozen=True)
class SetResult:
    """All columns on one data set."""

    record: SetRecord
    # The metric that is tested.
    metric: Metric
    # The scores of always predicting the commonest class or the mean, by the metric's name.
    baseline: dict[str, Score]
    # By the column's name.
    methods: dict[str, MethodResult]

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def _any_folds(self) -> list[FoldResult]:
        """The folds of some column. All columns test the same rows."""
        return next(iter(self.methods.values())).folds

    @property
    def is_tested(self) -> bool:
        """Whether any column's difference from its reference has a p."""
        return any(result.p_holm is not None for result in self.methods.values())

    @property
    def has_positive_class(self) -> bool:
        """Only for a study that names a positive class."""
        return self.baseline[SENSITIVITY.name].mean is not None

    @cached_property
    def curves(self) -> dict[str, Curve]:
        """The metric round by round, for the columns that have rounds."""
        scorer = Scorer(self.record, self._any_folds)
        curves = {}
        for name, result in self.methods.items():
            if curve := scorer.curve(result.folds, self.metric):
                curves[name] = curve
        return curves

    @cached_property
    def thresholds(self) -> dict[str, dict[int, Thresholds]]:
        """By column and class, the points of the ROC and precision-recall curves."""
        found = {}
        for name, result in self.methods.items():
            rows = pooled_rows(result.folds)
            if rows and (by_class := class_thresholds(rows, self.record)):
                found[name] = by_class
        return found

    @cached_property
    def reliabilities(self) -> dict[str, Reliability]:
        """For the columns that have probabilities: how well those match what happened."""
        found = {}
        for name, result in self.methods.items():
            if LOG_LOSS.name in result.folds[0].metrics and (rows := pooled_rows(result.folds)):
                found[name] = reliability(rows, self.record)
        return found

    @cached_property
    def diversities(self) -> dict[str, MeanDiversity]:
        """For the columns that are votes: how good their members are, and how they differ."""
        means = {name: mean_diversity(result.folds) for name, result in self.methods.items()}
        return {name: mean for name, mean in means.items() if mean}

    @cached_property
    def decompositions(self) -> dict[str, Decomposition]:
        """By column, the bias and variance in its error. It takes several repeats."""
        parts = {name: decomposition(result.folds) for name, result in self.methods.items()}
        return {name: found for name, found in parts.items() if found}

    @cached_property
    def importances(self) -> dict[str, PooledImportance]:
        """By column of the study, if it asked: the importance of the data's columns."""
        width = self.record.features or 0
        found = {name: pooled_importance(one.folds, width) for name, one in self.methods.items()}
        return {name: importance for name, importance in found.items() if importance}

    def is_ahead(self, method: str) -> bool:
        """Whether the column beats its reference, significantly or not."""
        difference = self.methods[method].difference
        return difference is not None and self.metric.merit(difference.mean) > 0

    def merit(self, method: str, metric: Metric | None = None) -> float:
        metric = metric or self.metric
        return metric.merit(self.methods[method].scores[metric.name].mean)

    def measured_methods(self, metric: Metric) -> set[str]:
        """The columns for which the metric is defined."""
        results = self.methods.items()
        return {name for name, result in results if result.scores[metric.name].mean is not None}

    def never_predicted(self) -> dict[str, list[Label]]:
        """By column, the classes that have test rows but that it predicted for none."""
        if not self.record.classes:
            return {}
        missed = {}
        for name, result in self.methods.items():
            tally = pooled_tally(result.folds)
            labels = [
                label
                for code, label in enumerate(self.record.classes)
                if tally.actual[code] and not tally.predicted[code]
            ]
            if labels:
                missed[name] = labels
        return missed

    def why_undefined(self) -> str | None:
        """What it is about the test rows that leaves the metric undefined for every method."""
        if self.measured_methods(self.metric):
            return None
        subject = "the test file has" if self.record.test else "the test rows have"
        if self.metric == R2:
            return f"{subject} one value of the target"
        if self.record.classes and np.count_nonzero(pooled_tally(self._any_folds).actual) == 1:
            return f"{subject} one class"
        return None

    def best_methods(self) -> list[str]:
        """The columns with the best mean: several if they tie, and none if it is undefined."""
        merits = {name: self.merit(name) for name in self.methods}
        top = max(merits.values())
        if not math.isfinite(top):
            return []
        return [name for name, merit in merits.items() if math.isclose(merit, top)]


def comparable_sets(sets: list[SetResult], metric: Metric) -> list[SetResult]:
    """The data sets to average over, so that every column's mean is of the same ones.

    These are the sets on which the metric is defined for each column that has it anywhere.
    """
    anywhere = set().union(*(dataset.measured_methods(metric) for dataset in sets))
    return [dataset for dataset in sets if dataset.measured_methods(metric) == anywhere] or sets[:1]


@dataclass(frozen=True)
class Standing:
    """One column over all data sets. The fields with defaults compare it with its reference."""

    mean: float
    mean_rank: float
    wins_ties_losses: tuple[int, int, int] | None = None
    mean_gain: float | None = None
    # Whether Wilcoxon's signed ranks favour the column over its reference.
    is_ahead: bool = False
    p_holm: float | None = None

    @property
    def is_significant(self) -> bool:
        return is_significant(self.p_holm)


@dataclass(frozen=True)
class Section:
    """The data sets of one task, which share their metrics."""

    # The metric that is tabulated and tested on each data set.
    metric: Metric
    sets: list[SetResult]
    columns: dict[str, MethodColumn]
    # For each column that is tested, the column that it is tested against.
    references: dict[str, str]
    # How many data sets are ranked: those on which `ranked_by` is defined for every column.
    ranked_sets: int
    # The metric that compares data sets. It is R² where `metric` is in the target's unit.
    ranked_by: Metric
    standings: dict[str, Standing]
    friedman_p: float | None

    @property
    def methods(self) -> list[str]:
        """The names of all columns."""
        return list(self.columns)

    @property
    def rivals(self) -> list[str]:
        """The names of the columns that are tested against a reference."""
        return list(self.references)

    @property
    def metrics(self) -> list[Metric]:
        """Every metric that the results have."""
        return [STUDY_METRICS[name] for name in self.sets[0].baseline]

    @property
    def variants(self) -> dict[str, list[str]]:
        """The names of each variant's columns, by the variant's title."""
        found: dict[str, list[str]] = {}
        for name, column in self.columns.items():
            found.setdefault(column.variant_title, []).append(name)
        return found

    def columns_at(self, point: int) -> list[str]:
        """The name of each variant's column at that point of the sweep."""
        return [name for name, column in self.columns.items() if point in column.points]


@dataclass(frozen=True)
class Summary:
    manifest: Manifest
    sections: list[Section]
    # For each data set that has no results, the reason.
    failures: dict[str, str]

    @property
    def sets(self) -> list[SetResult]:
        return [dataset for section in self.sections for dataset in section.sets]
