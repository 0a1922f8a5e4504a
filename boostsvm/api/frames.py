"""Answers as a DataFrame."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw

from boostsvm.data.formats.frame_cells import eager
from boostsvm.support.arrays import Floats


def frame_like(given: Any, numbers: Floats, names: Sequence[str]) -> Any:
    """The numbers in a frame of the given one's library, and with its index if it has one."""
    frame = eager(given)
    columns = dict(zip(names, numbers.T, strict=True))
    answer = nw.from_dict(columns, backend=frame.implementation).to_native()
    index = nw.maybe_get_index(frame)
    if index is not None:
        answer.index = index
    return answer
