"""Each method's bias and net variance as two bars, under a mark for its error.

The bars are not stacked, since the net variance of classes can be negative.
"""

from typing import Any

from boostsvm.report.captions import featured_columns
from boostsvm.report.figures import line_style
from boostsvm.report.plots.panels import panel_grid
from boostsvm.report.plots.points import add_mean
from boostsvm.study.summary import Section, SetResult

# A bar is this wide, where the methods are 1 apart.
_BAR_WIDTH = 0.36
# A panel has room for at least this many methods, so that a lone one does not fill it.
_LEAST_METHODS = 3


def _draw_panel(axes: Any, legend: dict[str, Any], section: Section, dataset: SetResult) -> None:
    names = featured_columns(section)
    for number, name in enumerate(names):
        parts = dataset.decompositions[name]
        colour = line_style(number)["color"]
        axes.bar(
            [number - _BAR_WIDTH / 2, number + _BAR_WIDTH / 2],
            [parts.bias, parts.net_variance],
            _BAR_WIDTH,
            color=[colour, "white"],
            edgecolor=colour,
            linewidth=0.7,
        )
        mark = add_mean(axes, number + _BAR_WIDTH / 2, parts.error, number)
        legend[section.columns[name].title] = mark
    middle = (len(names) - 1) / 2
    reach = max(len(names), _LEAST_METHODS) / 2 + 0.1
    axes.set(xticks=[], xlim=(middle - reach, middle + reach))
    axes.margins(y=0.1)
    axes.spines["bottom"].set_position("zero")


def sets_with_decompositions(section: Section) -> list[SetResult]:
    return [dataset for dataset in section.sets if dataset.decompositions]


def bias_variance_figure(section: Section, files: dict[str, bytes]) -> None:
    sets = sets_with_decompositions(section)
    titles = [dataset.name for dataset in sets]
    if section.metric.regression:
        x_label = "Filled: squared bias.   Open: variance.   Mark: their sum."
        y_label = "MSE"
    else:
        x_label = "Filled: bias.   Open: net variance.   Mark: their sum."
        y_label = "Error (%)"
    with panel_grid(titles, x_label, y_label, files) as (panels, legend):
        for axes, dataset in zip(panels, sets, strict=True):
            _draw_panel(axes, legend, section, dataset)
