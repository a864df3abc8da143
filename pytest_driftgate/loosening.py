"""What a change does to the gates themselves. It blocks nothing, but a reviewer must be able to see it."""

import ast
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import yaml

from pytest_driftgate import approvals
from pytest_driftgate.configuration import flatten
from pytest_driftgate.errors import DriftgateError
from pytest_driftgate.files import parse_yaml, read_text
from pytest_driftgate.mutation.floor import STANDARD_THRESHOLDS
from pytest_driftgate.project import Project
from pytest_driftgate.results.report import Loosening
from pytest_driftgate.settings import Settings

_SCOPES = ("changed", "files", "all")
_LOOSER_WHEN_OFF = ("strict", "mutation.enabled", "debug_state", "acceptance")
_LOOSER_WHEN_LONGER = ("ignore_paths", "ignore_names", "skip_rules")
_LOOSER_WHEN_SET = (
    "changed",
    "base",
    "planned_at",
    "planning_dir",
    "qa_writer",
    "mutation.pytest_args",
    "mutation.baseline",
    "mutation.snapshot",
    "mutation.shard",
)
_MUTMUT_SCOPE = re.compile(
    r"^(source_paths|paths_to_mutate|only_mutate|do_not_mutate\w*|disable_mutation_types) *[=:].*(?:\n[ \t\]].*)*", re.M
)
_STARTS_PYTEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|Makefile|noxfile\.py"
    r"|\.gitlab-ci\.yml|\.(?:github/workflows|gitlab)/[^/]+\.ya?ml)$"
)
_GATE_OPTIONS = ("--drift-spec", "--debug-state", "--drift-acceptance", "--drift-strict", "--mutation-floor")
_HOOKS = ("pytest_driftgate_configure", "pytest_driftgate_rules")

_Said = Iterator[tuple[str, str]]  # a word that finds the line, and what happened


def loosenings(project: Project) -> Iterator[Loosening]:
    """Nothing where there is no base. The gates that need one say so themselves."""
    if project.settings.base and "base" not in project.typed:  # lest the setting `base = "HEAD"` hide itself
        project = Project(project.root, replace(project.settings, base=None))
    try:
        change = project.change
    except DriftgateError:
        return
    edited = {file.old_path or str(file.path): file.path or str(file.old_path) for file in change.files}
    for old_path, path in ({approvals.FILE_NAME: approvals.FILE_NAME} | edited).items():
        if path != approvals.FILE_NAME and not path.endswith("conftest.py") and not _STARTS_PYTEST.search(path):
            continue
        with suppress(DriftgateError):
            before = (project.git.ask("cat-file", "blob", f"{change.base}:./{old_path}") or "").removeprefix("\ufeff")
            after = read_text(project.root / path, "file") if (project.root / path).exists() else ""
            for word, what in _compare(path, before.replace("\r\n", "\n"), after):
                yield Loosening(path, after.count("\n", 0, max(after.find(word), 0)) + 1, what)


def _compare(path: str, before: str, after: str) -> _Said:
    with suppress(ValueError, SyntaxError, yaml.YAMLError, AttributeError, LookupError, TypeError):
        if path == approvals.FILE_NAME:
            yield from _approvals(before, after)
        elif path.endswith("conftest.py"):
            yield from _hooks(before, after)
        else:
            yield from _commands(before, after)
        if path == "pyproject.toml":
            yield from _settings(*(dict(flatten(_table(text))) for text in (before, after)))


def _table(pyproject: str) -> Mapping[str, object]:
    return dict(tomllib.loads(pyproject).get("tool", {}).get("driftgate", {}))


def _approvals(before: str, after: str) -> _Said:
    def entries(text: str) -> dict[tuple[str, str], Any]:
        document: Any = parse_yaml(text) or {}
        return {(e["fingerprint"], e.get("decision", "approved")): e for e in document.get("approvals") or ()}

    earlier = entries(before)
    for (fingerprint, decision), entry in entries(after).items():
        if (fingerprint, decision) not in earlier:
            about = " ".join(f"{fingerprint} {entry.get('path', '')} {entry.get('subject', '')}".split())
            yield fingerprint, f"adds the decision '{decision}' on {about}, because: {entry.get('reason')}"


def _commands(before: str, after: str) -> _Said:
    before, after = (re.sub(r"(?m)(?:^|[ \t])#.*", "", text) for text in (before, after))
    for option in _GATE_OPTIONS:
        if option in before and option not in after.replace("--mutation-shard", "--mutation-floor"):
            yield "pytest", f"no longer passes {option}"
    for option in ("--no-driftgate", "no:driftgate"):
        if after.count(option) > before.count(option):
            yield option, f"passes {option}"
    old, new = ({m[1]: "".join(m[0].split()) for m in _MUTMUT_SCOPE.finditer(text)} for text in (before, after))
    yield from ((name, f"changes mutmut's {name}") for name in new if new[name] != old.get(name))


def _hooks(before: str, after: str) -> _Said:
    """Plain assignments are compared as settings. Of any other code, all that can be said is that it changed."""
    (old_values, old_code), (new_values, new_code) = _read_hooks(before), _read_hooks(after)
    yield from _settings(old_values, new_values)
    if old_code != new_code:
        yield "pytest_driftgate_", "changes the code of a driftgate hook"


def _read_hooks(conftest: str) -> tuple[dict[str, object], list[str]]:
    values, code = {}, []
    hooks = (node for node in ast.parse(conftest).body if isinstance(node, ast.FunctionDef) and node.name in _HOOKS)
    for statement in (one for hook in hooks for one in hook.body[ast.get_docstring(hook) is not None :]):
        target, _, value = ast.unparse(statement).partition(" = ")
        try:
            values[target.removeprefix("settings.")] = ast.literal_eval(value if target.startswith("settings.") else "")
        except (ValueError, SyntaxError):
            code.append(ast.dump(statement))
    return values, code


def _settings(before: Mapping[str, Any], after: Mapping[str, Any]) -> _Said:
    defaults: dict[str, Any] = dict(flatten(asdict(Settings()))) | {"mutation.thresholds": STANDARD_THRESHOLDS}
    for name, default in defaults.items():
        old, new = before.get(name, default), after.get(name, default)
        if old != new and _is_looser(name, old, new, is_adoption=not before):
            yield name.rpartition(".")[2], f"changes {name} from {old!r} to {new!r}"


def _is_looser(name: str, old: Any, new: Any, *, is_adoption: bool) -> bool:
    def items(value: Any) -> set[object]:
        return {value} if isinstance(value, str) else set(value)

    if name == "specs":
        return bool(items(old) - items(new))
    if name == "mutation.thresholds":
        return any(now < was for was, now in zip(old or STANDARD_THRESHOLDS, new or STANDARD_THRESHOLDS, strict=True))
    if name == "mutation.scope":
        return _SCOPES.index(new.lower()) < _SCOPES.index(old.lower())
    if name == "stage":
        return bool(old == "after")
    if name == "changed" and is_adoption:
        return False
    if name in _LOOSER_WHEN_LONGER:
        return bool(items(new) - items(old))
    return not new if name in _LOOSER_WHEN_OFF else name in _LOOSER_WHEN_SET and bool(new)
