"""The tables with a column for each method: scores, seconds and members."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.errors import counted
from boostsvm.metrics import POSITIVE_METRICS, SENSITIVITY, Metric
from boostsvm.report.captions import (
    giveaway_text,
    positive_text,
    protocol_text,
    setup_text,
    significance_tests,
    slug,
)
from boostsvm.report.layout.table import ReportCell, ReportTable
from boostsvm.study.results import Manifest
from boostsvm.study.scores import Score
from boostsvm.study.significance import sets_needed
from boostsvm.study.summary import Section, SetResult, comparable_sets
from boostsvm.study.wording import reference_name

# What the rows of the positive class's table call each of POSITIVE_METRICS.
_POSITIVE_MEASURES = ("sensitivity", "specificity", "F1")


class _Row(NamedTuple):
    """What a table's row is about: a data set, or a point of the sweep."""

    # The texts of the cells that name the row.
    names: list[str]
    # If there are several data sets, the row shows their mean.
    sets: list[SetResult]
    # The study's column for each variant.
    columns: list[str]


def setting_headers(manifest: Manifest) -> list[str]:
    return [setting.replace("_", " ").capitalize() for setting in manifest.sweep]


def _averaged(scores: list[Score]) -> Score:
    if len(scores) == 1:
        return scores[0]
    means = [score.mean for score in scores if score.mean is not None]
    return Score(float(np.mean(means)) if means else None)


def _sign(is_win: bool) -> str:
    return "+" if is_win else "-"


