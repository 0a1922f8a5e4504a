"""A table of a report, before it is written in any format."""

from dataclasses import dataclass
from typing import NamedTuple

# This sentence follows the word for how a format shows a best cell, such as "Bold".
BEST_LEGEND = "marks each row's best."


class ReportCell(NamedTuple):
    text: str
    # How uncertain the value is: "± 1.50" for a standard deviation, or "[60.10, 71.25]".
    spread: str = ""
    is_best: bool = False
    # "+" or "-" for a significant win or loss.
    mark: str = ""

    @property
    def spread_suffix(self) -> str:
        return f" {self.spread}" if self.spread else ""

    @property
    def mark_suffix(self) -> str:
        return f" {self.mark}" if self.mark else ""


class Caption(NamedTuple):
    # What the table shows.
    title: str
    # How to read it.
    legend: str = ""


@dataclass(frozen=True)
class ReportTable:
    # The table's LaTeX label, of letters, digits and hyphens.
    key: str
    caption: Caption
    headers: list[str]
    rows: list[list[ReportCell]]
    # Remarks on the figures, which stand under the table.
    notes: tuple[str, ...] = ()
    # This many columns at the left name the rows.
    name_columns: int = 1
    # The positions of any further columns that hold words rather than numbers.
    text_columns: tuple[int, ...] = ()
    # Whether the last row sums up the others, and so stands under a rule.
    has_mean_row: bool = False

    def is_left_aligned(self, column: int) -> bool:
        return column < self.name_columns or column in self.text_columns

    def legend(self, best_marker: str = "Bold") -> str:
        """The caption's legend, after a sentence on the best cells if the table has any."""
        if any(cell.is_best for row in self.rows for cell in row):
            return f"{best_marker} {BEST_LEGEND} {self.caption.legend}".strip()
        return self.caption.legend

    def remarks(self, best_marker: str = "Bold") -> list[str]:
        """The paragraphs under the table, for a format that has only the title above it."""
        return [text for text in (self.legend(best_marker), *self.notes) if text]
