"""A critical-difference diagram of the methods' mean ranks over the data sets.

The x axis is the rank. The y axis counts lines of text, downwards from the axis of ranks at 0.
"""

import math
from typing import Any

from boostsvm.report.figures import drawing, shortened
from boostsvm.report.plots.panels import PAGE_INCHES
from boostsvm.study.significance import critical_difference
from boostsvm.study.summary import Section

# A line of text is this many inches high.
_LINE_INCHES = 0.18
# The ticks and the ruler take this many lines above the axis.
_LINES_ABOVE_AXIS = 3.2
# The bars that join methods are this many lines apart.
_BAR_SPACING = 0.45
# With more methods than this, their names are set smaller.
_MAX_FULL_SIZE_NAMES = 12


def _cliques(ranks: list[float], critical: float) -> list[tuple[float, float]]:
    """The ends of each longest run of sorted ranks that lie within the critical difference."""
    start_by_end: dict[float, float] = {}
    for start in ranks:
        end = max(rank for rank in ranks if rank - start <= critical)
        start_by_end.setdefault(end, start)
    return [
        (start, end) for end, start in start_by_end.items() if start < end or ranks.count(start) > 1
    ]


def _draw_names(axes: Any, ranked: list[tuple[float, str]], top: float, right_edge: float) -> None:
    """The better half of the methods is named at the left, and the others at the right."""
    size = 8 if len(ranked) <= _MAX_FULL_SIZE_NAMES else 6.5
    for place, (rank, title) in enumerate(ranked):
        is_left = place < len(ranked) / 2
        x = 1 if is_left else right_edge
        y = top + (place if is_left else len(ranked) - 1 - place)
        axes.plot([rank, rank, x], [0, y, y], color="black", linewidth=0.6, clip_on=False)
        text = f" {shortened(title, 44)}: {rank:.2f} "
        axes.text(x, y, text, ha="right" if is_left else "left", va="center", size=size)


def ranks_figure(section: Section, files: dict[str, bytes]) -> None:
    by_rank = sorted((standing.mean_rank, name) for name, standing in section.standings.items())
    ranked = [(rank, section.columns[name].title) for rank, name in by_rank]
    methods = len(ranked)
    critical = critical_difference(methods, section.ranked_sets)
    bars = _cliques([rank for rank, _ in ranked], critical)
    names_top = 0.9 + _BAR_SPACING * len(bars)
    name_lines = math.ceil(methods / 2)
    # The ruler that shows the critical difference may be longer than the range of the ranks.
    right_edge = max(methods, 1 + critical)
    height = 0.5 + _LINE_INCHES * (_LINES_ABOVE_AXIS + names_top + name_lines)
    with drawing(PAGE_INCHES, height, files) as figure:
        axes = figure.subplots()
        _draw_names(axes, ranked, names_top, right_edge)
        overhang = 0.005 * right_edge
        for number, (start, end) in enumerate(bars):
            y = 0.5 + _BAR_SPACING * number
            axes.plot([start - overhang, end + overhang], [y, y], "k", linewidth=2.5, clip_on=False)
        axes.plot([1, 1 + critical], [-1.9, -1.9], "k|-", linewidth=1, clip_on=False)
        axes.text(1 + critical / 2, -2.2, f"CD = {critical:.2f}", ha="center", va="bottom")
        bottom = names_top + name_lines - 0.5
        axes.set(xlim=(1, right_edge), ylim=(bottom, -_LINES_ABOVE_AXIS), yticks=[])
        axes.set_xticks(range(1, methods + 1, math.ceil(methods / 8)))
        axes.xaxis.tick_top()
        axes.spines[["left", "right", "bottom"]].set_visible(False)
        axes.spines["top"].set(position=("data", 0), bounds=(1, methods))
        subject = f"Mean rank by {section.ranked_by.title} over {section.ranked_sets} data sets"
        key = "Bars join those within Nemenyi's critical difference (CD) at the 5% level"
        figure.supxlabel(f"{subject} (1 is best)\n{key}")
