"""Rebuilds frozen dataclasses from the plain data that `asdict` and JSON made of them."""

from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
_hints = cache(get_type_hints)


def rebuild(kind: type[T], data: object) -> T:
    """Raises `ValueError` where the data has another shape. Unknown keys are passed over."""
    try:
        return cast(T, _value(kind, data))
    except TypeError as error:  # a key is missing
        raise ValueError(str(error)) from None


def _value(hint: Any, data: Any) -> object:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return None if data is None and NoneType in parts else _value(parts[0], data)
    if origin is tuple and isinstance(data, list):
        return tuple(_value(parts[0], item) for item in data)
    if origin is dict and isinstance(data, dict):
        return {key: _value(parts[1], item) for key, item in data.items()}
    if isinstance(hint, type) and is_dataclass(hint) and isinstance(data, dict):
        return hint(**{f.name: _value(_hints(hint)[f.name], data[f.name]) for f in fields(hint) if f.name in data})
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint(data)
    if type(data) is hint or (hint is float and type(data) is int):
        return data
    raise ValueError(f"{data!r:.40} stands where {getattr(hint, '__name__', hint)} belongs")
