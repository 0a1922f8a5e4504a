"""A regression's predictions for the held-out rows, against their true values."""

from typing import Any

import numpy as np

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import shortened
from boostsvm.report.plots.panels import panel_grid
from boostsvm.report.plots.points import add_cloud, add_mean
from boostsvm.study.pooling import HeldOutRows, pooled_rows
from boostsvm.study.summary import Section, SetResult
from boostsvm.support.arrays import Floats

# With more panels than this, there is no room for long numbers on both axes.
_MAX_ROOMY_PANELS = 9


def sets_with_numbers(section: Section) -> list[SetResult]:
    """The regressions whose predictions were stored."""
    return [
        dataset
        for dataset in section.sets
        if dataset.record.classes is None
        and all(result.folds[0].held_out for result in dataset.methods.values())
    ]


def _held_out(dataset: SetResult, name: str) -> HeldOutRows:
    rows = pooled_rows(dataset.methods[name].folds, with_scores=False)
    assert rows is not None
    return rows


def _add_diagonal(axes: Any, truth: Floats) -> None:
    """The line on which exact predictions lie."""
    ends = [truth.min(), truth.max()]
    axes.plot(ends, ends, color="gray", linewidth=0.6, zorder=0)
    # More ticks would run into each other where the numbers are long.
    axes.locator_params(nbins=3)


def _keep_two_numbers(axes: Any) -> None:
    """The diagonal shows that both axes have one scale, so the outer ticks of one will do."""
    axes.set_yticks([])
    left, right = axes.get_xlim()
    ticks = [tick for tick in axes.get_xticks() if left <= tick <= right]
    axes.set_xticks(ticks[:1] + ticks[-1:])


def _panel_for_each_method(section: Section, dataset: SetResult, files: dict[str, bytes]) -> None:
    names = featured_columns(section)
    titles = [section.columns[name].title for name in names]
    x_label = f"True value in {shortened(dataset.name)}"
    with panel_grid(titles, x_label, "Predicted value", files) as (panels, _):
        for number, (axes, name) in enumerate(zip(panels, names, strict=True)):
            if number:
                axes.sharey(panels[0])
            rows = _held_out(dataset, name)
            add_cloud(axes, rows.truth, rows.outcome, number, len(panels))
            _add_diagonal(axes, rows.truth)


def _panel_for_each_set(section: Section, sets: list[SetResult], files: dict[str, bytes]) -> None:
    names = featured_columns(section)
    titles = [dataset.name for dataset in sets]
    with panel_grid(titles, "True value", "Predicted value", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            for number, name in enumerate(names):
                rows = _held_out(dataset, name)
                # The methods take turns at the rows, or the last one's points would hide the rest.
                turns = np.argsort(rows.truth, kind="stable")[number :: len(names)]
                add_cloud(axes, rows.truth[turns], rows.outcome[turns], number, len(panels))
            _add_diagonal(axes, rows.truth)
            if len(panels) > _MAX_ROOMY_PANELS:
                _keep_two_numbers(axes)
        for number, name in enumerate(names):
            # This mark lies nowhere, and is only for the legend, where a faint one would not show.
            legend[section.columns[name].title] = add_mean(panels[0], np.nan, np.nan, number)


def predicted_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = sets_with_numbers(section)
    if len(sets) == 1:
        _panel_for_each_method(section, sets[0], files)
    else:
        _panel_for_each_set(section, sets, files)
