"""Some of the base's tests, described before pytest has collected them."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pytest_driftgate.mutation.suite import CollectedTest

EVERY = "*"
EVERYWHERE = PurePosixPath()


@dataclass
class SuiteSubset:
    tests: set[tuple[str, str, str]] = field(default_factory=set)
    """File, class and name. The class may be empty, and the name `EVERY`."""
    folders: set[PurePosixPath] = field(default_factory=set)
    fixtures: set[str] = field(default_factory=set)
    doctests: set[tuple[str, str]] = field(default_factory=set)
    """File, and the end of the doctest's name."""
    selection_may_differ: bool = False
    """It also holds whichever tests the work tree no longer collects."""

    def __bool__(self) -> bool:
        return bool(self.tests or self.folders or self.fixtures or self.doctests or self.selection_may_differ)

    def covers(self, test: CollectedTest) -> bool:
        if self._names(test) or not self.fixtures.isdisjoint(test.fixtures):
            return True
        if any(PurePosixPath(test.file).is_relative_to(folder) for folder in self.folders):
            return True
        if test.is_function:
            return False
        return any(path == test.file and test.name.endswith(end) for path, end in self.doctests)

    def _names(self, test: CollectedTest) -> bool:
        classes = {"", *test.classes, *test.key.split("::")[1:-1]}  # its bases, and the classes around it
        for path, owner, name in self.tests:
            if path in test.paths and name in (test.name, EVERY) and owner in classes:
                return True
        return False
