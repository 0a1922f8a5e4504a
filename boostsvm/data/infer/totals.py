"""A row of sums above or below a table's data, as spreadsheets often have."""

import numpy as np

from boostsvm.data.formats.cells import sampled
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.errors import listed
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import Floats, Ints

# A row of sums may stand among this many closing rows, beside others such as means.
_MOST_CLOSING_ROWS = 3
# A sum of fewer numbers than this, zeros aside, could equal a row's value by chance.
_FEWEST_TERMS = 5
# Rounded cells add up to their printed sum within this share of it.
_ROUNDING = 0.002
# About this many of a wide table's columns are added up.
_COLUMNS_CHECKED = 50


def _holds_sums(candidates: Floats, body: Floats) -> bool:
    """Whether some candidate row has the sums of the body in at least half of its numbers."""
    sums = body.sum(axis=0)
    is_near_sum = (candidates != 0) & (abs(candidates - sums) <= _ROUNDING * abs(sums))
    # Nearly every table ends here, and is spared two more passes over its rows.
    if not is_near_sum.any():
        return False
    has_terms = np.count_nonzero(body, axis=0) >= _FEWEST_TERMS
    is_compared = has_terms & (candidates != 0)
    is_sum = is_compared & is_near_sum
    # A column of 1 and -1 often adds up to one of its own values, so one sum must exceed them all.
    stands_out = is_sum & (abs(candidates) > abs(body).max(axis=0))
    are_mostly_sums = 2 * is_sum.sum(axis=1) >= is_compared.sum(axis=1)
    return bool((are_mostly_sums & stands_out.any(axis=1)).any())


def summary_rows(table: RawTable) -> Ints:
    """The first row or the closing rows, if they hold the sums of the others."""
    rows = np.arange(len(table.lines))
    no_rows = rows[:0]
    if table.is_sparse or len(rows) <= _FEWEST_TERMS:
        return no_rows
    numeric = [column for column in table.columns if column.declared in (None, "numbers")]
    if not numeric:
        return no_rows
    # Each column lies in one piece of memory, which makes the sums quick.
    values = np.array([column.values for column in sampled(numeric, _COLUMNS_CHECKED)]).T
    values[~np.isfinite(values)] = 0
    with np.errstate(all="ignore"):
        for count in range(1, _MOST_CLOSING_ROWS + 1):
            if _holds_sums(values[-count:], values[:-count]):
                return rows[-count:]
        return rows[:1] if _holds_sums(values[:1], values[1:]) else no_rows


def totals_text(table: RawTable, summary: Ints) -> str:
    return f"the summary in line {listed(table.lines[summary])} holds the sums of the other rows"


def leave_out_totals(table: RawTable, options: ReadOptions) -> None:
    """Remove a row of sums, unless labels, groups, weights or times are paired by position."""
    per_row = (options.group, options.weight, options.time)
    if table.has_label_apart or not all(isinstance(one, str | int | None) for one in per_row):
        return
    summary = summary_rows(table)
    if len(summary):
        table.notes.append(f"{totals_text(table, summary)}, and is left out")
        table.remove_rows(summary)
