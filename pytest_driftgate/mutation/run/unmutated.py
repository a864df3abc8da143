"""Run the tests once, unmutated and with probes, to learn what each reaches and which can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pytest_driftgate.mutation.run.request import COLLECTION, Request, Run, SessionFixture, Way
from pytest_driftgate.mutation.run.worker import CannotRun, Worker
from pytest_driftgate.sandbox.limits import Usage


@dataclass
class UnmutatedRun:
    reach: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    seconds: dict[str, float] = field(default_factory=dict)
    """Of each test by itself, as far as known. Alone, it pays for imports that an earlier one made."""
    seconds_in_company: dict[str, float] = field(default_factory=dict)
    shared_seconds: float = 0.0
    """The set-up of wide fixtures, which any test pays that comes first."""
    session_seconds: float = 0.0
    """The part of that for the session's fixtures, which no order of tests changes."""
    self_contained: list[SessionFixture] = field(default_factory=list)
    red: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)
    skipped_subtests: dict[str, int] = field(default_factory=dict)
    probe_shy: set[str] = field(default_factory=set)
    """Tests that pass only without probes, such as those that read the source."""
    peak: Usage = field(default_factory=Usage)
    refused: dict[str, str] = field(default_factory=dict)
    """For a red test, a write that the fence refused."""
    late_libraries: dict[str, str] = field(default_factory=dict)
    partial: bool = False
    """No one process ran the whole suite: only the tests that can reach the scope were run, or in parts."""
    forks: bool = True
    needs_solitude: bool = False
    """Some tests fail while another run is going: they share a port, a database or a fixed path."""

    @property
    def seconds_to_change_places(self) -> float:
        """The set-up of the fixtures of modules and classes, which is repeated whenever a test leaves its place."""
        return self.shared_seconds - self.session_seconds

    def tests_reaching(self, probes: Iterable[int]) -> set[str]:
        return set().union(*(self.reach.get(probe, ()) for probe in probes))

    def add_times(self, control: Run) -> None:
        self.shared_seconds = max(self.shared_seconds, control.shared_seconds)
        for key, result in control.results.items():
            self.seconds[key] = max(self.seconds.get(key, 0), result.seconds)

    def add(self, run: Run) -> None:
        self._add_what_tests_share(run)
        for key, result in run.results.items():
            self.seconds[key] = self.seconds_in_company[key] = result.seconds
            self.skipped_subtests[key] = result.skipped_subtests
            if result.refused:
                self.refused[key] = result.refused
            if result.is_red:
                self.red.add(key)
            elif result.outcome == "skipped":
                self.skipped.add(key)
            for probe in result.hits:
                self.reach[probe].add(key)
        for probes, users in run.fixtures:
            for probe in probes:
                self.reach[probe].update(users)

    def add_green_part(self, part: "UnmutatedRun") -> None:
        self._add_what_tests_share(part)
        self.seconds |= part.seconds
        self.seconds_in_company |= part.seconds_in_company
        self.skipped |= part.skipped
        self.skipped_subtests |= part.skipped_subtests
        for probe, tests in part.reach.items():
            self.reach[probe] |= tests

    def _add_what_tests_share(self, run: "Run | UnmutatedRun") -> None:
        self.shared_seconds = max(self.shared_seconds, run.shared_seconds)
        self.session_seconds = max(self.session_seconds, run.session_seconds)
        self.self_contained += run.self_contained
        self.peak = self.peak.at_least(run.peak)
        self.late_libraries |= run.late_libraries


class UnmutatedRunner:
    def __init__(self, worker: Worker, slowest_seconds: float) -> None:
        self._worker = worker
        self._limit = 60 + 10 * slowest_seconds

    def trace(self, keys: Sequence[str] | None = None, *, forks: bool = True, probed: bool = True) -> UnmutatedRun:
        """A test that hangs or ends its process is red, and the rest run in another."""
        found = UnmutatedRun(forks=forks)
        waiting = [test.key for test in self._worker.tests] if keys is None else list(keys)
        way = Way.FORK if forks else Way.NEW_PROCESS
        while waiting:
            request = Request(waiting, lambda key: self._limit, way=way, trace=probed, keep_going=True)
            run = self._worker.run(request)
            if COLLECTION in run.results or not run.results:
                raise CannotRun("The tests that pytest collected once were not collected again.")
            found.add(run)
            waiting = [key for key in waiting if key not in run.results]
        return found

    def second_opinion(self, first: UnmutatedRun) -> UnmutatedRun:
        """Find out whether red tests are red by our doing. Call this while nothing else runs."""
        if not first.red:
            return first
        suspected = [test.key for test in self._worker.tests if test.key in first.red]
        asserts = self._worker.asserts
        was_plain, asserts.plain = asserts.plain, False
        # The plain way: a new process, no probes, and asserts as the user has them.
        truly_red = self.trace(suspected, forks=False, probed=False).red
        if truly_red == first.red:
            asserts.plain = was_plain
            return first
        best = first
        for forks in (True, False):
            mended = best.red - truly_red - self.trace(suspected, forks=forks).red
            if not mended:
                continue
            again = self.trace(forks=forks)
            if len(again.red) < len(best.red):
                # If the same way of running now works, the other side's run was in the way before.
                again.needs_solitude = forks or best.needs_solitude
                best = again
        best.probe_shy = best.red.intersection(suspected) - truly_red
        best.red -= best.probe_shy
        return best
