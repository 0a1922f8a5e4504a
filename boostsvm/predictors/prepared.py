"""What a model works out before it can predict, kept so that the next call is quick."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Part = TypeVar("Part")
# The kept parts of a model have at most this many numbers in all.
_MOST_NUMBERS = 1 << 23


class Prepared(Generic[Part]):
    """Parts are kept while there is room. The others are made anew for each call.

    Threads need no lock: at worst, two of them make the same part.
    """

    def __init__(self, numbers_in: Callable[[Part], int]) -> None:
        self._numbers_in = numbers_in
        self._parts: dict[Hashable, Part] = {}
        self._room = _MOST_NUMBERS

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled model leaves its parts behind."""
        return type(self), (self._numbers_in,)

    def get(self, key: Hashable, make: Callable[[], Part]) -> Part:
        if key in self._parts:
            return self._parts[key]
        part = make()
        numbers = self._numbers_in(part)
        if numbers <= self._room:
            self._room -= numbers
            self._parts[key] = part
        return part
