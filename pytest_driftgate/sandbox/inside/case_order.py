"""A plugin that gives the cases of a set one order in every process, since tests are named by their position.

A fixed hash seed is not enough: classes, and `None` before Python 3.12, are hashed by their address.
"""

import enum
import re
import sys
from typing import Any

import pytest

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class CaseOrder:
    @pytest.hookimpl(tryfirst=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        parametrize = metafunc.parametrize

        def in_order(argnames: Any, argvalues: Any, *args: Any, **options: Any) -> None:
            if isinstance(argvalues, set | frozenset):
                argvalues = sorted(argvalues, key=_description)
            parametrize(argnames, argvalues, *args, **options)

        metafunc.parametrize = in_order  # type: ignore[method-assign]


def _description(value: object) -> str:
    """It runs no code of the project, which may be a mutant."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_description, value))})"
    if isinstance(value, frozenset):
        return f"{{{', '.join(sorted(map(_description, value)))}}}"
    if isinstance(value, enum.Enum):
        return f"{type(value).__qualname__}.{value._name_}"
    if type(value).__module__.partition(".")[0] in sys.stdlib_module_names:
        return _ADDRESS.sub("", repr(value))
    return type(value).__qualname__
