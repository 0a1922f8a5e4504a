"""A table of a report, before it is written in any format."""

from dataclasses import dataclass
from typing import NamedTuple


class ReportCell(NamedTuple):
    text: str
    # The standard deviation, which follows a ±.
    spread: str = ""
    is_best: bool = False
    # "+" or "-" for a significant win or loss.
    mark: str = ""

    @property
    def spread_suffix(self) -> str:
        return f" ± {self.spread}" if self.spread else ""

    @property
    def mark_suffix(self) -> str:
        return f" {self.mark}" if self.mark else ""


@dataclass(frozen=True)
class ReportTable:
    # The table's LaTeX label and file name, of letters, digits and hyphens.
    key: str
    title: str
    headers: list[str]
    rows: list[list[ReportCell]]
    # A note on how to read the table.
    legend: str = ""
    # A note on how the methods were set up.
    setup: str = ""
    # This many columns at the left name the rows.
    name_columns: int = 1
    # The positions of any further columns that hold words rather than numbers.
    text_columns: tuple[int, ...] = ()

    def is_left_aligned(self, column: int) -> bool:
        return column < self.name_columns or column in self.text_columns

    def notes(self, best_marker: str = "Bold") -> list[str]:
        """The paragraphs under the table. `best_marker` says how the format shows a best cell."""
        legend = self.legend
        if any(cell.is_best for row in self.rows for cell in row):
            legend = f"{best_marker} marks each row's best. {legend}"
        return [note.strip() for note in (legend, self.setup) if note]

    def padded_marks(self, padding: str) -> list[list[str]]:
        """By row and column, each cell's mark, padded so that the column's ± signs line up."""
        columns = []
        for cells in zip(*self.rows, strict=True):
            width = max(len(cell.spread_suffix) for cell in cells)
            width += max(len(cell.mark_suffix) for cell in cells)
            columns.append(
                [cell.mark_suffix.ljust(width - len(cell.spread_suffix), padding) for cell in cells]
            )
        return [list(row) for row in zip(*columns, strict=True)]
