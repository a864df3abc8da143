"""How much of the machine a run may take, and a watch on what it does take."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from time import monotonic

import psutil

from pytest_driftgate.config.settings import MutationSettings
from pytest_driftgate.sandbox.process import PROCESS_IS_GONE

_MEGABYTE = 2**20
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Usage:
    """Of all the processes of a run together. It serves as a limit too."""

    memory: int = 0
    processes: int = 0
    written: int = 0

    def at_least(self, other: "Usage") -> "Usage":
        return Usage(*map(max, astuple(self), astuple(other)))


def headroom_of(settings: MutationSettings) -> Usage:
    return Usage(settings.memory_limit * _MEGABYTE, settings.process_limit, settings.write_limit * _MEGABYTE)


def limit_over(usual: Usage, headroom: Usage) -> Usage:
    """A suite that needs much unmutated must not have every mutant stopped."""
    return Usage(*(2 * used + spare for used, spare in zip(astuple(usual), astuple(headroom), strict=True)))


class OverLimit(Exception):
    """Its text names the limit."""


class UsageWatch:
    def __init__(self, members: Callable[[], Sequence[int]], limit: Usage | None) -> None:
        """`members` gives the ids of the run's processes. With no limit, the watch only learns the peak."""
        self.peak = Usage()
        self._members = members
        self._limit = limit
        self._next_look = monotonic() + _SECONDS_BETWEEN_LOOKS

    def check(self) -> None:
        """Raises `OverLimit`. It is cheap to call often, and a run that ends quickly is never looked at."""
        if monotonic() < self._next_look:
            return
        members = self._members()
        usage = _usage_of(members)
        self.peak = self.peak.at_least(usage)
        self._next_look = monotonic() + _SECONDS_BETWEEN_LOOKS
        limit = self._limit
        if limit is None:
            return
        if usage.processes > limit.processes:
            raise OverLimit(f"the limit of {limit.processes} processes (mutation.process_limit)")
        if usage.written > limit.written:
            raise OverLimit(f"the limit of {limit.written // _MEGABYTE} MB written (mutation.write_limit)")
        if usage.memory > limit.memory and _unshared_memory(members) > limit.memory:
            raise OverLimit(f"the limit of {limit.memory // _MEGABYTE} MB of memory (mutation.memory_limit)")


def _usage_of(members: Sequence[int]) -> Usage:
    memory = written = 0
    for pid in members:
        with suppress(*PROCESS_IS_GONE):
            process = psutil.Process(pid)
            memory += process.memory_info().rss
            if hasattr(process, "io_counters"):  # not on macOS
                counters = process.io_counters()
                written += getattr(counters, "write_chars", counters.write_bytes)
    return Usage(memory, len(members), written)


def _unshared_memory(members: Sequence[int]) -> int:
    """Forks share most of their pages. Counting each page once is slow, so it is done only near the limit."""
    total = 0
    for pid in members:
        with suppress(*PROCESS_IS_GONE):
            sizes = psutil.Process(pid).memory_full_info()
            total += getattr(sizes, "pss", sizes.uss)
    return total
