"""Sets up the check of each plan and document that a run takes."""

from functools import cached_property, partial
from pathlib import Path

from pytest_driftgate.drift.checks.plan_check import PlanCheck
from pytest_driftgate.drift.lookup.siblings import Siblings
from pytest_driftgate.drift.lookup.touched import Touched
from pytest_driftgate.drift.lookup.views import Views
from pytest_driftgate.plan.claims.extract import extract_claims
from pytest_driftgate.plan.library import PlanLibrary
from pytest_driftgate.plan.model import Plan
from pytest_driftgate.plan.plan_files import read_plan
from pytest_driftgate.project import Project
from pytest_driftgate.repo.history import History
from pytest_driftgate.results.spec import UNAFFECTED, SkippedPlan

# The rest of an unedited plan can only give notes, which are not worth a long wait.
_MOST_LINES_CHECKED_WHOLE = 500


class CheckSelector:
    def __init__(self, project: Project, library: PlanLibrary) -> None:
        self._project = project
        self._library = library
        self._siblings = Siblings(project, library)
        self._checks: dict[str, PlanCheck] = {}
        self.skipped: list[SkippedPlan] = []

    def select(self) -> list[PlanCheck]:
        selection = self._library.select()
        self.skipped += selection.skipped
        edited = [self._check_of(plan) for plan in selection.plans]
        documents = [self._new_check(document) for document in self._library.documents()]
        return [*edited, *self._affected(selection.unedited), *documents]

    def _affected(self, unedited: list[Path]) -> list[PlanCheck]:
        """The open plans that cite what the change touches. The cheaper tests come first."""
        plans = []
        for path in unedited:
            if reason := self._why_not_worth_reading(path):
                self.skipped.append(SkippedPlan(self._project.relative(path), reason))
            else:
                plans.append(self._library.load(path))
        are_few = sum(len(plan.lines) for plan in plans) <= _MOST_LINES_CHECKED_WHOLE
        checks = []
        for plan in plans:
            check = self._check_of(plan) if are_few else self._partial_check(plan)
            if not self._touched.cited_in(check.views.claims):
                self.skipped.append(SkippedPlan(plan.path, UNAFFECTED))
            elif check.was_carried_out_unticked:
                made = "files" if check.views.has_made_its_files else "names"
                self.skipped.append(SkippedPlan(plan.path, f"no task is ticked, but most {made} that it creates exist"))
            else:
                checks.append(check)
        return checks

    def _why_not_worth_reading(self, path: Path) -> str | None:
        if not self._touched.may_be_cited_in(read_plan(path)):
            return UNAFFECTED
        return self._library.why_set_aside(path) or self._library.why_closed(path)

    def _partial_check(self, plan: Plan) -> PlanCheck:
        """Of the claims about what changed. A plan blocks only when it is read whole, as any part may excuse them."""
        check = self._narrowed(self._new_check(plan.excerpt(self._touched.may_be_cited_in)))
        return self._narrowed(self._check_of(plan)) if check.would_block else check

    def _narrowed(self, check: PlanCheck) -> PlanCheck:
        check.narrow_to(self._touched.cited_in(check.views.claims))
        return check

    def _check_of(self, plan: Plan) -> PlanCheck:
        if plan.path not in self._checks:
            self._checks[plan.path] = self._new_check(plan)
        return self._checks[plan.path]

    def _new_check(self, plan: Plan) -> PlanCheck:
        claims = extract_claims(plan)
        beside = partial(self._siblings.holding, self._history.work, claims)
        views = Views(self._project, self._history, self._library.branch, claims, beside)
        return PlanCheck(views, self._library, self._check_of)

    @cached_property
    def _history(self) -> History:
        return History(self._project.git, self._project.is_ours)

    @cached_property
    def _touched(self) -> Touched:
        return Touched(self._history, self._project.change)
