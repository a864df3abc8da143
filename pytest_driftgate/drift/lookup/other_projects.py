"""Whether a plan, or a task of it, is about code in another repository."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from pytest_driftgate.drift.lookup import resolve, symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.claim import Claim, PathClaim
from pytest_driftgate.repo.paths import is_code_path, is_source_path

_FEWEST_UNKNOWN_FILES = 5
_LEAST_UNKNOWN_SHARE = 0.8
_MOST_TRACED = 100
_SOURCE_ROOT = "src/"
# These make an application of their own, where a script, a template or a C extension may belong to any project.
_OF_AN_APPLICATION = (".ts", ".tsx", ".jsx", ".vue", ".svelte", ".go", ".rs", ".java", ".kt", ".swift", ".cs", ".php")
_ON_THE_AUTHORS_MACHINE = re.compile(r"[A-Za-z]:/|~/|/home/|/Users/|/tmp/")


class OtherProjects:
    def __init__(self, context: CheckContext) -> None:
        self._context = context

    def evidence_on(self, claim: Claim) -> str | None:
        """Why a thing that this project lacks may be another's."""
        if self._is_placed_here(claim):
            return None
        if self._is_the_whole_plan_elsewhere:
            return f"{len(self._unknown)} of the {len(self._cited)} source files that it cites are not in this one"
        if self._is_all_its_work_outside:
            return "it works only on files outside this one"
        if not isinstance(claim, PathClaim) and self._are_outside(self._context.around(claim).task_files):
            return "a task works only on files outside this one"
        if not self._projects and not self._in_another_language:
            return None
        if not isinstance(claim, PathClaim) and symbols.has_a_twin(self._context.now, claim.name):
            return None  # a task may work on both projects, and this looks like a slip for a name of ours
        if self._goes_with_another_language(claim):
            return "it works on files in a language that this one has never held"
        for project in self._projects:
            if self._context.claims.spellings.is_named_in(claim.task, project):
                return f"it cites files of {project}, which is not in this one"
        return None

    def _is_placed_here(self, claim: Claim) -> bool:
        """In one of this project's source files, or in a folder of them."""
        context = self._context
        if not isinstance(claim, PathClaim):
            return isinstance(claim.home, PathClaim) and context.exact(claim.home.target, context.now) is not None
        path = context.from_the_root(claim)
        return is_source_path(path) and f"{posixpath.dirname(path)}/__init__.py" in context.now

    @cached_property
    def _is_all_its_work_outside(self) -> bool:
        """One such file may be a scratch file."""
        files = [file for file in self._context.claims.paths if file.action.is_work and is_code_path(file.target)]
        outside = {file.target for file in files if _ON_THE_AUTHORS_MACHINE.match(file.target)}
        others = {file.target for file in files if not any(resolve.same_tail(file.target, one) for one in outside)}
        return len(outside) > max(len(others), 1) and self._are_outside(files)

    def _are_outside(self, worked_on: Iterable[PathClaim]) -> bool:
        files = [file for file in worked_on if is_code_path(file.target)]
        old_files = [file for file in files if not file.action.may_create and not file.action.removes]
        is_any_outside = any(_ON_THE_AUTHORS_MACHINE.match(file.target) for file in old_files)
        return is_any_outside and not any(map(self._is_ours, files))

    def _goes_with_another_language(self, claim: Claim) -> bool:
        """Such a file itself, or what else its task names, Python files apart."""
        if isinstance(claim, PathClaim) and claim.target.endswith(".py"):
            return False
        return any(file.task in claim.task.lineage() for file in self._in_another_language)

    @cached_property
    def _in_another_language(self) -> list[PathClaim]:
        """The absent files of which this project has neither the folder nor, in all its history, the kind."""
        by_suffix: dict[str, list[PathClaim]] = {}
        for file in self._absent:
            folder, _ = posixpath.split(self._context.from_the_root(file))
            suffix = posixpath.splitext(file.target)[1]
            is_taken_to_exist = not file.action.may_create and (file.is_firm or file.role.is_granted)
            if is_taken_to_exist and suffix in _OF_AN_APPLICATION and folder and folder not in self._context.now:
                by_suffix.setdefault(suffix, []).append(file)
        return [file for suffix, files in by_suffix.items() if not self._knows_the_kind(suffix) for file in files]

    def _knows_the_kind(self, suffix: str) -> bool:
        return any(path.endswith(suffix) for path in self._context.now.ids) or self._has_ever_held([f"*{suffix}"])

    def _is_ours(self, file: PathClaim) -> bool:
        """An absolute path may also lead into a checkout of this project."""
        if not _ON_THE_AUTHORS_MACHINE.match(file.target):
            return self._context.locate(file).is_found
        path = resolve.normal(file.target)
        return any(path.removeprefix(f"{folder}/") in self._context.now for folder in resolve.folders_of(path))

    @cached_property
    def _absent(self) -> list[PathClaim]:
        """The source files that the plan names and does not make, and that are not here."""
        return [claim for claim in self._source_files if not self._context.locate(claim).is_found]

    @cached_property
    def _source_files(self) -> list[PathClaim]:
        context = self._context
        return [
            claim
            for claim in context.claims.paths
            if is_code_path(claim.target)
            and not (claim.is_placeholder or resolve.is_outside(claim.target))
            and not context.intends.creates_path(claim.target)
        ]

    @cached_property
    def _cited(self) -> set[str]:
        return self._firmly_cited(self._source_files)

    @cached_property
    def _unknown(self) -> set[str]:
        return self._firmly_cited(self._absent)

    def _firmly_cited(self, claims: Iterable[PathClaim]) -> set[str]:
        """A file counts once, under its longest spelling."""
        paths = {
            self._context.from_the_root(claim) for claim in claims if claim.is_firm and not claim.action.may_create
        }
        tails = {path.removeprefix(f"{folder}/") for path in paths for folder in resolve.folders_of(path)}
        return paths - tails

    @cached_property
    def _is_the_whole_plan_elsewhere(self) -> bool:
        unknown = self._unknown
        if len(unknown) < max(_FEWEST_UNKNOWN_FILES, _LEAST_UNKNOWN_SHARE * len(self._cited)):
            return False
        # Where most of the names are here, it is the folder that the plan has wrong.
        with_a_namesake = [path for path in unknown if self._context.now.ending_in(posixpath.basename(path))]
        return len(with_a_namesake) <= len(unknown) / 2 and not self._has_ever_held(sorted(unknown)[:_MOST_TRACED])

    @cached_property
    def _projects(self) -> list[str]:
        """Such as `billing-api`, where the plan speaks of it by that name and cites `src/billing_api/cli.py`."""
        context = self._context
        rests_by_folder: dict[str, set[str]] = {}
        for claim in self._absent:
            folder, slash, rest = context.from_the_root(claim).removeprefix(_SOURCE_ROOT).partition("/")
            if slash:
                rests_by_folder.setdefault(folder, set()).add(rest)
        projects = set()
        for folder, rests in rests_by_folder.items():
            name = folder.replace("_", "-")
            is_our_checkout = any(rest in context.now for rest in rests)
            # No package has a hyphen in its name, so one in prose or in several paths shows that a project is meant.
            is_spoken_of = "-" in name and context.claims.spellings.speaks_of(name)
            is_a_checkout = "-" in folder and len(rests) > 1
            if (is_spoken_of or is_a_checkout) and not is_our_checkout and not self._is_our_package(folder):
                projects.add(name)
        return sorted(projects)

    def _is_our_package(self, folder: str) -> bool:
        """Today, in the past, or once the plan has made it."""
        context = self._context
        package = folder.replace("-", "_")
        if context.now.ending_in(folder) or context.now.ending_in(package):
            return True
        if context.intends.creates_path(folder) or context.intends.creates_path(f"{package}/__init__.py"):
            return True
        return self._has_ever_held([f"{folder}/**"])

    def _has_ever_held(self, tails: Iterable[str]) -> bool:
        git = self._context.project.git
        if git.missing or git.head is None:
            return False
        patterns = [f":(glob)**/{tail.rpartition('../')[2]}" for tail in tails]
        return bool(git.ask("log", "-1", "--no-follow", "--format=%H", git.head, "--", *patterns))
