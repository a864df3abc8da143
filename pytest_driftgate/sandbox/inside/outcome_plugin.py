"""Runs inside a sandbox, as a script: pytest, with each test's outcome written to a file as a line of JSON."""

import ast
import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import neutral_options
from .children import redirect_subprocesses
from .refusals import Refusals

# Every chosen test must run, in this process, and fail with its whole message.
_OPTIONS = {
    "runxfail": False,
    "maxfail": 0,
    "keyword": "",
    "verbose": 2,
    "color": "no",
    "numprocesses": 0,
    "dist": "no",
}


class Outcomes:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._refusals = Refusals()
        path.touch()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        neutral_options.set_options(config, _OPTIONS)
        config.pluginmanager.register(self._refusals)
        return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            lines = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
            status = "error" if report.failed else "skipped"
            self._write(report.nodeid, status, message="\n".join(lines) or report.longreprtext)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._refusals.begin()
        self._write(nodeid, "started")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        details = _details(item, call.excinfo) if call.excinfo else {}
        if hasattr(report, "wasxfail") or "XPASS(strict)" in report.longreprtext:
            self._write(item.nodeid, "xfail")
        elif not report.passed or call.when == "call":
            self._write(item.nodeid, "error" if report.failed and call.when != "call" else report.outcome, **details)
        return report

    def _write(self, node_id: str, status: str, **details: object) -> None:
        if status in ("failed", "error"):
            details["refused"] = self._refusals.latest()
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"node_id": node_id, "status": status, **details}) + "\n")


def _details(item: pytest.Item, error: pytest.ExceptionInfo[BaseException]) -> dict[str, Any]:
    frames = [entry for entry in error.traceback if isinstance(entry.path, Path)]
    own = [entry for entry in frames if entry.path == item.path]
    failures = getattr(error.value, "failures", None) or [error.value]
    doctest_failures = (failure for failure in failures if hasattr(failure, "got"))
    differences = [f"Expected {failure.example.want}Got {failure.got}" for failure in doctest_failures]
    return {
        "message": "\n".join(differences) or error.exconly(tryshort=True),
        "exception": "AssertionError" if differences else error.typename,
        "in_program": bool(frames) and frames[-1].path != item.path,
        "statement": _statement(item.path, own[0].lineno + 1) if own else "",
    }


def _statement(path: Path, line: int) -> str:
    try:
        nodes = ast.walk(ast.parse(path.read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return ""
    around = [node for node in nodes if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)]
    inner = max(around, key=lambda node: (node.lineno, node.col_offset), default=None)
    return ast.unparse(inner.test if isinstance(inner, ast.Assert) else inner) if inner else ""


if __name__ == "__main__":
    os.dup(1)  # keeps the pipe open until the end, while pytest's words go to the log
    os.dup2(2, 1)
    redirect_subprocesses()
    sys.exit(pytest.main(sys.argv[2:], plugins=[neutral_options, Outcomes(Path(sys.argv[1]))]))
