"""The tables with a column for each method: scores, seconds and members."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.errors import counted
from boostsvm.metrics import POSITIVE_METRICS, SENSITIVITY, Metric
from boostsvm.report.captions import (
    caption_for,
    reference_in_caption,
    slug,
    tests_text,
)
from boostsvm.report.layout.table import Caption, ReportCell, ReportTable
from boostsvm.study.opponents import baseline_name
from boostsvm.study.results import Manifest
from boostsvm.study.scores import Score
from boostsvm.study.significance import sets_needed
from boostsvm.study.summary import Section, SetResult, comparable_sets

# What the rows of the positive class's table call each of POSITIVE_METRICS.
_POSITIVE_MEASURES = ("sensitivity", "specificity", "F1")


class _Row(NamedTuple):
    """What a table's row is about: a data set, a point of the sweep, or the mean of the sets."""

    # The texts of the cells that name the row.
    names: list[str]
    # If there are several data sets, the row shows their mean.
    sets: list[SetResult]
    # The study's column for each variant.
    columns: list[str]
    # The metric of its scores.
    metric: Metric


def setting_headers(manifest: Manifest) -> list[str]:
    return [setting.replace("_", " ").capitalize() for setting in manifest.sweep]


def _averaged(scores: list[Score]) -> Score:
    if len(scores) == 1:
        return scores[0]
    means = [score.mean for score in scores if score.mean is not None]
    return Score(float(np.mean(means)) if means else None)


def _sign(is_win: bool) -> str:
    return "+" if is_win else "-"


def _spread_text(score: Score, metric: Metric) -> str:
    """The standard deviation over the folds; or for a single split, the interval."""
    sd, low, high = (
        metric.text(value, like=score.mean) for value in (score.sd, score.low, score.high)
    )
    if score.sd is not None:
        return f"± {sd}"
    return f"[{low}, {high}]" if len(score.by_fold) == 1 and score.low is not None else ""


def _baseline_text(row: _Row) -> str:
    scores = [dataset.baseline[row.metric.name] for dataset in row.sets]
    return row.metric.text(_averaged(scores).mean)


def _positive_class_text(sets: list[SetResult]) -> str:
    labels = {str(dataset.record.positive) for dataset in sets if dataset.has_positive_class}
    return f"The positive class is {labels.pop()}." if len(labels) == 1 else ""


