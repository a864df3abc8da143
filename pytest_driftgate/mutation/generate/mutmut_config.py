"""The paths and exclusions that a project has already written for mutmut."""

import configparser
import re
import tomllib
from dataclasses import dataclass, fields
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_driftgate.errors import InputError


@dataclass(frozen=True)
class MutmutConfig:
    source_paths: tuple[str, ...] = ()
    paths_to_mutate: tuple[str, ...] = ()
    only_mutate: tuple[str, ...] = ()
    do_not_mutate: tuple[str, ...] = ()
    do_not_mutate_patterns: tuple[str, ...] = ()
    disable_mutation_types: tuple[str, ...] = ()

    def is_in_sources(self, path: str) -> bool:
        # mutmut 2 took several paths in one string, and patterns.
        listed = (part for entry in self.source_paths or self.paths_to_mutate for part in re.split("[,:]", entry))
        folders = [str(PurePosixPath(part.strip().replace("\\", "/"))) for part in listed if part.strip()] or ["."]
        places = [path, *map(str, PurePosixPath(path).parents)]
        return any(place == folder or fnmatch(place, folder) for place in places for folder in folders)

    def allows(self, path: str) -> bool:
        return (
            self.is_in_sources(path)
            and any(fnmatch(path, pattern) for pattern in self.only_mutate or ("*",))
            and not any(fnmatch(path, pattern) for pattern in self.do_not_mutate)
        )


def read_mutmut_config(root: Path) -> MutmutConfig:
    try:
        table = _table(root)
    except (ValueError, configparser.Error) as error:
        raise InputError(f"Cannot read mutmut's settings in pyproject.toml or setup.cfg: {error}") from None
    values = {}
    for name in (field.name for field in fields(MutmutConfig)):
        value = table.get(name, [])
        if isinstance(value, str):
            value = [line for line in value.splitlines() if line]
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise InputError(f"mutmut's setting '{name}' must be a list of strings.")
        values[name] = tuple(value)
    return MutmutConfig(**values)


def _table(root: Path) -> dict[str, Any]:
    if (root / "pyproject.toml").is_file():
        tools = tomllib.loads((root / "pyproject.toml").read_text("utf-8-sig")).get("tool", {})
        if isinstance(tools.get("mutmut"), dict):
            return dict(tools["mutmut"])
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(root / "setup.cfg", encoding="utf-8-sig")
    return dict(parser["mutmut"]) if parser.has_section("mutmut") else {}
