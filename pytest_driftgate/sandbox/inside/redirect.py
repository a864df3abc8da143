"""Make a Python import the copy wherever it would import the work tree."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

_ENVIRONMENTS = tuple(os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))


class Redirect:
    """A finder that asks the others, and moves an answer in the work tree to the copy."""

    def __init__(self, origin: str, copy: str) -> None:
        self._origin = origin + os.sep
        self._copy = copy + os.sep
        self._kept = (self._copy, *(p for p in _ENVIRONMENTS if p.startswith(self._origin) and p != self._origin))
        self._asking: set[str] = set()

    def moved(self, path: str) -> str:
        real = os.path.realpath(path) + os.sep
        if not path or not real.startswith(self._origin) or real.startswith(self._kept):
            return path
        return os.path.normpath(self._copy + real[len(self._origin) :])

    def find_spec(self, name: str, path: list[str] | None = None, target: None = None) -> ModuleSpec | None:
        if name in self._asking:  # another finder that also asks all the others
            return None
        self._asking.add(name)
        try:
            later: list[object] = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            answers = (finder.find_spec(name, path, target) for finder in later[later.index(self) + 1 :])  # type: ignore[attr-defined]
            spec = next(filter(None, answers), None)
        finally:
            self._asking.discard(name)
        return spec and self._in_copy(spec)

    def _in_copy(self, spec: ModuleSpec) -> ModuleSpec:
        folders = spec.submodule_search_locations
        moved_folders = None if folders is None else [self.moved(folder) for folder in folders]
        if not spec.has_location or not spec.origin:
            if folders and moved_folders != list(folders):
                spec.submodule_search_locations = moved_folders
            return spec
        file = self.moved(spec.origin)
        if file == spec.origin:
            return spec
        moved = spec_from_file_location(spec.name, file, submodule_search_locations=moved_folders)
        if moved is None or not os.path.exists(file):
            raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
        return moved
