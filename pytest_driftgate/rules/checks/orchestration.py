"""Rule 9: the orchestration table says who does each task, and parallel writers are kept apart."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data
from pytest_driftgate.plan.model import Block, BlockKind
from pytest_driftgate.plan.parts import cell, rows_under, sections_titled
from pytest_driftgate.plan.tasks import Task, task_ids_in
from pytest_driftgate.plan.text import fold
from pytest_driftgate.rules.checks.pipeline import parallel_pairs
from pytest_driftgate.rules.paths import task_files
from pytest_driftgate.rules.rule import Case, Unchecked

_TITLE = "orchestration design"
_MAIN_SESSION = re.compile(r"main[ -]session\b")
_STACKS = {
    "python|django|flask|fastapi": ".py .pyi",
    "typescript|javascript|node|react|vue|frontend|web|ts|js": ".ts .tsx .js .jsx .mjs .vue .svelte",
    "kotlin|android|java|kmp": ".kt .kts .java",
    "swift|ios|swiftui": ".swift",
    "go|golang": ".go",
    "rust": ".rs",
    "ruby|rails": ".rb",
    "dart|flutter": ".dart",
}


def check_orchestration(case: Case) -> Iterator[str]:
    if not sections_titled(case.plan, _TITLE):
        yield case.at(1, "the plan has no '## Orchestration design' section, with a table of Task and Agent.")
        return
    rows = [row for row in rows_under(case.plan, _TITLE) if cell(row, "task") is not None]
    tasks = {row: _task_of(row, case.required_tasks()) for row in rows}
    for task in case.required_tasks():
        if (count := list(tasks.values()).count(task)) != 1:
            yield case.at(task.line, f"'{task.title}' has {count} rows in the orchestration table, and needs one.")
    for row, named in tasks.items():
        if named is None and task_ids_in(str(cell(row, "task"))):
            yield case.at(row.line, f"the plan has no task '{cell(row, 'task')}'.")
        elif named is not None:
            yield from _check_stack(case, row, named)
    inventory = _inventory(case)
    yield from _check_isolation(case, tasks, inventory or {})
    others = {row: name for row in rows if not _MAIN_SESSION.match(name := _agent(row))}
    for row, name in others.items():
        if not name or (inventory is not None and name not in inventory):
            yield case.at(row.line, f"the Agent '{name}' is neither 'main session' nor in the agent inventory.")
    if inventory is None and any(others.values()):
        agent = next(filter(None, others.values()))
        raise Unchecked(f"The agent '{agent}' cannot be looked up. Name a JSON file in the setting agent_inventory.")


def _task_of(row: Block, tasks: list[Task]) -> Task | None:
    text = fold(str(cell(row, "task")))
    ids = task_ids_in(text)[:1] or task_ids_in(row.cells[0])[:1]
    by_id = [task for task in tasks if task.id in ids]
    by_title = [task for task in by_id or tasks if text and (text in fold(task.title) or fold(task.title) in text)]
    return next(iter(by_title or by_id), None) if by_id or not ids else None


def _agent(row: Block) -> str:
    return re.sub(r" ?\(.*", "", fold(cell(row, "(?:sub-?)?agent") or "")).strip("@-_ ")


def _inventory(case: Case) -> dict[str, dict[str, Any]] | None:
    name = case.project.settings.agent_inventory
    if name is None or not case.project.locate(name).exists():
        return None
    data = read_data(case.project.locate(name), "agent inventory")
    agents = data.get("agents") if isinstance(data, dict) else None
    if not isinstance(agents, list) or not all(isinstance(agent, dict) and "name" in agent for agent in agents):
        raise InputError(f"In the agent inventory {name}, 'agents' must be a list of objects, each with a 'name'.")
    return {fold(str(agent["name"])): agent for agent in agents}


def _check_isolation(
    case: Case, tasks: Mapping[Block, Task | None], inventory: Mapping[str, dict[str, Any]]
) -> Iterator[str]:
    rows = list(tasks)
    diagrams = [b.text for s in sections_titled(case.plan, _TITLE) for b in s.blocks if b.kind is BlockKind.FENCE]
    pairs = {pair for diagram in diagrams for pair in parallel_pairs(diagram, partial(_rows_named, tasks))}
    for pair in sorted(map(sorted, pairs)):
        both = [rows[index] for index in pair]
        exposed = [row for row in both if not _is_isolated(row, inventory)]
        if exposed and all(_can_write(row, inventory) for row in both):
            names = " and ".join(f"'{cell(row, 'task')}'" for row in both)
            advice = "Give each 'isolation: worktree'."
            yield case.at(exposed[0].line, f"{names} run in parallel and can both write. {advice}")


def _rows_named(tasks: Mapping[Block, Task | None], text: str) -> list[int]:
    """By task id, or else by the number in the row's first cell, or else by its agent."""
    rows, ids = list(enumerate(tasks.items())), task_ids_in(text)
    by_id = [index for wanted in ids for index, (_, task) in rows if task and task.id == wanted]
    words = [] if ids else re.findall(r"[\w-]+", fold(text))
    agents = [_agent(row) for row in tasks]
    by_row = [
        i
        for word in words
        for i, (row, _) in rows
        if word == fold(row.cells[0]) or (word == agents[i] and agents.count(word) == 1)
    ]
    return list(dict.fromkeys(by_id or by_row))


def _is_isolated(row: Block, inventory: Mapping[str, dict[str, Any]]) -> bool:
    isolation = inventory.get(_agent(row), {}).get("isolation")
    return re.search(r"(?<!no )worktree", fold(f"{row.text} {isolation}")) is not None


def _can_write(row: Block, inventory: Mapping[str, dict[str, Any]]) -> bool:
    """An agent that lists no tools inherits them all."""
    agent = inventory.get(_agent(row))
    tools = cell(row, "tools") or (agent.get("tools", "*") if agent else "")
    return re.search(r"\b(?:bash|write|(?:multi)?edit|all)\b|\*", str(tools).lower()) is not None


def _check_stack(case: Case, row: Block, task: Task) -> Iterator[str]:
    stack = fold(cell(row, "stack") or "")
    expected = {
        suffix
        for names, suffixes in _STACKS.items()
        if re.search(rf"\b(?:{names})\b", stack)
        for suffix in suffixes.split()
    }
    known = {suffix for suffixes in _STACKS.values() for suffix in suffixes.split()}
    actual = {PurePosixPath(path).suffix for path in task_files(case.project, task)} & known
    if expected and actual and not expected & actual:
        yield case.at(row.line, f"the Stack is '{stack}', but the task's files are {', '.join(sorted(actual))}.")
