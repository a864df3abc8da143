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
        count = list(tasks.values()).count(task)
        if count != 1:
            yield case.at(task.line, f"'{task.title}' has {count} rows in the orchestration table, and needs one.")
    for row, named in tasks.items():
        if named is not None:
            yield from _check_stack(case, row, named)
        elif task_ids_in(str(cell(row, "task"))):
            yield case.at(row.line, f"the plan has no task '{cell(row, 'task')}'.")
    inventory = _inventory(case)
    yield from _check_isolation(case, tasks, inventory or {})
    yield from _check_agents(case, rows, inventory)


def _check_agents(case: Case, rows: list[Block], inventory: Mapping[str, object] | None) -> Iterator[str]:
    unknown = []
    for row in rows:
        name = _agent(row)
        if _MAIN_SESSION.match(name):
            continue
        if name and inventory is None:
            unknown.append(name)
        elif not name or name not in (inventory or {}):
            yield case.at(row.line, f"the Agent '{name}' is neither 'main session' nor in the agent inventory.")
    if unknown:
        advice = "Name a JSON file in the setting agent_inventory."
        raise Unchecked(f"The agent '{unknown[0]}' cannot be looked up. {advice}")


def _task_of(row: Block, tasks: list[Task]) -> Task | None:
    """By its id where the row gives one. The title picks among tasks that share an id, or stands in for it."""
    text = fold(str(cell(row, "task")))
    ids = task_ids_in(text) or task_ids_in(row.cells[0])
    candidates = [task for task in tasks if task.id == ids[0]] if ids else tasks
    for task in candidates:
        title = fold(task.title)
        if text and (text in title or title in text):
            return task
    return candidates[0] if ids and candidates else None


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
    pairs: set[frozenset[int]] = set()
    for section in sections_titled(case.plan, _TITLE):
        for block in section.blocks:
            if block.kind is BlockKind.FENCE:
                pairs |= parallel_pairs(block.text, partial(_rows_named, tasks))
    for pair in sorted(map(sorted, pairs)):
        both = [rows[index] for index in pair]
        exposed = [row for row in both if not _is_isolated(row, inventory)]
        if exposed and all(_can_write(row, inventory) for row in both):
            names = " and ".join(f"'{cell(row, 'task')}'" for row in both)
            advice = "Give each 'isolation: worktree'."
            yield case.at(exposed[0].line, f"{names} run in parallel and can both write. {advice}")


def _rows_named(tasks: Mapping[Block, Task | None], text: str) -> list[int]:
    """By task id, or else by the number in the row's first cell, or else by its agent."""
    named = []
    if ids := task_ids_in(text):
        for wanted in ids:
            named += [index for index, task in enumerate(tasks.values()) if task and task.id == wanted]
    else:
        agents = [_agent(row) for row in tasks]
        for word in re.findall(r"[\w-]+", fold(text)):
            for index, row in enumerate(tasks):
                is_its_own_agent = word == agents[index] and agents.count(word) == 1
                if word == fold(row.cells[0]) or is_its_own_agent:
                    named.append(index)
    return list(dict.fromkeys(named))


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
    known: set[str] = set()
    expected: set[str] = set()
    for names, suffixes in _STACKS.items():
        known.update(suffixes.split())
        if re.search(rf"\b(?:{names})\b", stack):
            expected.update(suffixes.split())
    # Documents and settings suit any stack.
    actual = known & {PurePosixPath(path).suffix for path in task_files(case.project, task)}
    if expected and actual and not expected & actual:
        yield case.at(row.line, f"the Stack is '{stack}', but the task's files are {', '.join(sorted(actual))}.")
