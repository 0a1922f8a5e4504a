"""A regression's predictions for the held-out rows, against their true values."""

from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import shortened
from boostsvm.report.plots.panels import panel_grid
from boostsvm.report.plots.points import add_cloud, add_mean
from boostsvm.study.pooling import pooled_rows
from boostsvm.study.summary import Section, SetResult


def sets_with_numbers(section: Section) -> list[SetResult]:
    """The regressions whose predictions were stored."""
    return [
        dataset
        for dataset in section.sets
        if dataset.record.classes is None
        and all(result.folds[0].held_out for result in dataset.methods.values())
    ]


def _draw_cloud(axes: Any, dataset: SetResult, name: str, number: int, panels: int) -> None:
    rows = pooled_rows(dataset.methods[name].folds, with_scores=False)
    if rows is None:
        return
    add_cloud(axes, rows.truth, rows.outcome, number, panels)
    # The diagonal is where exact predictions lie.
    ends = [rows.truth.min(), rows.truth.max()]
    axes.plot(ends, ends, color="gray", linewidth=0.6, zorder=0)
    # Large numbers side by side would run into each other.
    axes.locator_params(nbins=3)


def predicted_figure(section: Section, files: dict[str, bytes]) -> None:
    """A panel for each data set; or for a lone set, a panel for each method."""
    sets = sets_with_numbers(section)
    names = featured_columns(section)
    titles = [section.columns[name].title for name in names]
    if len(sets) == 1:
        x_label = f"True value in {shortened(sets[0].name)}"
        with panel_grid(titles, x_label, "Predicted value", files) as (panels, _):
            for number, (axes, name) in enumerate(zip(panels, names, strict=True)):
                if number:
                    axes.sharey(panels[0])
                _draw_cloud(axes, sets[0], name, number, len(panels))
        return
    set_names = [dataset.name for dataset in sets]
    with panel_grid(set_names, "True value", "Predicted value", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            for number, name in enumerate(names):
                _draw_cloud(axes, dataset, name, number, len(panels))
        for number, title in enumerate(titles):
            # This mark lies nowhere, and is only for the legend, where a faint one would not show.
            legend[title] = add_mean(panels[0], np.nan, np.nan, number)
