"""An array inside a JSON record: compressed, and unpacked only when it is used."""

import base64
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class PackedArray:
    dtype: str
    shape: tuple[int, ...]
    data: str

    @classmethod
    def of(cls, values: ArrayLike) -> "PackedArray":
        array = np.ascontiguousarray(values)
        # With all first bytes together, then all second ones, small numbers take little room.
        planes = array.view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
        return cls(
            array.dtype.str, array.shape, base64.b64encode(zlib.compress(planes, 1)).decode()
        )

    def array(self) -> NDArray[Any]:
        planes = np.frombuffer(zlib.decompress(base64.b64decode(self.data)), np.uint8)
        items = planes.reshape(np.dtype(self.dtype).itemsize, -1).T.copy()
        return items.view(self.dtype).reshape(self.shape)