class Tables:
    """Makes the tables of a section, or of `only` one data set in it."""

    def __init__(self, manifest: Manifest, section: Section, only: SetResult | None = None) -> None:
        self._manifest = manifest
        self._section = section
        self._sets = section.sets if only is None else [only]
        self._key_suffix = "" if only is None else f"-on-{slug(only.name)}"
        self._name_headers = setting_headers(manifest) or ["Data set"]
        # A sweep's rows are its points, so each cell is a mean over the data sets.
        self.is_averaged = bool(manifest.sweep) and len(self._sets) > 1
        # The metric of the main table, in which significant differences are marked.
        self.metric = section.ranked_by if self.is_averaged else section.metric

    def _rows(self, metric: Metric | None = None) -> list[_Row]:
        section = self._section
        if not self._manifest.sweep:
            return [_Row([dataset.name], [dataset], section.methods) for dataset in self._sets]
        sets = comparable_sets(self._sets, metric) if metric else self._sets
        return [
            _Row(list(point.values()), sets, section.columns_at(number))
            for number, point in enumerate(self._manifest.points)
        ]

    def _title(self, subject: str, sets: list[SetResult], shows_sd: bool = True) -> str:
        if self.is_averaged:
            protocol = protocol_text(self._sets, self._manifest, shows_sd=False)
            return f"{subject}, mean of {counted(len(sets), 'data set')}, each {protocol}"
        if self._manifest.sweep:
            subject += f" on {sets[0].name}"
        return f"{subject}, {protocol_text(self._sets, self._manifest, shows_sd)}"

    def _table(
        self,
        key: str,
        title: str,
        rows: list[list[ReportCell]],
        legend: str,
        extra_headers: tuple[str, ...] = (),
    ) -> ReportTable:
        """Each row has its names, then a cell for each extra header, then one for each variant."""
        leading_headers = [*self._name_headers, *extra_headers]
        variants = self._section.variants
        positions = {variant: place for place, variant in enumerate(variants, len(leading_headers))}
        shown = [
            variant
            for variant, position in positions.items()
            if any(row[position].text != "n/a" for row in rows)
        ]
        # A variant without any value is left out, except from the main table.
        if not shown or key == self.metric.name:
            shown = list(variants)
        kept = [*range(len(leading_headers)), *(positions[variant] for variant in shown)]
        shown_columns = [name for variant in shown for name in variants[variant]]
        return ReportTable(
            key + self._key_suffix,
            title,
            headers=[*leading_headers, *shown],
            rows=[[row[position] for position in kept] for row in rows],
            legend=legend,
            setup=setup_text(self._section, self._sets, shown_columns),
            name_columns=len(self._name_headers),
        )

    def _significance_mark(self, row: _Row, name: str) -> str:
        references = self._section.references
        if name not in references:
            return ""
        # A column that appears in many rows is marked only beside the reference that it met.
        if references[name] not in row.columns and len(set(references.values())) > 1:
            return ""
        if self.is_averaged:
            standing = self._section.standings.get(name)
            return _sign(standing.is_ahead) if standing and standing.is_significant else ""
        dataset = row.sets[0]
        return _sign(dataset.is_ahead(name)) if dataset.methods[name].is_significant else ""

    def _score_cells(self, row: _Row, metric: Metric) -> list[ReportCell]:
        scores = [
            _averaged([dataset.methods[name].scores[metric.name] for dataset in row.sets])
            for name in row.columns
        ]
        best_mean = max((score.mean for score in scores), key=metric.merit)
        has_best = best_mean is not None and len(scores) > 1
        cells = []
        for name, score in zip(row.columns, scores, strict=True):
            mean = metric.text(score.mean)
            cell = ReportCell(
                f"{mean} (pooled)" if score.pooled else mean,
                spread="" if score.sd is None else metric.text(score.sd),
                # Means that print alike are marked alike.
                is_best=has_best and mean == metric.text(best_mean),
                mark=self._significance_mark(row, name) if metric == self.metric else "",
            )
            cells.append(cell)
        return cells

    def _marks_legend(self) -> str:
        section = self._section
        comparisons = len(section.rivals)
        test = "Wilcoxon's test" if self.is_averaged else significance_tests(self._sets)
        if not (comparisons and test):
            return ""
        if self.is_averaged and section.ranked_sets < sets_needed(comparisons):
            return f"The data sets are too few to test {comparisons} such means."
        correction = f"Holm over {comparisons} comparisons" if self._manifest.sweep else "Holm"
        claim = f"a significant win or loss against {reference_name(section, self._manifest)}"
        return f"+ or - marks {claim}: {test}, {correction}, 5% level."

    def scores(self, metric: Metric) -> ReportTable:
        rows = self._rows(metric)
        baseline_name = "Mean" if metric.regression else "Majority"
        baselines = [
            metric.text(_averaged([dataset.baseline[metric.name] for dataset in row.sets]).mean)
            for row in rows
        ]
        # Down a sweep the baseline would only repeat itself, so a note gives it instead.
        has_baseline_column = not self._manifest.sweep and set(baselines) != {"n/a"}
        cells = []
        for row, baseline in zip(rows, baselines, strict=True):
            texts = [*row.names, baseline] if has_baseline_column else row.names
            cells.append([*map(ReportCell, texts), *self._score_cells(row, metric)])
        notes = []
        if metric == self.metric:
            notes.append(self._marks_legend())
        if not has_baseline_column and baselines[0] != "n/a":
            notes.append(f"The {baseline_name.lower()} baseline scores {baselines[0]}.")
        if metric in POSITIVE_METRICS:
            notes.append(positive_text(self._sets))
        notes.append(giveaway_text(self._sets))
        return self._table(
            metric.name,
            self._title(metric.heading, rows[0].sets),
            cells,
            legend=" ".join(filter(None, notes)),
            extra_headers=(baseline_name,) if has_baseline_column else (),
        )

    def positive_class(self) -> ReportTable:
        cells = [
            [*map(ReportCell, [*row.names, measure]), *self._score_cells(row, metric)]
            for row in self._rows(SENSITIVITY)
            if row.sets[0].has_positive_class
            for measure, metric in zip(_POSITIVE_MEASURES, POSITIVE_METRICS, strict=True)
        ]
        subject = "Sensitivity, specificity and the positive class's F1 (%)"
        title = self._title(subject, comparable_sets(self._sets, SENSITIVITY))
        table = self._table("positive-class", title, cells, positive_text(self._sets), ("Measure",))
        return replace(table, name_columns=table.name_columns + 1)

    def _averages(self, field: str, subject: str, decimals: int, legend: str = "") -> ReportTable:
        """A table of the mean over the folds of that field of FoldResult."""

        def cell(row: _Row, name: str) -> ReportCell:
            by_set = [Score(dataset.methods[name].average(field)) for dataset in row.sets]
            mean = _averaged(by_set).mean
            return ReportCell("n/a" if mean is None else f"{mean:.{decimals}f}")

        cells = [
            [*map(ReportCell, row.names), *(cell(row, name) for name in row.columns)]
            for row in self._rows()
        ]
        key = f"{field}-regression" if self._section.metric.regression else field
        return self._table(key, self._title(subject, self._sets, shows_sd=False), cells, legend)

    def costs(self) -> list[ReportTable]:
        """The tables of seconds and of members."""
        results = [result for dataset in self._sets for result in dataset.methods.values()]
        legend = "Each time includes that of the search, which methods may share."
        if any(fold.is_cut for result in results for fold in result.folds):
            legend += " A model cut from a run of more rounds has its share of that run's time."
        return [
            self._averages("seconds", "Seconds to tune and train once", decimals=2, legend=legend),
            self._averages("members", "Members kept", decimals=1),
        ]
