"""`driftgate approve`: record a decision on a HIGH finding or a surviving mutant, with no prompt."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from pytest_driftgate.approvals import FILE_NAME, Choice
from pytest_driftgate.commands.blockers import Blocker, add_source_option, author_of_decisions, read_blockers
from pytest_driftgate.commands.console import current_project, show
from pytest_driftgate.config.loading import anchor
from pytest_driftgate.errors import InputError, did_you_mean
from pytest_driftgate.project import Project
from pytest_driftgate.report.lines import Line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="+", metavar="FINGERPRINT", help="Or path::function, for all of its survivors with a finding."
    )
    parser.add_argument("--reason", required=True, metavar="TEXT", help="Why this is acceptable.")
    parser.add_argument("--keep-original", action="store_true", help="Follow the plan as written, not the adjustment.")
    add_source_option(parser)


def run(arguments: argparse.Namespace) -> int:
    project = current_project(arguments)
    reason = arguments.reason.strip()
    if not reason.strip("."):
        raise InputError("--reason must say why this is acceptable.")
    blockers = read_blockers(project, arguments.source)
    where = arguments.source or "the last run here (for a result from CI, add --from REPORT)"
    chosen: list[Blocker] = []
    for name in arguments.names:
        named = _of_function(project, name, blockers, where) if "::" in name else [_one(name, blockers, where)]
        if arguments.keep_original and named[0].kind == "mutant":
            raise InputError(f"{name} names a surviving mutant, and --keep-original is for a finding in a plan.")
        chosen += named
    decision: Choice = "keep-original" if arguments.keep_original else "approved"
    author = author_of_decisions(project)
    for blocker in dict.fromkeys(chosen):
        project.approvals.record(blocker.decided(decision, reason, author))
        show([Line(f"{decision}: {blocker.heading} {blocker.path}:{blocker.line} {blocker.subject}")])
        show(Line(f"  {line}") for line in blocker.diff.splitlines())
    show([Line(f"Commit {FILE_NAME}, and run the gate again.")])
    return 0


def _one(name: str, blockers: Mapping[str, Blocker], where: str) -> Blocker:
    fingerprint = name.lower()
    if fingerprint not in blockers:
        hint = did_you_mean(name, [*blockers, *_by_function(blockers)])
        raise InputError(f"No HIGH finding or survivor has the fingerprint {name} in {where}.{hint}")
    return blockers[fingerprint]


def _of_function(project: Project, name: str, blockers: Mapping[str, Blocker], where: str) -> list[Blocker]:
    """The path starts at the current folder, or else at the root, as the report prints it."""
    functions = _by_function(blockers)
    path, _, function = name.partition("::")
    for start in (Path.cwd(), project.root):
        full_name = f"{anchor(path, start, project.root)}::{function.replace('::', '.')}"
        if full_name in functions:
            return functions[full_name]
    hint = did_you_mean(name, functions, cutoff=0)
    raise InputError(f"{name} has no survivor with a finding in {where}.{hint}")


def _by_function(blockers: Mapping[str, Blocker]) -> dict[str, list[Blocker]]:
    """The survivors that wait for a decision, by `path::function`."""
    functions: dict[str, list[Blocker]] = {}
    for blocker in blockers.values():
        if blocker.kind == "mutant" and blocker.in_review:
            functions.setdefault(f"{blocker.path}::{blocker.subject}", []).append(blocker)
    return functions
