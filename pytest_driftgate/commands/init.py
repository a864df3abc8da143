"""`driftgate init`: write settings and a CI workflow that suit this repository. Nothing is overwritten."""

import argparse
import json
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from pytest_driftgate.adoption.survey import our_source, plan_places, toolchain
from pytest_driftgate.adoption.workflows import workflow_path, workflow_text
from pytest_driftgate.commands.console import current_project, show
from pytest_driftgate.config.loading import read_pyproject
from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.files import read_text, write_text
from pytest_driftgate.project import Project
from pytest_driftgate.report.lines import Line

_SETTINGS = """\
[tool.driftgate]
{specs}
changed = true  # only the plans that a change adds or edits, so that old ones block nothing
log_dir = ".driftgate/logs"  # which git ignores

[tool.driftgate.mutation]
enabled = false  # CI turns it on with --mutation-floor
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ci", choices=("github", "gitlab", "none"), help="Default: the one that the repository uses.")
    parser.add_argument(
        "--source", metavar="URL", help="Where CI's pip finds pytest-driftgate, such as git+https://..."
    )


def run(arguments: argparse.Namespace) -> int:
    project = current_project(arguments)
    if project.git.missing:
        raise InputError(f"{project.git.missing} Nothing was written.")
    pyproject = read_pyproject(project.root)
    show(map(Line, _add_settings(project, pyproject)))
    if (system := arguments.ci or _ci_system(project)) != "none":
        show(map(Line, _add_workflow(project, pyproject, system, arguments.source or our_source())))
    show([Line("Next: change a function, then run: pytest --mutation-floor")])
    return 0


def _add_settings(project: Project, pyproject: Mapping[str, Any]) -> Iterator[str]:
    path, places = project.root / "pyproject.toml", plan_places(project.root)
    tools = pyproject.get("tool")
    if isinstance(tools, dict) and "driftgate" in tools:
        yield "Kept the settings under [tool.driftgate] in pyproject.toml."
        return
    table = _SETTINGS.format(specs=f"specs = {json.dumps(places)}" if places else '# specs = ["plans"]')
    earlier = read_text(path, "file") if path.exists() else ""
    addition = ("" if not earlier else "\n" if earlier.endswith("\n") else "\n\n") + table
    try:
        tomllib.loads(earlier + addition)
        newline = "\r\n" if earlier and b"\r\n" in path.read_bytes() else "\n"
        with path.open("a", encoding="utf-8", newline=newline) as file:
            file.write(addition)
    except (OSError, ValueError) as error:
        raise MeasureError(f"Cannot add the settings to pyproject.toml: {error}. Add them by hand:\n{table}") from None
    yield "Added [tool.driftgate] to pyproject.toml."
    yield (
        f"  pytest now checks each plan that a change adds or edits in: {', '.join(places)}"
        if places
        else "  No plans were found. Name their folder in the setting 'specs' once there are some."
    )


def _ci_system(project: Project) -> str:
    top = project.git.top
    if (top / ".github/workflows").is_dir():
        return "github"
    is_on_gitlab = "gitlab" in (project.git.ask("remote", "get-url", "origin") or "")
    return "gitlab" if is_on_gitlab or (top / ".gitlab-ci.yml").exists() else "github"


def _add_workflow(project: Project, pyproject: Mapping[str, Any], system: str, source: str | None) -> Iterator[str]:
    git = project.git
    path = workflow_path(git.top, system, git.prefix)
    name = path.relative_to(git.top).as_posix()
    if path.exists() or path.is_symlink():
        yield f"Kept {name}, which exists already."
        return
    write_text(path, workflow_text(system, git, toolchain(project.root, pyproject), source))
    yield f"Wrote {name}. Check that it installs what your tests need."
    if path.parent.name == ".gitlab":
        yield f"  Add this to .gitlab-ci.yml:  include: [{{local: {name}}}]"
    if source is None:
        yield "  pytest-driftgate is not on PyPI. Set the CI variable DRIFTGATE_SOURCE to git+<its URL>."
