"""Numbers, such as -200 or 9999, that stand for a missing value."""

import re

import numpy as np

from boostsvm.errors import DataError, option
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Floats, Ints

# The usual codes: 99, -9, 999.9, and the 9998 and 888 that surveys put beside them.
_USUAL_CODE = re.compile(r"-9|-?9+(\.9+|[6-9])|-?(777+|888+)|-999+\.\d+")
# A usual code of at least this size counts even if it occurs only once.
_LARGE_CODE = 996
# A negative number above this, such as -1, is a code only beside many other values.
_SMALL_NEGATIVE = -9
# A column has many values if it has this many distinct ones, besides its codes.
_MANY_VALUES = 10
# Below values that are never negative, a code lies over this many of their usual steps away.
_STEPS_AWAY = 10
# A column may have this many usual codes at each end, as in 997, 998 and 999.
_CODES_AT_AN_END = 3
# A value of any form is a code if it repeats, and lies this many times the others' range away.
_RANGES_AWAY = 10


def _is_usual_code(value: float) -> bool:
    return _USUAL_CODE.fullmatch(number_text(value)) is not None


def _is_code(value: float, count: int, others: Floats, is_lowest: bool) -> bool:
    """Whether an extreme value, met `count` times, is a code. `others` are distinct and sorted."""
    has_many_others = len(others) >= _MANY_VALUES
    if _is_usual_code(value):
        looks_chosen = count > 1 or abs(value) >= _LARGE_CODE
    else:
        is_negative_whole = is_lowest and value < 0 and value.is_integer()
        is_deliberate = count > 1 or value % 100 == 0
        stands_out = value <= _SMALL_NEGATIVE or has_many_others
        looks_chosen = is_negative_whole and is_deliberate and stands_out
    gap = max(others[0] - value, value - others[-1])
    is_remote = has_many_others and gap > _RANGES_AWAY * np.ptp(others)
    is_remote_repeat = is_remote and count > 1 and value != 0
    if not looks_chosen and not is_remote_repeat:
        return False
    # It must also lie apart: by more than the others' range, or as the only value below zero.
    is_only_negative = value < 0 <= others[0] and gap > _STEPS_AWAY * np.median(np.diff(others))
    return bool(gap > np.ptp(others) or is_only_negative)


def missing_code(values: Floats) -> float | None:
    """A value that has a code's form and lies far from all the others, if there is one."""
    low = float(np.fmin.reduce(values))
    high = float(np.fmax.reduce(values))
    # These quick tests spare most columns a sort.
    is_negative_whole = low < 0 and low.is_integer()
    an_end_repeats = any(end and np.count_nonzero(values == end) > 1 for end in (low, high))
    if not (is_negative_whole or an_end_repeats or _is_usual_code(low) or _is_usual_code(high)):
        return None
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = {*levels[:_CODES_AT_AN_END].tolist(), *levels[-_CODES_AT_AN_END:].tolist()}
    usual_codes = list(filter(_is_usual_code, ends))
    for value, count in ((low, counts[0]), (high, counts[-1])):
        others = levels[~np.isin(levels, [value, *usual_codes])]
        if len(others) >= 2 and _is_code(value, count, others, is_lowest=value == low):
            return value
    return None


def missing_code_text(code: float, where: str) -> str:
    spelled = number_text(code)
    doubt = f"{spelled} in {where} lies far from the other values, like a code for a missing one"
    return f"{doubt}; if so, add {option('missing', spelled)}"


def check_target(values: Floats, lines: Ints, source: str, column: int) -> None:
    """A code in the target would be learned and scored, so it stops the run."""
    code = missing_code(values)
    if code is not None:
        cause = f"{missing_code_text(code, 'the target')}, and if not, {option('keep', column)}"
        raise DataError(source, cause, int(lines[np.argmax(values == code)]))
