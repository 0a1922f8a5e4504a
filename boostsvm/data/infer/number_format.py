"""A file's one decimal mark, and the numbers that it leaves in doubt."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from boostsvm.data.formats.cells import sampled
from boostsvm.data.formats.numerals import AMBIGUOUS_MARK, UNAMBIGUOUS_MARK, is_number
from boostsvm.data.formats.tokens import is_missing

# A whole number other than 0, perhaps between blanks or single quotes.
_WHOLE_NUMBER = re.compile(r"[\s']*[-+]?[1-9]\d*[\s']*")
# About this many cells show whether a column holds numbers at all.
_CELLS_SAMPLED = 20


class DecimalEvidence(NamedTuple):
    """What one column's numbers say of the decimal mark."""

    # The mark, if some cell can be read in only one way.
    shown_mark: str | None = None
    # Otherwise, the first cell that can be read in two ways, such as 1.598.
    ambiguous_cell: str | None = None
    # These two are known only if no cell shows the mark.
    has_whole_numbers: bool = False
    is_money: bool = False

    @classmethod
    def of(cls, cells: Sequence[str], is_money: bool) -> "DecimalEvidence":
        sample = sampled(cells, _CELLS_SAMPLED)
        known = [cell.strip(" '") for cell in sample if not is_missing(cell.strip())]
        if 2 * sum(map(is_number, known)) < len(known):
            return cls()
        text = "".join(cells)
        if "." not in text and "," not in text:
            return cls()
        found = next(filter(None, map(UNAMBIGUOUS_MARK.fullmatch, cells)), None)
        if found is not None:
            return cls(shown_mark="." if found["point"] else ",")
        return cls(
            ambiguous_cell=next(filter(AMBIGUOUS_MARK.fullmatch, cells), None),
            has_whole_numbers=any(map(_WHOLE_NUMBER.fullmatch, cells)),
            is_money=is_money,
        )

    @property
    def has_marks(self) -> bool:
        return bool(self.shown_mark or self.ambiguous_cell)


class NumberFormat(NamedTuple):
    decimal: str
    # The mark is stated by the user or the model, shown by the file's numbers, or merely assumed.
    basis: Literal["stated", "shown", "assumed"]
    # What parts the file's cells.
    separator: str

    @classmethod
    def of(
        cls, columns: list[DecimalEvidence], separator: str, given: str | None, trained: str | None
    ) -> "NumberFormat":
        """`given` is the user's mark, and `trained` that of the training file."""
        shown = [column.shown_mark for column in columns if column.shown_mark]
        if given:
            return cls(given, "stated", separator)
        if trained and (trained in shown or not shown):
            return cls(trained, "stated", separator)
        usual = _usual_mark(separator)
        decimal = max(".,", key=lambda mark: (shown.count(mark), mark == usual))
        # New rows that depart from the training file's format settle only their own columns.
        return cls(decimal, "shown" if shown and not trained else "assumed", separator)

    def leaves_in_doubt(self, column: DecimalEvidence) -> bool:
        """Whether the column has a number that could be a fraction or be in thousands."""
        if column.ambiguous_cell is None or self.basis == "stated":
            return False
        is_read_as_fraction = self.decimal in column.ambiguous_cell
        # 1.598 beside 321 is as likely to be 1598.
        is_odd_fraction = is_read_as_fraction and column.has_whole_numbers
        if column.is_money:
            # Few prices have three decimals, so $67,349 is in thousands.
            return is_odd_fraction
        # Where commas separate the cells, a point is a decimal point. Files with semicolons often
        # mix both habits, so there another column's mark does not settle it.
        is_settled = self.separator == "," or (self.basis == "shown" and self.separator != ";")
        if is_odd_fraction and not is_settled:
            return True
        is_usual = is_read_as_fraction and self.decimal == _usual_mark(self.separator)
        return self.basis == "assumed" and not is_usual


def _usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."
