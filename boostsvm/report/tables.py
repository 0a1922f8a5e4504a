"""A study's tables of scores, standings and times."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.errors import counted
from boostsvm.metrics import POSITIVE_METRICS, Metric
from boostsvm.report.captions import (
    giveaway_text,
    positive_text,
    protocol_text,
    setup_text,
    significance_tests,
    slug,
)
from boostsvm.report.layout import ReportCell, ReportTable
from boostsvm.study.results import Manifest
from boostsvm.study.scores import Score
from boostsvm.study.significance import LEVEL, sets_needed
from boostsvm.study.summary import Section, SetResult
from boostsvm.study.wording import reference_name


class _Line(NamedTuple):
    """A row: a data set, or a point of the sweep. Several sets are averaged."""

    stubs: list[str]
    sets: list[SetResult]
    columns: list[str]


def _p_text(p: float | None, equals: str = "", below: str = "<") -> str:
    return "n/a" if p is None else f"{below}0.001" if p < 0.001 else f"{equals}{p:.3f}"


def _averaged(scores: list[Score]) -> Score:
    means = [score.mean for score in scores if score.mean is not None]
    return scores[0] if len(scores) == 1 else Score(float(np.mean(means)) if means else None)


def comparable(sets: list[SetResult], metric: Metric) -> list[SetResult]:
    """The sets to average over: those where each column that has the metric anywhere has it."""
    known = [
        {n for n, r in s.methods.items() if r.scores[metric.name].mean is not None} for s in sets
    ]
    anywhere = set().union(*known)
    return [one for one, names in zip(sets, known, strict=True) if names == anywhere] or sets[:1]


class Tables:
    """Of one section, or of one data set in it."""

    def __init__(self, manifest: Manifest, section: Section, only: SetResult | None = None) -> None:
        self._manifest, self._section = manifest, section
        self._sets = section.sets if only is None else [only]
        self._suffix = "" if only is None else f"-on-{slug(only.name)}"
        self._task = "-regression" * section.metric.regression
        self._stubs = [n.replace("_", " ").capitalize() for n in manifest.sweep] or ["Data set"]
        self.is_averaged = bool(manifest.sweep) and len(self._sets) > 1
        self.metric = section.ranked_by if self.is_averaged else section.metric

    def _lines(self, metric: Metric | None = None) -> list[_Line]:
        if not self._manifest.sweep:
            return [_Line([one.name], [one], self._section.methods) for one in self._sets]
        sets = comparable(self._sets, metric) if metric else self._sets
        points = enumerate(self._manifest.points)
        return [_Line(list(at.values()), sets, self._section.at(place)) for place, at in points]

    def _title(self, subject: str, sets: list[SetResult], spread: bool = True) -> str:
        if self.is_averaged:
            subject += f", mean of {counted(len(sets), 'data set')}"
        elif self._manifest.sweep:
            subject += f" on {sets[0].name}"
        protocol = protocol_text(self._sets, self._manifest, spread and not self.is_averaged)
        return f"{subject}, {'each ' * self.is_averaged}{protocol}"

    def _table(
        self, key: str, title: str, rows: list[list[ReportCell]], legend: str, *more: str
    ) -> ReportTable:
        """Without the variants that have no such value, unless none has or they are tested."""
        variants, lead = self._section.variants, len(self._stubs) + len(more)
        by_variant = zip(variants, list(zip(*rows, strict=True))[lead:], strict=False)
        shown = [name for name, cells in by_variant if {c.text for c in cells} != {"n/a"}]
        shown = shown if shown and key != self.metric.name else list(variants)
        places = [*range(lead), *(lead + list(variants).index(name) for name in shown)]
        return ReportTable(
            key + self._suffix,
            title,
            [*self._stubs, *more, *shown],
            [[row[place] for place in places] for row in rows],
            legend,
            setup_text(self._section, self._sets, [n for name in shown for n in variants[name]]),
            len(self._stubs),
        )

    def _mark(self, line: _Line, name: str) -> str:
        against, standing = self._section.against, self._section.standings.get(name)
        # A column that spans many rows is marked beside the reference that it met.
        if name not in against or (
            against[name] not in line.columns and len({*against.values()}) > 1
        ):
            return ""
        if not self.is_averaged:
            return "-+"[line.sets[0].is_ahead(name)] * line.sets[0].methods[name].differs
        return "-+"[standing.is_ahead] if standing and (standing.p_holm or 1) < LEVEL else ""

    def _score_cells(self, line: _Line, metric: Metric) -> list[ReportCell]:
        scores = [
            _averaged([one.methods[name].scores[metric.name] for one in line.sets])
            for name in line.columns
        ]
        # Means that print alike are marked alike.
        top = max((score.mean for score in scores), key=metric.merit)
        best = metric.text(top) if top is not None and len(scores) > 1 else None
        return [
            ReportCell(
                metric.text(score.mean) + " (pooled)" * score.pooled,
                "" if score.sd is None else metric.text(score.sd),
                metric.text(score.mean) == best,
                self._mark(line, name) if metric == self.metric else "",
            )
            for name, score in zip(line.columns, scores, strict=True)
        ]

    def _marks_legend(self) -> str:
        section = self._section
        test = "Wilcoxon's test" if self.is_averaged else significance_tests(self._sets)
        if not (section.rivals and test):
            return ""
        if self.is_averaged and section.ranked_sets < sets_needed(len(section.rivals)):
            return f"The data sets are too few to test {len(section.rivals)} such means."
        family = f" over {len(section.rivals)} comparisons" * bool(self._manifest.sweep)
        claim = f"a significant win or loss against {reference_name(section, self._manifest)}"
        return f"+ or - marks {claim}: {test}, Holm{family}, 5% level."

    def scores(self, metric: Metric) -> ReportTable:
        lines, floor = self._lines(metric), "Mean" if metric.regression else "Majority"
        floors = [
            metric.text(_averaged([one.baseline[metric.name] for one in line.sets]).mean)
            for line in lines
        ]
        # Down a sweep, the baseline would only repeat itself.
        has_floor = not self._manifest.sweep and set(floors) != {"n/a"}
        rows = [
            [*map(ReportCell, line.stubs + [text] * has_floor), *self._score_cells(line, metric)]
            for line, text in zip(lines, floors, strict=True)
        ]
        notes = [self._marks_legend() if metric == self.metric else ""]
        if not has_floor and floors[0] != "n/a":
            notes.append(f"The {floor.lower()} baseline scores {floors[0]}.")
        if metric in POSITIVE_METRICS:
            notes.append(positive_text(self._sets))
        notes.append(giveaway_text(self._sets))
        title, legend = self._title(metric.heading, lines[0].sets), " ".join(filter(None, notes))
        return self._table(metric.name, title, rows, legend, *[floor] * has_floor)

    def positive_class(self) -> ReportTable:
        rows = [
            [*map(ReportCell, [*line.stubs, word]), *self._score_cells(line, metric)]
            for line in self._lines(POSITIVE_METRICS[0])
            if line.sets[0].baseline[POSITIVE_METRICS[0].name].mean is not None
            for word, metric in zip(
                ("sensitivity", "specificity", "F1"), POSITIVE_METRICS, strict=True
            )
        ]
        sets = comparable(self._sets, POSITIVE_METRICS[0])
        title = self._title("Sensitivity, specificity and the positive class's F1 (%)", sets)
        table = self._table("positive-class", title, rows, positive_text(self._sets), "Measure")
        return replace(table, stubs=table.stubs + 1)

    def _averages(self, field: str, subject: str, digits: int, legend: str = "") -> ReportTable:
        def cell(line: _Line, name: str) -> ReportCell:
            mean = _averaged([Score(one.methods[name].average(field)) for one in line.sets]).mean
            return ReportCell("n/a" if mean is None else f"{mean:.{digits}f}")

        rows = [
            [*map(ReportCell, line.stubs), *(cell(line, name) for name in line.columns)]
            for line in self._lines()
        ]
        title = self._title(subject, self._sets, spread=False)
        return self._table(field + self._task, title, rows, legend)

    def costs(self) -> list[ReportTable]:
        folds = [f for one in self._sets for result in one.methods.values() for f in result.folds]
        legend = "Each time includes that of the search, which methods may share."
        if any(fold.is_cut for fold in folds):
            legend += " A model cut from a run of more rounds has its share of that run's time."
        return [
            self._averages("seconds", "Seconds to tune and train once", 2, legend),
            self._averages("members", "Members kept", 1),
        ]

    def standings(self) -> ReportTable:
        section, metric, rows = self._section, self._section.ranked_by, []
        for name, one in section.standings.items():
            column, tested = section.columns[name], ["", "", ""]
            if one.wins_ties_losses is not None:
                record = "/".join(map(str, one.wins_ties_losses))
                tested = [metric.text(one.mean_gain, "+"), record, _p_text(one.p_holm)]
            stubs = [column.variant_title, *(column.at.get(n, "") for n in self._manifest.sweep)]
            figures = [metric.text(one.mean), f"{one.mean_rank:.2f}"]
            rows.append(list(map(ReportCell, [*stubs, *figures, *tested])))
        notes = []
        if section.rivals:
            reference = reference_name(section, self._manifest)
            notes.append(
                f"Difference, wins/ties/losses and p (Wilcoxon, Holm) are against {reference}."
            )
        if section.friedman_p is not None:
            notes.append(f"Friedman test: p {_p_text(section.friedman_p, '= ', '< ')}.")
        stubs = ["Method", *self._stubs[: len(self._manifest.sweep)]]
        protocol = protocol_text(section.sets, self._manifest, spread=False)
        return ReportTable(
            f"{metric.name}-ranks",
            f"{metric.heading} over {section.ranked_sets} data sets, each {protocol}",
            [*stubs, "Mean", "Rank", "Difference", "W/T/L", "p"],
            rows,
            " ".join(notes),
            setup_text(section, section.sets),
            len(stubs),
        )
