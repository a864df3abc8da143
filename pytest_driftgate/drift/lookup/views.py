"""One plan's claims, seen against today's code and against earlier commits."""

from collections.abc import Callable, Iterable
from functools import cached_property

from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.intentions import Intentions
from pytest_driftgate.drift.lookup.plan_commits import Blame
from pytest_driftgate.drift.lookup.resolve import normal
from pytest_driftgate.plan.branch import Branch
from pytest_driftgate.plan.claims.claim import Claims, NameClaim, PathClaim
from pytest_driftgate.project import Project
from pytest_driftgate.repo.history import History
from pytest_driftgate.repo.tree import Tree


class Views:
    """Each is built on first use, since most runs need only one."""

    def __init__(
        self,
        project: Project,
        history: History,
        branch: Branch,
        claims: Claims,
        siblings: Callable[[str], Iterable[tuple[str, Intentions]]],
    ) -> None:
        self.project = project
        self.history = history
        self.branch = branch
        self.claims = claims
        self.path = project.locate(claims.plan.path)
        self._siblings = siblings

    @cached_property
    def blame(self) -> Blame:
        return Blame(self.project, self.history, self.claims, self.branch.name_of(self.path))

    @cached_property
    def today(self) -> CheckContext:
        return self.at(None)

    @cached_property
    def base(self) -> CheckContext:
        return self.at(self.branch.base)

    @cached_property
    def origin(self) -> CheckContext:
        """The code before any work on the plan. For a plan that this change adds, that is the base."""
        commit = self.branch.origin(self.path)
        return self.base if commit in (None, self.branch.base) else self.at(commit)

    @cached_property
    def has_made_its_files(self) -> bool:
        """Whether the base holds most of the files that the plan creates, so that its work was merged before."""
        base = self.history.tree(self.branch.base)
        new_files = {normal(claim.target) for claim in self.claims.paths if claim.asserts_creation}
        made = [path for path in new_files if path in base or base.ending_in(path)]
        return len(made) > len(new_files) / 2

    @cached_property
    def has_made_its_names(self) -> bool:
        """The same for a plan that creates no file. The project must have gained them since it was written."""
        if any(claim.asserts_creation for claim in self.claims.paths):
            return False
        names = [claim for claim in self.claims.all if isinstance(claim, NameClaim) and claim.asserts_creation]
        base = self.history.tree(self.branch.base)
        defined = [claim for claim in names if _is_in_its_place(self.today, claim, base)]
        if len(defined) <= len(names) / 2:
            return False  # this spares the search for the origin
        return sum(not _is_in_its_place(self.today, claim, self.origin.now) for claim in defined) > len(names) / 2

    def at(self, commit: str | None) -> CheckContext:
        context = CheckContext(self.project, self.history, self.claims, self._siblings, self.blame, commit)
        context.trace_missing_files()
        return context


def _is_in_its_place(context: CheckContext, claim: NameClaim, tree: Tree) -> bool:
    """Defined in the class and the file that the plan gives it."""
    owner = claim.home.name if isinstance(claim.home, NameClaim) else claim.target.rpartition(".")[0]
    files = context.candidates(claim.home, tree) if isinstance(claim.home, PathClaim) else None
    return any(tree.definitions(claim.name, files, owner or None))
