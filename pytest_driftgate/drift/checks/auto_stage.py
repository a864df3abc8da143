"""The stage `auto`, which judges each claim by the tick of its task."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

from pytest_driftgate.drift.checks.after import Delivery
from pytest_driftgate.drift.checks.outcome import CARRY_OUT, Outcome, confirmed, unverified
from pytest_driftgate.drift.checks.stages import judge_after, judge_before
from pytest_driftgate.drift.checks.verify import Checked, check_claim
from pytest_driftgate.drift.lookup import resolve
from pytest_driftgate.drift.lookup.views import Views
from pytest_driftgate.plan.checklist import are_done
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, NameClaim, PathClaim, SketchClaim
from pytest_driftgate.plan.revision import Revision
from pytest_driftgate.repo.paths import is_source_path
from pytest_driftgate.results.spec import Category, Severity

_DONE_EARLIER = "its task was done before this change"


class Standing(Enum):
    NO_TASK = auto()  # no box says whether it is done
    TO_DO = auto()
    DONE = auto()  # by this change's word
    DONE_EARLIER = auto()


class AutoStage:
    def __init__(
        self, views: Views, revision: Revision, parts: Callable[[], list["AutoStage"]], *, is_bystander: bool
    ) -> None:
        """`parts` gives the other files of the same plan, whose tasks are its own."""
        self._parts = parts
        self._views = views
        self._revision = revision
        self._is_bystander = is_bystander
        self._standing = {claim: self._standing_of(claim) for claim in views.claims.all}

    def judge(self, claims: Sequence[Claim]) -> list[Checked]:
        done = [claim for claim in claims if self._standing[claim] is Standing.DONE]
        earlier = [claim for claim in claims if self._standing[claim] is Standing.DONE_EARLIER]
        return [*self._judge_pending(self.pending(claims)), *self._judge_done(done), *self._judge_done_earlier(earlier)]

    def pending(self, claims: Sequence[Claim]) -> list[Claim]:
        return [claim for claim in claims if self._standing[claim] in (Standing.NO_TASK, Standing.TO_DO)]

    def _standing_of(self, claim: Claim) -> Standing:
        revision = self._revision
        boxes = revision.checklist.boxes_for(claim.line)
        if are_done(boxes):
            is_old = all(box in revision.ticked_before for box in boxes if box.is_ticked)
            return Standing.DONE_EARLIER if is_old else Standing.DONE
        if boxes and all(box.is_optional for box in boxes):
            return Standing.DONE_EARLIER if revision.was_finished else Standing.TO_DO
        if revision.marks_it_done:
            return Standing.DONE
        if revision.was_finished:
            return Standing.DONE_EARLIER
        return Standing.TO_DO if boxes else Standing.NO_TASK

    def _claims_that_are(self, *standings: Standing) -> list[Claim]:
        return [claim for claim, standing in self._standing.items() if standing in standings]

    def _judge_pending(self, pending: list[Claim]) -> list[Checked]:
        if not pending:
            return []
        checked = judge_before(self._views.today, pending)
        for index, entry in enumerate(checked):
            if entry.claim and entry.outcome.is_drift and self._is_the_plans_own_work(entry.claim, entry.outcome):
                under_way = confirmed(f"Work on the plan is under way. {entry.outcome.state}", entry.outcome.path)
                checked[index] = replace(entry, outcome=under_way)
        return checked

    def _is_the_plans_own_work(self, claim: Claim, drift: Outcome) -> bool:
        """Whether a claim that is still to do has drifted only because the plan is being carried out."""
        if drift.category is Category.MISSING_SCOPE:
            return _subject_of(claim) in self._done_subjects or self._is_new(claim, drift)
        if self._standing[claim] is Standing.NO_TASK and self._describes_code_since_worked_on(claim):
            return True
        if drift.category is Category.WRONG_FILE and self._is_a_planned_move(claim, drift):
            return True
        if drift.severity is Severity.HIGH or self._is_bystander:
            return False
        return drift.path in self._planned_files and self._is_new(claim, drift)

    def _is_a_planned_move(self, claim: Claim, move: Outcome) -> bool:
        """This change has put it in a file that the plan makes, or that the same line names beside the old one."""
        if move.path is None or move.path in self._views.base.now:
            return False
        of_new_home = self._views.today.intends.of_path(move.path)
        return any(other.asserts_creation or other.line == claim.line for other in of_new_home)

    def _is_new(self, claim: Claim, drift: Outcome) -> bool:
        at_base = check_claim(self._views.base, claim)
        return at_base is None or at_base.category is not drift.category

    def _describes_code_since_worked_on(self, claim: Claim) -> bool:
        """A plan's account of the code is true until its own tasks change that code."""
        worked_on = {path for stage in (self, *self._parts()) for path in stage._files_worked_on}
        if not worked_on:
            return False
        at_first = check_claim(self._views.origin, claim)
        return at_first is not None and not at_first.is_drift and at_first.path in worked_on

    @cached_property
    def _files_worked_on(self) -> set[str]:
        """Those of the ticked tasks, removed ones too. With no boxes to tell by, all that the plan works on."""
        if not self._revision.checklist.boxes:
            return self._planned_files if self._revision.takes_up_the_plan else set()
        done = self._claims_that_are(Standing.DONE, Standing.DONE_EARLIER)
        if not done:
            return set()
        origin = self._views.origin
        removed = origin.existing(claim for claim in done if claim.action.removes)
        return self._files_of(done) | set(removed)

    @cached_property
    def _done_subjects(self) -> set[str]:
        done = self._claims_that_are(Standing.DONE, Standing.DONE_EARLIER)
        return {_subject_of(claim) for claim in done if claim.action.is_work}

    @cached_property
    def _planned_files(self) -> set[str]:
        return self._files_of(self._views.claims.all)

    def _files_of(self, claims: Iterable[Claim]) -> set[str]:
        """Those that the claims order work on, and that are still there."""
        today = self._views.today
        work = [claim for claim in claims if claim.action.is_work]
        files = set(today.existing(work))
        for claim in work:
            if isinstance(claim, NameClaim) and len(definers := today.now.definers(claim.name)) == 1:
                files.update(definers)
        return files

    def _judge_done(self, done: list[Claim]) -> list[Checked]:
        if not done:
            return []
        checked = judge_after(self._views.base, done)
        undone = {entry.claim for entry in checked if entry.outcome.may_be_undone}
        landed = self._landed_earlier([claim for claim in done if claim in undone])
        for index, entry in enumerate(checked):
            outcome = entry.outcome
            if today := self._true_today(entry):
                outcome = today
            elif entry.claim in landed and outcome.category in (Category.GAP, Category.REINTERPRETATION):
                outcome = unverified("this change does not do it, but an earlier one may have")
            elif outcome.category in (Category.MISSING_SCOPE, Category.LINE_REF):
                outcome = unverified("its task is done, so it describes code of the past")
            elif outcome.resolution == CARRY_OUT and self._revision.checklist.boxes_for(entry.line):
                outcome = replace(outcome, resolution=self._advice())
            checked[index] = replace(entry, outcome=outcome)
        return checked

    def _true_today(self, entry: Checked) -> Outcome | None:
        """A task that was written midway through the branch describes code that the base lacks."""
        claim = entry.claim
        if claim is None or claim.action.is_work or not entry.outcome.is_drift or entry.outcome.resolution == CARRY_OUT:
            return None
        today = check_claim(self._views.today, claim)
        return today if today is not None and today.category is Category.CONFIRMED else None

    def _advice(self) -> str:
        if self._revision.marks_it_done:
            return "The plan is marked as done. Carry out this step, or take it out of the plan."
        return "Its task is ticked. Carry out this step, untick the task, or correct the plan."

    def _landed_earlier(self, claims: list[Claim]) -> set[Claim | None]:
        """Those whose work may have been merged before the change that ticks them."""
        if claims and self._is_committed_after_its_work():
            # Only what is absent can then be shown undone.
            return {claim for claim in claims if self._edits_what_exists(claim)}
        claims = [claim for claim in claims if not self._is_explained_by_an_earlier_task(claim)]
        if not claims or self._views.origin is self._views.base:
            return set()
        checked = judge_after(self._views.origin, claims)
        undone = {entry.claim for entry in checked if entry.outcome.may_be_undone}
        return {claim for claim in claims if claim not in undone}

    def _is_committed_after_its_work(self) -> bool:
        change = self._views.branch.change
        if self._revision.before is not None or change is None:
            return False
        has_work_of_its_own = any(is_source_path(file.names[-1]) for file in change.files)
        return not has_work_of_its_own and self._views.has_made_its_files

    def _edits_what_exists(self, claim: Claim) -> bool:
        today = self._views.today
        exists = today.now.definers(claim.name) if isinstance(claim, NameClaim) else today.locate(claim).now
        is_an_edit = claim.action in (ClaimedAction.MODIFY, ClaimedAction.TOUCH) or claim.is_where_work_lands
        return bool(exists) and (is_an_edit or claim.is_edited_by_its_step)

    def _is_explained_by_an_earlier_task(self, claim: Claim) -> bool:
        """Where another task has changed the same file before, that change is no sign of this task's work."""
        boxes = self._revision.checklist.boxes_for(claim.line)
        if not boxes or not self._revision.ticked_before.isdisjoint(boxes):
            return False
        earlier = self._claims_that_are(Standing.DONE_EARLIER)
        return any(other.action.is_work and _subject_of(other) == _subject_of(claim) for other in earlier)

    def _judge_done_earlier(self, earlier: list[Claim]) -> list[Checked]:
        """Of earlier work, only what it made can still be seen. Later work is free to change the rest."""
        creations = [claim for claim in earlier if self._makes_something_lasting(claim)]
        rest = [claim for claim in earlier if claim not in creations and not isinstance(claim, SketchClaim)]
        checked = [Checked(claim, claim.subject, unverified(_DONE_EARLIER)) for claim in rest]
        if creations:
            checked += map(self._still_there, judge_after(self._views.base, creations))
        return checked

    def _makes_something_lasting(self, claim: Claim) -> bool:
        if not claim.asserts_creation or not isinstance(claim, PathClaim | NameClaim):
            return False
        boxes = self._revision.checklist.boxes_for(claim.line)
        intends = self._views.base.intends
        if isinstance(claim, PathClaim):
            return are_done(boxes) and not intends.removes_path(claim.target)
        return are_done(boxes) and not intends.removes_name(claim.name)

    def _still_there(self, entry: Checked) -> Checked:
        claim, outcome = entry.claim, entry.outcome
        if claim is None or not outcome.is_drift:
            return entry
        if outcome.severity is Severity.HIGH:
            base = self._views.base
            at_base = Delivery(base, base.now, {}).deliverable(claim)
            is_undone_by_this_change = at_base is not None and at_base.category is Category.CONFIRMED
            if is_undone_by_this_change and not self._revision.was_finished:
                return entry
            if not is_undone_by_this_change and not self._may_have_existed(claim):
                return replace(entry, is_older=True)
        return replace(entry, outcome=unverified(_DONE_EARLIER))

    def _may_have_existed(self, claim: Claim) -> bool:
        git, base = self._views.project.git, self._views.branch.base
        if git.is_shallow:
            return True
        if isinstance(claim, PathClaim):
            name = resolve.normal(claim.target).rpartition("../")[2]
            return git.ask("log", "-1", "--format=%H", base, "--", f":(glob)**/{name}", f":(glob)**/{name}/**") != ""
        if self._revision.was_finished:
            return True  # the search of history is too dear to make for every old plan
        span = f"{self._views.origin.now.commit}..{base}"
        return git.ask("log", "-1", "--format=%H", f"-S{claim.name}", span, "--", ":!*.md") != ""


def _subject_of(claim: Claim) -> str:
    """The same for each spelling of a file or a name."""
    return claim.target.rstrip("/").rpartition("/")[2] if isinstance(claim, PathClaim) else claim.name
