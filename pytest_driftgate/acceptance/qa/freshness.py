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
    git, product = project.git, _product(project)
    status = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *product)
    untracked = set(git.untracked_files())
    entries = ((entry[:2] == "??", entry[3:].removeprefix(git.prefix)) for entry in split_paths(status))
    paths = (
        path for is_new, path in entries if not is_new or (path in untracked and not _left_by_tests(project, path))
    )
    return [path for path in paths if not is_our_report(project.root / path)]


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
    is_xml = path.endswith(".xml")
    return bool(_JUNIT_OR_COVERAGE.match(first_bytes(project.root / path)) if is_xml else _LEFT_BY_TESTS.search(path))


def _product(project: Project) -> list[str]:
    """As pathspecs."""
    settings = project.settings
    named = (settings.planning_dir, "CLAUDE.md", CACHE_FOLDER, approvals.FILE_NAME, *settings.reports)
    inside = [path for name in named if not (path := project.relative(project.locate(name))).startswith("/")]
    patterns = (f"**/{LOG_PREFIX}*.md", f"**/*{RECORDS_SUFFIX}/**", "**/__pycache__/**")
    return [
        ".",
        *(f":(exclude,literal){path}" for path in inside),
        *(f":(exclude,glob){pattern}" for pattern in patterns),
    ]
