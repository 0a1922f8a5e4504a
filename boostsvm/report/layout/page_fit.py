"""How a table is arranged to fit the width of a plain LaTeX article. Lengths are in points.

A table that is too wide first gets its headers on two lines, then each spread under its value, and
at last is folded into blocks of columns. Long names and words wrap in the room that is left.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boostsvm.report.escaping import latin
from boostsvm.report.layout.table import ReportCell, ReportTable

# The text of an article is this wide.
PAGE_WIDTH = 345
# Each column has at least this much space on either side.
_MIN_PADDING = 3
# Where there is room, it has up to this much, which is LaTeX's default.
_MAX_PADDING = 6
# The widths of characters in LaTeX's default font at \footnotesize, rounded up.
_CHARACTER_WIDTHS = {
    **dict.fromkeys(".,:;'!|[]il", 2.4),
    **dict.fromkeys(" -()fjrtsI", 3.4),
    **dict.fromkeys("0123456789acegoz/", 4.3),
    **dict.fromkeys("bdhknpquvxy_SJ", 4.8),
    **dict.fromkeys("MW", 8.8),
}
# Any other character is at most about this wide.
_OTHER_CHARACTER_WIDTH = 6.7
# Bold text is this many times as wide.
_BOLD_FACTOR = 1.16
# A spread is set in \scriptsize, which is this many times as wide.
_SPREAD_FACTOR = 0.95
# A + or - after a value is this wide.
_MARK_WIDTH = 6
# A column of names or words is never wrapped to less than this.
_MIN_TEXT_WIDTH = 56
# A header takes more than two lines rather than be wider than this.
_MAX_HEADER_WIDTH = 60
# A line may end after a space or a separator, or between the parts of a name like AdaBoostSVM.
_BREAK_POINTS = re.compile(r"(?<=[ _/-])|(?<=[a-z])(?=[A-Z])")


class Style(NamedTuple):
    wraps_headers: bool
    # How many lines under its value a spread may take. With 0 it stands beside the value.
    spread_lines: int


# The styles to try, from the widest to the narrowest.
_STYLES = (Style(False, 0), Style(True, 0), Style(True, 1), Style(True, 2))


class Block(NamedTuple):
    """Some of a table's columns, which fit the page side by side."""

    style: Style
    # By the column's position in the table.
    widths: dict[int, float]

    @property
    def padding(self) -> int:
        """The space on either side of each column."""
        spare = (PAGE_WIDTH - sum(self.widths.values())) / (2 * len(self.widths))
        return min(_MAX_PADDING, max(_MIN_PADDING, int(spare)))


def text_width(text: str) -> float:
    return sum(_CHARACTER_WIDTHS.get(char, _OTHER_CHARACTER_WIDTH) for char in latin(text))


def _pieces(text: str, width: float) -> Iterator[str]:
    """The parts between which a line may end. A part that is too wide may end anywhere."""
    for part in _BREAK_POINTS.split(text):
        if text_width(part.rstrip()) > width:
            yield from part
        else:
            yield part


def wrapped(text: str, width: float) -> list[str]:
    lines = [""]
    for piece in _pieces(text, width):
        if lines[-1] and text_width((lines[-1] + piece).rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def spread_lines(cell: ReportCell, style: Style) -> list[str]:
    """The lines under the cell's value. An interval may be broken after its comma."""
    if not (cell.spread and style.spread_lines):
        return []
    return re.split("(?<=,) ", cell.spread) if style.spread_lines > 1 else [cell.spread]


def _values_width(cells: list[ReportCell], style: Style) -> float:
    values = max(text_width(cell.text) * (_BOLD_FACTOR if cell.is_best else 1) for cell in cells)
    if style.spread_lines:
        # A mark then hangs in the space between the columns.
        lines = [line for cell in cells for line in spread_lines(cell, style)]
        return max([values, *(_SPREAD_FACTOR * text_width(line) for line in lines)])
    return values + max(
        _SPREAD_FACTOR * text_width(cell.spread) + (_MARK_WIDTH if cell.mark else 0)
        for cell in cells
    )


def _two_line_width(text: str) -> float:
    """The least width at which the text takes two lines at most."""
    ends = [0, *(point.start() for point in _BREAK_POINTS.finditer(text))]
    return min(max(text_width(text[:end].strip()), text_width(text[end:])) for end in ends)


def _full_width(table: ReportTable, column: int, style: Style) -> float:
    """The column's width if none of its cells wraps."""
    width = _values_width([row[column] for row in table.rows], style)
    header = table.headers[column]
    if not style.wraps_headers:
        return max(width, text_width(header))
    return max(width, min(_two_line_width(header), _MAX_HEADER_WIDTH))


def _fitted(table: ReportTable, full_widths: dict[int, float]) -> dict[int, float] | None:
    """Those columns' widths, with the widest text wrapped as need be. None if they cannot fit."""
    widths = dict(full_widths)
    texts = sorted(filter(table.is_left_aligned, widths), key=widths.__getitem__)
    room: float = PAGE_WIDTH - 2 * _MIN_PADDING * len(widths)
    room -= sum(width for column, width in widths.items() if column not in texts)
    # The narrowest text goes first, so that it leaves what it does not need to the wider ones.
    for place, column in enumerate(texts):
        share = room / (len(texts) - place)
        widths[column] = min(widths[column], max(share, _MIN_TEXT_WIDTH))
        room -= widths[column]
    # The tolerance allows for rounding errors in the shares.
    return widths if room > -0.01 else None


def _blocks_in_style(table: ReportTable, style: Style) -> list[Block]:
    """The columns in runs that fit the page, each beginning with those that name the rows."""
    full_widths = [_full_width(table, column, style) for column in range(len(table.headers))]
    names = dict(enumerate(full_widths[: table.name_columns]))
    runs: list[dict[int, float]] = []
    for column in range(table.name_columns, len(full_widths)):
        own = {column: full_widths[column]}
        if not runs or not _fitted(table, runs[-1] | own):
            runs.append(dict(names))
        runs[-1] |= own
    return [Block(style, _fitted(table, run) or run) for run in runs or [names]]


def column_blocks(table: ReportTable) -> list[Block]:
    """The table in the widest style that folds it into the fewest blocks."""
    return min((_blocks_in_style(table, style) for style in _STYLES), key=len)
