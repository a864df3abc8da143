"""Checks for the value of a setting. Each returns the clean value or raises `ValueError` with what it expected."""

import math
import os
from collections.abc import Callable

from pytest_driftgate.errors import did_you_mean

Check = Callable[[object], object]


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false.")
    return value


def text(value: object) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError("text that is not empty.")
    return value


def texts(value: object) -> list[str]:
    try:
        return [text(item) for item in (value if isinstance(value, list | tuple) else [value])]
    except ValueError:
        raise ValueError("a list of strings.") from None


def label(value: object) -> str:
    return str(value) if type(value) is int else text(value)


def optional(check: Check) -> Check:
    return lambda value: None if value is None else check(value)


def one_of(*choices: str) -> Check:
    def check(value: object) -> str:
        if not isinstance(value, str) or value.lower() not in choices:
            raise ValueError(f"one of {', '.join(choices)}.{did_you_mean(str(value), choices)}")
        return value.lower()

    return check


def count(value: object) -> int:
    if isinstance(value, str) and value.isdecimal():
        value = int(value)
    if type(value) is not int or value < 1:
        raise ValueError("a whole number from 1 up.")
    return value


def seconds(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise ValueError("a number of seconds above 0.")
    return number


def rule_numbers(value: object) -> list[int]:
    if not isinstance(value, list | tuple | set | range) or any(type(n) is not int or n < 1 for n in value):
        raise ValueError("a list of rule numbers, such as [7, 8, 9].")
    return sorted(value)


def shard(value: object) -> tuple[int, int]:
    parts = value.split("/") if isinstance(value, str) else value
    if isinstance(parts, list | tuple) and len(parts) == 2 and all(str(part).isdecimal() for part in parts):
        number, total = map(int, parts)
        if 1 <= number <= total:
            return number, total
    raise ValueError("K/N with K from 1 to N, such as 2/4.")


def thresholds(value: object) -> tuple[float, float, float]:
    if isinstance(value, list | tuple) and len(value) == 3 and all(type(n) in (int, float) for n in value):
        high, low, floor = value
        if 100 >= high >= low >= floor >= 0:
            return high, low, floor
    raise ValueError("three percentages in falling order (high, low, break), such as [80, 60, 50].")
