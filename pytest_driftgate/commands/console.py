"""What the subcommands share: the project that they run in, and the terminal."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from pytest_driftgate.configuration import find_root, load_settings
from pytest_driftgate.project import Project
from pytest_driftgate.report.lines import Line
from pytest_driftgate.report.terminal import paint


def current_project(arguments: argparse.Namespace) -> Project:
    here = Path.cwd()
    root = find_root(here) or here.resolve()
    return Project(root, load_settings(root, here, vars(arguments)))


def use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def show(lines: Iterable[Line]) -> None:
    print(paint(lines, colour=use_colour()), end="", flush=True)
