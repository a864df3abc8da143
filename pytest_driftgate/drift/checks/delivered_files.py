"""Was a file made, edited or removed as the plan says?"""

import posixpath
from collections.abc import Mapping

from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, not_done, unverified
from pytest_driftgate.drift.lookup import resolve, substance
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.edits import Edits
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, PathClaim
from pytest_driftgate.repo.paths import is_code_path, is_test_path
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.repo.users import importers, module_path
from pytest_driftgate.results.spec import Category


class FileDelivery:
    def __init__(self, context: CheckContext, work: Tree, edits: Edits, retargets: Mapping[Claim, str]) -> None:
        self._context = context
        self._base = context.now
        self._work = work
        self._edits = edits
        self._retargets = retargets

    def check(self, claim: PathClaim) -> Outcome | None:
        if not claim.action.is_work:
            return self._place_of_work(claim)
        outcome = self._as_ordered(claim)
        is_delivered = outcome is not None and outcome.category is Category.CONFIRMED
        if outcome and outcome.path and is_delivered and claim.is_firm and not claim.action.removes:
            return self._unwritten_code(claim, outcome.path) or outcome
        return outcome

    def _place_of_work(self, claim: PathClaim) -> Outcome | None:
        """None unless a file in which a step's work should have landed is untouched, or was never made."""
        if claim.action is ClaimedAction.DISOWNED or not is_code_path(claim.target) or claim in self._retargets:
            return None
        if not self._stands_alone(claim):
            return None
        paths = self._context.candidates(claim, self._base)
        if not paths and (claim.is_where_work_lands or claim.is_taken_as_made):
            return self._never_made(claim)
        if not claim.is_where_work_lands or len(paths) != 1 or paths[0] not in self._work.ids:
            return None
        edit = self.edit_of(claim, paths)
        return edit if edit.is_drift else None

    def _never_made(self, claim: PathClaim) -> Outcome | None:
        context, spelled = self._context, resolve.normal(claim.target)
        if claim.is_placeholder or spelled in context.ignored or context.intends.removes_path(spelled):
            return None
        is_of_the_project = spelled.partition("/")[0] in self._work.folders
        if not is_of_the_project or context.candidates(claim, self._work) or context.locate(claim).then:
            return None
        return not_done(f"{spelled} does not exist.")

    def _unwritten_code(self, claim: PathClaim, path: str) -> Outcome | None:
        """A task's code is only a proposal, and is often written under other names. An untouched file tells more."""
        proposed = self._context.claims.definitions.get(claim.task, ()) if path.endswith(".py") else ()
        for_this_file = [name for name in proposed if name.lower().startswith("test") == is_test_path(path)]
        new = sorted(name for name in for_this_file if not self._base.holders(name))
        if not new or any(map(self._work.holders, new)):
            return None
        if is_test_path(path) and not self._edits.is_worked_on(claim, path):
            return not_done(f"{path} {self._edits.why_not_worked_on(path)}, and `{new[0]}` is not written.", path)
        if not is_test_path(path) and self._is_surely_unwritten(claim, path, new[0]):
            return not_done(f"`{new[0]}` is not written, and {path} holds only the work of other tasks.", path)
        return unverified(f"nothing that the task's code defines is written under that name, such as `{new[0]}`")

    def _is_surely_unwritten(self, claim: PathClaim, path: str, name: str) -> bool:
        """A file that holds only other tasks' work cannot have it under another name. But a helper may be inlined."""
        is_used = any(other.name == name and other.task is not claim.task for other in self._context.claims.all)
        may_be_inlined = is_used or name.startswith("_")
        if may_be_inlined:
            return False
        by_task = self._context.claims.definitions
        of_others = {name for task, names in by_task.items() if task is not claim.task for name in names}
        edited = substance.edited_definitions(self._base, self._work, path)
        owners = {definition.owner for definition in edited}
        innermost = [definition.name for definition in edited if definition.name not in owners]
        return bool(innermost) and of_others.difference(by_task[claim.task]).issuperset(innermost)

    def _as_ordered(self, claim: PathClaim) -> Outcome | None:
        context = self._context
        spelled = resolve.normal(claim.target)
        if resolve.is_outside(claim.target) or spelled.startswith("..") or spelled in context.ignored:
            return None
        today = context.candidates(claim, self._work)
        before = context.candidates(claim, self._base)
        if claim in self._retargets:
            today = before = [self._retargets[claim]]
        if not today and claim.is_placeholder:
            return None
        if claim.action.removes:
            return self._removed_file(claim, spelled, today, before)
        is_new = not before and not any(map(self._edits.predecessor, today))
        if today and (claim.action is ClaimedAction.CREATE or is_new):
            return self._new_file(claim, today)
        edit = self.edit_of(claim, [*today, *before, *self._new_homes_of_its_names(claim)])
        if edit.category is Category.CONFIRMED and (today or context.intends.removes_path(edit.path or "")):
            return edit
        may_be_no_file = not before and self._may_be_no_file(claim, spelled)
        is_where_work_goes = self._is_where_work_goes(claim)
        if may_be_no_file or not (claim.is_firm or is_where_work_goes):
            return unverified("it did not change, but the plan does not firmly say that it will")
        if today and (claim.action is ClaimedAction.MODIFY or is_where_work_goes):
            return edit
        if today:
            return confirmed(f"{today[0]} exists.", today[0])
        if claim.action is ClaimedAction.MODIFY and not before:
            return None  # the check against the base has said why it is missing
        return not_done(f"{spelled} does not exist.")

    def _may_be_no_file(self, claim: PathClaim, spelled: str) -> bool:
        top, slash, rest = spelled.partition("/")
        if not slash:
            return not spelled.endswith(".py")
        # A branch, such as feature/coupons, is created too.
        return top not in self._work and "." not in rest and "/" not in rest and not claim.target.endswith("/")

    def _is_where_work_goes(self, claim: PathClaim) -> bool:
        """As in "Implement x in a.py", which does not say whether a.py is new. Either way, the work lands there."""
        if claim.is_firm or not self._stands_alone(claim):
            return False
        if claim.action is not ClaimedAction.TOUCH:
            return claim.is_where_work_lands and claim.action is ClaimedAction.MODIFY and is_code_path(claim.target)
        return is_code_path(claim.target) or self._is_a_ticked_page(claim) or self._gains_a_setting(claim)

    def _stands_alone(self, claim: PathClaim) -> bool:
        """It is the one file of an order that has no hedge."""
        beside = {other.target for other in self._context.around(claim).neighbours if isinstance(other, PathClaim)}
        return beside <= {claim.target} and not claim.is_hedged and not claim.is_afterwards

    def _gains_a_setting(self, claim: PathClaim) -> bool:
        """As in "add a redis service to compose.yml". What the step quotes may be there already."""
        path = resolve.normal(claim.target)
        if not claim.is_where_work_lands or path not in self._base.ids:
            return False
        text = "\n".join(self._work.lines(path)).lower()
        quoted = [other for other in self._context.around(claim).neighbours if other is not claim]
        return not quoted or any(other.name.lower() not in text for other in quoted)

    def _is_a_ticked_page(self, claim: PathClaim) -> bool:
        """As in "[x] Document x in docs/a.md". Another file may be made at run time, or be a part of the plan."""
        path = resolve.normal(claim.target)
        if not claim.is_ticked or not path.endswith((".md", ".rst")):
            return False
        folder = posixpath.dirname(path)
        is_of_the_project = path in self._work or folder in self._work.folders
        return is_of_the_project and folder != posixpath.dirname(self._context.claims.plan.path)

    def _new_file(self, claim: PathClaim, today: list[str]) -> Outcome:
        for path in today:
            if claim.allows_stub or not substance.is_hollow_file(self._work, path):
                return confirmed(f"{path} exists.", path)
        if not claim.is_firm and not self._is_where_work_goes(claim):
            return unverified(f"{today[0]} holds only stubs or comments")
        return not_done(f"{today[0]} exists, but holds only stubs or comments.", today[0])

    def edit_of(self, claim: Claim, paths: list[str]) -> Outcome:
        """Confirmed if any of the files or folders was worked on."""
        for path in paths:
            if self._edits.is_worked_on(claim, path):
                return confirmed(f"{path} changed.", path)
        if not paths:
            return not_done(f"{claim.target} does not exist.")
        return not_done(f"{paths[0]} {self._edits.why_not_worked_on(paths[0])}.", paths[0])

    def _new_homes_of_its_names(self, file: PathClaim) -> list[str]:
        around = self._context.around
        return [path for claim, path in self._retargets.items() if file in (claim.home, *around(claim).paths_meant)]

    def _removed_file(self, claim: PathClaim, spelled: str, today: list[str], before: list[str]) -> Outcome | None:
        if not claim.is_firm or len(before) > 1:
            return None
        left = [path for path in today if path in before and path in self._work]
        if not left:
            user = self._importer(before[0]) if before else None
            if user:
                return not_done(f"{spelled} is gone, but is still imported: {self._work.quote(user)}", user)
            return confirmed(f"{spelled} is gone.")
        if self._is_left_as_a_shim(claim, left[0]):
            return confirmed(f"{left[0]} is left for its old users.", left[0])
        if self._context.intends.creates_path(spelled):
            return None  # it was to be replaced
        return not_done(f"{left[0]} is still there.", left[0])

    def _is_left_as_a_shim(self, claim: PathClaim, path: str) -> bool:
        if not self._edits.is_worked_on(claim, path):
            return False
        intends = self._context.intends
        if claim.action is ClaimedAction.DELETE:
            return intends.leaves_a_shim(claim)  # "delete the deprecated a.py" keeps nothing
        return substance.only_passes_names_on(self._work, path) or intends.keeps_users_working(claim)

    def _importer(self, gone: str) -> Place | None:
        if not gone.endswith(".py") or module_path(gone) in self._work.folders:
            return None
        if self._work.ending_in(posixpath.basename(gone)) and "/" not in gone:
            return None  # a bare import may now mean the file in its new folder
        return next(filter(self._edits.would_break, importers(self._work, gone)), None)
