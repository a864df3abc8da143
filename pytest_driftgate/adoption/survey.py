"""Where a repository keeps its plans, and how its tests are installed."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from packaging.specifiers import InvalidSpecifier, SpecifierSet

_PLAN_PLACES = (
    "plans",
    "docs/plans",
    "docs/superpowers/plans",
    ".claude/plans",
    "thoughts/shared/plans",
    "specs/*/plan.md",
    ".kiro/specs/*/design.md",
    "openspec/changes/*/tasks.md",
    ".planning/phases/*/*PLAN*.md",
    ".vbw-planning/phases/*/*PLAN.md",
)
_FOR_TESTS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = re.compile(
    r"(?:requirements/(?:base|main|dev|test\w*)|(?:(?:dev|tests?)[-_.])?requirements(?:[-_.](?:dev|test\w*))?)\.txt"
)
_PYTHONS = ("3.12", "3.13", "3.11")
_SOURCE = '"${DRIFTGATE_SOURCE:?set it to where pip finds pytest-driftgate}"'


@dataclass(frozen=True)
class Toolchain:
    python: str
    install: tuple[str, ...]
    run: str = ""  # what goes before `pytest`


def plan_places(root: Path) -> list[str]:
    return [place for place in _PLAN_PLACES if any(root.glob(place if "*" in place else f"{place}/**/*.md"))]


def toolchain(root: Path, pyproject: Mapping[str, Any]) -> Toolchain:
    python = _python(str(pyproject.get("project", {}).get("requires-python", "")))
    if (root / "uv.lock").exists():
        install = (
            "python -m pip install uv",
            " ".join(["uv sync --locked --all-extras", *_group(pyproject)]),
            f"uv pip install {_SOURCE}",
        )
        return Toolchain(python, install, "uv run --no-sync ")
    if (root / "poetry.lock").exists():
        install = ("python -m pip install poetry", "poetry install --all-extras", f"poetry run pip install {_SOURCE}")
        return Toolchain(python, install, "poetry run ")
    arguments = ("--upgrade pip", *_pip_arguments(root, pyproject), _SOURCE)
    return Toolchain(python, tuple(f"python -m pip install {one}" for one in arguments), "python -m ")


def our_source() -> str | None:
    """The git URL that this copy came from, if CI can reach it too. The bare name on PyPI is not ours."""
    origin = json.loads(distribution("pytest-driftgate").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if "vcs_info" not in origin or url.scheme == "file" or url.password:
        return None
    return f"git+{url.geturl()}@{origin['vcs_info']['commit_id']}"


def _python(required: str) -> str:
    try:
        return next((version for version in _PYTHONS if f"{version}.99" in SpecifierSet(required)), "3.x")
    except InvalidSpecifier:
        return _PYTHONS[0]


def _group(pyproject: Mapping[str, Any]) -> list[str]:
    return [f"--group {name}" for name in _FOR_TESTS if name in pyproject.get("dependency-groups", {})][:1]


def _pip_arguments(root: Path, pyproject: Mapping[str, Any]) -> Iterator[str]:
    if {"project", "build-system"} & set(pyproject) or (root / "setup.py").exists():
        extras = pyproject.get("project", {}).get("optional-dependencies", {})
        yield next((f"-e '.[{name}]'" for name in _FOR_TESTS if name in extras), "-e .")
    yield from _group(pyproject)
    names = (path.relative_to(root).as_posix() for path in (*root.glob("*.txt"), *root.glob("requirements/*.txt")))
    yield from (f"-r {name}" for name in sorted(names) if _REQUIREMENTS.fullmatch(name))
