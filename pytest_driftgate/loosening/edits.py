"""Finds the edits to approvals, commands, hooks and settings that relax a gate."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import yaml

from pytest_driftgate import approvals
from pytest_driftgate.errors import DriftgateError
from pytest_driftgate.files import parse_yaml, read_text
from pytest_driftgate.loosening.values import hook_code, looser_settings, stated_settings
from pytest_driftgate.project import Project
from pytest_driftgate.results.report import Loosening

_ALWAYS_READ = (approvals.FILE_NAME, "pyproject.toml", "conftest.py")
_STARTS_PYTEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|Makefile|noxfile\.py"
    r"|\.gitlab-ci\.yml|\.(?:github/workflows|gitlab)/[^/]+\.ya?ml)$"
)
_GATE_OPTIONS = ("--drift-spec", "--debug-state", "--drift-acceptance", "--drift-strict", "--mutation-floor")
_NARROWING_OPTIONS = ("--drift-base", "--drift-changed", "--drift-planned-at", "--mutation-baseline")
_OFF_SWITCHES = ("--no-driftgate", "no:driftgate")
_HIDE_A_FAILURE = ("|| true", "continue-on-error: true", "allow_failure: true")
_MUTMUT_SCOPE = re.compile(
    r"^(source_paths|paths_to_mutate|only_mutate|do_not_mutate\w*|disable_mutation_types) *[=:].*(?:\n[ \t\]].*)*", re.M
)
# A file that is broken on either side is for its own reader to report.
_UNREADABLE = (DriftgateError, ValueError, SyntaxError, yaml.YAMLError, AttributeError, LookupError, TypeError)


@dataclass(frozen=True)
class _Edit:
    path: str
    before: str
    after: str

    def at(self, word: str, what: str) -> Loosening:
        """On the first line that holds the word."""
        return Loosening(self.path, self.after.count("\n", 0, max(self.after.find(word), 0)) + 1, what)


def loosenings(project: Project) -> Iterator[Loosening]:
    """Nothing where there is no base. The gates that need one say so themselves."""
    edits = _edits(project)
    for edit in edits:
        with suppress(*_UNREADABLE):
            if edit.path == approvals.FILE_NAME:
                yield from _added_approvals(edit)
            elif not edit.path.endswith("conftest.py"):
                yield from _looser_commands(edit)
            elif hook_code(edit.before) != hook_code(edit.after):
                yield edit.at("pytest_driftgate_", "changes the code of a driftgate hook")
    with suppress(*_UNREADABLE):
        yield from _looser_settings(project, edits)


def _edits(project: Project) -> list[_Edit]:
    """A base of `HEAD` would hide the very change that asks for it, so the usual base is tried first."""
    usual = Project(project.root, replace(project.settings, base=None)) if project.settings.base else project
    for candidate in (project,) if _names_an_earlier_base(project) else dict.fromkeys((usual, project)):
        with suppress(DriftgateError):
            change = candidate.change
            edited = {file.old_path or str(file.path): file.path or str(file.old_path) for file in change.files}
            names = {name: name for name in _ALWAYS_READ} | edited
            return [
                _read_edit(project, change.base, old_path, path)
                for old_path, path in names.items()
                if path in _ALWAYS_READ or path.endswith("conftest.py") or _STARTS_PYTEST.search(path)
            ]
    return []


def _names_an_earlier_base(project: Project) -> bool:
    base = project.settings.base
    return base is not None and "base" in project.typed and project.git.commit(base) != project.git.head


def _read_edit(project: Project, base: str, old_path: str, path: str) -> _Edit:
    before = project.git.ask("cat-file", "blob", f"{base}:./{old_path}") or ""
    with suppress(DriftgateError):
        after = read_text(project.root / path, "file") if (project.root / path).exists() else ""
        return _Edit(path, before.removeprefix("\ufeff").replace("\r\n", "\n"), after)
    return _Edit(path, "", "")


def _added_approvals(edit: _Edit) -> Iterator[Loosening]:
    def entries(text: str) -> dict[tuple[str, str], Any]:
        document: Any = parse_yaml(text) or {}
        return {(e["fingerprint"], e.get("decision", "approved")): e for e in document.get("approvals") or ()}

    earlier = entries(edit.before)
    for (fingerprint, decision), entry in entries(edit.after).items():
        if (fingerprint, decision) not in earlier:
            about = " ".join(f"{fingerprint} {entry.get('path', '')} {entry.get('subject', '')}".split())
            yield edit.at(fingerprint, f"adds the decision '{decision}' on {about}, because: {entry.get('reason')}")


def _looser_commands(edit: _Edit) -> Iterator[Loosening]:
    before, after = (_as_run(text) for text in (edit.before, edit.after))
    had, has = ([option for option in _GATE_OPTIONS if option in text] for text in (before, after))
    yield from (edit.at("pytest", f"no longer passes {option}") for option in had if option not in has)
    is_adoption = bool(has) and not had
    watched = (*_OFF_SWITCHES, *(() if is_adoption else _NARROWING_OPTIONS), *(_HIDE_A_FAILURE if had else ()))
    yield from (edit.at(text, f"adds {text}") for text in watched if after.count(text) > before.count(text))
    old, new = ({m[1]: "".join(m[0].split()) for m in _MUTMUT_SCOPE.finditer(text)} for text in (before, after))
    yield from (edit.at(name, f"changes mutmut's {name}") for name in new if new[name] != old.get(name))


def _as_run(text: str) -> str:
    """Without comments. Shards are the floor only where they are merged."""
    code = re.sub(r"(?m)(?:^|[ \t])#.*", "", text)
    return code.replace("--mutation-shard", "--mutation-floor") if "driftgate merge" in code else code


def _looser_settings(project: Project, edits: list[_Edit]) -> Iterator[Loosening]:
    """The values in effect are compared, so that a setting may move between pyproject.toml and a hook."""
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    homes: dict[str, _Edit] = {}
    for edit in edits:
        old, new = (stated_settings(edit.path, text) for text in (edit.before, edit.after))
        before, after = before | old, after | new
        homes |= {name: edit for name in old | new if old.get(name) != new.get(name)}
    for name, what in looser_settings(project, before, after):
        yield homes[name].at(name.rpartition(".")[2], what)
