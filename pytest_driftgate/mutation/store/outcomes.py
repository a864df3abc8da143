"""What is known of one side's mutants, as plain data that the cache and a snapshot can keep."""

from dataclasses import dataclass, field

from pytest_driftgate.results.mutation import MutantStatus


@dataclass(frozen=True)
class Entry:
    status: MutantStatus
    killed_by: str | None = None
    tests: tuple[str, ...] = ()
    """For a mutant that was not killed, the first few of the `test_count` tests that reach it."""
    test_count: int = 0
    confirmed: bool = False
    """No test that was left out of its run could have killed it."""
    stopped_by: str | None = None


@dataclass(frozen=True)
class Suite:
    """The state of one side's tests, unmutated."""

    running: tuple[tuple[str, ...], ...] = ()
    """The file, key and node id of each test function that is not skipped."""
    skipped: tuple[str, ...] = ()
    """The node ids of the tests that were run and skipped."""
    red: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    uncollected: tuple[str, ...] = ()
    refused: dict[str, str] = field(default_factory=dict)
    """For a red test or an uncollected file, a write that the fence refused."""

    @property
    def node_ids(self) -> set[str]:
        return {*(node_id for _, _, node_id in self.running), *self.skipped}


@dataclass
class SideOutcomes:
    entries: dict[str, Entry] = field(default_factory=dict)
    """By the mutant's file, line and fingerprint."""
    unreached: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """For each function whose tests have run, the lines of the statements that no test runs."""
    suite: Suite | None = None
    spared: dict[str, str] = field(default_factory=dict)
    """For a mutant that some tests let live, though not all were asked: a digest of those tests' keys."""
    never_false: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """As `unreached`, for the conditions that no test makes false. Only the work tree has any."""
