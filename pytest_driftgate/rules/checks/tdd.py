"""Rules 10, 11 and 12: each task names its tests, or opts out for an accepted reason."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.model import BlockKind
from pytest_driftgate.plan.parts import sections_titled
from pytest_driftgate.plan.tasks import Task, find_field
from pytest_driftgate.plan.text import fold
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.rules.paths import TEST_FILES, paths_in, task_files
from pytest_driftgate.rules.rule import Case

_REASONS = (
    *("config-only", "boilerplate", "generated-schema", "tight-contract-serialization"),
    *("migration-managed-by-sdd", "docs-only", "formatter-only", "meta-planner-edit"),
)
_ASSERTIONS = ("test assertions", "test assertion", "test behaviors", "test behaviours", "test behavior")
_INVENTORY = "test file inventory"


def check_tasks_have_tests(case: Case) -> Iterator[str]:
    for task in case.required_tasks():
        files = task_files(case.project, task)
        yields_no_code = task.id == "t0b" or (files and not any(map(is_code_path, files)))
        if yields_no_code or _opt_out(task):
            continue
        lacks = []
        if not _test_files(case, task):
            lacks.append("'Test files:'")
        assertions = task.field(*_ASSERTIONS)
        if assertions is None or not assertions.value:
            lacks.append("'Test assertions:'")
        if lacks:
            advice = "Add that, or 'TDD: skipped — <reason>'."
            yield case.at(task.line, f"'{task.title}' lacks {' and '.join(lacks)}. {advice}")


def check_inventory(case: Case) -> Iterator[str]:
    named: dict[str, Task] = {}
    for task in case.required_tasks():
        for path in _test_files(case, task):
            named.setdefault(path, task)
    listed = dict(_inventory(case))
    for path in sorted(named.keys() - listed.keys()):
        yield case.at(named[path].line, f"{path} is a task's test file, but is not in the 'Test file inventory'.")
    for path in sorted(listed.keys() - named.keys()):
        if "test" in path.lower() or "spec" in path.lower():  # a table may also name the source that a test covers
            fault = f"{path} is in the 'Test file inventory', but no task has it under 'Test files:'."
            yield case.at(listed[path], fault)


def check_opt_outs(case: Case) -> Iterator[str]:
    for task in case.tasks:
        reason = _opt_out(task)
        if reason is not None and not reason.replace(" ", "-").startswith(_REASONS):
            accepted = ", ".join(_REASONS)
            yield case.at(task.line, f"'{task.title}' skips TDD for '{reason}', which is not one of {accepted}.")


def _inventory(case: Case) -> Iterator[tuple[str, int]]:
    """Each path that the inventory lists, as a section or as a field, with its line."""
    blocks = (block for section in sections_titled(case.plan, _INVENTORY) for block in section.blocks)
    for block in blocks:
        if block.kind is BlockKind.HEADING:
            continue
        for text in block.cells or [block.text]:
            paths = paths_in(case.project, text)
            is_a_list = "\n" in text or "," in text
            for path in paths if is_a_list else paths[:1]:
                yield path, block.line
    if field := find_field(case.plan.blocks, _INVENTORY):
        for path in paths_in(case.project, field.value):
            yield path, field.line


def _opt_out(task: Task) -> str | None:
    field = task.field("tdd")
    skipped = re.match(r"skip(?:ped)?\b\W*(?:reason: )?(.*)", fold(field.value)) if field else None
    return skipped[1] if skipped else None


def _test_files(case: Case, task: Task) -> list[str]:
    field = task.field(*TEST_FILES)
    return paths_in(case.project, field.value) if field else []
