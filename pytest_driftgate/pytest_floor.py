"""The pytest side of the mutation floor: work out from this run which tests judge the mutants."""

import gc
import os
import shlex
import sys
from collections import Counter
from pathlib import Path

import pytest

from pytest_driftgate.mutation.floor import HARDENED_THRESHOLDS, STANDARD_THRESHOLDS, Policy
from pytest_driftgate.mutation.gate import measure_floor
from pytest_driftgate.mutation.runner.judges import Judges
from pytest_driftgate.mutation.runner.recorder import Recorder
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict

# One process, no tracer, and the same random choices in every run, so that a kill can be repeated.
_FOR_PLUGINS = {
    "xdist": "-n0",
    "pytest_cov": "--no-cov",
    "hypothesispytest": "--hypothesis-seed=0",
    "randomly": "--randomly-seed=0",
}


class FloorRun:
    def __init__(self, config: pytest.Config, project: Project, *, strict_ratchet: bool, hardened: bool) -> None:
        self._config = config
        self._project = project
        thresholds = project.settings.mutation.thresholds or (HARDENED_THRESHOLDS if hardened else STANDARD_THRESHOLDS)
        self._policy = Policy(thresholds, strict_ratchet, unmeasured_blocks=project.settings.strict)
        self._cwd_is_importable = bool({"", str(config.invocation_params.dir)}.intersection(sys.path))
        self._durations = _Durations()
        config.pluginmanager.register(self._durations)
        self._recorder = Recorder(project.root)
        if project.settings.mutation.pytest_args is None:  # other options may send a test down another path
            config.pluginmanager.register(self._recorder)

    def measure(self, progress: Progress) -> MutationResult:
        usual = gc.get_threshold()
        gc.set_threshold(100_000)  # syntax trees are many objects, and each collection would walk the whole test run
        try:
            return measure_floor(self._project, self._judges(), self._policy, progress)
        finally:
            gc.set_threshold(*usual)

    def not_run(self, reason: str) -> MutationResult:
        return MutationResult(
            MutationVerdict.NOT_RUN,
            blocked=False,
            reasons=(reason,),
            thresholds=self._policy.thresholds,
            strict_ratchet=self._policy.strict_ratchet,
        )

    def _judges(self) -> Judges:
        config = self._config
        chosen = self._project.settings.mutation.pytest_args
        options, paths = _selection(config) if chosen is None else (chosen, [])
        for_plugins = [option for name, option in _FOR_PLUGINS.items() if config.pluginmanager.hasplugin(name)]
        return Judges(
            cwd=config.invocation_params.dir if chosen is None else self._project.root,
            options=(*options, *for_plugins),
            paths=tuple(paths),
            cwd_is_importable=self._cwd_is_importable,
            file_patterns=tuple(config.getini("python_files")),
            slowest_seconds=max(self._durations.by_test.values(), default=0.0),
            total_seconds=sum(self._durations.by_test.values()),
            record=self._recorder.record,
        )


class _Durations:
    def __init__(self) -> None:
        self.by_test: dict[str, float] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.by_test[report.nodeid] = self.by_test.get(report.nodeid, 0.0) + report.duration


def _selection(config: pytest.Config) -> tuple[list[str], list[Path]]:
    """The options and folders of this run. A file, a node id or -k picks tests to look at, not the suite.

    Only the command line is repeated. Each side reads `addopts` from its own files, so that a test
    which the change deselects there is seen to go.
    """
    here = config.invocation_params.dir
    given = [str(arg) for arg in config.invocation_params.args]
    places = {arg: here / arg.partition("::")[0] for arg in config.getoption("file_or_dir") or () if arg in given}
    places = {arg: Path(os.path.normpath(path)) for arg, path in places.items() if path.exists()}
    to_drop = Counter(arg for arg in config.getoption("file_or_dir") or () if arg in places)
    options = []
    for arg in reversed(given):
        to_drop[arg] -= 1
        if to_drop[arg] < 0 and arg != "--":
            options.append(arg)
    options.reverse()
    from_outside = [*options, *shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))]
    keyword = config.getoption("keyword")
    if keyword and any(arg == keyword or (arg.startswith("-") and arg.endswith(keyword)) for arg in from_outside):
        options += ["-k", ""]
    paths = list(places.values())
    if all(path.is_dir() for path in paths):
        return options, paths
    usual = [path for pattern in config.getini("testpaths") for path in _expand(config.rootpath, pattern)]
    usual = usual if usual and here == config.rootpath else [here]
    outside = [path for path in paths if not any(map(path.is_relative_to, usual))]
    return options, [*usual, *dict.fromkeys(outside)] if outside else []


def _expand(root: Path, pattern: str) -> list[Path]:
    return [root / pattern] if (root / pattern).exists() else sorted(root.glob(pattern))
