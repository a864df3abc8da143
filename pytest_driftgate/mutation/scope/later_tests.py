"""What has become of a test of the base among those that pytest collects in the work tree."""

from collections import defaultdict
from collections.abc import Sequence

from pytest_driftgate.mutation.scope.renamed_tests import later_ids
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.weakened_tests import WeakenedTests
from pytest_driftgate.mutation.suite import CollectedTest


class LaterTests:
    def __init__(
        self,
        sides: Sides,
        weakened: WeakenedTests,
        before: Sequence[CollectedTest],
        after: Sequence[CollectedTest] | None,
    ) -> None:
        """`after` is None where the change cannot have altered what is collected."""
        self._weakened = weakened
        self._new_paths = {file.old_path: file.path for file in sides.files if file.path}
        self._after = None if after is None else {(test.file, _key_in_its_file(test)): test for test in after}
        self._fixtures_before = _fixtures_by_file(before)
        self._fixtures_after = _fixtures_by_file(after or ())

    def file_of(self, test: CollectedTest) -> str:
        return self._weakened.new_home(test) or self._new_paths.get(test.file, test.file)

    def loss_of(self, test: CollectedTest) -> str | None:
        """As a clause for the report. None if it runs as it did."""
        if self._after is None:
            return None
        file = self.file_of(test)
        keys = later_ids(_key_in_its_file(test), self._weakened.renamed)
        heirs = [self._after[file, key] for key in keys if (file, key) in self._after]
        if not heirs:
            return "is no longer collected"
        if all(heir.may_fail for heir in heirs) and not test.may_fail:
            return "is now allowed to fail"
        # Even one that it does not ask for: a wide fixture of an earlier test may still be in force.
        if self._weakened.new_home(test) and not self._fixtures_after[file] <= self._fixtures_before[test.file]:
            return "has moved among other fixtures"
        return None


def _key_in_its_file(test: CollectedTest) -> str:
    return test.key.partition("::")[2]


def _fixtures_by_file(tests: Sequence[CollectedTest]) -> dict[str, set[str]]:
    fixtures: dict[str, set[str]] = defaultdict(set)
    for test in tests:
        fixtures[test.file].update(test.fixtures)
    return fixtures
