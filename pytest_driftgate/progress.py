"""Progress of long work: one changing line on a terminal, a few plain lines in a log."""

import math
import shutil
import time
from collections.abc import Callable

_SECONDS_BETWEEN_LOG_LINES = 15
_SECONDS_BEFORE_AN_ESTIMATE = 2
_BAR_WIDTH = 20


class Progress:
    """Gates call `update`; the caller supplies where the text goes. The default is silent."""

    def __init__(
        self,
        write: Callable[[str], object] = lambda text: None,
        *,
        live: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._write = write
        self._live = live
        self._clock = clock
        self._label = ""
        self._labels_shown: set[str] = set()
        self._shown_at = 0.0
        self._counting_since: float | None = None

    def update(self, label: str, done: int = 0, total: int = 0, skipped: int = 0, at_most: float = math.inf) -> None:
        """`skipped` of those that are done took no time. The work ends in `at_most` seconds, done or not."""
        now = self._clock()
        count = self._count(done, total, skipped, now, at_most) if total else ""
        if self._live:
            filled = _BAR_WIDTH * done // total if total else 0
            bar = f"[{'#' * filled:.<{_BAR_WIDTH}}] {count}: " if total else ""
            self._write("\r\x1b[K" + f"driftgate: {bar}{label}"[: shutil.get_terminal_size().columns - 1])
        elif label not in self._labels_shown or now - self._shown_at >= _SECONDS_BETWEEN_LOG_LINES:
            self._write(f"driftgate: {label} {count}".rstrip() + "\n")
            self._labels_shown.add(label)
            self._shown_at = now
        self._label = label

    def _count(self, done: int, total: int, skipped: int, now: float, at_most: float) -> str:
        if self._counting_since is None:
            self._counting_since = now
        spent = now - self._counting_since
        if not skipped < done < total or spent < _SECONDS_BEFORE_AN_ESTIMATE:
            return f"{done}/{total}"
        estimate = spent * (total - done) / (done - skipped)
        seconds = math.ceil(min(estimate, at_most))
        left = f"{seconds} s" if seconds < 100 else f"{round(seconds / 60)} min"
        return f"{done}/{total}, {'about' if estimate <= at_most else 'at most'} {left} left"

    def finish(self) -> None:
        if self._live and self._label:
            self._write("\r\x1b[K")
        self._counting_since = None
        self._label = ""
