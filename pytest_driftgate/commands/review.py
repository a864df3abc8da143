"""`driftgate review`: decide on HIGH findings and new survivors, one at a time."""

import argparse
from collections.abc import Iterator

from pytest_driftgate.approvals import FILE_NAME, Choice
from pytest_driftgate.commands.blockers import Blocker, add_source_option, author_of_decisions, read_blockers
from pytest_driftgate.commands.console import ask, current_project, show
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_text
from pytest_driftgate.project import Project
from pytest_driftgate.report.lines import Line, Tone

_MENUS = {
    "finding": "[a]pprove the adjustment, [k]eep the original, see [m]ore, [s]kip, [q]uit: ",
    "mutant": "[a]pprove this survivor, see [m]ore, [s]kip to write a test, [q]uit: ",
}
_CONTEXT_LINES = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_option(parser)


def run(arguments: argparse.Namespace) -> int:
    project = current_project(arguments)
    blockers = read_blockers(project, arguments.source).values()
    waiting = [b for b in blockers if b.in_review and b.fingerprint not in project.approvals.entries]
    if not waiting:
        show([Line("Nothing waits for a decision.", Tone.GOOD)])
        return 0
    try:
        for number, blocker in enumerate(waiting, 1):
            title = f"[{number}/{len(waiting)}] {blocker.heading} {blocker.path}:{blocker.line} {blocker.subject}"
            show([Line(""), Line(title, Tone.HEAD), *(Line(f"  {text}") for text in blocker.evidence)])
            if decision := _ask_decision(project, blocker):
                project.approvals.record(blocker.decided(decision, _ask_reason(), author_of_decisions(project)))
    except EOFError:
        show([Line("")])
    left = sum(blocker.fingerprint not in project.approvals.entries for blocker in waiting)
    advice = f" Commit {FILE_NAME}, and run the gate again." if left < len(waiting) else ""
    show([Line(f"{len(waiting) - left} decided, {left} left.{advice}")])
    return 1 if left else 0


def _ask_decision(project: Project, blocker: Blocker) -> Choice | None:
    while True:
        match ask(_MENUS[blocker.kind]).strip().lower():
            case "a" | "approve":
                return "approved"
            case "k" | "keep" if blocker.kind == "finding":
                return "keep-original"
            case "m" | "more":
                show(_surroundings(project, blocker))
            case "s" | "skip":
                return None
            case "q" | "quit":
                raise EOFError


def _ask_reason() -> str:
    while not (reason := ask("Reason: ").strip()):
        pass
    return reason


def _surroundings(project: Project, blocker: Blocker) -> Iterator[Line]:
    path = project.locate(blocker.path).resolve()
    try:
        if not path.is_relative_to(project.root):  # a report from elsewhere does not get to choose what is shown
            raise InputError(f"{blocker.path} lies outside the project.")
        lines = read_text(path, "file").split("\n")
    except InputError as error:
        yield Line(f"  {error}")
        return
    first = max(blocker.line - _CONTEXT_LINES, 1)
    for number, text in enumerate(lines[first - 1 : blocker.line + _CONTEXT_LINES], first):
        yield Line(f"  {'>' if number == blocker.line else ' '}{number:5} | {text}")
