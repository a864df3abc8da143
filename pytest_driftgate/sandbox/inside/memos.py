"""Hand-written caches: state in the project's modules that one test fills and a later one may read."""

import sys
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any

from .reach import is_project_file, names_of

_CONTAINERS = (dict, list, set, defaultdict, OrderedDict)


class Memos:
    """Empty containers and names set to None: in modules, their classes, closures and default arguments."""

    def __init__(self, root: str) -> None:
        self._containers: list[Any] = []
        self._blanks: list[tuple[Any, str]] = []
        for name, module in list(sys.modules.items()):
            names = names_of(module)
            if is_project_file(str(names.get("__file__")), root):
                classes = [v for v in names.values() if issubclass(type(v), type) and vars(v).get("__module__") == name]
                for space in (names, *map(vars, classes)):
                    self._watch(space)
        self._before = self._state()

    def grew(self) -> bool:
        """Since the last call."""
        before, self._before = self._before, self._state()
        return any(map(int.__lt__, before, self._before))

    def _state(self) -> list[int]:
        return [*map(len, self._containers), *(space.get(name) is not None for space, name in self._blanks)]

    def _watch(self, space: Any) -> None:
        for name, value in list(space.items()):
            if str(name).startswith("__"):
                continue
            if value is None:
                self._blanks.append((space, name))
            self._containers += [held for held in _held_by(value) if type(held) in _CONTAINERS and not held]


def _held_by(value: object) -> Iterator[object]:
    yield value
    if type(value) is FunctionType:
        yield from (*(value.__defaults__ or ()), *vars(value).values())
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                yield cell.cell_contents
