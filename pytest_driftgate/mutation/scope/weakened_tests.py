"""The base's tests that a change may have weakened. A test that is only added, extended or renamed is not one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.code_edits import examine_code
from pytest_driftgate.mutation.scope.data_edits import examine_data
from pytest_driftgate.mutation.scope.dependent_tests import DependentTests
from pytest_driftgate.mutation.scope.edits import doctests, fails_on_less, is_kept, pytest_settings
from pytest_driftgate.mutation.scope.moved_tests import has_the_same_surroundings, new_homes
from pytest_driftgate.mutation.scope.names import classes_of, functions_by_name
from pytest_driftgate.mutation.scope.renamed_tests import later_ids, renamed_tests
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.skips import can_silence_tests, may_leave_out_tests
from pytest_driftgate.mutation.scope.suite_subset import EVERYWHERE, SuiteSubset
from pytest_driftgate.mutation.scope.suite_texts import SuiteTexts
from pytest_driftgate.mutation.suite import CollectedTest
from pytest_driftgate.repo.change import ChangedFile

_PYTEST_CONFIG = re.compile(r"(^|/)(pyproject\.toml|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg)$")


@dataclass
class WeakenedTests:
    by_file: dict[str, SuiteSubset] = field(default_factory=dict)
    """By the base's path of the changed file that may have weakened them."""
    by_new_home: dict[str, dict[str, SuiteSubset]] = field(default_factory=dict)
    """By a file of the base, and then by each file that has taken over some of its tests: those that it lacks."""
    skipped_now: set[str] = field(default_factory=set)
    """Node ids, of tests or of what holds them, that the change may have caused to be skipped."""
    skipped_subtests: Mapping[str, int] = field(default_factory=dict)
    """For those of `skipped_now` that did run, how many of their subtests did not."""
    some_may_be_left_out: bool = False
    renamed: Mapping[str, str] = field(default_factory=dict)
    """A test may be chosen or skipped by its name, so each of these must be seen to run under its new one."""

    def __bool__(self) -> bool:
        return bool(self.by_file or self.skipped_now or self.selection_may_differ)

    @property
    def selection_may_differ(self) -> bool:
        if self.some_may_be_left_out or self.renamed or self.by_new_home:
            return True
        return any(subset.selection_may_differ for subset in self.by_file.values())

    def is_skipped_now(self, node_id: str) -> bool:
        return any(_holds(each, later) for later in later_ids(node_id, self.renamed) for each in self.skipped_now)

    def covers(self, test: CollectedTest) -> bool:
        return self.cause(test) is not None

    def cause(self, test: CollectedTest) -> str | None:
        """The changed file that may have weakened a test. Its own comes first."""
        paths = [path for path, subset in self.by_file.items() if subset.covers(test)]
        if test.file in paths and self.new_home(test):
            paths.remove(test.file)
        return test.file if test.file in paths else next(iter(paths), None)

    def new_home(self, test: CollectedTest) -> str | None:
        """For a test that has left its file: another that has it as it was, with all that it depends on."""
        homes = self.by_new_home.get(test.file, {})
        has_left = bool(homes) and test.is_function and self.by_file[test.file].covers(test)
        return next((home for home, lacking in homes.items() if has_left and not lacking.covers(test)), None)


def find_weakened_tests(sides: Sides, observed: Observed | None = None) -> WeakenedTests:
    weakened = WeakenedTests(renamed=renamed_tests(sides))
    texts = SuiteTexts(sides)
    for file in sides.files:
        dependents = DependentTests(sides, texts)
        _examine(dependents, file)
        dependents.follow_fixtures_fetched_by_name()
        if dependents.found:
            weakened.by_file[file.names[0]] = dependents.found
            if homes := _weakened_in_each_new_home(sides, texts, file):
                weakened.by_new_home[file.names[0]] = homes
    if observed is not None:
        is_any_missing = may_leave_out_tests(texts, observed)
        have_other_ids = weakened.renamed or weakened.by_new_home
        if (observed.skipped or is_any_missing) and (have_other_ids or can_silence_tests(sides, texts)):
            weakened.skipped_now = observed.skipped
            weakened.skipped_subtests = observed.skipped_subtests
            weakened.some_may_be_left_out = is_any_missing
    return weakened


def _holds(holder: str, node_id: str) -> bool:
    return node_id == holder or node_id.startswith((f"{holder}::", f"{holder}/"))


def _examine(dependents: DependentTests, file: ChangedFile) -> None:
    path = file.names[0]
    if _PYTEST_CONFIG.search(path):
        _examine_settings(dependents, file)
    elif dependents.sides.is_python(path):
        _examine_docstrings(dependents, file)
        if path in dependents.texts.by_path or path.rpartition("/")[2] == "conftest.py":
            _examine_python(dependents, file)
        else:
            _examine_equality(dependents, file)
    elif file.old_path:
        examine_data(dependents, path, file.path)


def _examine_settings(dependents: DependentTests, file: ChangedFile) -> None:
    sides = dependents.sides
    before = pytest_settings(sides.pre.content(file.old_path)) if file.old_path else []
    after = pytest_settings(sides.post.content(file.path)) if file.path else []
    # An empty pytest.ini is enough to put all other settings out of force.
    comes_or_goes = file.old_path != file.path and any("pytest." in name for name in file.names)
    dependents.found.selection_may_differ |= before != after or comes_or_goes
    if fails_on_less(before, after):
        dependents.found.folders.add(EVERYWHERE)


def _examine_docstrings(dependents: DependentTests, file: ChangedFile) -> None:
    sides = dependents.sides
    if not file.old_path or b">>> " not in sides.pre.content(file.old_path):
        return
    dependents.found.selection_may_differ |= len(file.names) > 1
    old, new = sides.pre.get(file.old_path), sides.post.get(file.path)
    if old is None:
        return
    kept = dict(doctests(new)) if new else {}
    for name, examples in doctests(old):
        now = kept.get(name, set())
        if examples - now or any(b"skip(" in added for added in now - examples):
            dependents.found.doctests.add((file.old_path, name))


def _examine_equality(dependents: DependentTests, file: ChangedFile) -> None:
    """A class's `__eq__` is a part of each assert that compares its objects."""
    old, new = dependents.sides.pre.get(file.old_path), dependents.sides.post.get(file.path)
    if old is None or new is None or "__eq__" not in new.text:
        return
    before, after = functions_by_name(old), functions_by_name(new)
    for owner, node in classes_of(old).items():
        if after[owner, "__eq__"] and not is_kept(before[owner, "__eq__"], after[owner, "__eq__"]):
            dependents.follow(old, {("", node.name)})


def _examine_python(dependents: DependentTests, file: ChangedFile) -> None:
    sides, path = dependents.sides, file.names[0]
    if len(file.names) > 1:
        dependents.found.selection_may_differ = True
        if not has_the_same_surroundings(sides, path, file.names[1]):
            dependents.add_file(path)
    old = sides.pre.get(path)
    if old and (new := sides.in_the_bases_words(old, file.path)):
        examine_code(dependents, old, new)
    elif old:
        dependents.add_file(path)


def _weakened_in_each_new_home(sides: Sides, texts: SuiteTexts, file: ChangedFile) -> dict[str, SuiteSubset]:
    """A file that takes over some tests is compared with their old one, as if it were that file's later form."""
    found = {}
    for old, home in new_homes(sides, file):
        dependents = DependentTests(sides, texts)
        examine_code(dependents, old, home)
        dependents.follow_fixtures_fetched_by_name()
        found[home.path] = dependents.found
    return found
