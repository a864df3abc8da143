"""The commit that each line of a plan describes."""

import re

from pytest_driftgate.plan.model import Plan
from pytest_driftgate.project import Project
from pytest_driftgate.repo.base import named_commit
from pytest_driftgate.repo.history import History
from pytest_driftgate.repo.tree import Tree

_STAMP = re.compile(
    r"^[\W_]{0,8}planned[ _-]at\b[^\n]{0,60}?(?<![\w-])([0-9a-f]{7,40})(?![\w-])", re.IGNORECASE | re.MULTILINE
)
_FALLBACK = "checked against today's code alone, so a shifted line or a removed name can go unseen"


class PlanCommits:
    def __init__(self, project: Project, history: History, plan: Plan, now: Tree) -> None:
        self._history = history
        self._now = now
        self.notes: list[str] = []
        self._stated = self._stated_commit(project, plan)
        self._by_line = {} if self._stated else history.line_commits(plan.path)
        self._usable: dict[str, bool] = {}
        unknown = sum(block.line not in self._by_line for block in plan.blocks)
        if unknown and not self._stated:
            self.notes.append(_without_history(project, whole_plan=not self._by_line))

    def at(self, line: int) -> Tree | None:
        commit = self._stated or self._by_line.get(line)
        if commit is None:
            return None
        if commit not in self._usable:
            base = self._now.commit
            self._usable[commit] = base is None or self._history.git.is_ancestor(commit, base)
        # A plan committed on the branch, after the base, describes the base.
        return self._history.tree(commit) if self._usable[commit] else self._now

    def just_before(self, line: int) -> Tree | None:
        """A plan that lands together with its work describes the parent of its commit."""
        commit = self._by_line.get(line)
        return self._history.parent(commit) if commit and self.at(line) is not self._now else None

    def _stated_commit(self, project: Project, plan: Plan) -> str | None:
        if project.settings.planned_at:
            return named_commit(project.git, project.settings.planned_at, "--drift-planned-at")
        stamp = _STAMP.search(plan.text)
        commit = project.git.commit(stamp[1]) if stamp else None
        if stamp and commit is None:
            self.notes.append(f"The plan was planned at {stamp[1]}, a commit that this clone does not hold.")
        return commit


def _without_history(project: Project, *, whole_plan: bool) -> str:
    if project.git.missing:
        return f"There is no git repository, or no git. The plan was {_FALLBACK}."
    if project.git.is_shallow:
        return f"This clone is shallow. The plan's older lines were {_FALLBACK}. Run: git fetch --unshallow"
    what = "The plan is not committed here, and was" if whole_plan else "The plan's uncommitted lines were"
    return f"{what} {_FALLBACK}. --drift-planned-at names the commit that it describes."
