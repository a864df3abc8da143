"""Runs the gates that the settings turn on, on the agent's work."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_driftgate.adoption.agent_settings import AgentSettings
from pytest_driftgate.adoption.project_files import text_of
from pytest_driftgate.agent.changes import Work, from_project
from pytest_driftgate.agent.findings import read_report, read_tests
from pytest_driftgate.agent.pytest_run import run_pytest
from pytest_driftgate.agent.request import Request
from pytest_driftgate.agent.verdict import Finding, Verdict
from pytest_driftgate.config.loading import load_settings
from pytest_driftgate.config.settings import Settings
from pytest_driftgate.errors import DriftgateError, InputError, MeasureError
from pytest_driftgate.gates import Gates
from pytest_driftgate.loosening.edits import loosenings
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.repo.change import Change, changed_files, find_change
from pytest_driftgate.repo.git import Git
from pytest_driftgate.repo.paths import AGENT_SETTINGS
from pytest_driftgate.repo.suite_layout import PYTEST_CONFIG_FILES
from pytest_driftgate.report.publish import publish
from pytest_driftgate.results.report import Loosening, Report

_CONFTESTS = ("conftest.py", "tests/conftest.py", "test/conftest.py")
_SIGNS_OF_A_GATE = ("pytest_driftgate_", "--mutation-", "--drift-", "--debug-state")
_PROSE = (".md", ".markdown", ".rst")
_FLOORS_SHARE = 0.6  # of the hook's time. The tests run first, and the floor's budget does not count them.


def run_gates(root: Path, work: Work, request: Request) -> Verdict:
    verdict = Verdict()
    settings = Settings()
    report = None
    try:
        settings = load_settings(root, root, {})
        project = _as_in_ci(root, settings, work)
        report = _report(project, work, request, verdict)
        if report is not None:
            read_report(report, verdict)
            _leave_to_the_person(project, work, verdict)
    except DriftgateError as error:
        verdict.notices.append(f"The agent's work was not checked. {error}")

    # Not left to the report, since the edit may be one that keeps the gates, or pytest, from running at all.
    this_turn = _since(work.base, root, settings)
    found = [*loosenings(this_turn), *_edits_to_our_hooks(this_turn.git, work)]
    if report is not None and _is_set_up_in_pytest(root, request):
        found += report.loosened
    for one in dict.fromkeys(found):
        if one.path in work.paths:
            verdict.loosenings.append(Finding(f"{one.path}: {one.what}", f"{one.path}:{one.line}: {one.what}"))
    return verdict


def _as_in_ci(root: Path, settings: Settings, work: Work) -> Project:
    """A plan's scope, and a fix, are those of the whole branch. On the default branch, the turn may go further back."""
    project = Project(root, settings)
    with suppress(MeasureError):  # with no usual base, the turn still has one
        # Else, on the default branch, a turn that only adds a plan or a note would answer for the last commit.
        project.change = find_change(project.git, settings.base, project.is_ours, is_mid_fix=True)
        if not project.git.is_ancestor(work.base, project.change.base):
            return project
    return _since(work.base, root, settings)


def _since(base: str, root: Path, settings: Settings) -> Project:
    project = Project(root, replace(settings, base=None))
    files = changed_files(project.git, base, project.is_ours)
    project.change = Change(base, files, "the commit before the agent's work")
    return project


def _report(project: Project, work: Work, request: Request, verdict: Verdict) -> Report | None:
    """The tests are run only where a gate needs them."""
    settings = project.settings
    wrote_only_prose = all(path.lower().endswith(_PROSE) and not project.is_test(path) for path in work.paths)
    runs_floor = (request.floor or settings.mutation.enabled) and not wrote_only_prose
    if not (runs_floor or settings.debug_state or _is_set_up_in_pytest(project.root, request)):
        return _without_pytest(project)

    budget = min(settings.mutation.budget, request.seconds * _FLOORS_SHARE)
    # In a run for a pull request, only the word HEAD asks for the uncommitted changes alone.
    base = "HEAD" if project.change.base == project.git.head else project.change.base
    options = [f"--drift-base={base}", f"--mutation-budget={budget:g}", "--drift-keep-going"]
    if runs_floor:
        options.append("--mutation-floor")
    run = run_pytest(project.root, [*options, *request.pytest_options], request.seconds)
    read_tests(run, verdict)
    return run.report


def _leave_to_the_person(project: Project, work: Work, verdict: Verdict) -> None:
    """Weak code from before the turn is not the agent's doing, unless it has edited a test."""
    if any(map(project.is_test, work.paths)):
        return
    changed = {name for file in project.change.files for name in file.names}
    blocked = {finding.source for finding in verdict.findings}
    earlier = (changed & blocked) - work.paths
    if earlier:
        verdict.findings = [finding for finding in verdict.findings if finding.source not in earlier]
        verdict.notices.append(
            f"The mutation floor blocks edits from before this turn, in {', '.join(sorted(earlier))}."
        )


def _is_set_up_in_pytest(root: Path, request: Request) -> bool:
    """Whether only pytest can tell which gates are on."""
    lines = list(request.pytest_options)
    for name in (*_CONFTESTS, *PYTEST_CONFIG_FILES):
        lines += text_of(root / name).splitlines()
    code = "\n".join(line.partition("#")[0] for line in lines)
    return any(sign in code for sign in _SIGNS_OF_A_GATE)


def _without_pytest(project: Project) -> Report:
    project.settings.reports = []
    gates = Gates(project)
    gates.run_start_gates(Progress())
    return publish(project, gates.report())


def _edits_to_our_hooks(git: Git, work: Work) -> list[Loosening]:
    """Claude Code may not have read the edit yet, and this is then the last chance to tell of it."""
    path = from_project(git, AGENT_SETTINGS)
    if path not in work.paths:
        return []
    try:
        settings = AgentSettings(git)
    except InputError:
        return [Loosening(path, 1, "cannot be read, so driftgate's hooks may no longer run")]
    if settings.disables_hooks:
        return [Loosening(path, 1, "turns off driftgate's hooks")]
    earlier = git.files_at(work.base, [path]).get(path, b"")
    if settings.changes_our_hooks(earlier):
        return [Loosening(path, 1, "changes or removes a hook of driftgate's")]
    return []
