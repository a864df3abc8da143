"""The tests that judge mutants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Record:
    """Which tests of the user's own run entered which functions. Tests are numbered by their place in `tests`."""

    tests: list[str] = field(default_factory=list)
    unclear: set[int] = field(default_factory=set)
    """Tests that did not pass, or that may have run the project's code out of sight."""
    entered: dict[tuple[str, int], list[int]] = field(default_factory=dict)
    """By path and first line. A function that was not watched is absent."""

    def add(self, tests: list[str], unclear: list[int], entered: list[tuple[str, int, list[int]]]) -> None:
        """Add the tests of one process."""
        first = len(self.tests)
        part: dict[tuple[str, int], list[int]] = {}
        for path, line, numbers in entered:
            part.setdefault((path, line), []).extend(first + number for number in numbers)
        self.entered = {p: self.entered.get(p, []) + part[p] for p in part if p in self.entered or not first}
        self.tests += tests
        self.unclear.update(first + number for number in unclear)

    def entering(self, places: Iterable[tuple[str, int]]) -> set[str] | None:
        """The node ids of the tests that may have entered these functions. None if one was not watched."""
        numbers = set(self.unclear)
        for place in places:
            if place not in self.entered:
                return None
            numbers.update(self.entered[place])
        return {self.tests[number] for number in numbers}


@dataclass(frozen=True)
class Judges:
    """How to start pytest so that it collects them. Paths name the work tree."""

    cwd: Path
    options: tuple[str, ...]
    paths: tuple[Path, ...]
    cwd_is_importable: bool
    """True for `python -m pytest`."""
    file_patterns: tuple[str, ...]
    """pytest's `python_files`."""
    slowest_seconds: float
    """The longest test of the user's own run."""
    total_seconds: float = field(default=0.0, compare=False)
    """All the tests of the user's own run."""
    record: Record = field(default_factory=Record, compare=False, repr=False)
    """Only a hint: it saves work and changes no verdict."""


@dataclass(frozen=True)
class Judge:
    """One collected test."""

    key: str
    """The same in every process, which the node id need not be."""
    node_id: str
    name: str
    paths: Sequence[str]
    """The file that it was collected from, then those that define it and its base classes."""
    classes: Sequence[str]
    fixtures: Sequence[str]
    is_function: bool
    """False for a doctest or another plugin's item."""

    @property
    def group(self) -> str:
        """The node id without its parameters."""
        return self.key.rpartition("#")[0]
