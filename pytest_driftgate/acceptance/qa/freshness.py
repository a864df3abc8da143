"""Whether a QA report describes the product as it is now. The product is all but planning files and our records."""

import hashlib
import re

from pytest_driftgate import approvals
from pytest_driftgate.acceptance.records.qa_report import QaReport
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.files import first_bytes
from pytest_driftgate.project import LOG_PREFIX, RECORDS_SUFFIX, Project, is_our_report
from pytest_driftgate.repo.git import split_paths
from pytest_driftgate.storage.store import CACHE_FOLDER

_LEFT_BY_TESTS = re.compile(r"(?:^|/)(?:\.coverage(?:\.[^/]*)?$|coverage\.(?:json|lcov|md)$|htmlcov/|[^/]+\.egg-info/)")
_JUNIT_OR_COVERAGE = re.compile(rb"<\?xml[^>]*>\s*<(?:testsuites|coverage)\b")


def last_product_commit(project: Project, tip: str = "HEAD") -> str:
    return project.git.text("log", "-1", "--format=%H", "--no-follow", tip, "--", *_product(project))


def product_digest(project: Project, commit: str) -> str:
    """Of the content, which outlasts a squash, a rebase and a shallow clone. It holds only beside that commit's id."""
    listing = project.git.run("ls-files", "--stage", "-z", "--", *_product(project))
    return hashlib.sha256(commit.encode() + listing).hexdigest()


def dirty_product_files(project: Project) -> list[str]:
    git = project.git
    status = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *_product(project))
    untracked = set(git.untracked_files())  # this leaves out environments and build output
    dirty = []
    for entry in split_paths(status):
        code, path = entry[:2], entry[3:].removeprefix(git.prefix)
        if code == "??" and (path not in untracked or _left_by_tests(project, path)):
            continue
        if not is_our_report(project.root / path):
            dirty.append(path)
    return dirty


def why_stale(project: Project, report: QaReport) -> str | None:
    git = project.git
    try:
        dirty, last = dirty_product_files(project), last_product_commit(project)
        stated = report.value("verified_at_commit")
        verified = git.commit(stated) if re.fullmatch(r"[0-9a-fA-F]{7,64}", stated) else None
        if dirty:
            return f"the product has uncommitted changes, such as {dirty[0]}"
        if report.value("product_digest") == product_digest(project, stated):
            return None
        if stated and verified is None:
            advice = " (run: git fetch --unshallow)" if git.is_shallow else ""
            return f"it was made at {stated[:10]}, which this clone does not hold{advice}"
        if verified and last_product_commit(project, verified) != last:
            return f"it was made at {verified[:10]}, and the product last changed in {last[:10]}"
        written = int(report.path.stat().st_mtime)
        if not stated and written <= int(git.text("log", "-1", "--format=%ct", last or "HEAD")):
            return f"it names no commit, and is older than {last[:10]}"
    except MeasureError as error:
        return f"git cannot say what it describes: {error}"
    return None


def _left_by_tests(project: Project, path: str) -> bool:
    if path.endswith(".xml"):
        return _JUNIT_OR_COVERAGE.match(first_bytes(project.root / path)) is not None
    return _LEFT_BY_TESTS.search(path) is not None


def _product(project: Project) -> list[str]:
    """As pathspecs."""
    settings = project.settings
    pathspecs = ["."]
    for name in (settings.planning_dir, "CLAUDE.md", CACHE_FOLDER, approvals.FILE_NAME, *settings.reports):
        path = project.relative(project.locate(name))
        if not path.startswith("/"):  # git refuses a path outside the repository
            pathspecs.append(f":(exclude,literal){path}")
    for pattern in (f"**/{LOG_PREFIX}*.md", f"**/*{RECORDS_SUFFIX}/**", "**/__pycache__/**"):
        pathspecs.append(f":(exclude,glob){pattern}")
    return pathspecs
