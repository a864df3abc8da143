"""`driftgate demo`: watch the gates block a small bug fix, then pass it once it is mended."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pytest_driftgate.commands import demo_project as shop
from pytest_driftgate.commands.console import show
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.files import write_text
from pytest_driftgate.repo.git import Git
from pytest_driftgate.report.lines import Line, Tone

_GATE = ("-q", f"--drift-spec={shop.PLAN_PATH}", "--drift-stage=after", f"--debug-state={shop.STATE_PATH}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo takes none."""


def run(arguments: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="driftgate-demo-") as folder:
        root = Path(folder)
        env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT", "CI_", "PYTEST_"))}
        _write(root, shop.BASE)
        identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
        for command in (("init", "-qb", "main"), ("add", "-A"), (*identity, "commit", "-qm", "Add the shop")):
            Git(root).run(*command, env={"GIT_CONFIG_GLOBAL": os.devnull})
        for number, (story, files, expected) in enumerate(shop.STEPS, 1):
            _write(root, files)
            show([Line(""), Line(f"Step {number}. {story}", Tone.HEAD), Line(f"$ pytest {' '.join(_GATE)}", Tone.DIM)])
            code = subprocess.run([sys.executable, "-m", "pytest", *_GATE], cwd=root, env=env).returncode
            if code != expected:
                raise MeasureError(f"Step {number} of the demo should end with exit code {expected}, but gave {code}.")
    show([Line(""), Line("The gates blocked the fix twice, and passed it once it was sound.", Tone.GOOD)])
    return 0


def _write(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        write_text(root / name, text)
