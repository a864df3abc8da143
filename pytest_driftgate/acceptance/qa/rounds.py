"""What a finished round of QA remediation must show before its report is believed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_driftgate.acceptance.records.document import Document
from pytest_driftgate.acceptance.records.known_issues import read_issue_file, records_in
from pytest_driftgate.acceptance.records.phase import Phase, Round, is_finished, plans_in, summaries_in
from pytest_driftgate.acceptance.records.qa_report import Issue, QaReport
from pytest_driftgate.project import Project
from pytest_driftgate.repo.git import split_paths

_TYPES = ("code-fix", "plan-amendment", "process-exception")
_DISPOSITIONS = ("resolved", "accepted-process-exception", "unresolved")
_NOT_CODE = re.compile(r"(?:^|/)(?:docs?/|\.[^/]+$|(?:README|CHANGELOG|LICENSE)[^/]*$)|\.(?:md|rst|txt)$")
_CLASSIFIED = re.compile(r"\b(id|type|source_plan)\"?: *[\"']?([^\"',}]+)")


def broken_round_rules(project: Project, phase: Phase, qa: Round) -> Iterator[str]:
    plans, summaries = plans_in(qa.folder), summaries_in(qa.folder)
    earlier = qa.folder.with_name(f"round-{qa.number - 1:02}") / f"R{qa.number - 1:02}-VERIFICATION.md"
    source = earlier if qa.number > 1 else phase.first_qa_report
    if not plans or not summaries or not all(map(is_finished, summaries)) or not source.is_file():
        yield "it needs a plan, a finished summary and the report that led to it"
        return
    classified = [_classification(item) for item in _items(plans, "fail_classifications")]
    if sorted(entry.get("id", "") for entry in classified) != sorted(QaReport(source).failed_ids):
        yield f"its fail_classifications do not match the FAIL rows of {source.name} one to one"
    types = {entry.get("type") for entry in classified}
    if not types <= set(_TYPES):
        yield f"each of its fail_classifications needs a type: {', '.join(_TYPES)}"
    modified = [str(path) for path in _items(summaries, "files_modified")]
    yield from _unproven_fixes(project, phase, qa, classified, modified)
    yield from _uncarried_issues(qa, plans, summaries)


def addressed_issues(qa: Round) -> set[Issue]:
    outcomes = records_in(_items(summaries_in(qa.folder), "known_issue_outcomes"))
    return {issue for issue, record in outcomes.items() if record.get("disposition") in _DISPOSITIONS[:2]}


def _items(paths: list[Path], key: str) -> list[object]:
    return [item for path in paths for item in Document(path).items(key)]


def _classification(item: Any) -> dict[str, str]:
    """Where the YAML is broken an item is text, in which the first of each key counts."""
    pairs = item.items() if isinstance(item, dict) else reversed(_CLASSIFIED.findall(str(item)))
    return {str(key): str(value).strip() for key, value in pairs}


def _changed_in_round(project: Project, qa: Round) -> list[str]:
    start = project.git.commit(qa.values.get("round_started_at_commit") or "?")
    if start is None:
        return []
    options = ("--name-only", "-z", "--no-renames", "--relative")
    return split_paths(project.git.run("diff", *options, start, "HEAD", "--"))


def _unproven_fixes(
    project: Project, phase: Phase, qa: Round, classified: list[dict[str, str]], recorded: list[str]
) -> Iterator[str]:
    types, planning = {entry.get("type") for entry in classified}, project.settings.planning_dir
    code = [path for path in recorded if not _NOT_CODE.search(path) and planning not in path]
    if "code-fix" in types:
        changed = _changed_in_round(project, qa)
        if not any(project.relative(project.locate(path)) in changed for path in code):
            yield "a code-fix needs code in the summary's files_modified that git shows changed since the round began"
    names = {Path(path).name for path in recorded}
    for entry in classified:
        if entry.get("type") == "plan-amendment" and Path(entry.get("source_plan", "")).name not in names:
            yield f"the plan-amendment for {entry.get('id')} needs its source_plan in the summary's files_modified"
    evidence = {path.name for path in (*phase.plans, *qa.folder.iterdir())}
    if types == {"process-exception"} and not code and not names & evidence:
        yield "a round of process exceptions must list one of its own files, or an original plan, in files_modified"


def _uncarried_issues(qa: Round, plans: list[Path], summaries: list[Path]) -> Iterator[str]:
    carried = read_issue_file(qa.path("KNOWN-ISSUES.json"))
    if carried is None:
        yield f"{qa.path('KNOWN-ISSUES.json').name} is malformed"
        return
    given = records_in(_items(plans, "known_issues_input"))
    resolutions = records_in(_items(plans, "known_issue_resolutions"))
    outcomes = records_in(_items(summaries, "known_issue_outcomes"))
    for issue in carried:
        planned = resolutions.get(issue, {}).get("disposition")
        done = outcomes.get(issue, {}).get("disposition")
        if issue not in given or planned != done or planned not in _DISPOSITIONS:
            yield f"the known issue '{issue[0]}' needs the same disposition in the plan and in the summary"
