"""Everything that the checks of one plan look at, and where its paths point."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.intentions import Intentions
from pytest_driftgate.drift.lookup.plan_commits import PlanCommits
from pytest_driftgate.plan.claims.extract import Claims
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.plan.claims.vocabulary import PLACEHOLDER
from pytest_driftgate.project import Project
from pytest_driftgate.repo.history import History
from pytest_driftgate.repo.tree import Tree


@dataclass(frozen=True)
class Located:
    """A file or folder when the plan was written, and today. Either is None where it is absent."""

    then: str | None = None
    now: str | None = None
    rivals: tuple[str, ...] = ()  # other files that the spelling fits just as well


class CheckContext:
    def __init__(
        self,
        project: Project,
        history: History,
        claims: Claims,
        siblings: Callable[[str], Iterable[tuple[str, Intentions]]],
    ) -> None:
        self.project = project
        self.history = history
        self.claims = claims
        self.intends = Intentions(claims)
        self.siblings = siblings  # the plans beside this one that hold a word, with what they intend
        self.is_after = project.settings.stage == "after"
        self.now = history.tree(project.change.base) if self.is_after else history.work
        self.plan_commits = PlanCommits(project, history, claims.plan, self.now)
        self._folder = posixpath.dirname(claims.plan.path)
        self._prefix = ("" if project.git.missing else project.git.prefix) or f"{project.root.name}/"
        self._located: dict[Mention, Located] = {}

    def then(self, mention: Mention) -> Tree | None:
        return self.plan_commits.at(mention.line)

    def spelling(self, mention: Mention) -> str:
        """A short name stands for the file that the plan spells out elsewhere, to create it or to remove it."""
        others = self.intends.of_path(mention.target)
        longer = {resolve.normal(m.target) for m in others if m.action is ClaimedAction.CREATE or m.removes}
        longer = {path for path in longer if len(path) > len(resolve.normal(mention.target))}
        is_exact = self.exact(mention.target, self.now) is not None
        return longer.pop() if len(longer) == 1 and not is_exact else mention.target

    def exact(self, spelling: str, tree: Tree) -> str | None:
        return resolve.exact_match(spelling, tree, self._folder, self._prefix)

    def matches(self, spelling: str, tree: Tree) -> list[str]:
        if resolve.is_outside(spelling):
            return []
        return resolve.matches(spelling, tree, self._folder, self._prefix)

    def candidates(self, mention: Mention, tree: Tree) -> list[str]:
        if mention.kind is not Kind.PATH:
            is_dotted = mention.kind is Kind.NAME and "." in mention.target
            file = resolve.module_file(mention.target, tree) if is_dotted else None
            return [file] if file else []
        paths = self.matches(self.spelling(mention), tree)
        is_pinned_down = mention.ranges or any(other.home is mention for other in mention.neighbours)
        if paths == [mention.target] and is_pinned_down and "/" not in mention.target:
            namesakes = tree.ending_in(mention.target)  # a file at the root may be a short name too
            return self._narrow(mention, [*paths, *namesakes], tree)[:1]
        return self._narrow(mention, paths, tree) if len(paths) > 1 else paths

    def locate(self, mention: Mention) -> Located:
        if mention not in self._located:
            self._located[mention] = self._locate(mention)
        return self._located[mention]

    @cached_property
    def named_files(self) -> set[str]:
        """Every existing file or folder that the plan names, outside what it puts out of scope."""
        named = (self.locate(m) for m in self.claims.mentions if m.action is not ClaimedAction.DISOWNED)
        return {place.now for place in named if place.now}

    @cached_property
    def ignored(self) -> set[str]:
        spellings = {resolve.normal(m.target) for m in self.claims.mentions if m.kind is Kind.PATH and m.firm}
        inside = [path for path in spellings if not path.startswith("..") and not self.crosses_a_link(path)]
        return self.project.git.ignored([path for path in inside if path not in self.now])

    def crosses_a_link(self, path: str) -> bool:
        """Whether a path leads into a submodule or through a symbolic link."""
        parts = path.split("/")
        return any("/".join(parts[:length]) in self.history.work.ids for length in range(1, len(parts)))

    def trace_missing_files(self) -> None:
        """Asks git about all the missing files at once, and not for each claim."""
        missing: set[str] = set()
        for mention in self.claims.mentions:
            if mention.kind is not Kind.PATH:
                continue
            if then := self.then(mention):
                missing.update(path for path in self.candidates(mention, then) if path not in self.now)
            if mention.firm and mention.action not in (ClaimedAction.CREATE, ClaimedAction.TOUCH):
                path = resolve.normal(mention.target)
                is_plain = not path.startswith("..") and not PLACEHOLDER.search(path)
                if is_plain and not self.candidates(mention, self.now):
                    missing.add(path)
        self.history.trace(missing, self.now)

    def _locate(self, mention: Mention) -> Located:
        then = self.then(mention)
        before = self.candidates(mention, then) if then else []
        if not before or then is None:
            today = self.candidates(mention, self.now)
            return Located(None, today[0], tuple(today[1:])) if today else Located()
        survivors = [path for path in before if path in self.now]
        if survivors:
            return Located(survivors[0], survivors[0], tuple(survivors[1:]))
        # A short spelling still holds if the file moved and it fits there too. A whole path does not.
        today = self.candidates(mention, self.now) if self.exact(mention.target, then) is None else []
        successor = self.history.successor(before[0], then, self.now) if today else None
        fits = None
        if successor in today:
            fits = successor
        elif today and before[0] in then.folders:
            fits = today[0]
        return Located(before[0], fits, tuple(before[1:]))

    def _narrow(self, mention: Mention, paths: list[str], tree: Tree) -> list[str]:
        """Of several files with one name, those that the rest of the plan points at."""
        spelled_out = {self.exact(other.target, tree) for other in self.intends.of_path(mention.target)}
        holders = {path for other in mention.neighbours if other.kind is Kind.NAME for path in tree.holders(other.name)}
        last_line = max((first for first, _ in mention.ranges), default=0)
        tests: tuple[Callable[[str], bool], ...] = (
            lambda path: not last_line or len(tree.lines(path)) >= last_line,
            holders.__contains__,
            spelled_out.__contains__,
        )
        for fits in tests:
            paths = list(filter(fits, paths)) or paths
        return paths


def when(tree: Tree) -> str:
    return f"at {tree.commit[:8]}" if tree.commit else "in the work tree"
