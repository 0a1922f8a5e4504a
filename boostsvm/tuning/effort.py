"""Which search suits the data's shape, on how many rows it runs, and how long it may take."""

import math

from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Ints
from boostsvm.svm.problem import rows_with_pairs_up_to
from boostsvm.tuning.grid import exponents

# A solve takes about this long for each entry of its kernel, on two-class data and one core.
_SECONDS_PER_ENTRY = 1e-8
# Each search does about this share of the full grid's work.
WORK_SHARES = {"full": 1.0, "fast": 0.1, "growing": 0.05}
# grid.py's default grid counts as cheap up to this many rows.
_FULL_GRID_ROWS = 699
# A growing search starts on a sample of this many rows, or of up to twice as many.
FIRST_SAMPLE = 2000
# Each of its samples is this many times as large as the one before.
_GROWTH = 4
# In its last sample, the two largest classes have at most this many rows together.
_LAST_PAIR = 8000
# Its last sample has at most this many rows in all.
_LAST_SAMPLE = 20_000


def _full_grid_solves(settings: Settings, rows: int) -> int:
    cells = math.prod(len(exponents(axis)) for axis in settings.axes if axis)
    return cells * min(settings.tune_folds, rows)


def _searched_rows(settings: Settings, strata: Ints) -> int:
    return min(len(strata), settings.tune_rows or len(strata))


def chosen_search(settings: Settings, strata: Ints, regression: bool) -> str:
    """What --search auto stands for."""
    rows = _searched_rows(settings, strata)
    work = _full_grid_solves(settings, rows) * rows**2
    cheap_work = _full_grid_solves(Settings(), rows) * _FULL_GRID_ROWS**2
    # Where no C can fit all the rows, the solver's time grows with C, however few rows there are.
    is_slow_at_large_cost = regression or settings.kernel in ("linear", "polynomial")
    searches_default_costs = settings.axes[0] is not None and settings.lacks("log2c")
    if work <= cheap_work and not (is_slow_at_large_cost and searches_default_costs):
        return "full"
    if rows > 2 * FIRST_SAMPLE and settings.tune_rows is None:
        return "growing"
    return "fast"


def sample_sizes(settings: Settings, strata: Ints, regression: bool) -> list[int]:
    """The rows of each sample that the search runs on, in ascending order."""
    rows = _searched_rows(settings, strata)
    if settings.search != "growing":
        return [rows]
    if regression:
        # Half the rows are enough, since a squared error tells more than a right or wrong class.
        rows = max(min(rows, FIRST_SAMPLE), rows // 2)
    sizes = [min(rows, _LAST_SAMPLE, rows_with_pairs_up_to(_LAST_PAIR, strata))]
    while sizes[0] > 2 * FIRST_SAMPLE:
        sizes.insert(0, max(FIRST_SAMPLE, sizes[0] // _GROWTH))
    return sizes


def guess_seconds(settings: Settings, rows: int, classes: int) -> float:
    """The order of magnitude of a search's time on one core, before any of it has run."""
    most_rows = settings.tune_rows or (_LAST_PAIR if settings.search == "growing" else rows)
    # More classes make smaller pairs, which are quicker in total.
    entries = min(rows, most_rows) ** 2 / math.sqrt(max(1, classes - 1))
    solves = WORK_SHARES[settings.search] * _full_grid_solves(settings, rows)
    return solves * entries * _SECONDS_PER_ENTRY
