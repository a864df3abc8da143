"""Tells tests from the product's own code, by pytest's settings as well as by name."""

import configparser
import re
import shlex
import tomllib
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_text
from pytest_driftgate.repo.paths import is_test_path, lives_with_tests

# In the order in which pytest looks for them.
PYTEST_CONFIG_FILES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
_DEFAULT_PYTHON_FILES = ["test_*.py", "*_test.py"]
_TEST_CODE = re.compile(
    r"^[ \t]*(?:(?:async )?def test|class Test|(?:import|from) (?:pytest|unittest)\b|from \S+ import \*)", re.MULTILINE
)


class SuiteLayout:
    """The settings are read from the files, as `driftgate check` runs no pytest."""

    def __init__(self, root: Path) -> None:
        self._root = root
        settings = _pytest_settings(root)
        self._testpaths = _words(settings.get("testpaths"))
        patterns = _words(settings.get("python_files")) or _DEFAULT_PYTHON_FILES
        self._python_files = [pattern for pattern in patterns if pattern != "*.py"]  # that one fits the product too

    def is_test(self, path: str) -> bool:
        if lives_with_tests(path):
            return True
        if not path.endswith(".py"):
            return is_test_path(path)
        fits_python_files = any(_fits(path, pattern) for pattern in self._python_files)
        if not fits_python_files and not is_test_path(path):
            return False

        # Only its name speaks for it, and the product may have an `ab_test.py` of its own.
        is_collected = fits_python_files and self._is_searched(path)
        file = self._root / path
        try:
            text = read_text(file, "file")
        except InputError:  # deleted, or still to be written
            return is_collected
        has_test_code = _TEST_CODE.search(text) is not None
        if not is_collected:
            return has_test_code and "assert" in text  # a suite that is run by naming it
        is_in_a_package = file.with_name("__init__.py").exists()
        return has_test_code or not is_in_a_package

    def _is_searched(self, path: str) -> bool:
        if not self._testpaths:
            return True
        places = [path, *map(str, PurePosixPath(path).parents)]
        return any(fnmatch(place, str(PurePosixPath(entry))) for entry in self._testpaths for place in places)


def _fits(path: str, pattern: str) -> bool:
    """As in pytest, a pattern with no slash is for the file's name, and one with a slash for the end of its path."""
    if "/" in pattern:
        return fnmatch(f"/{path}", f"*/{pattern}")
    return fnmatch(PurePosixPath(path).name, pattern)


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value]
    try:
        return shlex.split(value) if isinstance(value, str) else []
    except ValueError:  # an open quote, which pytest reports
        return []


def _pytest_settings(root: Path) -> dict[str, object]:
    """Those of the first file that has any."""
    for name in PYTEST_CONFIG_FILES:
        try:
            settings = _settings_in(name, read_text(root / name, "file"))
        except (InputError, tomllib.TOMLDecodeError, configparser.Error):  # absent, or for pytest to report
            continue
        if settings is not None:
            return settings
        if "pytest" in name:  # such a file counts even when it is empty
            break
    return {}


def _settings_in(name: str, text: str) -> dict[str, object] | None:
    if name == "pyproject.toml":
        document = tomllib.loads(text)
        return _table(document, "tool", "pytest", "ini_options") or _table(document, "tool", "pytest")
    if name.endswith(".toml"):
        return _table(tomllib.loads(text), "pytest")
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    section = "tool:pytest" if name == "setup.cfg" else "pytest"
    return dict(parser[section]) if parser.has_section(section) else None


def _table(document: object, *keys: str) -> dict[str, object] | None:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else None
