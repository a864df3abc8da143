"""Reads settings from the text of a file without running it, and tells which values are the looser."""

import ast
import glob
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from pytest_driftgate.config.loading import flatten
from pytest_driftgate.config.settings import Settings
from pytest_driftgate.mutation.floor import STANDARD_THRESHOLDS
from pytest_driftgate.project import Project

_HOOKS = ("pytest_driftgate_configure", "pytest_driftgate_rules")
_SCOPES = ("changed", "files", "all")
_FENCES = ("fallback", "auto", "required")
_LOOSER_WHEN_OFF = ("strict", "mutation.enabled", "debug_state", "acceptance")
_LOOSER_WHEN_LONGER = ("ignore_paths", "ignore_names", "skip_rules", "mutation.writable")
_LOOSER_WHEN_SET = (
    *("changed", "base", "planned_at", "planning_dir", "qa_writer"),
    *("mutation.pytest_args", "mutation.baseline", "mutation.snapshot", "mutation.shard"),
)


def stated_settings(path: str, text: str) -> dict[str, Any]:
    if path == "pyproject.toml":
        return dict(flatten(tomllib.loads(text).get("tool", {}).get("driftgate", {})))
    statements = _hook_statements(text) if path.endswith("conftest.py") else ()
    return dict(filter(None, map(_plain_assignment, statements)))


def hook_code(conftest: str) -> list[str]:
    """What is more than a plain assignment. All that can be said of it is whether it changed."""
    return [ast.dump(statement) for statement in _hook_statements(conftest) if not _plain_assignment(statement)]


def looser_settings(project: Project, before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each name, and what happened to it."""
    defaults: dict[str, Any] = dict(flatten(asdict(Settings()))) | {"mutation.thresholds": STANDARD_THRESHOLDS}
    for name, default in defaults.items():
        old, new = before.get(name, default), after.get(name, default)
        is_adoption = name == "changed" and not before
        if old != new and not is_adoption and _is_looser(project, name, old, new):
            yield name, f"changes {name} from {old!r} to {new!r}"


def _hook_statements(conftest: str) -> Iterator[ast.stmt]:
    for node in ast.parse(conftest).body if "pytest_driftgate_" in conftest else ():
        if isinstance(node, ast.FunctionDef) and node.name in _HOOKS:
            yield from node.body[1:] if ast.get_docstring(node) else node.body


def _plain_assignment(statement: ast.stmt) -> tuple[str, object] | None:
    target, _, value = ast.unparse(statement).partition(" = ")
    try:
        return (target.removeprefix("settings."), ast.literal_eval(value)) if target.startswith("settings.") else None
    except (ValueError, SyntaxError):
        return None


def _is_looser(project: Project, name: str, old: Any, new: Any) -> bool:
    if name == "specs":
        kept = [project.locate(spec) for spec in _as_set(new)]
        dropped = (spec for spec in _as_set(old) if not any(map(project.locate(spec).is_relative_to, kept)))
        return any(glob.has_magic(spec) or project.locate(spec).exists() or not kept for spec in dropped)
    if name == "mutation.thresholds":
        return any(now < was for was, now in zip(old or STANDARD_THRESHOLDS, new or STANDARD_THRESHOLDS, strict=True))
    if name == "mutation.scope":
        return _SCOPES.index(new.lower()) < _SCOPES.index(old.lower())
    if name == "mutation.fence":
        return _FENCES.index(new.lower()) < _FENCES.index(old.lower())
    if name == "stage":
        return bool(old == "after")
    if name in _LOOSER_WHEN_LONGER:
        return bool(_as_set(new) - _as_set(old))
    return not new if name in _LOOSER_WHEN_OFF else name in _LOOSER_WHEN_SET and bool(new)


def _as_set(value: Any) -> set[Any]:
    return {value} if isinstance(value, str) else set(value)
