"""Progress of long work: one changing line on a terminal, a few plain lines in a log."""

import shutil
import time
from collections.abc import Callable

_SECONDS_BETWEEN_LOG_LINES = 15


class Progress:
    """Gates call `update`; the caller supplies where the text goes. The default is silent."""

    def __init__(self, write: Callable[[str], object] = lambda text: None, *, live: bool = False) -> None:
        self._write = write
        self._live = live
        self._label = ""
        self._shown_at = 0.0

    def update(self, label: str, done: int | None = None, total: int | None = None) -> None:
        text = f"driftgate: {label}" + (f" {done}/{total}" if total else "")
        now = time.monotonic()
        if self._live:
            self._write(f"\r\x1b[K{text[: shutil.get_terminal_size().columns - 1]}")
        elif label != self._label or now - self._shown_at >= _SECONDS_BETWEEN_LOG_LINES:
            self._write(f"{text}\n")
            self._shown_at = now
        self._label = label

    def finish(self) -> None:
        if self._live and self._label:
            self._write("\r\x1b[K")
        self._label = ""
