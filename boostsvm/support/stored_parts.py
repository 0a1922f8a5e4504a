"""What a model file holds: keys of JSON and named arrays, which are checked as they are read."""

from dataclasses import dataclass, field, fields
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from boostsvm.support import limits
from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.records import Record, require

# No sound model holds a larger number: it is the largest C, in the unit of the largest target,
# times the most copies of a row.
_LARGEST_NUMBER = limits.MAGNITUDE**2 * limits.ROWS


@dataclass
class StoredParts:
    """Reading a part that is missing or unsound raises one of `records.DAMAGE`."""

    header: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def floats(self, name: str, dimensions: int | None = 1) -> Floats:
        """An array of finite numbers. None allows any number of dimensions."""
        array = self._array(name, dimensions)
        require(array.dtype.kind in "iuf")
        array = array.astype(float, copy=False)
        require(array.min(initial=0) >= -_LARGEST_NUMBER)
        require(array.max(initial=0) <= _LARGEST_NUMBER)
        return array

    def indices(self, name: str, dimensions: int | None = 1) -> Ints:
        """An array of whole numbers from 0. The caller checks their upper bound."""
        array = self._array(name, dimensions)
        require(array.dtype.kind in "iu" or not array.size)
        array = array.astype(np.int64, copy=False)
        require(array.min(initial=0) >= 0)
        return array

    def _array(self, name: str, dimensions: int | None) -> NDArray[Any]:
        array = self.arrays[name]
        require(dimensions in (None, array.ndim))
        return array

    def add_record(self, prefix: str, record: Any) -> None:
        """Store each of a dataclass's arrays, floats and ints as PREFIX_FIELD."""
        annotations = get_type_hints(type(record))
        for one in fields(record):
            value = getattr(record, one.name)
            if isinstance(value, np.ndarray) or annotations[one.name] in (int, float):
                self.arrays[f"{prefix}_{one.name}"] = np.asarray(value)

    def record(self, prefix: str, kind: type[Record], **other_fields: Any) -> Record:
        """The dataclass that `add_record` stored. Its annotations tell indices from floats."""
        annotations = get_type_hints(kind)
        values = dict(other_fields)
        for one in fields(kind):  # type: ignore[arg-type]
            if one.name not in values:
                values[one.name] = self._field(f"{prefix}_{one.name}", annotations[one.name])
        return kind(**values)

    def _field(self, name: str, annotation: Any) -> Any:
        read = self.indices if annotation in (Ints, int) else self.floats
        return read(name, 0).item() if annotation in (int, float) else read(name, None)


def require_vectors(*arrays: NDArray[Any]) -> None:
    """The arrays must have one dimension each, and the same length."""
    require(all(array.shape == (len(arrays[0]),) for array in arrays))


def require_below(indices: Ints, bound: int) -> None:
    require(indices.max(initial=-1) < bound)


def require_moderate(*arrays: Floats, largest: float = limits.MAGNITUDE) -> None:
    require(all(abs(array).max(initial=0) <= largest for array in arrays))
