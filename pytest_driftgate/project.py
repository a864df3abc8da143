"""What every gate works on: the root, the settings, git, and the change since the base."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_driftgate import approvals
from pytest_driftgate.config.report_formats import REPORT_FORMATS, format_of
from pytest_driftgate.config.settings import Settings
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.files import first_bytes
from pytest_driftgate.repo.change import Change, find_change
from pytest_driftgate.repo.git import Git
from pytest_driftgate.repo.suite_layout import SuiteLayout
from pytest_driftgate.storage.store import CACHE_FOLDER, Store

LOG_PREFIX = "spec-verify-"
RECORDS_SUFFIX = ".acceptance"  # of the folder beside a lone plan that holds its QA report and UAT
_SNAPSHOT_START = r'\{\s*"format": "driftgate-'
_OUR_REPORT = re.compile("|".join([_SNAPSHOT_START, *(known.start for known in REPORT_FORMATS)]).encode())


def is_our_report(path: Path) -> bool:
    """By its content, for a report or snapshot that an earlier run wrote under a name that this one does not know."""
    return format_of(path.name) is not None and _OUR_REPORT.match(first_bytes(path)) is not None


class Project:
    def __init__(
        self, root: Path, settings: Settings, typed: Collection[str] = (), environment: Mapping[str, str] = os.environ
    ) -> None:
        self.root = root
        self.settings = settings
        self.git = Git(root)
        self.store = Store(root)
        self.typed = typed  # the names of the settings that the command line gave
        self.environment = environment  # of the tests that run in copies
        self.implicated: list[str] = []  # the files of a bug's confirmed cause, once its state has been read

    @cached_property
    def change(self) -> Change:
        """Raises `InputError` for an unknown `--drift-base`, and `MeasureError` where no base can be found."""
        # Around a snapshot the fix is not committed, whether or not any of it is written yet.
        is_mid_fix = bool(self.settings.mutation.snapshot or self.settings.mutation.baseline)
        return find_change(self.git, self.settings.base, self.is_ours, is_mid_fix=is_mid_fix)

    @property
    def change_in_use(self) -> Change | None:
        """The change, if anything has asked for it yet."""
        return self.change if "change" in vars(self) else None

    @cached_property
    def change_if_any(self) -> Change | None:
        """None before a repository's second commit: it has no base, and all in it is new."""
        git = self.git
        is_young = not git.missing and not git.is_shallow and git.commit("HEAD~1") is None
        if not is_young:
            return self.change
        with suppress(MeasureError):
            return self.change
        return None

    @cached_property
    def approvals(self) -> approvals.Approvals:
        return approvals.Approvals(self.root)

    def locate(self, path: str) -> Path:
        """Where a path from the settings or a state file points."""
        return Path(os.path.normpath(self.root / os.path.expanduser(path)))  # noqa: PTH111

    def relative(self, path: Path) -> str:
        """A path as reports show it: from the root where it lies inside."""
        for spelling in (path, Path(os.path.realpath(path))):
            if spelling.is_relative_to(self.root):
                return spelling.relative_to(self.root).as_posix()
        return path.as_posix()

    def is_test(self, path: str) -> bool:
        """A test, or a helper or data file of the tests. pytest's `testpaths` and `python_files` have a say."""
        return self._suite_layout.is_test(path)

    @cached_property
    def _suite_layout(self) -> SuiteLayout:
        return SuiteLayout(self.root)

    def is_ours(self, path: str) -> bool:
        """Whether a run of ours writes this file. That includes bytecode, which some projects commit."""
        return (
            f"{RECORDS_SUFFIX}/" in path
            or "__pycache__/" in path
            or path == approvals.FILE_NAME
            or path.startswith(self._output_prefixes)
            or path in self._reports
        )

    @cached_property
    def _output_prefixes(self) -> tuple[str, str]:
        return f"{CACHE_FOLDER}/", self.relative(self.locate(self.settings.log_dir) / LOG_PREFIX)

    @cached_property
    def _reports(self) -> set[str]:
        mutation = self.settings.mutation
        return {
            self.relative(self.locate(path))
            for path in (*self.settings.reports, mutation.snapshot, mutation.baseline)
            if path
        }