class MethodTables:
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

    def _rows(self, metric: Metric, sets: list[SetResult]) -> list[_Row]:
        section = self._section
        if not self._manifest.sweep:
            return [_Row([dataset.name], [dataset], section.methods, metric) for dataset in sets]
        return [
            _Row(list(point.values()), sets, section.columns_at(number), metric)
            for number, point in enumerate(self._manifest.points)
        ]

    def _mean_row(self, metric: Metric) -> _Row | None:
        """None in a sweep, whose rows are means already, and where there is one data set."""
        label = "Mean"
        if not metric.is_unitless:
            # A mean in the targets' units would be that of the set with the largest numbers.
            metric = self._section.ranked_by
            label = f"Mean {metric.title}"
        sets = comparable_sets(self._sets, metric)
        if self._manifest.sweep or len(sets) < 2:
            return None
        if len(sets) < len(self._sets):
            label += f" of {len(sets)}"
        return _Row([label], sets, self._section.methods, metric)

    def _subject(self, what: str, sets: list[SetResult]) -> str:
        if self.is_averaged:
            return f"{what}, mean of {counted(len(sets), 'data set')}"
        return f"{what} on {sets[0].name}" if self._manifest.sweep else what

    def _table(
        self,
        key: str,
        caption: Caption,
        rows: list[list[ReportCell]],
        extra_headers: tuple[str, ...] = (),
    ) -> ReportTable:
        """Each row has its names, then a cell for each extra header, then one for each variant."""
        leading_headers = [*self._name_headers, *extra_headers]
        variants = self._section.variants
        positions = {variant: place for place, variant in enumerate(variants, len(leading_headers))}
        # A variant without any value is left out, except from the main table.
        shown = [
            variant
            for variant, position in positions.items()
            if key == self.metric.name or any(row[position].text != "n/a" for row in rows)
        ]
        kept = [*range(len(leading_headers)), *(positions[variant] for variant in shown)]
        return ReportTable(
            key + self._key_suffix,
            caption,
            headers=[*leading_headers, *shown],
            rows=[[row[position] for position in kept] for row in rows] if shown else [],
            name_columns=len(self._name_headers),
        )

    def _significance_mark(self, row: _Row, name: str) -> str:
        references = self._section.references
        if name not in references:
            return ""
        # A column that appears in many rows is marked only beside the reference that it met.
        if references[name] not in row.columns and len(set(references.values())) > 1:
            return ""
        if len(row.sets) > 1:
            standing = self._section.standings.get(name)
            return _sign(standing.is_ahead) if standing and standing.is_significant else ""
        dataset = row.sets[0]
        return _sign(dataset.is_ahead(name)) if dataset.methods[name].is_significant else ""

    def _score_cells(self, row: _Row, is_marked: bool) -> list[ReportCell]:
        metric = row.metric
        scores = [
            _averaged([dataset.methods[name].scores[metric.name] for dataset in row.sets])
            for name in row.columns
        ]
        means = [score.mean for score in scores if score.mean is not None]
        best_text = metric.text(max(means, key=metric.merit)) if len(means) > 1 else None
        cells = []
        for name, score in zip(row.columns, scores, strict=True):
            mean = metric.text(score.mean)
            cell = ReportCell(
                mean,
                spread="(pooled)" if score.pooled else _spread_text(score, metric),
                # Means that print alike are marked alike.
                is_best=mean == best_text,
                mark=self._significance_mark(row, name) if is_marked else "",
            )
            cells.append(cell)
        return cells

    def _marks_legend(self, has_marks: bool) -> tuple[str, str]:
        """What the marks mean, and a sentence that names their tests."""
        section = self._section
        comparisons = len(section.rivals)
        if not comparisons:
            return "", ""
        if self.is_averaged and section.ranked_sets < sets_needed(comparisons):
            return f"The data sets are too few to test {counted(comparisons, 'such mean')}.", ""
        reference = reference_in_caption(section)
        if has_marks:
            legend = f"+ or - marks a significant win or loss against {reference}."
        elif self.is_averaged or any(dataset.is_tested for dataset in self._sets):
            legend = f"No difference from {reference} is significant."
        else:
            return "", ""
        return legend, f"Tests: {tests_text(section, self._manifest)}."

    def _giveaway_notes(self) -> list[str]:
        """A sentence for each data set in which some features alone give the label away."""
        records = (dataset.record for dataset in self._sets)
        return [f"In {record.name}, {record.giveaway}." for record in records if record.giveaway]

    def scores(self, metric: Metric) -> ReportTable:
        sets = comparable_sets(self._sets, metric) if self._manifest.sweep else self._sets
        rows = self._rows(metric, sets)
        if mean_row := self._mean_row(metric):
            rows.append(mean_row)
        baselines = list(map(_baseline_text, rows))
        has_baseline = set(baselines) != {"n/a"}
        # Down a sweep the baseline would only repeat itself, so a note gives it instead.
        has_baseline_column = has_baseline and not self._manifest.sweep
        notes = self._giveaway_notes()
        if has_baseline and not has_baseline_column:
            notes.append(f"{baseline_name(self._section).capitalize()} scores {baselines[0]}.")

        is_marked = metric == self.metric
        cells = []
        for row, baseline in zip(rows, baselines, strict=True):
            texts = [*row.names, baseline] if has_baseline_column else row.names
            cells.append([*map(ReportCell, texts), *self._score_cells(row, is_marked)])

        legend = ""
        detail = _positive_class_text(sets) if metric in POSITIVE_METRICS else ""
        if is_marked:
            has_marks = any(cell.mark for row_cells in cells for cell in row_cells)
            legend, detail = self._marks_legend(has_marks)
        subject = self._subject(metric.heading, sets)
        caption = caption_for(subject, sets, self._manifest, legend, detail, not self.is_averaged)
        baseline_header = "Mean target" if metric.regression else "Majority"
        table = self._table(
            metric.name, caption, cells, (baseline_header,) if has_baseline_column else ()
        )
        return replace(table, notes=tuple(notes), has_mean_row=mean_row is not None)

    def positive_class(self) -> ReportTable:
        sets = [dataset for dataset in self._sets if dataset.has_positive_class] or self._sets
        cells = [
            [
                *map(ReportCell, [*row.names, measure]),
                *self._score_cells(row._replace(metric=metric), is_marked=False),
            ]
            for row in self._rows(SENSITIVITY, sets)
            for measure, metric in zip(_POSITIVE_MEASURES, POSITIVE_METRICS, strict=True)
        ]
        caption = caption_for(
            self._subject("Sensitivity, specificity and the positive class's F1 (%)", sets),
            sets,
            self._manifest,
            detail=_positive_class_text(sets),
            shows_spread=not self.is_averaged,
        )
        table = self._table("positive-class", caption, cells, ("Measure",))
        return replace(table, name_columns=table.name_columns + 1)

    def _averages(self, field: str, what: str, decimals: int, legend: str = "") -> ReportTable:
        """A table of the mean over the folds of that field of FoldResult."""

        def cell(row: _Row, name: str) -> ReportCell:
            by_set = [Score(dataset.methods[name].average(field)) for dataset in row.sets]
            mean = _averaged(by_set).mean
            return ReportCell("n/a" if mean is None else f"{mean:.{decimals}f}")

        cells = [
            [*map(ReportCell, row.names), *(cell(row, name) for name in row.columns)]
            for row in self._rows(self.metric, self._sets)
        ]
        key = f"{field}-regression" if self._section.metric.regression else field
        caption = caption_for(self._subject(what, self._sets), self._sets, self._manifest, legend)
        return self._table(key, caption, cells)

    def seconds(self) -> ReportTable:
        legend = "Each time includes that of the search, which methods may share."
        table = self._averages("seconds", "Seconds to tune and train once", 2, legend)
        results = [result for dataset in self._sets for result in dataset.methods.values()]
        if any(fold.is_cut for result in results for fold in result.folds):
            note = "A model cut from a run of more rounds has its share of that run's time."
            return replace(table, notes=(note,))
        return table

    def members(self) -> ReportTable:
        return self._averages("members", "Members kept", decimals=1)
