"""A red test is a kill only if it is red again, and green without the mutant."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.allowance import MOST_PATIENCE
from pytest_driftgate.mutation.run.request import COLLECTION, Result, Run, Way
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.mutation.suite import without_position

_NAME_OF_A_LINTER = re.compile(r"lint|mypy|pyright|ruff|flake|pep8|code_?style", re.IGNORECASE)
_BAD_CODE_THAT_NEVER_RUNS = (
    "def _Never_called(unused: int) -> int:",
    "    never_read=undefined_name",
    "    return ''",
    "del _Never_called",
)


@dataclass(frozen=True, order=True)
class Control:
    """Some tests, run without a mutant."""

    tests: tuple[str, ...]
    way: Way

    @classmethod
    def of(cls, run: Run) -> "Control":
        """The same again. Where collecting failed, the same files."""
        if COLLECTION in run.results:
            return cls(tuple(run.asked or ()) if run.way is Way.OWN_FILES else (), run.way)
        return cls(tuple(run.results), run.way)


class KillProof:
    def __init__(self, tests: SideTests, sharing_state: Collection[str] = ()) -> None:
        """`sharing_state` names the test functions that must also fail after the earlier tests of their file."""
        self._tests = tests
        self._sharing_state = sharing_state
        self._passes: dict[Control, bool] = {}
        self._unaudited: set[Control] = set()
        self._lints: dict[tuple[str, SourceFile], bool] = {}

    def prove(self, mutant: Mutant, run: Run, patience: int, *, repeated_elsewhere: bool) -> Result | None:
        """How the red test of `run` ended when that was repeated. None where it proves nothing.

        It is green where the test failed only out of its order, or from reading the mutant's text as a linter does.
        `repeated_elsewhere` says that the same test has already ended that way twice on this mutant, or on its twin.
        """
        result = self._repeated(mutant, run, patience, repeated_elsewhere=repeated_elsewhere)
        culprit = next(reversed(run.results))
        if result is None or not result.is_red:
            return result
        if self._may_be_a_linter(culprit, mutant) and self._is_a_linter(culprit, mutant):
            return Result("passed")
        return Result("passed") if self._passes_in_its_place(culprit, mutant, run, patience) else result

    def linters_of(self, mutant: Mutant) -> set[str]:
        """The tests that were found to check the text of its file."""
        return {test for (test, file), lints in list(self._lints.items()) if lints and file is mutant.function.file}

    def _may_be_a_linter(self, test: str, mutant: Mutant) -> bool:
        """The trial costs an import, so most killers are spared it. A linter reaches code only through a fixture."""
        if test == COLLECTION:
            return False
        own_name = test.partition("[")[0].rpartition("::")[2]
        return test not in self._tests.reaching(mutant) or _NAME_OF_A_LINTER.search(own_name) is not None

    def _is_a_linter(self, test: str, mutant: Mutant) -> bool:
        """mypy and ruff read the file in ways that we cannot see. But they also fail on code that never runs."""
        file = mutant.function.file
        if (test, file) not in self._lints:
            harmless = replace(mutant, line=len(file.lines) + 1, removed=0, added=_BAD_CODE_THAT_NEVER_RUNS)
            alone = Control((test,), self._tests.way_with_import)
            run = self._tests.run(harmless, alone.tests, alone.way, MOST_PATIENCE)
            self._lints[test, file] = run.culprit == test and self.passes(alone)
        return self._lints[test, file]

    def _passes_in_its_place(self, test: str, mutant: Mutant, run: Run, patience: int) -> bool:
        """What the earlier tests of its file leave behind may satisfy its checks, whatever the code does."""
        if run.asked is None or without_position(test) not in self._sharing_state:
            return False
        in_its_place = Control(self._tests.up_to(test), run.way)
        if in_its_place.tests in ((test,), tuple(run.results)) or not self.passes(in_its_place):
            return False
        return self._tests.run(mutant, in_its_place.tests, run.way, 2 * patience, final=True).culprit is None

    def _repeated(self, mutant: Mutant, run: Run, patience: int, *, repeated_elsewhere: bool) -> Result | None:
        ran = tuple(run.results)
        culprit = ran[-1]
        if culprit in self._tests.flaky:
            return None
        if culprit == COLLECTION:
            return self._repeat(mutant, culprit, Control.of(run), patience)
        alone = Control((culprit,), run.way)
        is_rechecked = run.rechecked and run.results[culprit].outcome == "failed"
        if (is_rechecked or (repeated_elsewhere and ran == (culprit,))) and self.passes(alone):
            self._unaudited.add(alone)
            return run.results[culprit]
        with_its_file_alone = [Control((culprit,), Way.OWN_FILES)] if run.way is Way.ALL_FILES else []
        after_the_others = Control.of(run)
        for control in dict.fromkeys([*with_its_file_alone, alone, after_the_others]):
            if result := self._repeat(mutant, culprit, control, patience):
                return result
        return None

    def passes(self, control: Control) -> bool:
        if control not in self._passes:
            run = self._run(control)
            self._passes[control] = run.culprit is None
            self._tests.unmutated.add_times(run)
            if control.tests == (run.culprit,):
                self._tests.failing_alone.add(control.tests[0])
        return self._passes[control]

    def forget_controls(self) -> None:
        self._passes.clear()

    def audits(self) -> list[Callable[[], None]]:
        """Repeat each control that a kill rests on: a test may be flaky, or spoilt by state outside the sandbox."""
        controls, self._unaudited = sorted(self._unaudited), set()
        tasks: list[Callable[[], None]] = []
        for way in (Way.FORK, Way.OWN_FILES):
            if singles := [control for control in controls if len(control.tests) == 1 and control.way is way]:
                tasks.append(partial(self._audit_together, singles))
                controls = [control for control in controls if control not in singles]
        return [*(partial(self._audit, control) for control in controls), *tasks]

    def _repeat(self, mutant: Mutant, culprit: str, control: Control, patience: int) -> Result | None:
        if not self.passes(control):
            return None
        repeat = partial(self._tests.run, mutant, control.tests, control.way, 2 * patience, final=True)
        again = repeat(original_text=True)
        if again.culprit is None and culprit in again.results:
            use = again.results[culprit].source_use
            if use == "read":
                return again.results[culprit]
            if any(result.source_use for result in again.results.values()):
                again = repeat()  # it may have run the text that it read
        if again.culprit != culprit:
            return None
        result = again.results[culprit]
        if result.outcome == "timeout":
            unmutated = self._tests.run(None, control.tests, control.way, patience, final=True)
            if unmutated.culprit:
                return None  # the machine is slow just now
        self._unaudited.add(control)
        return result

    def _audit_together(self, controls: list[Control]) -> None:
        """One run for all. A failure there may come from their order, so then each gets its own, twice."""
        together = Control(tuple(control.tests[0] for control in controls), controls[0].way)
        if self._run(together).culprit:
            for control in 2 * controls:
                self._audit(control)

    def _audit(self, control: Control) -> None:
        if culprit := self._run(control).culprit:
            self._passes[control] = False
            self._tests.flaky.add(control.tests[-1] if control.tests else COLLECTION)
            if culprit == COLLECTION and control.way is Way.OWN_FILES:  # a failed import may have been the kill
                self._tests.flaky.add(COLLECTION)

    def _run(self, control: Control) -> Run:
        return self._tests.run(None, control.tests, control.way, MOST_PATIENCE)
