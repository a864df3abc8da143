"""Everything that the checks of one plan look at, and where its paths point."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.intentions import Intentions
from pytest_driftgate.drift.lookup.plan_commits import Blame, PlanCommits
from pytest_driftgate.plan.claims.claim import (
    Claim,
    ClaimedAction,
    Claims,
    ImportClaim,
    NameClaim,
    PathClaim,
    Role,
    Surroundings,
)
from pytest_driftgate.project import Project
from pytest_driftgate.repo.history import History, Rebase
from pytest_driftgate.repo.tree import Tree


@dataclass(frozen=True)
class Located:
    """A file or folder when the plan was written, and today. Either is None where it is absent."""

    then: str | None = None
    now: str | None = None
    rivals: tuple[str, ...] = ()  # other files that the spelling fits just as well

    @property
    def is_found(self) -> bool:
        return self.then is not None or self.now is not None


class CheckContext:
    def __init__(
        self,
        project: Project,
        history: History,
        claims: Claims,
        siblings: Callable[[str], Iterable[tuple[str, Intentions]]],
        blame: Blame,
        commit: str | None = None,
    ) -> None:
        """With a commit, the claims are checked against that earlier code, and not against the work tree."""
        self.project = project
        self.history = history
        self.claims = claims
        self.intends = Intentions(claims)
        self.siblings = siblings  # the plans beside this one that hold a word, with what they intend
        self.is_document = claims.plan.is_document
        self.is_after = commit is not None
        self.now = history.work if commit is None else history.tree(commit)
        self.plan_commits = PlanCommits(history, blame, self.now)
        self._folder = posixpath.dirname(claims.plan.path)
        prefix = "" if project.git.missing else project.git.prefix
        self._prefix = prefix or f"{project.root.name}/"
        self._located: dict[Claim, Located] = {}

    def then(self, claim: Claim) -> Tree | None:
        """The code when the claim was written, where history tells."""
        rebase = self.plan_commits.rebase(claim.line)
        # An amended line keeps its date too, so the date is trusted only for what has gone since.
        if rebase and self._went_with(rebase, claim):
            return self.history.tree(rebase.before)
        return self.plan_commits.at(claim.line)

    def is_dated_by_its_author(self, claim: Claim) -> bool:
        return self.then(claim) is not self.plan_commits.at(claim.line)

    def _went_with(self, rebase: Rebase, claim: Claim) -> bool:
        is_gone = not self._holds(self.now, claim) and not self._holds(self.history.tree(rebase.after), claim)
        return is_gone and self._holds(self.history.tree(rebase.before), claim)

    def _holds(self, tree: Tree, claim: Claim) -> bool:
        if isinstance(claim, ImportClaim) and not resolve.module_file(claim.module, tree):
            return False
        return bool(self.candidates(claim, tree) or (not isinstance(claim, PathClaim) and tree.holders(claim.name)))

    def around(self, claim: Claim) -> Surroundings:
        return self.claims.around[claim]

    def spelling(self, claim: Claim) -> str:
        """A short name stands for the file that the plan spells out elsewhere, to create it or to remove it."""
        if self.exact(claim.target, self.now) is not None:
            return claim.target
        longer = set()
        for other in self.intends.of_path(claim.target):
            path = resolve.normal(other.target)
            is_made_or_removed = other.action is ClaimedAction.CREATE or other.action.removes
            if is_made_or_removed and len(path) > len(resolve.normal(claim.target)):
                longer.add(path)
        return longer.pop() if len(longer) == 1 else claim.target

    def from_the_root(self, claim: Claim) -> str:
        """A link that climbs starts at the plan's folder."""
        path = resolve.normal(claim.target)
        is_relative = isinstance(claim, PathClaim) and claim.is_link and path.startswith("..")
        return posixpath.normpath(posixpath.join(self._folder, path)) if is_relative else path

    def exact(self, spelling: str, tree: Tree) -> str | None:
        return resolve.exact_match(spelling, tree, self._folder, self._prefix)

    def candidates(self, claim: Claim, tree: Tree) -> list[str]:
        """The files or folders that a path, or a module's dotted name, may mean."""
        if isinstance(claim, NameClaim) and "." in claim.target:
            file = resolve.module_file(claim.target, tree)
            return [file] if file else []
        if not isinstance(claim, PathClaim):
            return []
        paths = resolve.matches(self.spelling(claim), tree, self._folder, self._prefix)
        is_at_root = paths == [claim.target] and "/" not in claim.target
        is_pinned_down = claim.ranges or any(other.home is claim for other in self.around(claim).neighbours)
        if is_at_root and is_pinned_down:
            namesakes = tree.ending_in(claim.target)  # a file at the root may be a short name too
            return self._narrow(claim, [*paths, *namesakes], tree)[:1]
        return self._narrow(claim, paths, tree) if len(paths) > 1 else paths

    def locate(self, claim: Claim) -> Located:
        if claim not in self._located:
            self._located[claim] = self._locate(claim)
        return self._located[claim]

    def existing(self, claims: Iterable[Claim]) -> list[str]:
        """Where each points today, less those that are absent."""
        paths = (self.locate(claim).now for claim in claims)
        return [path for path in paths if path]

    @cached_property
    def named_files(self) -> set[str]:
        """Every existing file or folder that the plan names, outside what it puts out of scope."""
        return set(self.existing(claim for claim in self.claims.all if claim.action is not ClaimedAction.DISOWNED))

    @cached_property
    def ignored(self) -> set[str]:
        """The absent paths that git ignores, of those that the plan may take to exist."""
        claims = filter(_may_be_meant_to_exist, self.claims.paths)
        spellings = {self.from_the_root(claim) for claim in claims if not resolve.is_outside(claim.target)}
        inside = [path for path in spellings if not path.startswith("..") and not self.crosses_a_link(path)]
        return self.project.git.ignored([path for path in inside if path not in self.now])

    def crosses_a_link(self, path: str) -> bool:
        """Whether a path leads into a submodule or through a symbolic link."""
        return any(folder in self.history.work.ids for folder in resolve.folders_of(path))

    def trace_missing_files(self) -> None:
        """Asks git about all the missing files at once, and not for each claim."""
        missing: set[str] = set()
        for claim in self.claims.paths:
            if then := self.then(claim):
                missing.update(path for path in self.candidates(claim, then) if path not in self.now)
            path = self.from_the_root(claim)
            is_said_to_exist = claim.is_firm and not claim.action.may_create
            is_traceable = not path.startswith("..") and not claim.is_placeholder
            if is_said_to_exist and is_traceable and not self.candidates(claim, self.now):
                missing.add(path)
        self.history.trace(missing, self.now)

    def _locate(self, claim: Claim) -> Located:
        then = self.then(claim)
        before = self.candidates(claim, then) if then else []
        if then is None or not before:
            today = self.candidates(claim, self.now)
            return Located(None, today[0], tuple(today[1:])) if today else Located()
        remaining = [path for path in before if path in self.now]
        if remaining:
            return Located(remaining[0], remaining[0], tuple(remaining[1:]))
        return Located(before[0], self._still_fits(claim, before[0], then), tuple(before[1:]))

    def _still_fits(self, claim: Claim, old_path: str, then: Tree) -> str | None:
        """A short spelling still holds if the file moved and it fits there too. A whole path does not."""
        if self.exact(claim.target, then) is not None:
            return None
        today = self.candidates(claim, self.now)
        if not today:
            return None
        successor = self.history.successor(old_path, then, self.now)
        if successor in today:
            return successor
        return today[0] if old_path in then.folders else None

    def _narrow(self, claim: Claim, paths: list[str], tree: Tree) -> list[str]:
        """Of several files with one name, those that the rest of the plan points at. No test may rule all out."""
        if claim.ranges:
            last_line = max(first for first, _ in claim.ranges)
            paths = [path for path in paths if len(tree.lines(path)) >= last_line] or paths
        holders: set[str] = set()
        for other in self.around(claim).names:
            holders.update(tree.holders(other.name))
        paths = [path for path in paths if path in holders] or paths
        spelled_out = {self.exact(other.target, tree) for other in self.intends.of_path(claim.target)}
        return [path for path in paths if path in spelled_out] or paths


def _may_be_meant_to_exist(claim: PathClaim) -> bool:
    return claim.is_firm or claim.is_ticked or claim.role not in (Role.NEW, Role.ASIDE)


def when(tree: Tree) -> str:
    return f"at {tree.commit[:8]}" if tree.commit else "in the work tree"
