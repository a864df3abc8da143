"""The time that the floor may take, shared by all its threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from pytest_driftgate.sandbox.process import Process


class OutOfTime(Exception):
    pass


def out_of_time(seconds: float, *, has_advanced: bool = True) -> str:
    advice = "Finished verdicts are kept, so run again to go on, or raise --mutation-budget."
    if not has_advanced:
        advice = "This run finished no further mutant, so another is unlikely to. Raise --mutation-budget."
    return f"The budget of {seconds:g} s ran out before there was a verdict. {advice}"


class Budget:
    def __init__(self, seconds: float) -> None:
        self._end = self._very_end = monotonic() + seconds
        self._cancelled = threading.Event()

    @property
    def seconds_left(self) -> float:
        """Of the whole, whatever share is in force."""
        return max(self._very_end - monotonic(), 0)

    def check(self) -> None:
        if self._cancelled.is_set() or monotonic() >= self._end:
            raise OutOfTime

    def cancel(self) -> None:
        self._cancelled.set()

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Allow what runs inside only a part of the time that is left."""
        end, now = self._end, monotonic()
        self._end = now + (end - now) * fraction
        try:
            yield
        finally:
            self._end = end

    def receive(
        self, process: Process, timeout: float = float("inf"), check: Callable[[], None] = lambda: None
    ) -> bytes | None:
        """`Process.receive` that also raises `OutOfTime`, and soon after a `cancel`. `check` may raise too."""
        end = monotonic() + timeout
        while True:
            self.check()
            check()
            try:
                return process.receive(min(end - monotonic(), 0.1))
            except TimeoutError:
                if monotonic() >= end:
                    raise
