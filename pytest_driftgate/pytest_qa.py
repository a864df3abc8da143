"""The pytest side of `--drift-qa`: what became of each test, and whether the run was the whole suite."""

import os
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatch

import pytest

from pytest_driftgate.acceptance.qa_record import QaRecord, RunFacts
from pytest_driftgate.project import Project
from pytest_driftgate.pytest_selection import usual_paths
from pytest_driftgate.results.acceptance import QaResult
from pytest_driftgate.results.report import Report

# In the project's own `addopts` these define the suite. Given for one run, they cut it down.
_NARROWS = re.compile(r"-[qvsxl]*[km]|--(?:deselect|ignore|ignore-glob|override-ini|config-file)\b|-[oc]")


class QaRun:
    def __init__(self, config: pytest.Config, project: Project, phase: str) -> None:
        self._record = QaRecord(project, phase)
        self._facts = RunFacts(gaps=list(_gaps(config, project)))
        self._finished = 0
        config.pluginmanager.register(self)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._facts.failed[report.nodeid] = _error(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        facts = self._facts
        self._finished += report.when == "teardown"
        if report.failed:
            facts.failed.setdefault(report.nodeid, _error(report))
            facts.passed.discard(report.nodeid)
        elif report.skipped:
            facts.skipped += 1
        elif report.when == "call" and report.nodeid not in facts.failed:
            facts.passed.add(report.nodeid)

    def write(self, session: pytest.Session, gates: Report) -> QaResult:
        facts = self._facts
        if (
            self._finished < session.testscollected
            or session.exitstatus == pytest.ExitCode.INTERRUPTED
            or not self._finished
        ):
            facts.gaps.append(f"The run ended after {self._finished} tests.")
        if not facts.failed and session.exitstatus in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERNAL_ERROR):
            facts.other_failure = "pytest or a plugin failed the run."
        return self._record.write(facts, gates)


def _error(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = crash.message.splitlines() if crash else report.longreprtext.splitlines()[-1:]
    return re.sub(r"0x[0-9a-f]+|^E +", "", lines[0])[:300] if lines else "failed"


def _gaps(config: pytest.Config, project: Project) -> Iterator[str]:
    given = [*map(str, config.invocation_params.args), *shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))]
    options = [argument for argument in given if _NARROWS.match(argument)]
    options += [f"--{name}" for name in ("lf", "stepwise") if config.getoption(name, None)]
    if options:
        yield f"The tests were selected with {options[0]}."
    here = config.invocation_params.dir.resolve()
    chosen = [(here / argument).resolve() for argument in config.args if "::" not in argument]
    usual = [path.resolve() for path in usual_paths(config)] or [project.root]
    files = (project.root / name for name in project.git.tracked_files())
    suite = (
        path
        for path in files
        if any(fnmatch(path.name, p) for p in config.getini("python_files")) and any(map(path.is_relative_to, usual))
    )
    if left_out := next((path for path in suite if not any(map(path.is_relative_to, chosen))), None):
        yield f"The run left out tests of {project.relative(left_out)}."
