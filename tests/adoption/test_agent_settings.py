"""`driftgate init --agent`."""

import json
import sys

import pytest

from pytest_driftgate.adoption.agent_settings import AgentSettings, program
from pytest_driftgate.repo.git import Git
from pytest_driftgate.repo.paths import AGENT_SETTINGS

THEIRS = {"env": {"NAME": "café"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say 'done"}]}]}}


def commands(repo, event):
    groups = json.loads((repo.root / AGENT_SETTINGS).read_bytes())["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def test_it_keeps_what_is_there_and_adds_nothing_twice(repo):
    text = json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    repo.write({"shared.json": ("\ufeff" + text).encode()})
    target, link = repo.root / "shared.json", repo.root / AGENT_SETTINGS
    target.chmod(0o600)
    link.parent.mkdir()
    link.symlink_to(target)
    assert "Added hooks" in repo.driftgate("init", "--agent", "--ci=none").output
    once = target.read_bytes()
    assert once.startswith('\ufeff{\r\n\t"env": {\r\n\t\t"NAME": "café"'.encode())
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)
    assert commands(repo, "Stop") == ["say 'done", "driftgate hook stop --mutation-floor"]
    assert commands(repo, "UserPromptSubmit") == ["driftgate hook start"]
    assert "has the hooks already" in repo.driftgate("init", "--agent", "--ci=none").output
    assert target.read_bytes() == once


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_a_broken_file_leaves_everything_as_it_was(repo, text):
    repo.commit({AGENT_SETTINGS: text})
    run = repo.driftgate("init", "--agent")
    assert (run.code, "settings.json" in run.output, repo.git("status", "--short")) == (4, True, "")


def test_a_read_only_file_is_left_as_it_is(repo):
    repo.write({AGENT_SETTINGS: "{}"})
    (repo.root / AGENT_SETTINGS).chmod(0o444)
    run = repo.driftgate("init", "--agent", "--ci=none")
    assert (run.code, "is read-only" in run.output, repo.read(AGENT_SETTINGS)) == (4, True, "{}")


@pytest.mark.parametrize(
    "hook",
    [{"command": "uv run driftgate hook stop --timeout=50"}, {"command": "bin/driftgate", "args": ["hook", "stop"]}],
)
def test_a_hook_that_its_user_rewrote_is_still_known(repo, hook):
    repo.write({AGENT_SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})})
    assert AgentSettings(Git(repo.root)).missing_events == ["UserPromptSubmit"]


def test_each_project_of_a_repository_has_its_own_hook(repo):
    repo.write({"my app/pyproject.toml": ""})
    for folder in ("my app", ".", "my app"):
        AgentSettings(Git(repo.root / folder)).add_hooks(["--ds=site"])
    assert commands(repo, "Stop") == [
        "driftgate hook stop '--project=my app' --mutation-floor --pytest-arg=--ds=site",
        "driftgate hook stop --mutation-floor --pytest-arg=--ds=site",
    ]


def test_an_environment_in_the_project_is_named_from_the_projects_folder(repo, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(repo.root / ".venv/bin/python"))
    assert program(Git(repo.root)) == '"${CLAUDE_PROJECT_DIR}"/.venv/bin/driftgate'
