"""The κ-error diagram: a point for each pair of an ensemble's members.

A cloud that lies further left has more diverse members, and one that lies lower has better ones.
"""

from typing import Any

from boostsvm.report.captions import featured_columns
from boostsvm.report.plots.panels import panel_grid
from boostsvm.report.plots.points import add_cloud, add_mean
from boostsvm.study.diversity import kappa_error_points
from boostsvm.study.summary import Section, SetResult

# The axis of κ reaches this far beyond 0 and 1.
_MARGIN = 0.05


def _paired_columns(dataset: SetResult, names: list[str]) -> list[str]:
    """Those of the columns that are votes with a κ."""
    measured = dataset.diversities
    return [name for name in names if name in measured and measured[name].kappa is not None]


def sets_with_pairs(section: Section) -> list[SetResult]:
    names = featured_columns(section)
    return [dataset for dataset in section.sets if _paired_columns(dataset, names)]


def _draw_panel(
    axes: Any, legend: dict[str, Any], section: Section, dataset: SetResult, panels: int
) -> None:
    names = featured_columns(section)
    for name in _paired_columns(dataset, names):
        number = names.index(name)
        kappas, errors = kappa_error_points(dataset.methods[name].folds)
        add_cloud(axes, kappas, errors, number, panels)
        mean = dataset.diversities[name]
        legend[section.columns[name].title] = add_mean(axes, mean.kappa, mean.member_error, number)
    # Every panel shows κ from 0 to 1 at least, so that the clouds of all sets can be compared.
    left = min(axes.get_xlim()[0], -_MARGIN)
    ticks = [tick for tick in (-1, -0.5, 0, 0.5, 1) if tick >= left]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_xlim(left, 1 + _MARGIN)


def kappa_error_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = sets_with_pairs(section)
    titles = [dataset.name for dataset in sets]
    x_label = "κ of a pair of members (1: they always agree). The large marks are the means."
    with panel_grid(titles, x_label, "Mean error of the pair (%)", files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            _draw_panel(axes, legend, section, dataset, len(panels))
