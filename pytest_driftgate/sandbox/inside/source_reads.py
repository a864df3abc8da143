"""Show a test that reads a mutated file as text the original, so that the text alone kills nothing."""

import builtins
import io
import os
import sys
import tokenize
from typing import Any


class OriginalText:
    """Imports do not go through `open`, so they still get the mutant."""

    def __init__(self, mutated: str, original: str) -> None:
        self._use: str | None = None
        self._is_watching = False
        real_open = io.open

        def open_original(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
            if isinstance(file, str | os.PathLike) and set(mode) <= set("rbt") and os.path.abspath(file) == mutated:
                self._note_read()
                file = original
            return real_open(file, mode, *more, **options)

        builtins.open = io.open = tokenize._builtin_open = open_original  # type: ignore[attr-defined]

    def take(self) -> str | None:
        """Since the last call: "read", or "run" where code was executed afterwards, perhaps that very text."""
        use, self._use = self._use, None
        return use

    def _note_read(self) -> None:
        self._use = self._use or "read"
        if not self._is_watching:
            self._is_watching = True
            sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and self._use:
            self._use = "run"
