"""The pytest side of the mutation floor: work out from this run which tests the mutants face."""

import gc
import sys
from dataclasses import replace

import pytest

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.floor import HARDENED_THRESHOLDS, STANDARD_THRESHOLDS, Policy
from pytest_driftgate.mutation.gate import is_repeatable, measure_floor
from pytest_driftgate.mutation.preselect.observer import Observer
from pytest_driftgate.mutation.preselect.recorder import Recorder
from pytest_driftgate.mutation.store.rerun import Rerun
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict
from pytest_driftgate.session.selection import invocation_of, patterns_of_test_files, selection
from pytest_driftgate.suggest.record import keep_floor, with_kept_witnesses

_RECURSION_LIMIT = 10_000  # each `elif` or `+` is a level of a syntax tree; much more could overflow the C stack


class FloorRun:
    def __init__(self, config: pytest.Config, project: Project, *, strict_ratchet: bool, hardened: bool) -> None:
        self._config = config
        self._project = project
        thresholds = project.settings.mutation.thresholds or (HARDENED_THRESHOLDS if hardened else STANDARD_THRESHOLDS)
        self._policy = Policy(thresholds, strict_ratchet, unmeasured_blocks=project.settings.strict)
        self._invocation = invocation_of(config, project, project.settings.mutation.pytest_args)
        self._durations = _Durations()
        config.pluginmanager.register(self._durations)
        self._observer = Observer(project.root, config.rootpath)
        config.pluginmanager.register(self._observer)
        self._recorder = Recorder(project.root, _changed_paths(project))
        self._rerun = Rerun(project, self._suite_command())
        has_own_options = project.settings.mutation.pytest_args is not None  # they may send a test down another path
        if not has_own_options and not self._rerun.is_expected:
            config.pluginmanager.register(self._recorder)

    def measure(self, progress: Progress) -> MutationResult:
        usual, usual_limit = gc.get_threshold(), sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual_limit, _RECURSION_LIMIT))
        gc.set_threshold(100_000)  # syntax trees are many objects, and each collection would walk the whole test run
        try:
            suite_command = self._suite_command()
            floor = measure_floor(self._project, suite_command, self._policy, progress)
        except RecursionError:
            reason = (
                "A Python file nests too deeply to be measured, as a chain of thousands of branches or operators does. "
                "Shorten the chain, or name the file in mutmut's do_not_mutate."
            )
            return replace(self.not_run(reason), verdict=MutationVerdict.ERROR, blocked=True)
        finally:
            sys.setrecursionlimit(usual_limit)
            gc.set_threshold(*usual)
        self._rerun.learn(floor, is_stored=is_repeatable(floor))
        keep_floor(self._project, floor, suite_command)
        return with_kept_witnesses(self._project, floor)

    def not_run(self, reason: str) -> MutationResult:
        return MutationResult(
            MutationVerdict.NOT_RUN,
            blocked=False,
            reasons=(reason,),
            thresholds=self._policy.thresholds,
            strict_ratchet=self._policy.strict_ratchet,
        )

    def _suite_command(self) -> SuiteCommand:
        config = self._config
        return SuiteCommand(
            cwd=self._invocation.cwd,
            options=self._invocation.options,
            paths=() if self._project.settings.mutation.pytest_args is not None else tuple(selection(config)[1]),
            cwd_is_importable=self._invocation.cwd_is_importable,
            file_patterns=tuple(patterns_of_test_files(config)),
            seconds=self._durations.seconds,
            shortcuts=self._project.settings.mutation.shortcuts,
            record=self._recorder.record,
            observed=self._observer.observed,
        )


def _changed_paths(project: Project) -> set[str] | None:
    """None where a snapshot takes the base's place."""
    if project.settings.mutation.baseline or project.settings.mutation.snapshot:
        return None
    try:
        return {name for file in project.change.files for name in file.names}
    except MeasureError:  # the floor says so itself
        return None


class _Durations:
    _MOST_SECONDS = 3600.0

    def __init__(self) -> None:
        self._reported: dict[str, float] = {}

    @property
    def seconds(self) -> dict[str, float]:
        """Where a fixture freezes the clock, pytest reports decades, or less than nothing."""
        return {test: min(max(0.0, taken), self._MOST_SECONDS) for test, taken in self._reported.items()}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reported[report.nodeid] = self._reported.get(report.nodeid, 0.0) + report.duration
