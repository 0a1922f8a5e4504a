"""Stored JSON as typed records, checked on the way in."""

import math
from dataclasses import is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")
# Using a damaged record can raise any of these.
DAMAGE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)
_field_types = cache(get_type_hints)


def require(condition: object) -> None:
    """Check stored data. The code that opened the file turns the error into a message."""
    if not condition:
        raise ValueError


def decoded(kind: type[Record], value: Any) -> Record:
    """The JSON value as that type, which may be a dataclass. A mismatch raises one of `DAMAGE`.

    A field that the JSON lacks takes its default, so adding one keeps stored files readable.
    """
    return _decoded(kind, value)


def _decoded(kind: Any, value: Any) -> Any:
    if kind is float:
        require(type(value) in (float, int) and not math.isnan(value))
        return value
    if kind is Any or type(value) is kind:
        return value
    container = get_origin(kind)
    parts = get_args(kind)
    if container is UnionType:
        if type(value) in parts:
            return _decoded(type(value), value)
        return _decoded(next(part for part in parts if part is not NoneType), value)
    if container in (list, tuple):
        require(type(value) is list)
        return container(_decoded(parts[0], item) for item in value)
    if container is dict:
        return {key: _decoded(parts[1], item) for key, item in value.items()}
    require(is_dataclass(kind))
    types = _field_types(kind)
    fields = {name: _decoded(types[name], item) for name, item in value.items() if name in types}
    return kind(**fields)
