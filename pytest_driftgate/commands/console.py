"""What the subcommands share: the project that they run in, and the terminal."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from pytest_driftgate.configuration import find_root, load_settings
from pytest_driftgate.project import Project
from pytest_driftgate.report.lines import Line
from pytest_driftgate.report.publish import publish
from pytest_driftgate.report.terminal import paint, render
from pytest_driftgate.results.report import Report


def current_project(arguments: argparse.Namespace) -> Project:
    here = Path.cwd()
    root = find_root(here) or here.resolve()
    return Project(root, load_settings(root, here, vars(arguments)))


def use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def finish(project: Project, report: Report) -> int:
    """Write and print a report, and give the exit code."""
    report = publish(project, report)
    print(render(report, colour=use_colour()), end="")
    return 0 if report.passed else 1


def show(lines: Iterable[Line]) -> None:
    print(paint(lines, colour=use_colour()), end="", flush=True)
