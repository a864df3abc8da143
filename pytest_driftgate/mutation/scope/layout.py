"""The projects in a repository, and which files their settings for mutmut leave open to mutation."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_driftgate.errors import InputError
from pytest_driftgate.mutation.generate.mutmut_config import MutmutConfig, read_mutmut_config

_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")


class Layout:
    """A repository may hold several projects. Paths in the settings of each start at its own folder."""

    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self._root = root
        self._paths = paths
        with_project_file = {folder for folder, name in map(_split, paths) if name in _PROJECT_FILES}
        packages = {folder for folder, name in map(_split, paths) if name == "__init__.py"}
        self._projects = (with_project_file - packages) | {""}  # a package may have a module named setup.py
        self._configs: dict[str, MutmutConfig] = {}

    def projects_of(self, path: str) -> list[str]:
        """The folders of the projects around a file, the nearest first. Each is empty or ends with a slash."""
        return sorted(filter(path.startswith, self._projects), key=len, reverse=True)

    def allows(self, path: str) -> bool:
        for folder in self.projects_of(path):
            if (config := self._config(folder)) != MutmutConfig():
                return config.allows(path.removeprefix(folder))
        return True

    def _config(self, folder: str) -> MutmutConfig:
        if folder not in self._configs:
            try:
                config = read_mutmut_config(self._root / folder)
            except InputError:  # a template, a sample of a broken project, or a fault that the change mends
                config = MutmutConfig()
            inside = (path.removeprefix(folder) for path in self._paths if path.startswith(folder))
            if not any(config.is_in_sources(path) for path in inside if path.endswith(".py")):
                config = replace(config, source_paths=(), paths_to_mutate=())  # stale paths must not hide everything
            self._configs[folder] = config
        return self._configs[folder]


def _split(path: str) -> tuple[str, str]:
    folder, slash, name = path.rpartition("/")
    return folder + slash, name
