"""Runs a few tests in a copy of a tree, and says how each ended."""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.sandbox.box import PACKAGE, Sandbox
from pytest_driftgate.sandbox.invocation import Invocation
from pytest_driftgate.sandbox.limits import OverLimit, Usage, UsageWatch
from pytest_driftgate.sandbox.process import Process


@dataclass(frozen=True)
class TestOutcome:
    __test__ = False

    node_id: str
    status: str  # passed, failed, skipped, xfail, error (in collection, set-up or teardown) or timeout
    message: str = ""
    exception: str = ""
    in_program: bool = False  # raised below the test's own file
    statement: str = ""  # the one of the test at which it failed
    refused: str | None = None  # a path that the fence kept it from writing


def run_tests(
    box: Sandbox, invocation: Invocation, tests: Sequence[str], seconds: float, limit: Usage | None = None
) -> tuple[list[TestOutcome], Usage]:
    """`tests` are node ids that start with an absolute path into the work tree. A subtest has an outcome of its own."""
    results = box.output.path / "outcomes.jsonl"
    arguments = [box.moved_argument(argument) for argument in (*invocation.options, *tests)]
    safe_path = () if invocation.cwd_is_importable else ("-P",)
    command = [sys.executable, *safe_path, "-m", f"{PACKAGE}.outcome_plugin", str(results)]
    stopped = None
    with box.start([*command, *arguments], invocation.cwd) as process:
        watch = UsageWatch(process.members, limit)
        try:
            _wait(process, watch, time.monotonic() + seconds)
        except TimeoutError:
            stopped = f"It was still running after {seconds:g} s."
        except OverLimit as over:
            stopped = f"It was stopped at {over}."
    return _outcomes(results, process, stopped), watch.peak


def _wait(process: Process, watch: UsageWatch, deadline: float) -> None:
    while time.monotonic() < deadline:
        watch.check()
        with suppress(TimeoutError):
            if process.receive(0.1) is None:
                return
    raise TimeoutError


def _outcomes(results: Path, process: Process, stopped: str | None) -> list[TestOutcome]:
    if not results.exists():
        raise MeasureError(process.last_words() or "pytest ended without a word.")
    entries = [json.loads(line) for line in results.read_text("utf-8").splitlines()]
    outcomes = [TestOutcome(**entry) for entry in entries if entry["status"] != "started"]
    if entries and entries[-1]["status"] == "started":
        if stopped:
            status, message = "timeout", stopped
        else:
            status, message = "failed", f"It ended its process. {process.last_words()}"
        outcomes.append(TestOutcome(entries[-1]["node_id"], status, message, in_program=True))
    return outcomes or [TestOutcome("", "error", process.last_words(3) or "No test was selected.")]
