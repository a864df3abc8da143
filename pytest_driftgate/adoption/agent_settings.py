"""Adds driftgate's hooks to Claude Code's `.claude/settings.json`, and keeps what is there."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_driftgate.adoption.toolchain import uses_poetry
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import is_read_only, read_data, write_text
from pytest_driftgate.repo.git import Git
from pytest_driftgate.repo.paths import AGENT_SETTINGS

_EVENTS = {"UserPromptSubmit": "start", "Stop": "stop"}
_STOP_SECONDS = 600  # Claude Code's default today. Earlier versions allowed 60.
_BOM = "\ufeff"


class AgentSettings:
    """Raises `InputError` for a file that Claude Code could not read either."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._path = git.top / AGENT_SETTINGS
        self._written = self._path.read_bytes() if self._path.exists() else b""
        is_blank = not self._written.decode("utf-8-sig", "replace").strip()
        document = {} if is_blank else read_data(self._path, "file")
        if not _has_the_shape(document):
            raise InputError(f"{AGENT_SETTINGS} must be an object, with a list for each event under 'hooks'.")
        self._document: Any = document

    @property
    def missing_events(self) -> list[str]:
        return [event for event in _EVENTS if not _our_hooks(self._document, event, self._git.prefix)]

    @property
    def disables_hooks(self) -> bool:
        return self._document.get("disableAllHooks") is True

    def add_hooks(self, pytest_options: Sequence[str]) -> None:
        for event in self.missing_events:
            words = ["hook", _EVENTS[event]]
            if self._git.prefix:
                words.append(f"--project={self._git.prefix.rstrip('/')}")
            hook: dict[str, object] = {"type": "command"}
            if event == "Stop":
                words.append("--mutation-floor")
                words += [f"--pytest-arg={option}" for option in pytest_options]
                hook["timeout"] = _STOP_SECONDS
            hook["command"] = f"{program(self._git)} {shlex.join(words)}"
            self._document.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [hook]})
        self._save()

    def changes_our_hooks(self, earlier: bytes) -> bool:
        """Whether a hook of ours in that form of the file is now gone, or differs."""
        try:
            document = json.loads(earlier)
        except (ValueError, RecursionError):
            return False
        if not _has_the_shape(document):
            return False
        for event in _EVENTS:
            hooks = _our_hooks(self._document, event, self._git.prefix)
            if any(hook not in hooks for hook in _our_hooks(document, event, self._git.prefix)):
                return True
        return False

    def _save(self) -> None:
        """With the indentation, line endings and BOM that the file had."""
        if is_read_only(self._path):
            raise InputError(f"{AGENT_SETTINGS} is read-only, so no hook was added.")
        earlier = self._written.decode()
        indent = re.search(r"^[ \t]+(?=\")", earlier, re.MULTILINE)
        text = json.dumps(self._document, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        if "\r\n" in earlier:
            text = text.replace("\n", "\r\n")
        if earlier.startswith(_BOM):
            text = _BOM + text
        write_text(self._path, text, follow_link=True)


def program(git: Git) -> str:
    """How a shell with no virtual environment active starts driftgate. The file is shared, so no path is absolute."""
    script = Path(sys.executable).parent.resolve() / "driftgate"
    if script.is_relative_to(git.top):
        return '"${CLAUDE_PROJECT_DIR}"/' + shlex.quote(script.relative_to(git.top).as_posix())
    if uses_poetry(git.root):
        return f'poetry -C "${{CLAUDE_PROJECT_DIR}}"/{shlex.quote(git.prefix or ".")} run driftgate'
    return "driftgate"


def _has_the_shape(document: object) -> bool:
    hooks = document.get("hooks", {}) if isinstance(document, dict) else None
    return isinstance(hooks, dict) and all(isinstance(hooks.get(event, []), list) for event in _EVENTS)


def _our_hooks(document: Any, event: str, prefix: str) -> list[object]:
    """Those for the project in that folder."""
    hooks = []
    for group in document.get("hooks", {}).get(event, []):
        if isinstance(group, dict) and isinstance(group.get("hooks"), list):
            hooks += group["hooks"]
    return [hook for hook in hooks if _project_of(hook, _EVENTS[event]) == prefix.rstrip("/")]


def _project_of(hook: object, moment: str) -> str | None:
    """The folder that a hook of ours is for, however its user has come to start it. None for any other hook."""
    if not isinstance(hook, dict):
        return None
    try:
        words = shlex.split(str(hook.get("command", "")))
    except ValueError:
        return None
    if isinstance(hook.get("args"), list):
        words += map(str, hook["args"])
    line = "\0".join(words)
    if not re.search(rf"driftgate(?:\.exe)?\0hook\0{moment}\b", line):
        return None
    folder = re.search(r"\0--project[=\0]([^\0]*)", line)
    return folder[1].rstrip("/") if folder else ""
