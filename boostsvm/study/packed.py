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
    # The compressed bytes, in Base64.
    data: str

    @classmethod
    def of(cls, values: ArrayLike) -> "PackedArray":
        array = np.ascontiguousarray(values)
        # The items' first bytes are stored together, then their second bytes, and so on. Small
        # numbers then make long runs of zeros, which compress well.
        planes = array.view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
        compressed = zlib.compress(planes, zlib.Z_BEST_SPEED)
        return cls(array.dtype.str, array.shape, base64.b64encode(compressed).decode())

    def array(self) -> NDArray[Any]:
        planes = np.frombuffer(zlib.decompress(base64.b64decode(self.data)), np.uint8)
        items = planes.reshape(np.dtype(self.dtype).itemsize, -1).T.copy()
        return items.view(self.dtype).reshape(self.shape)
