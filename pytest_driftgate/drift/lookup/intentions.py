"""What a plan as a whole means to make and to remove. What it makes or removes itself is never a gap."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from pytest_driftgate.drift.lookup.resolve import folders_of, normal, same_tail
from pytest_driftgate.plan.claims.claim import (
    Claim,
    ClaimedAction,
    Claims,
    DependencyClaim,
    ImportClaim,
    NameClaim,
    PathClaim,
    Role,
)
from pytest_driftgate.plan.model import Section
from pytest_driftgate.repo.paths import is_test_path

_MOST_WEIGHED = 50


class Intentions:
    def __init__(self, claims: Claims) -> None:
        self._sketched = claims.sketched
        self._imported = {claim.name for claim in claims.all if isinstance(claim, ImportClaim)}
        self._mentions: defaultdict[str, list[Claim]] = defaultdict(list)
        self._introductions: defaultdict[str, list[Claim]] = defaultdict(list)
        self._tasks_that_add = set(claims.tasks_with_code)
        self._last_kept: dict[str, int] = {}
        self._last_removed: dict[str, int] = {}
        self._may_go = [normal(file.target) for file in claims.paths if file.may_go]
        self._lines_that_move = {file.line for file in claims.paths if file.action is ClaimedAction.RENAME}
        self._folders: set[str] = set()
        self._folders_filled: set[str] = set()
        self.adds_code = bool(claims.sketched) or any(claim.action.may_create for claim in claims.all)
        # Only the first of like claims is kept, so a name that is said a thousand times costs no more to look up.
        self._paths: defaultdict[str, dict[tuple[str, ClaimedAction, bool], Claim]] = defaultdict(dict)
        self._names: defaultdict[str, dict[tuple[ClaimedAction, bool, bool], Claim]] = defaultdict(dict)
        for file in claims.paths:
            path = normal(file.target)
            self._paths[posixpath.basename(path)].setdefault((path, file.action, file.is_firm), file)
            self._folders.add(posixpath.dirname(path))
            if file.action.may_create:
                self._folders_filled.add(posixpath.dirname(path))
        for claim in claims.all:
            if isinstance(claim, NameClaim | DependencyClaim):
                self._names[claim.name].setdefault((claim.action, claim.is_firm, claim.heads_list_item), claim)
            if isinstance(claim, NameClaim | PathClaim):
                self._note_role(claim)
            if claim.action.may_create:
                self._tasks_that_add.add(claim.task)

    def _note_role(self, claim: Claim) -> None:
        self._mentions[_short_name(claim)].append(claim)
        if claim.is_left_for_old_users:
            self._last_kept[_short_name(claim)] = claim.line
        if claim.action.removes:
            self._last_removed[_short_name(claim)] = claim.line
        if claim.role in (Role.NEW, Role.LISTED):
            names = [_short_name(claim)] if isinstance(claim, PathClaim) else claim.target.split(".")
            for name in names:
                self._introductions[name].append(claim)

    def of_path(self, spelling: str) -> list[Claim]:
        """One claim for each different thing that the plan says of a file, however it spells the path."""
        path = normal(spelling)
        namesakes = self._paths.get(posixpath.basename(path), {})
        return [claim for (other, _, _), claim in namesakes.items() if same_tail(path, other)]

    def of_name(self, name: str) -> list[Claim]:
        return list(self._names.get(name, {}).values())

    def mentions_of(self, name: str) -> list[Claim]:
        """Unlike `of_name`, with those that only differ in their wording."""
        return self._mentions.get(name, [])[:_MOST_WEIGHED]

    def creates_path(self, spelling: str) -> bool:
        return any(claim.asserts_creation for claim in self.of_path(spelling))

    def may_create_path(self, spelling: str) -> bool:
        if any(claim.action is ClaimedAction.CREATE for claim in self._of_folders(spelling)):
            return True
        actions = [ClaimedAction.CREATE, ClaimedAction.DISOWNED]
        if is_test_path(spelling):
            actions.append(ClaimedAction.TOUCH)  # plans list new tests and old ones under one label
        return any(claim.action in actions for claim in self.of_path(spelling))

    def moves_a_folder_over(self, spelling: str) -> bool:
        """The file then comes with its lines, which the plan may cite under the new path."""
        made_at = {claim.line for claim in self._of_folders(spelling) if claim.action is ClaimedAction.CREATE}
        return not made_at.isdisjoint(self._lines_that_move)

    def lists_as_new(self, spelling: str) -> bool:
        """Whether a file has an entry of its own, as in "- `a.py`: the fees", in a folder that the plan fills."""
        path = normal(spelling)
        return self.introduces(posixpath.basename(path)) and posixpath.dirname(path) in self._folders_filled

    def removes_path(self, path: str) -> bool:
        if any(claim.asserts_removal for claim in self._of_folders(path)):
            return True
        if any(same_tail(normal(path), other) for other in self._may_go):
            return True
        return any(claim.action.removes for claim in self.of_path(path))

    def removes_it_later(self, creation: Claim) -> bool:
        return self._last_removed.get(_short_name(creation), 0) > creation.line

    def keeps_users_working(self, removal: Claim) -> bool:
        """By its own words, or by a later step that leaves an alias or a shim."""
        return removal.keeps_users_working or self.leaves_a_shim(removal)

    def leaves_a_shim(self, removal: Claim) -> bool:
        return self._last_kept.get(_short_name(removal), 0) >= removal.line

    def keeps_for_old_users(self, path: str) -> bool:
        """Whether the plan says anywhere that a file stays as a shim."""
        said = self._mentions.get(posixpath.basename(path), [])
        kept = [one for one in said if one.is_left_for_old_users and not one.action.may_create]
        return any(same_tail(path, normal(one.target)) for one in kept)

    def creates_name(self, name: str) -> bool:
        return any(claim.asserts_creation for claim in self.of_name(name))

    def may_create_name(self, name: str) -> bool:
        return any(claim.action is ClaimedAction.CREATE for claim in self.of_name(name))

    def sketches(self, name: str) -> bool:
        return name in self._sketched

    def imports(self, name: str) -> bool:
        return name in self._imported

    def introduces(self, name: str) -> bool:
        """Whether any sentence speaks of a name, or of a file of that name, as of something new."""
        return name in self._introductions

    def introductions_of(self, claim: Claim) -> list[Claim]:
        """The sentences that may bring in the same file or name."""
        return self._introductions.get(_short_name(claim), [])[:_MOST_WEIGHED]

    def said_before(self, claim: Claim) -> list[Claim]:
        """The claims of the same name, or of a file of that name, on earlier lines."""
        said = self._mentions.get(_short_name(claim), [])[:_MOST_WEIGHED]
        return [other for other in said if other.line < claim.line]

    def starts_from(self, claim: Claim) -> bool:
        """Whether the plan's first word on a thing orders work in it. A later list or sketch then shows the result."""
        name = _short_name(claim)
        first = self._first_word_on(claim)
        if first is None or first.role is not Role.PLACE or not first.action.is_work:
            return False
        if self._sketched.get(name, first.line) < first.line:
            return False
        return not any(other.action.may_create for other in self.introductions_of(claim))

    def first_writes_in(self, file: PathClaim) -> bool:
        """Whether the plan's first word on a file is an earlier "write the fees in `a.py`", which may make it."""
        first = self._first_word_on(file)
        if not isinstance(first, PathClaim) or first.line >= file.line or first.drawn_in or first.is_unread:
            return False
        return first.role is Role.NEW and not first.is_firm and same_tail(normal(first.target), normal(file.target))

    def adds_code_in(self, task: Section) -> bool:
        return task in self._tasks_that_add

    def names_a_file_in(self, folder: str) -> bool:
        return any(f"/{folder}/" in f"/{other}/" or folder.endswith(f"/{other}") for other in self._folders)

    def removes_name(self, name: str) -> bool:
        return any(claim.action.removes for claim in self.of_name(name))

    def works_on_name(self, name: str) -> bool:
        return any(claim.action.is_work for claim in self.of_name(name))

    def _first_word_on(self, claim: Claim) -> Claim | None:
        return next(iter(self._mentions.get(_short_name(claim), [])), None)

    def _of_folders(self, spelling: str) -> Iterator[Claim]:
        for folder in folders_of(normal(spelling)):
            yield from self.of_path(folder)


def _short_name(claim: Claim) -> str:
    return posixpath.basename(normal(claim.target)) if isinstance(claim, PathClaim) else claim.name
