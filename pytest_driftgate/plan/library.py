"""Chooses among the plans that the settings name, and parses each once."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_driftgate.errors import InputError
from pytest_driftgate.plan.branch import MARKDOWN_SUFFIXES, Branch
from pytest_driftgate.plan.checklist import Checklist
from pytest_driftgate.plan.model import Plan
from pytest_driftgate.plan.parse import parse_plan
from pytest_driftgate.plan.places import PARTS, TASK_LIST, is_archived, is_part, takes_in
from pytest_driftgate.plan.plan_files import expand, read_plan
from pytest_driftgate.plan.revision import Revision
from pytest_driftgate.plan.status import done_status, given_up_status
from pytest_driftgate.project import Project
from pytest_driftgate.results.spec import UNCHANGED, SkippedPlan


@dataclass
class Selection:
    plans: list[Plan] = field(default_factory=list)
    skipped: list[SkippedPlan] = field(default_factory=list)
    unedited: list[Path] = field(default_factory=list)  # under `affected`, taken only if they cite what changed


class PlanLibrary:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._parsed: dict[Path, Plan] = {}
        self._revisions: dict[Path, Revision] = {}
        self.branch = Branch(project)

    def load(self, path: Path, what: str = "plan") -> Plan:
        if path not in self._parsed:
            self._parsed[path] = parse_plan(self._project.relative(path), read_plan(path, what))
        return self._parsed[path]

    def revision(self, path: Path) -> Revision:
        if path not in self._revisions:
            self._revisions[path] = Revision(self._at_the_base(path), self.load(path))
        return self._revisions[path]

    def select(self) -> Selection:
        selection = Selection()
        documents = self.document_paths()
        for path, by_name in self._plan_paths(selection).items():
            name = self._project.relative(path)
            if path in documents:
                continue
            if not self.is_wanted(path):
                if self._project.settings.affected:
                    selection.unedited.append(path)
                else:
                    selection.skipped.append(SkippedPlan(name, UNCHANGED))
            elif not by_name and (reason := self.why_set_aside(path)):
                selection.skipped.append(SkippedPlan(name, reason))
            elif by_name and not self.load(path).text.strip():
                raise InputError(f"The plan {name} is empty.")
            else:
                selection.plans.append(self.load(path))
        return selection

    def why_set_aside(self, path: Path) -> str | None:
        """Why a folder or a glob passes over a plan."""
        plan = self.load(path)
        if deferral := self._project.approvals.deferral_of(plan.path, plan.text):
            return f"it is deferred until it is revised: {deferral.reason}"
        if given_up := given_up_status(plan):
            return f"its status is {given_up}"
        status = done_status(plan)
        if status is None:
            return None
        checks_the_work = self._project.settings.stage != "before"
        if checks_the_work and self.branch.is_edited(path) and self.revision(path).marks_it_done:
            return None
        return f"its status is {status}"

    def why_closed(self, path: Path) -> str | None:
        """Why a plan is no longer open, whatever its own status says."""
        plan = self.load(path)
        checklist = Checklist(plan)
        if checklist.is_complete:
            return "all its tasks are ticked"
        if is_archived(plan.path):
            return "it is archived"
        for part in self.parts_beside(plan):
            is_task_list = part.path.lower().endswith(TASK_LIST)
            if is_task_list and (Checklist(part).is_complete or done_status(part)):
                return f"the tasks of {part.path} are done"
            if given_up := given_up_status(part):
                return f"the status of {part.path} is {given_up}"
        return None

    def parts_beside(self, plan: Plan) -> list[Plan]:
        """Such as the `design.md` of a `tasks.md`. The settings need not list them."""
        if not is_part(plan.path):
            return []
        own = self._project.locate(plan.path)
        parts = []
        for path in sorted(own.parent.glob("*")):
            if path != own and path.name.lower() in PARTS:
                with suppress(InputError):  # where it is a plan of the run, the run says what is wrong with it
                    parts.append(self.load(path))
        return parts

    def is_a_plans_path(self, name: str) -> bool:
        """Whether the settings would take a file of that name for a plan."""
        patterns = (self._project.relative(self._project.locate(pattern)) for pattern in self._project.settings.specs)
        return name.lower().endswith(MARKDOWN_SUFFIXES) and any(takes_in(pattern, name) for pattern in patterns)

    def documents(self) -> list[Plan]:
        """Any change can outdate a document, so none is passed over."""
        return [replace(self.load(path, "document"), is_document=True) for path in self.document_paths()]

    def document_paths(self) -> list[Path]:
        paths: list[Path] = []
        for pattern in self._project.settings.docs:
            paths += expand(self._project, pattern, "document", MARKDOWN_SUFFIXES)
        return list(dict.fromkeys(paths))

    def is_wanted(self, path: Path) -> bool:
        """Under `changed` or `affected`, one that was added or edited since the base."""
        return not self.is_filtered(path) or self.branch.is_edited(path)

    def is_filtered(self, path: Path) -> bool:
        """A file that is named for this run is filtered by the options, but not by the settings."""
        project = self._project
        settings = project.settings
        if not settings.changed and not settings.affected:
            return False
        if "changed" in project.typed or "affected" in project.typed:
            return True
        names: list[str] = []
        if "specs" in project.typed:
            names += settings.specs
        if "debug_state" in project.typed:
            names.append(settings.debug_state or "")
        return path not in map(project.locate, names)

    def _plan_paths(self, selection: Selection) -> dict[Path, bool]:
        """Each with whether it is named outright, and not by a folder or a glob."""
        project = self._project
        named = {project.locate(pattern) for pattern in project.settings.specs}
        plans_come_and_go = project.settings.affected and "specs" not in project.typed
        paths = {}
        for pattern in project.settings.specs:
            matches = expand(project, pattern, "plan", MARKDOWN_SUFFIXES, glob_may_be_empty=plans_come_and_go)
            if not matches:
                selection.skipped.append(SkippedPlan(pattern, "no plan matches it"))
            for path in matches:
                paths[path] = path in named
        if project.settings.affected and project.settings.stage != "before":
            # Or a branch that ticks a plan and archives it in one go would never be held to it.
            for name, open_name in self.branch.archived().items():
                if self.is_a_plans_path(open_name):
                    paths.setdefault(project.locate(name), False)
        return paths

    def _at_the_base(self, path: Path) -> Plan | None:
        old_name = self.branch.old_name(path)
        if old_name is None:
            return None
        if not self.branch.is_edited(path):
            return self.load(path)
        return parse_plan(old_name, self.branch.old_text(old_name))
