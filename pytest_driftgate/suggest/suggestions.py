"""Finds and proves the tests for a task's survivors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import Witness
from pytest_driftgate.sandbox.workspace import open_workspace
from pytest_driftgate.suggest.inside.found import Found
from pytest_driftgate.suggest.jobs import Answer, Jobs
from pytest_driftgate.suggest.placement import neighbours_of, new_path
from pytest_driftgate.suggest.proof import Cases, Proof
from pytest_driftgate.suggest.task import Task
from pytest_driftgate.suggest.writing.module import Module, Style, module_of
from pytest_driftgate.suggest.writing.ruff import in_project_style
from pytest_driftgate.suggest.writing.witness import witness_of

_MOST_NEIGHBOURS = 2


@dataclass(frozen=True)
class Attempt:
    """What was tried for a survivor that got no test."""

    tries: int
    reached: int
    objections: dict[str, int]
    """Why inputs were refused or not offered, each as a clause with its count."""
    failed_proof: str | None = None


@dataclass
class Suggestions:
    """Survivors are named by their fingerprints."""

    fence: tuple[str, ...] = ()
    files: dict[str, Module] = field(default_factory=dict)
    witnesses: dict[str, Witness] = field(default_factory=dict)
    killed: set[str] = field(default_factory=set)
    """Of the others that have a witness, a test only runs the line."""
    mended: dict[str, str] = field(default_factory=dict)
    """By a test that was written after the floor's run, with the path of its file."""
    attempts: dict[str, Attempt] = field(default_factory=dict)
    """A survivor with none could not be put into the running program."""
    import_failures: Mapping[str, str | None] = field(default_factory=dict)
    """By path, as a clause."""
    examples: int = 0
    is_cut_short: bool = False
    collection_errors: Sequence[str] = ()


def suggest(project: Project, task: Task, progress: Progress, *, tries: int, seconds: float) -> Suggestions:
    """Raises `MeasureError` where the tests cannot run in a copy."""
    try:
        with open_workspace(project) as workspace:
            progress.update("collecting the tests in a copy")
            jobs = Jobs(project, task, workspace, progress, seconds)
            answer = jobs.find(tries)
            cases, old_files = _by_file(project, task, answer)
            style = Style(_name_pattern(answer["patterns"]["python_functions"]), answer["packages"])

            def write(path: str, found: Sequence[Found], joins: bool) -> Module:
                module = module_of(found, style, joins=joins)
                text = in_project_style(module.text, project.root / path, project.root) if joins else module.text
                return replace(module, text=text)

            proof = Proof(jobs, write)
            if cases:
                progress.update("proving the new tests")
            files = proof.proven(cases, answer["import_path"], old_files) if cases else {}
    except OSError as error:
        raise MeasureError(f"Cannot work in a copy of the project: {error}. TMPDIR sets where copies go.") from None
    result = _summary(answer, files, proof.failures, style)
    return replace(result, fence=workspace.fence.layers)


def _by_file(project: Project, task: Task, answer: Answer) -> tuple[Cases, list[str]]:
    """Each module gets one file, in the order of its code. Also gives the old test files beside those."""
    places = {mutant.fingerprint: (mutant.path, mutant.line) for mutant in task.survivors}

    def first_place(case: Found) -> tuple[str, int]:
        return min(places[key] for key in case.kills or case.reaches)

    offered = [_less_the_mended(Found.from_json(data), answer["killers"]) for data in answer["cases"]]
    by_module: Cases = {}
    for case in sorted((case for case in offered if case.kills or case.reaches), key=first_place):
        by_module.setdefault(first_place(case)[0], []).append(case)
    cases: Cases = {}
    old_files = []
    users_files = [path for path in answer["test_files"] if path not in answer["suggested_files"]]
    for module, found in by_module.items():
        reaching = [
            path for key, paths in answer["reaching_files"].items() if places[key][0] == module for path in paths
        ]
        neighbours = neighbours_of(module, reaching, users_files)
        taken = [*answer["test_files"], *cases]
        path = new_path(project.root, module, next(iter(neighbours), None), answer["patterns"]["python_files"], taken)
        cases[path] = found
        old_files += neighbours[:_MOST_NEIGHBOURS]
    return cases, list(dict.fromkeys(old_files))


def _less_the_mended(case: Found, killers: Mapping[str, Any]) -> Found:
    kills = {key: other for key, other in case.kills.items() if not killers.get(key, {}).get("kills")}
    return replace(case, kills=kills, reaches=[key for key in case.reaches if key not in killers])


def _name_pattern(patterns: Sequence[str]) -> str:
    """pytest takes one with no wildcard for a prefix."""
    usable = [pattern for pattern in patterns if not set("?[") & set(pattern)] or ["test"]
    return usable[0] if "*" in usable[0] else f"{usable[0]}*"


def _summary(answer: Answer, files: dict[str, Module], failures: Mapping[str, str], style: Style) -> Suggestions:
    result = Suggestions(
        files=files,
        mended={key: killer["path"] for key, killer in answer["killers"].items() if killer["kills"]},
        attempts={key: Attempt(**effort, failed_proof=failures.get(key)) for key, effort in answer["efforts"].items()},
        import_failures=answer["import_failures"],
        examples=answer["examples"],
        is_cut_short=answer["is_cut_short"],
        collection_errors=answer["errors"],
    )
    cases = [case for module in files.values() for found in module.tests.values() for case in found]
    for case in cases:
        for key in case.kills.keys() - result.killed:
            result.witnesses[key] = Witness(witness_of(case, key), module_of([case], style).text)
            result.killed.add(key)
        for key in set(case.reaches) - result.witnesses.keys():
            result.witnesses[key] = Witness(witness_of(case, key), module_of([case], style).text)
    return result
