"""Which search suits the data's shape, on how many rows it runs, and how long it may take."""

import math

from boostsvm.options.settings import Settings
from boostsvm.support.arrays import Ints
from boostsvm.svm.problem import rows_with_pairs_up_to
from boostsvm.tuning.grid import exponents

# A first guess at a solve's length for each pair of rows, from two-class sets on one core.
_SECONDS_PER_ENTRY = 1e-8
# The share of the grid's work that each search does.
SHARES = {"full": 1.0, "fast": 0.1, "growing": 0.05}
# grid.py's whole grid counts as cheap up to this many rows.
_FULL_GRID_ROWS = 699
# A growing search ends on a sample whose two largest classes have _LAST_PAIR rows.
FIRST_SAMPLE, _GROWTH, _LAST_PAIR, _LAST_SAMPLE = 2000, 4, 8000, 20_000


def _solves(settings: Settings, rows: int) -> int:
    cells = math.prod(len(exponents(axis)) for axis in settings.axes if axis)
    return cells * min(settings.tune_folds, rows)


def chosen_search(settings: Settings, strata: Ints, regression: bool) -> str:
    """What --search auto stands for."""
    rows = min(len(strata), settings.tune_rows or len(strata))
    # Where no C can fit all the rows, SMO's time grows with C, however few they are.
    crawls = regression or settings.kernel in ("linear", "polynomial")
    is_cheap = _solves(settings, rows) * rows**2 <= _solves(Settings(), rows) * _FULL_GRID_ROWS**2
    if is_cheap and not (crawls and settings.axes[0] and settings.lacks("log2c")):
        return "full"
    return "growing" if rows > 2 * FIRST_SAMPLE and settings.tune_rows is None else "fast"


def sample_sizes(settings: Settings, strata: Ints, regression: bool) -> list[int]:
    rows = min(len(strata), settings.tune_rows or len(strata))
    if settings.search != "growing":
        return [rows]
    # Each row's squared error tells more than a right or wrong class, and an SVR is slower.
    rows = max(min(rows, FIRST_SAMPLE), rows // 2) if regression else rows
    sizes = [min(rows, _LAST_SAMPLE, rows_with_pairs_up_to(_LAST_PAIR, strata))]
    while sizes[0] > 2 * FIRST_SAMPLE:
        sizes.insert(0, max(FIRST_SAMPLE, sizes[0] // _GROWTH))
    return sizes


def guess_seconds(settings: Settings, rows: int, classes: int) -> float:
    """The order of magnitude of a search's time on one core, before any of it has run."""
    most = _LAST_PAIR if settings.search == "growing" else rows
    entries = min(rows, settings.tune_rows or most) ** 2 / math.sqrt(max(1, classes - 1))
    return SHARES[settings.search] * _solves(settings, rows) * entries * _SECONDS_PER_ENTRY
