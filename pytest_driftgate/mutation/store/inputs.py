"""Digests of everything that a verdict depends on. They hold no time and no path of this checkout."""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_driftgate import mutation, sandbox
from pytest_driftgate.config.options import PYTEST_OPTIONS
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.project import Project, is_our_report
from pytest_driftgate.repo.git import Git, split_paths
from pytest_driftgate.sandbox.tree import is_environment

_OUTPUT = re.compile(
    r"(?:^|/)(?:\.git|\.driftgate|__pycache__|\.\w+_cache|\.hypothesis|\.tox|\.nox|\.idea|\.vscode|\.DS_Store"
    r"|node_modules|htmlcov|mutants|dist|[^/]+\.egg-info|\.coverage(?:\.[^/]*)?|coverage\.(?:xml|json|lcov)"
    r"|[^/]*(?:junit|report|results)[^/]*\.xml|[^/]+\.log)(?:/|$)"
)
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
    def __init__(self, project: Project, suite_command: SuiteCommand) -> None:
        self._project = project
        self._suite_command = suite_command
        self._git = Git(project.git.top.resolve())

    def of_commit(self, commit: str) -> str:
        """A build writes a new version into an ignored file at each push, and the base's tests do not hang on it."""
        beside = {
            name: value
            for name, value in self._untracked.items()
            if not _GENERATED_VERSION.search(name) and name not in self._new_code
        }
        tree = self._git.text("rev-parse", f"{commit}^{{tree}}")
        return digest("base", tree, beside, self._submodules, self._variables(commit), self._toolchain)

    @cached_property
    def of_work_tree(self) -> str:
        variables = self._variables("--untracked")
        return digest("work", self.of_sources, self._untracked, self._submodules, variables, self._toolchain)

    @cached_property
    def of_sources(self) -> str:
        """What is the same on every machine that runs a shard of one change."""
        staged = (entry.split("\t", 1) for entry in split_paths(self._git.run("ls-files", "-z", "--stage")))
        ids = {name: header.split()[1] for header, name in staged}
        edited = split_paths(self._git.run("diff-files", "-z", "--name-only", "--ignore-submodules"))
        ids.update((name, self._blob_id(name)) for name in (*edited, *self._new_code))
        return digest(sorted(item for item in ids.items() if not self._is_ours(item[0])), self._selection)

    @cached_property
    def _new_code(self) -> set[str]:
        return {name for name in self._git.untracked_files() if name.endswith(".py")}

    @cached_property
    def _untracked(self) -> dict[str, str]:
        """Data, generated files and built extensions, ignored or not. Tests may need any of them."""
        names = self._git.untracked_or_ignored()
        return {name: self._blob_id(name) for top in names for name in self._files_under(top.rstrip("/"))}

    @cached_property
    def _submodules(self) -> list[tuple[str, str]]:
        folders = (self._git.ask("config", "-f", ".gitmodules", "--get-regexp", r"\.path$") or "").splitlines()
        return [(name, self._blob_id(name)) for line in folders for name in self._files_under(line.partition(" ")[2])]

    def _files_under(self, name: str) -> Iterator[str]:
        path = self._git.root / name
        if _OUTPUT.search(name) or self._is_ours(name) or is_environment(path):
            return
        with suppress(OSError):
            if path.is_dir() and not path.is_symlink():
                for child in sorted(os.listdir(path)):  # noqa: PTH208
                    yield from self._files_under(f"{name}/{child}")
            elif path.is_file() and not is_our_report(path):
                yield name

    def _is_ours(self, name: str) -> bool:
        prefix = self._project.git.prefix
        return name.startswith(prefix) and self._project.is_ours(name.removeprefix(prefix))

    def _blob_id(self, name: str) -> str:
        """As git names content, so that a file gives the same digest before and after it is committed."""
        path = self._git.root / name
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % path.stat().st_size)).hexdigest()
        except OSError:
            return "absent"

    def _variables(self, where: str) -> list[tuple[str, str]]:
        """Those that Python reads, and those that the project names. All of them would differ in every CI run."""
        search = ("grep", "-ohE", "--no-line-number", "--no-column", "-e", _QUOTED_VARIABLE, where, "--", "*.py")
        named = {quoted[1:-1] for quoted in (self._git.ask(*search) or "").split()} - {"PYTEST_CURRENT_TEST"}
        return [
            (name, self._portable(value))
            for name, value in sorted(os.environ.items())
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
