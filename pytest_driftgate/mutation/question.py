"""What a run of the floor is asked, as digests under which its answer and its parts are stored."""

from functools import cached_property

from pytest_driftgate.mutation.floor import Policy
from pytest_driftgate.mutation.store.inputs import Inputs, digest
from pytest_driftgate.mutation.store.snapshot import read_snapshot
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import Side


class Question:
    def __init__(self, project: Project, inputs: Inputs, suite_command: SuiteCommand, policy: Policy) -> None:
        settings = project.settings.mutation
        self.policy = policy
        self.snapshot = read_snapshot(project, project.locate(settings.baseline)) if settings.baseline else None
        self.base = self.snapshot.commit if self.snapshot else project.change.base
        self.targets = [_from_the_root(project, name) for name in settings.targets]
        self.side_keys = {Side.PRE: digest(inputs.of_commit(self.base), self.snapshot), Side.POST: inputs.of_work_tree}
        approvals = sorted(project.approvals.entries.items())
        self.subject = digest(
            self.base, self.snapshot, inputs.of_sources, policy, settings.scope, self.targets, approvals
        )
        """The same on every machine that runs a shard of it."""
        outcomes = suite_command.observed.outcomes
        self.key = digest(self.side_keys, self.subject, settings.shard, settings.list_only, outcomes)
        self._inputs = inputs

    @cached_property
    def push_key(self) -> str:
        """Equal for two pushes onto the same base, in the same surroundings."""
        return digest(self.side_keys[Side.PRE], self._inputs.of_surroundings)


def _from_the_root(project: Project, name: str) -> str:
    """One spelling for `./a.py::f`, `src/` and an absolute path."""
    path, separator, member = name.strip().partition("::")
    return project.relative(project.locate(path.replace("\\", "/"))) + separator + member
