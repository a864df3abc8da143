"""Digests of everything that a verdict depends on. They hold no time and no path of this checkout."""

import hashlib
import os
import platform
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from pytest_driftgate import mutation, sandbox
from pytest_driftgate.config.options import PYTEST_OPTIONS
from pytest_driftgate.mutation.store.blob_ids import BlobIds
from pytest_driftgate.mutation.store.cache import Cache
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.project import Project, is_our_report
from pytest_driftgate.repo.git import IndexEntry
from pytest_driftgate.sandbox.tree import is_environment

_OF_TOOLS = re.compile(
    r"(?:^|/)(?:\.git|\.driftgate|__pycache__|\.\w+_cache|\.hypothesis|\.tox|\.nox|\.idea|\.vscode|\.DS_Store"
    r"|[^/]+\.egg-info|\.coverage(?:\.[^/]*)?)(?:/|$)"
)
_LIKE_OUTPUT = re.compile(
    r"(?:^|/)(?:node_modules|htmlcov|mutants|dist|coverage\.(?:xml|json|lcov)"
    r"|[^/]*(?:junit|report|results)[^/]*\.xml|[^/]+\.log)(?:/|$)"
)
# The end of a quoted path or pattern that may be such a name. Scripts name node_modules only to pass it over.
_QUOTED_OUTPUT = r"[^\"'/ ]+\.(log|xml|json|lcov)[\"']|[\"'/](htmlcov|mutants|dist)[\"'/]"
_GENERATED_VERSION = re.compile(r"(?:^|/)_*version_*\.py$")
_PYTHONS_VARIABLES = re.compile(
    r"PYTHON(?!DONTWRITE|UNBUFFERED)|PYTEST_(?:ADDOPTS|PLUGINS|DISABLE)|LC_|LANG$|TZ$|DJANGO_|HYPOTHESIS_"
)
_QUOTED_VARIABLE = r"[\"'][A-Z][A-Z0-9_]+[\"']"
_COSMETIC_SWITCH = re.compile(
    r"-[qvs]+|-r\w+|-n\w+|--(?:no-)?cov\S*|--(?:quiet|verbose|no-header|no-summary|no-driftgate)"
)
_COSMETIC_OPTIONS = ("-n", "--junitxml", "--junit-xml", "--color", "--tb", "--durations", "--basetemp", "--dist")


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Inputs:
    def __init__(self, project: Project, suite_command: SuiteCommand, cache: Cache) -> None:
        self._blob_ids = BlobIds(cache)
        self._project = project
        self._suite_command = suite_command
        self._git = project.git.whole

    def of_commit(self, commit: str) -> str:
        """A build writes a new version into an ignored file at each push, and the base's tests do not hang on it."""
        beside = {
            name: value
            for name, value in self._untracked.items()
            if not _GENERATED_VERSION.search(name) and name not in self._new_code
        }
        tree = self._git.text("rev-parse", f"{commit}^{{tree}}")
        left_out = sorted(self._git.outside_checkout(self._index))
        return digest("base", tree, beside, left_out, self._submodules, self._variables(commit), self._toolchain)

    @cached_property
    def of_work_tree(self) -> str:
        variables = self._variables("--untracked")
        return digest("work", self.of_sources, self._untracked, self._submodules, variables, self._toolchain)

    @cached_property
    def of_surroundings(self) -> str:
        """All that `of_work_tree` covers, but for the project's own files."""
        return digest(self._submodules, self._variables("--untracked"), self._toolchain)

    @cached_property
    def of_sources(self) -> str:
        """What is the same on every machine that runs a shard of one change."""
        ids = {name: entry.id for name, entry in self._index.items()}
        ids.update(self._ids([*self._git.edited_files(self._index), *self._new_code]))
        ids.update(dict.fromkeys(self._git.outside_checkout(self._index), "absent"))
        return digest(sorted(item for item in ids.items() if not self._is_ours(item[0])), self._selection)

    @cached_property
    def _index(self) -> dict[str, IndexEntry]:
        return self._git.index()

    @cached_property
    def _new_code(self) -> set[str]:
        return {name for name in self._git.untracked_files() if name.endswith(".py")}

    @cached_property
    def _untracked(self) -> dict[str, str]:
        """Data, generated files and built extensions, ignored or not. Tests may need any of them."""
        names = self._git.untracked_or_ignored()
        return self._ids(name for top in names for name in self._files_under(top.rstrip("/")))

    @cached_property
    def _submodules(self) -> dict[str, str]:
        folders = [name for name, entry in self._index.items() if entry.is_submodule]
        return self._ids(name for folder in folders for name in self._files_under(folder))

    def _files_under(self, name: str, *, is_data: bool = False) -> Iterator[str]:
        """`is_data` says that the project names a folder above, which would otherwise pass for output."""
        path = self._git.root / name
        if _OF_TOOLS.search(name) or self._is_ours(name) or is_environment(path):
            return
        if not is_data and _LIKE_OUTPUT.search(name):
            if not self._is_named(name):
                yield from (each for each in self._read_by_tests if f"{each}/".startswith(f"{name}/"))
                return
            is_data = True
        with suppress(OSError):
            if path.is_dir() and not path.is_symlink():
                for child in sorted(os.listdir(path)):  # noqa: PTH208
                    yield from self._files_under(f"{name}/{child}", is_data=is_data)
            elif path.is_file() and not is_our_report(path) and not (is_data and self._is_written_now(path)):
                yield name

    def _is_named(self, name: str) -> bool:
        return any(fnmatchcase(part, pattern) for part in name.split("/") for pattern in self._quoted_outputs)

    @cached_property
    def _quoted_outputs(self) -> set[str]:
        """A subprocess or a C library reads out of the audit hook's sight, but some Python file names what it reads."""
        return {found.strip("\"'/") for found in self._grep(_QUOTED_OUTPUT, "--untracked")}

    @cached_property
    def _read_by_tests(self) -> list[str]:
        """The files that look like output, but that the user's own run read and did not write."""
        names = []
        for path in map(Path, sorted(self._suite_command.observed.read)):
            if not path.is_relative_to(self._git.root):
                continue
            name = path.relative_to(self._git.root).as_posix()
            if _LIKE_OUTPUT.search(name) and path.is_file() and not self._is_written_now(path):
                names.append(name)
        return names

    def _is_written_now(self, path: Path) -> bool:
        """What the user's own run wrote is output after all, and differs each time."""
        return self._suite_command.observed.started <= path.stat().st_mtime <= time.time()

    def _is_ours(self, name: str) -> bool:
        prefix = self._project.git.prefix
        return name.startswith(prefix) and self._project.is_ours(name.removeprefix(prefix))

    def _ids(self, names: Iterable[str]) -> dict[str, str]:
        ids = {name: self._blob_ids.of(self._git.root / name) for name in names}
        self._blob_ids.keep()
        return ids

    def _grep(self, pattern: str, where: str) -> list[str]:
        """The matches in the project's Python files."""
        search = ("grep", "-ohE", "-e", pattern, where, "--", "*.py")
        return (self._git.ask(*search) or "").split()

    def _variables(self, where: str) -> list[tuple[str, str]]:
        """Those that Python reads, and those that the project names. All of them would differ in every CI run."""
        named = {quoted[1:-1] for quoted in self._grep(_QUOTED_VARIABLE, where)} - {"PYTEST_CURRENT_TEST"}
        return [
            (name, self._portable(value))
            for name, value in sorted(self._project.environment.items())
            if name in named or _PYTHONS_VARIABLES.match(name)
        ]

    @cached_property
    def _selection(self) -> list[str]:
        suite_command = self._suite_command
        parts = (
            suite_command.cwd,
            suite_command.cwd_is_importable,
            *suite_command.paths,
            *_selecting(suite_command.options),
        )
        return [self._portable(str(part)) for part in parts]

    @cached_property
    def _toolchain(self) -> str:
        files = sorted(path for package in (mutation, sandbox) for path in Path(*package.__path__).rglob("*.py"))
        our_code = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
        machine = sys.version, sys.platform, platform.machine()
        settings = self._project.settings.mutation
        limits = settings.memory_limit, settings.process_limit, settings.write_limit
        runner = settings.runner, settings.fence, settings.writable, settings.shortcuts, limits
        return digest(our_code, machine, sorted(self._packages()), runner, self._selection)

    def _packages(self) -> Iterator[str]:
        """Each one's name and version, and where it came from if not from an index. The project itself is left out."""
        for folder in dict.fromkeys(sys.path):
            for info in Path(folder).glob("*.dist-info"):
                source = (info / "direct_url.json").read_text("utf-8") if (info / "direct_url.json").exists() else ""
                if not re.search(rf'{re.escape(self._git.root.as_uri())}["/]', source):
                    yield info.name + source

    def _portable(self, text: str) -> str:
        return text.replace(str(self._git.root), "<top>")


def _selecting(options: Sequence[str]) -> Iterator[str]:
    """The options less ours, and less those that only shape pytest's output."""
    take_a_value = {*_COSMETIC_OPTIONS, *(option.flag for option in PYTEST_OPTIONS if option.metavar)}
    switches = {option.flag for option in PYTEST_OPTIONS}
    remaining = iter(options)
    for option in remaining:
        if option in take_a_value:
            next(remaining, None)
        elif option.partition("=")[0] not in take_a_value | switches and not _COSMETIC_SWITCH.fullmatch(option):
            yield option
