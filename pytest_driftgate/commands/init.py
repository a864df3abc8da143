"""`driftgate init`: write settings and a CI workflow that suit this repository. Nothing is overwritten."""

import argparse

from pytest_driftgate.adoption.agent_settings import AgentSettings, program
from pytest_driftgate.adoption.plan_places import plan_places
from pytest_driftgate.adoption.project_files import table_at
from pytest_driftgate.adoption.settings_table import add_settings, specs_setting
from pytest_driftgate.adoption.toolchain import Toolchain, our_source, toolchain
from pytest_driftgate.adoption.workflows import GITLAB_PIPELINE, ci_system, job_name, workflow_path, workflow_text
from pytest_driftgate.commands.console import current_project, show
from pytest_driftgate.config.loading import read_pyproject
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import write_text
from pytest_driftgate.repo.git import Git
from pytest_driftgate.repo.paths import AGENT_SETTINGS
from pytest_driftgate.report.lines import Line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ci", choices=("github", "gitlab", "none"), help="Default: the one that the repository uses.")
    parser.add_argument(
        "--source", metavar="URL", help="Where CI's pip finds pytest-driftgate, such as git+https://..."
    )
    parser.add_argument(
        "--agent", action="store_true", help=f"Also hold Claude Code to the gates, in {AGENT_SETTINGS}."
    )


def run(arguments: argparse.Namespace) -> int:
    git = current_project(arguments).git
    if git.missing:
        raise InputError(f"{git.missing} Nothing was written.")
    # Read first, so that a broken file leaves nothing half done.
    agent_settings = AgentSettings(git) if arguments.agent else None
    tools = toolchain(git.root)

    _add_settings(git)
    system = arguments.ci or ci_system(git)
    if system != "none":
        _add_workflow(git, system, tools, arguments.source or our_source())
    if agent_settings is not None:
        _add_hooks(git, agent_settings, tools)
    _say(f"Next: run driftgate doctor. Then change a function, and run: python -m {tools.pytest}")
    return 0


def _add_settings(git: Git) -> None:
    tool = table_at(read_pyproject(git.root), "tool")
    places = plan_places(git)
    if "driftgate" in tool:
        _say("Kept the settings under [tool.driftgate] in pyproject.toml.")
        if places and "specs" not in table_at(tool, "driftgate"):
            _say(f"  They name no plans. To check those that are here, add: {specs_setting(places)}")
        return
    add_settings(git.root, places)
    _say("Added [tool.driftgate] to pyproject.toml.")
    if not places:
        _say("  No plans were found. Name them in the setting 'specs' once there are some.")
        return
    _say("  pytest now checks each plan that a change edits or may break:")
    for pattern, kind in places.items():
        _say(f"    {pattern} ({kind})")


def _add_workflow(git: Git, system: str, tools: Toolchain, source: str | None) -> None:
    path = workflow_path(git, system)
    name = path.relative_to(git.top).as_posix()
    if path.exists() or path.is_symlink():
        _say(f"Kept {name}, which exists already.")
        return
    write_text(path, workflow_text(git, system, tools, source))
    _say(f"Wrote {name}. Check that it installs what your tests need.")
    if system == "github":
        _say(f"  Once it has run, make '{job_name(git)}' a required status check.")
    elif name != GITLAB_PIPELINE:
        _say(f"  Add this to {GITLAB_PIPELINE}:  include: [{{local: {name}}}]")
    if tools.pytest_options:
        _say("  It runs Django's tests through pytest-django. Install that here too.")
    if source is None:
        _say("  pytest-driftgate is not on PyPI, and this copy did not come from a git URL that CI can use.")
        _say("  Set the CI variable DRIFTGATE_SOURCE to git+<its URL>.")


def _add_hooks(git: Git, settings: AgentSettings, tools: Toolchain) -> None:
    if settings.missing_events:
        settings.add_hooks(tools.pytest_options)
        _say(f"Added hooks to {AGENT_SETTINGS}. Claude Code is now held to the gates at the end of each turn.")
        _say("  Commit the file, so that this holds for everyone who works here.")
        if program(git) == "driftgate":
            _say("  The hooks run `driftgate`, so start Claude Code with this environment active.")
    else:
        _say(f"Kept {AGENT_SETTINGS}, which has the hooks already.")
    if settings.disables_hooks:
        _say("  That file sets disableAllHooks. No hook runs until you take it out.")


def _say(text: str) -> None:
    show([Line(text)])
