"""A file's one decimal mark, and the numbers that it leaves in doubt."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from boostsvm.data.formats.cells import sampled
from boostsvm.data.formats.numerals import ONE_WAY, TWO_WAY, is_number
from boostsvm.data.formats.tokens import is_missing

_WHOLE = re.compile(r"[\s']*[-+]?[1-9]\d*[\s']*")
_TEXT_SAMPLE = 20


class Marks(NamedTuple):
    """What a column's numbers say of the decimal mark."""

    # The mark, where some cell can be read in only one way.
    shown: str | None = None
    # Otherwise, the first cell that can be read in two.
    unclear: str | None = None
    has_whole_numbers: bool = False
    is_money: bool = False

    @classmethod
    def of(cls, cells: Sequence[str], is_money: bool = False) -> "Marks":
        known = [c.strip(" '") for c in sampled(cells, _TEXT_SAMPLE) if not is_missing(c.strip())]
        if 2 * sum(map(is_number, known)) < len(known):
            return cls()
        text = "".join(cells)
        if "." not in text and "," not in text:
            return cls()
        if found := next(filter(None, map(ONE_WAY.fullmatch, cells)), None):
            return cls("." if found["point"] else ",")
        unclear = next(filter(TWO_WAY.fullmatch, cells), None)
        return cls(None, unclear, any(map(_WHOLE.fullmatch, cells)), is_money)


class NumberFormat(NamedTuple):
    decimal: str
    # Stated by the user or the model, shown by the file's numbers, or merely assumed.
    basis: Literal["stated", "shown", "assumed"]
    separator: str

    @classmethod
    def of(
        cls, marks: list[Marks], separator: str, given: str | None, trained: str | None
    ) -> "NumberFormat":
        shown = [column.shown for column in marks if column.shown]
        if given or (trained and (trained in shown or not shown)):
            return cls(str(given or trained), "stated", separator)
        usual = _usual_mark(separator)
        decimal = max(".,", key=lambda mark: (shown.count(mark), mark == usual))
        # New rows that depart from the training file's format settle only their own columns.
        return cls(decimal, "shown" if shown and not trained else "assumed", separator)

    def leaves_in_doubt(self, marks: Marks) -> bool:
        if marks.unclear is None or self.basis == "stated":
            return False
        is_fraction = self.decimal in marks.unclear
        if marks.is_money:
            # Few prices have three decimals: $67,349 is in thousands. So may €1.598 be,
            # if it stands beside €321.
            return is_fraction and marks.has_whole_numbers
        # 1.598 beside 321 is as likely to be 1598, unless commas separate the cells. Files with
        # semicolons often mix both habits, so there another column's mark does not settle it.
        is_settled = self.separator == "," or (self.basis == "shown" and self.separator != ";")
        if is_fraction and marks.has_whole_numbers and not is_settled:
            return True
        is_usual = is_fraction and self.decimal == _usual_mark(self.separator)
        return self.basis == "assumed" and not is_usual


def _usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."
