"""Tests that a change adds, and that cannot run here: they are for another platform, Python or optional package."""

import re

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile

_NEEDS_OTHER_SURROUNDINGS = re.compile(r"\b(version_info|sys\.platform|os\.name|platform\.\w+\(|importorskip)")


def new_tests_for_elsewhere(sides: Sides, observed: Observed) -> list[Function]:
    """A test that is skipped with no such condition excuses nothing."""
    skipped = {node_id.partition("[")[0] for node_id in observed.skipped}
    found = []
    for file in sides.files:
        if not skipped or not file.path or not sides.is_python(file.path) or not sides.is_test(file.path):
            continue
        before, after = sides.pre.get(file.old_path), sides.post.get(file.path)
        if before is None or after is None:
            continue
        old = {function.name for function in before.functions}
        for test in after.functions:
            node_id = f"{after.path}::{test.name.replace('.', '::')}"
            is_skipped = any(node_id == each or node_id.startswith(f"{each}::") for each in skipped)
            if (
                is_skipped
                and test.name not in old
                and test.node.name.startswith("test")
                and _has_a_condition(test, after)
            ):
                found.append(test)
    return found


def _has_a_condition(test: Function, file: SourceFile) -> bool:
    """On the test itself, or outside the file's functions, where markers and the skips of classes stand."""
    inside_functions = {
        line for function in file.functions for line in range(function.first_line, function.last_line + 1)
    }
    outside = [line for number, line in enumerate(file.lines, 1) if number not in inside_functions and "skip" in line]
    return _NEEDS_OTHER_SURROUNDINGS.search("\n".join([*test.lines, *outside])) is not None
