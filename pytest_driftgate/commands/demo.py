"""`driftgate demo`: watch the gates block a small bug fix, then pass it once it is mended."""

import argparse
import os
import subprocess
import sys
from collections.abc import Mapping

from pytest_driftgate.commands import demo_project as shop
from pytest_driftgate.commands.console import show
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.repo.git import Git
from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.storage.own_folder import OwnFolder
from pytest_driftgate.storage.scratch import scratch_folder

_GATE = ("-q", f"--drift-spec={shop.PLAN_PATH}", "--drift-stage=after", f"--debug-state={shop.STATE_PATH}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo takes none."""


def run(arguments: argparse.Namespace) -> int:
    with scratch_folder() as (scratch, _):
        folder = scratch.folder("shop")
        root = folder.path
        env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT", "CI_", "PYTEST_"))}
        _write(folder, shop.BASE)
        identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
        for command in (("init", "-qb", "main"), ("add", "-A"), (*identity, "commit", "-qm", "Add the shop")):
            Git(root).run(*command, env={"GIT_CONFIG_GLOBAL": os.devnull})
        for number, (story, files, expected) in enumerate(shop.STEPS, 1):
            _write(folder, files)
            show([Line(""), Line(f"Step {number}. {story}", Tone.HEAD), Line(f"$ pytest {' '.join(_GATE)}", Tone.DIM)])
            code = subprocess.run([sys.executable, "-m", "pytest", *_GATE], cwd=root, env=env).returncode
            if code != expected:
                raise MeasureError(f"Step {number} of the demo should end with exit code {expected}, but gave {code}.")
    show([Line(""), Line("The gates blocked the fix twice, and passed it once it was sound.", Tone.GOOD)])
    return 0


def _write(folder: OwnFolder, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        folder.store(name, text)
