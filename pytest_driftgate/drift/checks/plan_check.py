"""Checks a whole plan at its stage: each claim, and then what the plan leaves out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from pytest_driftgate.drift.checks.auto_stage import AutoStage
from pytest_driftgate.drift.checks.elsewhere import without_gaps_of_other_projects
from pytest_driftgate.drift.checks.moved_files import one_finding_per_move
from pytest_driftgate.drift.checks.scope import check_scope, users_to_update
from pytest_driftgate.drift.checks.stages import judge_after, judge_before
from pytest_driftgate.drift.checks.strays import check_strays
from pytest_driftgate.drift.checks.undone_steps import one_finding_per_step
from pytest_driftgate.drift.checks.verify import Checked, check_claim, is_ignored, is_ignored_path
from pytest_driftgate.drift.lookup.planned_files import PlannedFiles
from pytest_driftgate.drift.lookup.views import Views
from pytest_driftgate.plan.claims.claim import Claim
from pytest_driftgate.plan.library import PlanLibrary
from pytest_driftgate.plan.model import Plan
from pytest_driftgate.plan.revision import Revision
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.results.spec import DOCUMENT, Category, Severity

_NOT_IN_ENGLISH = (
    "Only English is read. What another sentence mentions may be new, so its absence is a gap only if git had it."
)


class PlanCheck:
    def __init__(self, views: Views, library: PlanLibrary, check_of: Callable[[Plan], "PlanCheck"]) -> None:
        self.views = views
        self.plan = views.claims.plan
        self.claims: Sequence[Claim] = views.claims.all  # those to judge
        self.notes: list[str] = []
        self.describes_another_project = False  # known once it has run
        self._library = library
        self._check_of = check_of
        self._settings = views.project.settings

    @property
    def revision(self) -> Revision:
        return self._library.revision(self.views.path)

    @cached_property
    def is_bystander(self) -> bool:
        """Under `affected`, a plan that the change does not work on. It answers only for the drift that it causes."""
        if self.plan.is_document or not self._settings.affected or not self._library.is_filtered(self.views.path):
            return False
        return not self.revision.takes_up_the_plan

    @property
    def was_carried_out_unticked(self) -> bool:
        """Many teams never tick a box or set a status. Their old plans are told by what they made."""
        has_ticks = any(box.is_ticked for box in self.revision.checklist.boxes)
        return not has_ticks and (self.views.has_made_its_files or self.views.has_made_its_names)

    @cached_property
    def stage(self) -> str:
        if self.plan.is_document:
            return DOCUMENT
        is_anothers_work = self._settings.stage == "after" and self.is_bystander
        return "before" if is_anothers_work else self._settings.stage

    def narrow_to(self, claims: Sequence[Claim]) -> None:
        self.claims = claims
        self.notes.append("Only the claims about what this change touches were checked.")

    def run(self, plans_of_the_run: Sequence["PlanCheck"]) -> list[Checked]:
        return [*self._checked_alone, *self._not_ignored(self._strays(plans_of_the_run))]

    @property
    def would_block(self) -> bool:
        """By its own claims, and with no regard to decisions."""
        return any(entry.outcome.severity is Severity.HIGH and not entry.is_older for entry in self._checked_alone)

    @cached_property
    def _checked_alone(self) -> list[Checked]:
        checked = [*self._claims_checked, *self._not_ignored(self._unnamed_users())]
        return [replace(entry, is_older=self.is_bystander and self._is_older(entry)) for entry in checked]

    def _not_ignored(self, entries: Iterator[Checked]) -> list[Checked]:
        return [entry for entry in entries if not is_ignored_path(self._settings, entry.outcome.path)]

    @cached_property
    def _auto(self) -> AutoStage:
        return AutoStage(self.views, self.revision, self._stages_of_parts, is_bystander=self.is_bystander)

    @cached_property
    def _parts(self) -> list["PlanCheck"]:
        return [self._check_of(part) for part in self._library.parts_beside(self.plan)]

    def _stages_of_parts(self) -> list[AutoStage]:
        return [part._auto for part in self._parts]

    @cached_property
    def _claims_checked(self) -> list[Checked]:
        claims = self.claims
        if self.stage == "auto":
            order = {claim: number for number, claim in enumerate(claims)}
            checked = sorted(self._auto.judge(claims), key=lambda entry: order[entry.claim] if entry.claim else 0)
        elif self.stage == "after":
            checked = judge_after(self.views.base, claims)
        else:
            checked = judge_before(self.views.today, claims)
        if not self.plan.is_document:
            checked, notes = without_gaps_of_other_projects(checked)
            self.notes += notes
            self.describes_another_project = bool(notes)
        if any(entry.claim and entry.claim.is_unread and entry.outcome.category is None for entry in checked):
            self.notes.append(_NOT_IN_ENGLISH)
        return one_finding_per_step(one_finding_per_move(checked))

    def _unnamed_users(self) -> Iterator[Checked]:
        if self.stage not in ("before", "auto"):
            return
        claims = self._auto.pending(self.claims) if self.stage == "auto" else self.claims
        for claim, outcome in check_scope(self.views.today, claims):
            if not is_ignored(self._settings, claim) and not self._is_named_by_a_part(outcome.path):
                yield Checked(claim, claim.subject, outcome)

    def _is_named_by_a_part(self, path: str | None) -> bool:
        return path is not None and any(path in files for files in self._files_of_parts)

    @cached_property
    def _files_of_parts(self) -> list[PlannedFiles]:
        return [PlannedFiles(part.views.today) for part in self._parts]

    def _strays(self, plans_of_the_run: Sequence["PlanCheck"]) -> Iterator[Checked]:
        plans = [other for other in plans_of_the_run if not other.plan.is_document]
        if not self._enforces_scope(plans):
            return
        change = self.views.branch.change if self.stage == "auto" else self.views.project.change
        if change is None:
            return
        own = [other for other in plans if not other.is_bystander]
        accounting = own + [part for other in own for part in other._parts] if self.stage == "auto" else own
        expected = {path for other in own for path in other._new_homes()}
        expected |= {path for other in plans for path in other._new_files()}
        expected |= {path for other in accounting for path in users_to_update(other.views.base)}
        strays = list(check_strays(change, [other.views.base for other in accounting], expected))
        if strays and self.stage == "auto" and not any(other._names_code for other in accounting):
            self.notes.append(
                "The plan names no file of code, so the files that this change edits were not held to it."
            )
            return
        for path, outcome in strays:
            yield Checked(None, path, outcome)

    @property
    def _names_code(self) -> bool:
        return any(is_code_path(claim.target) or claim.action.is_work for claim in self.views.claims.paths)

    def _new_files(self) -> set[str]:
        """Those that the plan creates and the change adds. A branch may work on an open plan and not edit it."""
        creations = [claim for claim in self.views.claims.paths if claim.asserts_creation]
        return {path for path in self.views.today.existing(creations) if path not in self.views.base.now}

    def _enforces_scope(self, plans: Sequence["PlanCheck"]) -> bool:
        if self.stage != "auto":
            return self.stage == "after"
        # One plan speaks for all, so that a stray file is one finding. A list of tasks is the place to name it.
        taken_up = [other for other in plans if other.revision.takes_up_the_plan]
        taken_up = [other for other in taken_up if not other.revision.only_edits_the_record]
        return self is max(taken_up, key=lambda other: len(other.revision.checklist.boxes), default=None)

    def _new_homes(self) -> set[str | None]:
        """A file that stands in for one that the plan names has its finding already."""
        return {entry.outcome.path for entry in self._claims_checked if entry.outcome.category is Category.WRONG_FILE}

    def _is_older(self, entry: Checked) -> bool:
        """Whether the base had this drift too."""
        claim, outcome = entry.claim, entry.outcome
        if claim is None or not outcome.is_drift or not self.revision.held_before(claim.subject):
            return False
        if outcome.category is Category.UNDECLARED_SCOPE:
            return any(old.path == outcome.path for _, old in check_scope(self.views.base, [claim]))
        if self.stage == "auto" and not self._auto.pending([claim]):
            return entry.is_older
        at_base = check_claim(self.views.base, claim)
        return at_base is not None and at_base.severity.rank >= outcome.severity.rank
