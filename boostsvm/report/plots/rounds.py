"""The metric round by round, with a panel for each data set."""

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import line_style
from boostsvm.report.plots.panels import ERROR_BARS, marker_positions, metric_label, panel_grid
from boostsvm.study.scores import Curve, Score
from boostsvm.study.summary import Section


def _level_line(score: Score, rounds: int) -> Curve:
    """For a method without rounds, such as the plain SVM."""
    means = np.full(rounds, score.mean, float)
    errors = np.full(rounds, score.error, float)
    return Curve(np.arange(1, rounds + 1), means, errors)


def rounds_figure(section: Section, files: dict[str, bytes]) -> None:
    names = featured_columns(section)
    titles = [dataset.name for dataset in section.sets]
    y_label = metric_label(section, section.metric)
    with panel_grid(titles, "Rounds", y_label, files) as (panels, legend):
        for axes, dataset in zip(panels, section.sets, strict=True):
            last_rounds = [
                dataset.curves[name].rounds[-1] for name in names if name in dataset.curves
            ]
            last_round = max([2, *last_rounds])
            for number, name in enumerate(names):
                score = dataset.methods[name].scores[section.metric.name]
                curve = dataset.curves.get(name) or _level_line(score, last_round)
                markers = marker_positions(curve.rounds, number, len(names))
                style = line_style(number) | ERROR_BARS
                drawn = axes.errorbar(*curve, markevery=markers, errorevery=markers, **style)
                if not np.isnan(curve.mean).all():
                    legend[section.columns[name].title] = drawn[0]
            axes.xaxis.get_major_locator().set_params(integer=True)
