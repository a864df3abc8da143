"""import-linter keeps the vocabulary from the checks. This keeps the plan's text from them."""

import ast
from pathlib import Path

import pytest_driftgate

PACKAGE = Path(pytest_driftgate.__file__).parent


def test_no_check_reads_the_text_of_a_plan():
    checks = [*PACKAGE.glob("drift/checks/*.py"), *PACKAGE.glob("drift/lookup/*.py")]
    assert len(checks) > 10
    for path in (*checks, PACKAGE / "rules/checks/task_paths.py"):
        read = {node.attr for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Attribute)}
        assert read.isdisjoint({"sentence", "text", "title", "cells"}), path
