"""Cut a long run into parts, for workers that run side by side."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Protocol

from pytest_driftgate.mutation.run.request import Request, Run
from pytest_driftgate.mutation.run.threads import Task
from pytest_driftgate.mutation.run.unmutated import UnmutatedRun, UnmutatedRunner
from pytest_driftgate.mutation.run.worker import CannotRun
from pytest_driftgate.mutation.suite import CollectedTest

STARTS_WORTH_A_WORKER = 4


class Threads(Protocol):
    jobs: int

    def run_parts(self, tasks: Sequence[Task]) -> None: ...


def parts_of(
    tests: Sequence[CollectedTest], seconds: Mapping[str, float], startup_seconds: float, most: int
) -> list[list[str]]:
    """The keys of each part, in the suite's order. `seconds` is by node id.

    A file is never cut, as its tests are the likeliest to need each other.
    """
    total = sum(seconds.get(test.node_id, 0) for test in tests)
    count = min(most, int(total / (STARTS_WORTH_A_WORKER * startup_seconds)))
    if count < 2:
        return [[test.key for test in tests]]
    parts: list[list[str]] = [[] for _ in range(count)]
    spent = 0.0
    for _, group in groupby(tests, key=attrgetter("file")):
        of_the_file = list(group)
        own = sum(seconds.get(test.node_id, 0) for test in of_the_file)
        middle = (spent + own / 2) / total
        parts[min(int(middle * count), count - 1)] += [test.key for test in of_the_file]
        spent += own
    return [part for part in parts if part]


def trace_in_parts(parts: Mapping[UnmutatedRunner, list[str]], threads: Threads) -> UnmutatedRun | None:
    """None unless all is green. A red test may need one of another part, or a port that another holds."""
    runs: dict[UnmutatedRunner, UnmutatedRun] = {}

    def trace(runner: UnmutatedRunner) -> None:
        with suppress(CannotRun):
            runs[runner] = runner.trace(parts[runner])

    threads.run_parts([partial(trace, runner) for runner in parts])
    if len(runs) < len(parts) or any(run.red for run in runs.values()):
        return None
    whole = UnmutatedRun(partial=True)
    for runner in parts:
        whole.add_green_part(runs[runner])
    return whole


def run_in_parts(request: Request, parts: Sequence[list[str]], run: Callable[[Request], Run], threads: Threads) -> Run:
    """The whole suite against a mutant. Returns the first red run, if there is one."""
    runs: dict[int, Run] = {}

    def run_part(number: int) -> None:
        if any(done.culprit for done in list(runs.values())):
            return
        # The others are skipped, rather than these asked for, as a mutant may make new tests.
        others = {key for other, keys in enumerate(parts) if other != number for key in keys}
        runs[number] = run(replace(request, skip=others.union(request.skip)))

    threads.run_parts([partial(run_part, number) for number in range(len(parts))])
    in_order = [runs[number] for number in sorted(runs)]
    return next((one for one in in_order if one.culprit), in_order[0])
