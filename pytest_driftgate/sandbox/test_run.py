"""Runs a few tests in a copy of a tree, and says how each ended."""

import json
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.sandbox.box import Sandbox


@dataclass(frozen=True)
class Invocation:
    """How the user starts pytest, less the choice of tests."""

    cwd: Path
    options: tuple[str, ...] = ()
    cwd_is_importable: bool = True


@dataclass(frozen=True)
class TestOutcome:
    __test__ = False

    node_id: str
    status: str  # passed, failed, skipped, xfail, error (in collection, set-up or teardown) or timeout
    message: str = ""
    exception: str = ""
    in_program: bool = False  # raised below the test's own file
    statement: str = ""  # the one of the test at which it failed


def run_tests(box: Sandbox, invocation: Invocation, tests: Sequence[str], seconds: float) -> list[TestOutcome]:
    """`tests` are node ids that start with an absolute path into the work tree. A subtest has an outcome of its own."""
    results = box.folder / "outcomes.jsonl"
    shutil.copy(Path(__file__).with_name("outcome_plugin.py"), box.modules / "driftgate_outcomes.py")
    arguments = [box.moved_argument(argument) for argument in (*invocation.options, *tests)]
    safe_path = () if invocation.cwd_is_importable else ("-P",)
    command = [sys.executable, *safe_path, "-m", "driftgate_outcomes", str(results)]
    deadline, timed_out = time.monotonic() + seconds, False
    with box.start([*command, *arguments], invocation.cwd) as process:
        try:
            while process.receive(deadline - time.monotonic()) is not None:
                pass
        except TimeoutError:
            timed_out = True
    if not results.exists():
        raise MeasureError(process.last_words() or "pytest ended without a word.")
    entries = [json.loads(line) for line in results.read_text("utf-8").splitlines()]
    outcomes = [TestOutcome(**entry) for entry in entries if entry["status"] != "started"]
    if entries and entries[-1]["status"] == "started":
        if timed_out:
            status, message = "timeout", f"It was still running after {seconds:g} s."
        else:
            status, message = "failed", f"It ended its process. {process.last_words()}"
        outcomes.append(TestOutcome(entries[-1]["node_id"], status, message, in_program=True))
    return outcomes or [TestOutcome("", "error", process.last_words(3) or "No test was selected.")]
