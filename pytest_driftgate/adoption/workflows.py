"""The CI workflows, filled in for one repository."""

import json
import re
import shlex
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from pytest_driftgate.adoption.survey import Toolchain
from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.files import read_data
from pytest_driftgate.repo.base import default_branch
from pytest_driftgate.repo.git import Git


def workflow_path(top: Path, system: str, folder: str) -> Path:
    """`folder` is the project's within the repository. It is part of the name, since a repository may hold several."""
    if system == "github":
        return top / ".github/workflows" / f"{_job(folder)}.yml"
    main = top / ".gitlab-ci.yml"
    is_ours = main.is_file() and f"\n{_job(folder)}:".encode() in main.read_bytes()
    return main if is_ours or not main.exists() else top / ".gitlab" / f"{_job(folder)}.yml"


def workflow_text(system: str, git: Git, tools: Toolchain, source: str | None) -> str:
    folder = git.prefix
    if system == "github":
        install = "".join(f"\n          {command}" for command in tools.install)
        variables = _quoted(source or "${{ vars.DRIFTGATE_SOURCE }}")
    else:
        commands = [f"cd {shlex.quote(f'./{folder}')}"] * bool(folder) + list(tools.install)
        install = "".join(f"\n    - {_quoted(command)}" for command in commands)
        variables = f"\n    DRIFTGATE_SOURCE: {_quoted(source)}" if source else ""
    values = {
        "job": _job(folder),
        "branch": _quoted(_branch(git)),
        "stage": _quoted(_gitlab_stage(git.top)),
        "folder": _quoted(folder or "."),
        "python": tools.python,
        "image": f"python:{tools.python.removesuffix('.x')}",
        "install": install,
        "source": variables,
        "run": tools.run,
        "cache": _quoted(f"{folder}.driftgate"),
        "reports": _quoted(f"{folder}driftgate-reports"),
        "junit": _quoted(f"{folder}driftgate-reports/junit.xml"),
    }
    template = (files(__package__) / f"{system}.template").read_text(encoding="utf-8")
    return re.sub(r"<(\w+)>", lambda mark: values[mark[1]], template)


def _branch(git: Git) -> str:
    with suppress(MeasureError):
        return default_branch(git)
    return git.ask("symbolic-ref", "--short", "HEAD") or "main"


def _gitlab_stage(top: Path) -> str:
    """GitLab refuses a job whose stage the pipeline does not list."""
    with suppress(InputError):
        pipeline = read_data(top / ".gitlab-ci.yml", "pipeline")
        stages = pipeline.get("stages") if isinstance(pipeline, dict) else None
        if isinstance(stages, list) and stages and "test" not in stages:
            return str(stages[0])
    return "test"


def _job(folder: str) -> str:
    return "-".join(["driftgate", *re.findall(r"[A-Za-z0-9]+", folder)])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
