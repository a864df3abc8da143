"""How this pytest run was started, in a form that can start another in a copy of the project."""

import glob
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import pytest

from pytest_driftgate.project import Project
from pytest_driftgate.sandbox.invocation import Invocation
from pytest_driftgate.session.arguments import command_line, expanded

# One process, no tracer, and the same random choices in every run, so that a kill can be repeated.
# A plugin is known by its option, as its name depends on how it was loaded: `-p xdist.plugin`.
_FOR_PLUGINS = {
    "--numprocesses": "-n0",
    "--no-cov": "--no-cov",
    "--hypothesis-seed": "--hypothesis-seed=0",
    "--randomly-seed": "--randomly-seed=0",
}
_NAME_OF_TESTS = re.compile(r"(?:(?:^|_|^unit|^run|^self)t|T)ests?(?![a-z])")


def invocation_of(config: pytest.Config, project: Project, instead: Sequence[str] | None = None) -> Invocation:
    """Call it before collection adds to `sys.path`. `instead` replaces the run's own options."""
    here = config.invocation_params.dir
    for_plugins = [option for flag, option in _FOR_PLUGINS.items() if config.getoption(flag, ...) is not ...]
    options = (*(selection(config)[0] if instead is None else instead), *for_plugins)
    return Invocation(here if instead is None else project.root, options, bool({"", str(here)}.intersection(sys.path)))


def selection(config: pytest.Config) -> tuple[list[str], list[Path]]:
    """The options and folders of this run. A file, a node id or -k picks tests to look at, not the suite.

    Only the command line is repeated. Each side reads `addopts` from its own files, so that a test
    which the change deselects there is seen to go.
    """
    here = config.invocation_params.dir
    given = command_line(config)
    places = _named_places(config)
    to_drop = Counter(arg for arg in config.getoption("file_or_dir") or () if arg in places)
    options = []
    for arg in reversed(given):
        to_drop[arg] -= 1
        if to_drop[arg] < 0 and arg != "--":
            options.append(arg)
    options.reverse()
    from_outside = [*options, *expanded(shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), here)]
    keyword = config.getoption("keyword")
    if keyword and any(arg == keyword or (arg.startswith("-") and arg.endswith(keyword)) for arg in from_outside):
        options += ["-k", ""]
    paths = list(places.values())
    if all(path.is_dir() for path in paths):
        return options, paths
    options += _options_to_find(config, [path for path in paths if path.is_file()])
    usual = usual_paths(config)
    usual = usual if usual and here == config.rootpath else [here]
    outside = [path for path in paths if not any(map(path.is_relative_to, usual))]
    return options, [*usual, *dict.fromkeys(outside)] if outside else []


def patterns_of_test_files(config: pytest.Config) -> list[str]:
    """`python_files`, and a file such as `test.py` that pytest takes only because the command line names it."""
    named = _modules_passed_over(config, list(_named_places(config).values()))
    if config.getoption("doctestmodules", False):  # then a module may be named for its doctests
        outside_packages = (path for path in named if not path.with_name("__init__.py").exists())
        named = [path for path in outside_packages if path.stem in ("test", "tests")]
    return [*config.getini("python_files"), *(path.name for path in named if _NAME_OF_TESTS.search(path.stem))]


def _named_places(config: pytest.Config) -> dict[str, Path]:
    """By the argument that names each."""
    here = config.invocation_params.dir
    given = command_line(config)
    places = {arg: here / arg.partition("::")[0] for arg in config.getoption("file_or_dir") or () if arg in given}
    return {arg: Path(os.path.normpath(path)) for arg, path in places.items() if path.exists()}


def _options_to_find(config: pytest.Config, files: Sequence[Path]) -> list[str]:
    """pytest takes a file that is named whatever it is called, but passes over it in a search of its folder."""
    options = []
    if modules := _modules_passed_over(config, files):
        patterns = [*config.getini("python_files"), *map(_pattern_for, modules)]
        options += ["-o", f"python_files={shlex.join(patterns)}"]
    pages = [_pattern_for(file) for file in files if file.suffix in (".rst", ".txt")]
    if pages and (globs := config.getoption("doctestglob", None)) is not None:
        options += [f"--doctest-glob={one}" for one in (*(globs or ["test*.txt"]), *pages)]
    return options


def _pattern_for(file: Path) -> str:
    """With its folder, as a namesake may be a script."""
    return glob.escape(f"{file.parent.name}/{file.name}")


def _modules_passed_over(config: pytest.Config, files: Sequence[Path]) -> list[Path]:
    patterns = config.getini("python_files")
    return [file for file in files if file.suffix == ".py" and not any(fnmatch(file.name, one) for one in patterns)]


def usual_paths(config: pytest.Config) -> list[Path]:
    return [path for pattern in config.getini("testpaths") for path in _expand(config.rootpath, pattern)]


def _expand(root: Path, pattern: str) -> list[Path]:
    return [root / pattern] if (root / pattern).exists() else sorted(root.glob(pattern))
