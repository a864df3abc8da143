"""`driftgate check`: check plans, documents, and the rules that run no code, without importing the project."""

import argparse
import gc
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial

from pytest_driftgate.commands.console import add_verbose_option, current_project, show, use_colour
from pytest_driftgate.commands.fix import file_fixes, refuse_unwritable
from pytest_driftgate.config.options import DRIFT_OPTIONS, STANDARD_OUTPUT
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import as_bytes
from pytest_driftgate.gates import Gates
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.report.data import as_json
from pytest_driftgate.report.github import tell_github
from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.report.publish import check_report_paths, publish
from pytest_driftgate.report.terminal import render
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.spec import Category


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "plans", nargs="*", metavar="PLAN", help="A plan, a folder or a glob. Default: the setting 'specs'."
    )
    parser.add_argument("--fix", action="store_true", help="Rewrite moved paths and lines in the plan itself.")
    parser.add_argument("--diff", action="store_true", help="Print what --fix would change, and change nothing.")
    for option in DRIFT_OPTIONS:
        option.register(parser.add_argument)
    add_verbose_option(parser)


def run(arguments: argparse.Namespace) -> int:
    arguments.drift_spec = [*arguments.plans, *(arguments.drift_spec or [])] or None
    project = current_project(arguments)
    settings = project.settings
    if not (settings.specs or settings.docs or settings.debug_state or settings.acceptance):
        raise InputError("Nothing to check. Name a plan, or set 'specs' under [tool.driftgate] in pyproject.toml.")
    prints_json = STANDARD_OUTPUT in settings.reports
    if prints_json and arguments.diff:
        raise InputError(
            "--diff and --drift-report=- both need standard output. The report lists the edits as 'fixes'."
        )
    settings.reports = [name for name in settings.reports if name != STANDARD_OUTPUT]
    check_report_paths(project)
    settings.mutation.enabled = False  # the floor runs tests, so it is pytest's alone
    gc.disable()  # syntax trees live until this short process ends, so scanning them frees nothing

    with redirect_stdout(sys.stderr if prints_json or arguments.diff else sys.stdout):
        report, error = _check(project)
        if arguments.fix and not arguments.diff and error is None:
            try:
                if _fix(project, report):
                    project = Project(project.root, settings, project.typed)  # the change now holds the edited plans
                    report, error = _check(project)
            except InputError as refusal:
                error = refusal
                report = replace(report, errors=(*report.errors, str(refusal)))
        report = publish(project, report)  # after an error too, lest an earlier run's report be taken for this one's
        if error is None:
            print(tell_github(project, report), end="")
            print(render(report, colour=use_colour(), verbose=arguments.verbose), end="")
    if prints_json:
        _print_bytes(as_json(report))
    if error is not None:
        raise error
    if arguments.diff:
        _print_diff(project, report)
    return 0 if report.passed else 1


def _check(project: Project) -> tuple[Report, InputError | None]:
    gates = Gates(project)
    progress = Progress(partial(print, end="", file=sys.stderr, flush=True), live=sys.stderr.isatty())
    try:
        gates.run_start_gates(progress)
    except InputError as error:
        gates.errors.append(str(error))
        return gates.report(), error
    return gates.report(), None


def _fix(project: Project, report: Report) -> bool:
    """Whether any file was edited."""
    refuse_unwritable(project, report.specs)
    fixes = file_fixes(project, report.specs)
    for fix in fixes:
        fix.write()
        lines = "1 line" if fix.line_count == 1 else f"{fix.line_count} lines"
        show([Line(f"Fixed {lines} of {fix.name}.", Tone.GOOD)])
    if not fixes:
        show([Line("Nothing was fixed: no moved path or line has one certain answer.", Tone.DIM)])
        if any(finding.category is Category.LINE_REF for spec in report.specs for finding in spec.findings):
            show([Line("A line number stays if its code has changed, or if the plan's commit is stated.", Tone.DIM)])
    return bool(fixes)


def _print_diff(project: Project, report: Report) -> None:
    diff = "".join(fix.diff() for fix in file_fixes(project, report.specs))
    if sys.stdout.isatty():
        show(Line(line) for line in diff.splitlines())
    else:
        _print_bytes(diff)


def _print_bytes(text: str) -> None:
    """In UTF-8 and with its own line endings, whatever the platform's are."""
    sys.stdout.flush()
    sys.stdout.buffer.write(as_bytes(text))
    sys.stdout.buffer.flush()
