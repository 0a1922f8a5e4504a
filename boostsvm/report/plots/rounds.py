"""The metric round by round, with a panel for each data set.

The methods share their folds, so their errors are much alike, and bars on every line would hide
the lines. One band shows the first method's standard error; rounds.csv has them all.
"""

from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import line_style
from boostsvm.report.plots.panels import marker_positions, panel_grid
from boostsvm.study.scores import Curve, Score
from boostsvm.study.summary import Section, SetResult


def _level_line(score: Score, rounds: int) -> Curve:
    """For a method without rounds, such as the plain SVM."""
    means = np.full(rounds, score.mean, float)
    errors = np.full(rounds, score.error, float)
    return Curve(np.arange(1, rounds + 1), means, errors)


def _curves(section: Section, dataset: SetResult) -> dict[str, Curve]:
    names = featured_columns(section)
    last_rounds = [dataset.curves[name].rounds[-1] for name in names if name in dataset.curves]
    last_round = max([2, *last_rounds])
    return {
        name: dataset.curves.get(name)
        or _level_line(dataset.methods[name].scores[section.metric.name], last_round)
        for name in names
    }


def _draw_band(axes: Any, curve: Curve) -> Any:
    limits = (curve.mean - curve.error, curve.mean + curve.error)
    return axes.fill_between(curve.rounds, *limits, color="0.92", linewidth=0, zorder=0)


def rounds_figure(section: Section, files: dict[str, bytes]) -> None:
    titles = [dataset.name for dataset in section.sets]
    with panel_grid(titles, "Rounds", section.metric.heading, files) as (panels, legend):
        bands = {}
        for axes, dataset in zip(panels, section.sets, strict=True):
            curves = _curves(section, dataset)
            for number, (name, curve) in enumerate(curves.items()):
                if np.isnan(curve.mean).all():
                    continue
                title = section.columns[name].title
                markers = marker_positions(curve.rounds, number, len(curves))
                style = line_style(number)
                legend[title] = axes.plot(curve.rounds, curve.mean, markevery=markers, **style)[0]
                if number == 0 and not np.isnan(curve.error).all():
                    bands[f"{title} ± standard error"] = _draw_band(axes, curve)
            axes.xaxis.get_major_locator().set_params(integer=True)
        legend.update(bands)
