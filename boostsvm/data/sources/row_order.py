"""Guard against pairing a pandas object with the wrong rows of a DataFrame."""

from collections import Counter
from typing import Any

from boostsvm.errors import BoostSVMError


def _pandas_index(value: Any) -> Any:
    # The `index` of a list or a string is a method.
    index = getattr(value, "index", None)
    return index if hasattr(index, "equals") else None


def check_row_order(frame: Any, **per_row_values: Any) -> None:
    """Refuse a Series that has the frame's index in another order. Keywords name the Series.

    Values go with rows by position, as in scikit-learn, but pandas' users expect the index to
    match them. Where the two ways disagree, either could be meant.
    """
    frame_index = _pandas_index(frame)
    if frame_index is None:
        return
    for name, values in per_row_values.items():
        index = _pandas_index(values)
        if index is None or index.equals(frame_index):
            continue
        keys = index.tolist()
        frame_keys = frame_index.tolist()
        if keys != frame_keys and Counter(keys) == Counter(frame_keys):
            raise BoostSVMError(
                f"{name} has the DataFrame's index in another order; give {name}.loc[X.index] "
                f"to match the rows by index, or {name}.to_numpy() to match them by position"
            )
