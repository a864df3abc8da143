"""Finds the edits to approvals, commands, hooks and settings that relax a gate."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import yaml

from pytest_driftgate import approvals
from pytest_driftgate.errors import DriftgateError, InputError
from pytest_driftgate.files import parse_yaml, read_text
from pytest_driftgate.loosening.other_tools import changed_picks
from pytest_driftgate.loosening.pragmas import added_pragmas
from pytest_driftgate.loosening.values import STAGES, Unreadable, hook_code, looser_settings, stated_settings
from pytest_driftgate.project import Project
from pytest_driftgate.repo.change import Change
from pytest_driftgate.repo.git import GitError
from pytest_driftgate.results.report import Loosening

_ALWAYS_READ = (approvals.FILE_NAME, "pyproject.toml", "conftest.py")
_STARTS_PYTEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|Makefile|noxfile\.py|\.coveragerc(?:\.toml)?"
    r"|\.gitlab-ci\.yml|\.(?:github/workflows|gitlab)/[^/]+\.ya?ml)$"
)
_GATE_OPTIONS = (
    *("--drift-spec", "--drift-docs", "--debug-state", "--drift-acceptance", "--drift-strict", "--mutation-floor"),
)
_STAGE_OPTION = re.compile(r"--drift-stage[= ]+['\"]?(\w+)")
_NARROWING_OPTIONS = (
    *("--drift-base", "--drift-changed", "--drift-affected", "--drift-planned-at"),
    *("--mutation-baseline", "--mutation-target", "--mutation-list"),
)
_OFF_SWITCHES = ("--no-driftgate", "no:driftgate")
_HIDE_A_FAILURE = ("|| true", "continue-on-error: true", "allow_failure: true")


@dataclass(frozen=True)
class _Edit:
    path: str
    before: str
    after: str

    def at(self, word: str, what: str) -> Loosening:
        """On the first line that holds the word."""
        position = max(self.after.find(word), 0)
        return Loosening(self.path, self.after.count("\n", 0, position) + 1, what)


def loosenings(project: Project) -> Iterator[Loosening]:
    """Nothing where there is no base. The gates that need one say so themselves."""
    reviewed = _with_a_base_to_review(project)
    if reviewed is None:
        return
    yield from _in_settings_and_commands(project, reviewed.change)
    settings = project.settings
    if settings.mutation.enabled:
        yield from added_pragmas(reviewed)
    if settings.specs or settings.docs or settings.debug_state:
        from pytest_driftgate.loosening.plans import PlanEdits  # a run with only the floor parses no Markdown

        yield from PlanEdits(reviewed).loosenings()


def _in_settings_and_commands(project: Project, change: Change) -> Iterator[Loosening]:
    touched = {name for file in change.files for name in file.names}
    readable = []
    for old_path, path in _watched_files(change).items():
        try:
            edit = _read_edit(project, change.base, old_path, path)
            found = list(_loosenings_in(edit))
            stated = stated_settings(path, edit.before), stated_settings(path, edit.after)
        except Unreadable as why:
            # A change never lists the approvals file, which is our own.
            if path in touched or path == approvals.FILE_NAME:
                yield Loosening(path, 1, f"may relax the gates, and cannot be compared with the base: {why}")
            continue
        yield from found
        readable.append((edit, *stated))
    yield from _looser_settings(project, readable)


def _with_a_base_to_review(project: Project) -> Project | None:
    candidates = [project]
    # A base of `HEAD` would hide the very change that asks for it, so the usual base is tried first.
    if project.settings.base and not _names_an_earlier_base(project):
        candidates.insert(0, Project(project.root, replace(project.settings, base=None)))
    for candidate in candidates:
        with suppress(DriftgateError):
            _ = candidate.change
            return candidate
    return None


def _names_an_earlier_base(project: Project) -> bool:
    base = project.settings.base
    return base is not None and "base" in project.typed and project.git.commit(base) != project.git.head


def _watched_files(change: Change) -> dict[str, str]:
    """Today's name of each, by its name at the base."""
    files = {name: name for name in _ALWAYS_READ}
    for file in change.files:
        old_path, path = file.names[0], file.names[-1]
        if _is_watched(path):
            files[old_path] = path
        elif _is_watched(old_path):  # renamed out of use, which is as good as deleted
            files[old_path] = old_path
    return files


def _is_watched(path: str) -> bool:
    return path in _ALWAYS_READ or path.endswith("conftest.py") or bool(_STARTS_PYTEST.search(path))


