"""The commit that each line of a plan describes."""

from pytest_driftgate.plan.claims.claim import Claims
from pytest_driftgate.project import Project
from pytest_driftgate.repo.base import named_commit
from pytest_driftgate.repo.history import History, Rebase
from pytest_driftgate.repo.tree import Tree

_FALLBACK = "checked against today's code alone, so a shifted line or a removed name can go unseen"


class Blame:
    """The one commit that the plan or the settings state, or else the commit that wrote each line."""

    def __init__(self, project: Project, history: History, claims: Claims, name_in_git: str) -> None:
        plan = claims.plan
        self.notes: list[str] = []
        self.stated = None if plan.is_document else self._stated_commit(project, claims.planned_at)
        self.by_line = {} if self.stated else history.line_commits(name_in_git)
        has_unknown_lines = any(block.line not in self.by_line for block in plan.blocks)
        if self.by_line and not project.git.is_shallow:
            # A line that is being edited, or ticked, misses its history only if it cites lines of code.
            has_unknown_lines = any(claim.ranges and claim.line not in self.by_line for claim in claims.all)
        if has_unknown_lines and not self.stated and not plan.is_document:
            self.notes.append(_without_history(project, whole_plan=not self.by_line))

    def _stated_commit(self, project: Project, planned_at: str | None) -> str | None:
        if project.settings.planned_at:
            return named_commit(project.git, project.settings.planned_at, "--drift-planned-at")
        if planned_at is None:
            return None
        commit = project.git.commit(planned_at)
        if commit is None:
            self.notes.append(f"The plan was planned at {planned_at}, a commit that this clone does not hold.")
        return commit


class PlanCommits:
    def __init__(self, history: History, blame: Blame, now: Tree) -> None:
        self._history = history
        self._blame = blame
        self._now = now
        self._described: dict[str, str | None] = {}

    def at(self, line: int) -> Tree | None:
        commit = self._blame.stated or self._blame.by_line.get(line)
        if commit is None:
            return None
        described = self._commit_described_by(commit)
        return self._now if described in (None, self._now.commit) else self._history.tree(described)

    def just_before(self, line: int) -> Tree | None:
        """A plan that lands together with its work describes the parent of its commit."""
        commit = self._blame.by_line.get(line)
        if commit is None or commit == self._now.commit or self._commit_described_by(commit) != commit:
            return None
        return self._history.parent(commit)

    def rebase(self, line: int) -> Rebase | None:
        commit = self._blame.by_line.get(line)
        return self._history.rebase_of(commit) if commit else None

    def _commit_described_by(self, commit: str) -> str | None:
        """Seen from the base, a plan that was committed on the branch describes the point where that forked."""
        if commit not in self._described:
            base = self._now.commit
            self._described[commit] = self._history.git.merge_base(commit, base) if base else commit
        return self._described[commit]


def _without_history(project: Project, *, whole_plan: bool) -> str:
    if project.git.missing:
        return f"There is no git repository, or no git. The plan was {_FALLBACK}."
    if project.git.is_shallow:
        return f"This clone is shallow. The plan's older lines were {_FALLBACK}. Run: git fetch --unshallow"
    what = "The plan is not committed here, and was" if whole_plan else "The plan's uncommitted lines were"
    return f"{what} {_FALLBACK}. --drift-planned-at names the commit that it describes."
