"""Numbers, such as -200 or 9999, that stand for a missing value."""

import re

import numpy as np

from boostsvm.errors import DataError, option
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Floats, Ints

# 99, -9, 999.9, and the 9998 and 888 that surveys put beside them.
_NINES = re.compile(r"-9|-?9+(\.9+|[6-9])|-?(777+|888+)|-999+\.\d+")
_ONCE_IS_ENOUGH = 996
# A small negative number, such as -1, is a code only beside this many other values.
_SMALL, _MANY_VALUES = 9, 10
# Below values that are never negative, a code lies at least this many usual steps away.
_STEPS_AWAY = 10
_CODES_AT_AN_END = 3
# A value of any form is a code if it repeats, so many times the others' range away from them.
_RANGES_AWAY = 10


def _has_nines(value: float) -> bool:
    return _NINES.fullmatch(number_text(value)) is not None


def missing_code(values: Floats) -> float | None:
    """A value that has a code's form and lies far from all the others, if there is one."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    is_negative = low < 0 and low.is_integer()
    repeats = any(end and np.count_nonzero(values == end) > 1 for end in (low, high))
    if not (is_negative or repeats or _has_nines(low) or _has_nines(high)):
        return None
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = {*levels[:_CODES_AT_AN_END].tolist(), *levels[-_CODES_AT_AN_END:].tolist()}
    nines = list(filter(_has_nines, ends))
    for code, count in ((low, counts[0]), (high, counts[-1])):
        rest = levels[~np.isin(levels, [code, *nines])]
        if len(rest) < 2:
            continue
        if code in nines:
            has_form = count > 1 or abs(code) >= _ONCE_IS_ENOUGH
        else:
            stands_out = code <= -_SMALL or len(rest) >= _MANY_VALUES
            is_deliberate = count > 1 or code % 100 == 0
            has_form = is_negative and code == low and is_deliberate and stands_out
        gap = max(rest[0] - code, code - rest[-1])
        has_other_sign = code < 0 <= rest[0] and gap > _STEPS_AWAY * np.median(np.diff(rest))
        is_remote = len(rest) >= _MANY_VALUES and gap > _RANGES_AWAY * np.ptp(rest)
        has_form = has_form or (is_remote and count > 1 and code != 0)
        if has_form and (gap > np.ptp(rest) or has_other_sign):
            return code
    return None


def code_text(code: float, where: str) -> str:
    spelled = number_text(code)
    doubt = f"{spelled} in {where} lies far from the other values, like a code for a missing one"
    return f"{doubt}; if so, add {option('missing', spelled)}"


def check_target(values: Floats, lines: Ints, source: str, column: int) -> None:
    """A code in the target would be learned and scored, so it stops the run."""
    if (code := missing_code(values)) is not None:
        cause = f"{code_text(code, 'the target')}, and if not, {option('keep', column)}"
        raise DataError(source, cause, int(lines[np.argmax(values == code)]))
