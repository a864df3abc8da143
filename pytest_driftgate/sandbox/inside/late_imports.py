"""Tells what a late import runs from what the test around it runs."""

import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any


class LateImports:
    """It profiles only while a module of the project runs. A wrapped loader would add a frame to the stack."""

    def __init__(self, drain: Callable[[], set[int]], is_ours: Callable[[str], bool]) -> None:
        self._drain = drain
        self._is_ours = is_ours
        self._module: CodeType | None = None
        self._hits: set[int] | None = None
        self._has_missed_one = False
        sys.addaudithook(self._hear)

    def take(self) -> set[int] | None:
        """What the imports since the last call have hit. None where that is not known."""
        is_known = not self._has_missed_one and self._module is None
        hits, self._hits = self._hits, None
        self._has_missed_one = False
        return hits if is_known else None

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec" or type(code := arguments[0]) is not CodeType or not self._is_ours(code.co_filename):
            return
        if sys.getprofile() == self._wait_for_its_end:  # one module imports another
            return
        if self._module is not None or sys.getprofile() is not None:  # another thread, or the test's own profiler
            self._has_missed_one = True
            return
        self._drain()
        self._module = code
        sys.setprofile(self._wait_for_its_end)

    def _wait_for_its_end(self, frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_code is self._module:
            sys.setprofile(None)
            self._module = None
            self._hits = (self._hits or set()) | self._drain()