def _read_edit(project: Project, base: str, old_path: str, path: str) -> _Edit:
    try:
        content = project.git.files_at(base, [old_path]).get(old_path, b"")
    except GitError:
        raise Unreadable("git cannot read its earlier form") from None
    before = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    file = project.root / path
    try:
        after = read_text(file, "file") if file.exists() else ""
    except InputError:
        raise Unreadable("it is too large, locked or not UTF-8") from None
    return _Edit(path, before, after)


def _loosenings_in(edit: _Edit) -> Iterator[Loosening]:
    if edit.before.strip() == edit.after.strip():
        return
    if edit.path == approvals.FILE_NAME:
        yield from _added_approvals(edit)
    elif not edit.path.endswith("conftest.py"):
        yield from _looser_commands(edit)
    elif hook_code(edit.before) != hook_code(edit.after):
        yield edit.at("pytest_driftgate_", "changes the code of a driftgate hook")


def _added_approvals(edit: _Edit) -> Iterator[Loosening]:
    try:
        earlier = _decisions(edit.before)
    except Unreadable:  # it approved nothing, so each decision is new
        earlier = {}
    # To approve a function is one decision for a reviewer, however many mutants it has.
    fingerprints: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for (fingerprint, decision), entry in _decisions(edit.after).items():
        if (fingerprint, decision) not in earlier:
            subject = f"{entry.get('path', '')} {entry.get('subject', '')}"
            fingerprints[decision, subject, str(entry.get("reason"))].append(fingerprint)
    for (decision, subject, reason), some in fingerprints.items():
        about = " ".join([", ".join(some), *subject.split()])
        yield edit.at(some[0], f"adds the decision '{decision}' on {about}, because: {reason}")


def _decisions(text: str) -> dict[tuple[str, str], dict[str, Any]]:
    """The entries of an approvals file, by their fingerprint and decision."""
    try:
        document = parse_yaml(text) or {}
    except yaml.YAMLError:
        raise Unreadable("it is not valid YAML") from None
    entries = (document.get("approvals") or []) if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise Unreadable("it holds no list under 'approvals'")
    decisions = {}
    for entry in entries:
        if not isinstance(entry, dict) or "fingerprint" not in entry:
            raise Unreadable("an entry has no fingerprint")
        decisions[str(entry["fingerprint"]), str(entry.get("decision", "approved"))] = entry
    return decisions


def _looser_commands(edit: _Edit) -> Iterator[Loosening]:
    before, after = _as_run(edit.before), _as_run(edit.after)
    gates_before = [option for option in _GATE_OPTIONS if option in before]
    gates_after = [option for option in _GATE_OPTIONS if option in after]
    for option in gates_before:
        if option not in gates_after:
            yield edit.at("pytest", f"no longer passes {option}")

    watched = list(_OFF_SWITCHES)
    is_adoption = bool(gates_after) and not gates_before  # a first gate loosens nothing, however narrow
    if not is_adoption:
        watched += _NARROWING_OPTIONS
    if gates_before:
        watched += _HIDE_A_FAILURE
    if "--drift-changed" in before:
        watched = [text for text in watched if text != "--drift-affected"]  # which takes more plans
    for text in watched:
        if after.count(text) > before.count(text):
            yield edit.at(text, f"adds {text}")

    if STAGES.index(_strictest_stage(after)) < STAGES.index(_strictest_stage(before)):
        yield edit.at("--drift-stage", f"no longer passes --drift-stage={_strictest_stage(before)}")

    for tool, name in changed_picks(edit.path, edit.before, edit.after):
        yield edit.at(name, f"changes {tool}'s {name}")


def _strictest_stage(commands: str) -> str:
    stages = [stage for stage in _STAGE_OPTION.findall(commands) if stage in STAGES]
    return max(stages, key=STAGES.index, default=STAGES[0])


def _as_run(text: str) -> str:
    """Without comments. Shards are the floor only where they are merged."""
    code = re.sub(r"(?m)(?:^|[ \t])#.*", "", text)
    return code.replace("--mutation-shard", "--mutation-floor") if "driftgate merge" in code else code


def _looser_settings(
    project: Project, files: list[tuple[_Edit, dict[str, Any], dict[str, Any]]]
) -> Iterator[Loosening]:
    """The values in effect are compared, so that a setting may move between pyproject.toml and a hook."""
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    changed_in: dict[str, _Edit] = {}
    for edit, old, new in files:
        before |= old
        after |= new
        for name in old | new:
            if name not in old or name not in new or old[name] != new[name]:
                changed_in[name] = edit
    for name, what in looser_settings(project, before, after):
        yield changed_in[name].at(name.rpartition(".")[2], what)
