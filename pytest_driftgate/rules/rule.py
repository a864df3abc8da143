"""What a rule is, and what it gets to look at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from pytest_driftgate.plan.model import Plan
from pytest_driftgate.plan.tasks import Task, tasks_of
from pytest_driftgate.project import Project
from pytest_driftgate.rules.state import Intensity, State
from pytest_driftgate.sandbox.invocation import Invocation


class Unchecked(Exception):
    """Raised by a rule that could not look. The message says what was missing."""


class Waiting(Unchecked):
    """The rule's turn comes in a later run, so it does not block this one even under `--drift-strict`."""


class Advice(str):
    """A reason that is shown, but does not make the rule drift."""


@dataclass(frozen=True)
class Case:
    """One plan and its state."""

    project: Project
    plan: Plan
    state: State
    invocation: Invocation | None = None  # None where no code may be run

    @cached_property
    def tasks(self) -> list[Task]:
        return tasks_of(self.plan)

    def required_tasks(self) -> list[Task]:
        """For a rule about every task, which would hold in a plan that has none."""
        if not self.tasks:
            raise Unchecked("The plan has no tasks: '###' headings under '## Tasks'.")
        return self.tasks

    def tasks_named(self, task_id: str) -> list[Task]:
        return [task for task in self.tasks if task.id == task_id]

    def at(self, line: int, reason: str) -> str:
        return f"{self.plan.path}:{line}: {reason}"


@dataclass(frozen=True)
class Rule:
    """`check` gives one reason for each breach, and none where the rule holds."""

    number: int
    title: str
    check: Callable[[Case], Iterable[str]]
    intensity: Intensity = Intensity.MINIMAL  # the lowest at which it applies
    bug_fixes_only: bool = False
