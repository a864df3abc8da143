"""What a worker is asked to run, and what came of it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.sandbox.limits import Usage

COLLECTION = "(collection)"
"""Stands for a test where importing the code or collecting the tests is what failed."""


class Way(IntEnum):
    """Where the tests run, cheapest first. A worker that cannot take a way takes a later one."""

    FORK = 1
    """In a fork of the collected process, with the mutant swapped in."""
    OWN_FILES = 2
    """In a fork made before the project is imported, which collects only the tests that are asked for."""
    ALL_FILES = 3
    """In such a fork, which collects the whole suite."""
    NEW_PROCESS = 4


@dataclass(frozen=True)
class Request:
    tests: Sequence[str] | None
    """Keys, in the order to run them. None is the whole suite."""
    limit: Callable[[str], float]
    """The seconds that a test may take."""
    skip: Collection[str] = ()
    mutant: Mutant | None = None
    way: Way = Way.FORK
    trace: bool = False
    keep_going: bool = False
    cpu_limit: Callable[[str], float] | None = None
    """The CPU seconds that a test may take in `Way.FORK`. Load does not stretch them, so they can be few."""
    most: Usage | None = None
    """What the run's processes may take together."""
    original_text: bool = False
    """A test that reads the mutant's file as text gets the original."""
    recheck: Collection[str] = ()
    """If one of these fails in `Way.FORK`, the same fork runs it without the mutant, and with it again."""
    or_not_at_all: bool = False
    """Where a fork cannot take the mutant, run nothing instead of taking a later way."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Other content for these paths. It needs a way that imports the project anew."""


@dataclass(frozen=True)
class Result:
    outcome: str
    """passed, skipped, failed or timeout. A test that ends its process has failed; one over a limit timed out."""
    seconds: float = 0.0
    hits: Sequence[int] = ()
    refused: str | None = None
    """For a test that failed, a write that the fence refused."""
    limit: str | None = None
    """For a test that timed out, the limit other than time that it went over."""
    source_use: str | None = None
    """Under `original_text`: "read" if the test read that file, and "run" if it may have executed it too."""
    skipped_subtests: int = 0
    set_up_seconds: float = 0.0
    """For wide fixtures, and not part of `seconds`. They are not told apart where a mutant is swapped in."""

    @property
    def is_red(self) -> bool:
        return self.outcome in ("failed", "timeout")


@dataclass(frozen=True)
class SessionFixture:
    """One that left no thread, open file or process behind, and spoke to no server."""

    name: str
    test: str
    cpu_seconds: float
    probes: Sequence[int]


@dataclass
class Run:
    way: Way
    """The one that was taken."""
    asked: Sequence[str] | None = None
    results: dict[str, Result] = field(default_factory=dict)
    fixtures: list[tuple[list[int], list[str]]] = field(default_factory=list)
    """The probes of each wide fixture, and its users."""
    self_contained: list[SessionFixture] = field(default_factory=list)
    session_seconds: float = 0.0
    peak: Usage = field(default_factory=Usage)
    late_libraries: dict[str, str] = field(default_factory=dict)
    """For a traced fork, the file of each module from outside the project that its tests imported."""
    collected: int | None = None
    """How many tests it collected, if it did so itself."""
    rechecked: bool = False
    """The culprit then passed without the mutant, and failed again with it."""
    hung: bool = False
    """It was stopped by the clock."""

    @property
    def shared_seconds(self) -> float:
        return sum(result.set_up_seconds for result in self.results.values())

    @property
    def culprit(self) -> str | None:
        return next((key for key, result in self.results.items() if result.is_red), None)
